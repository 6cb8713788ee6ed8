"""How a message names an argument: as a flag in the command, and as a keyword in Python."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_FLAGS = {"columns": "--column"}  # the flags that are not named after their Python argument
_in_command = ContextVar("in_command", default=False)


@contextmanager
def running_command() -> Iterator[None]:
    """Make the messages inside this block name the command's flags."""
    token = _in_command.set(True)
    try:
        yield
    finally:
        _in_command.reset(token)


def in_command() -> bool:
    """Tell whether the `gazenlp` command is running, and not a call from Python."""
    return _in_command.get()


def argument(name: str, value: object = None) -> str:
    """Return what the user must type to give the Python argument `name`, perhaps with a value.

    | call                                 | in the command      | in Python                |
    | `argument("words")`                  | `--words`           | `words=`                 |
    | `argument("clean", True)`            | `--clean`           | `clean=True`             |
    | `argument("language", "de")`         | `--language de`     | `language="de"`          |
    | `argument("columns", {"text": "a"})` | `--column text=a`   | `columns={"text": "a"}`  |

    Call it when the message is made, and not when a module is imported.
    """
    if in_command():
        return _as_flag(name, value)
    if value is None:
        return f"{name}="
    if isinstance(value, str | Mapping):
        return f"{name}={json.dumps(value, ensure_ascii=False, default=str)}"
    return f"{name}={value}"


def _as_flag(name: str, value: object) -> str:
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return flag
    if isinstance(value, Mapping):
        pairs = [shlex.quote(f"{key}={item}") for key, item in value.items()]
        return " ".join(f"{flag} {pair}" for pair in pairs)
    return f"{flag} {value}"
