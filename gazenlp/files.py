"""Writing a file whole or not at all, and the versions by which stored results are recognised."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from gazenlp.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])


class DamagedFileError(InputError):
    """A file of ours that cannot be read, as opposed to one of a later release."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def checksum(path: Path, algorithm: str = "sha256") -> str:
    """Return the hash of a file's bytes, in hexadecimal digits."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def write_json(path: Path, content: Any, indent: int | None = 1) -> None:
    """Write `content` as JSON in UTF-8, with the same bytes on every system."""
    text = json.dumps(content, indent=indent, ensure_ascii=False)
    with atomic(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8", newline="\n")


def parse_versioned(text: str, file: Path, newest: int) -> dict[str, Any]:
    """Parse the JSON object in `text`, and refuse it if its `format` is above `newest`."""
    try:
        content: dict[str, Any] = json.loads(text)
        too_new = content["format"] > newest
    except (ValueError, KeyError, TypeError):
        cause = "it is damaged, or gazenlp did not write it"
        raise DamagedFileError.at(file, None, cause) from None
    if too_new:
        cause = f"it has format {content['format']} and this release reads up to {newest}"
        raise InputError.at(file, None, f"{cause}; upgrade gazenlp")
    return content


def version(number: int) -> Callable[[F], F]:
    """Declare a function's version, so that its stored results can be reused.

    A result is reused only for the same function, version and arguments.
    Raise the number whenever the function would give another result for the same arguments.
    """

    def declare(function: F) -> F:
        function.version = number  # type: ignore[attr-defined]
        return function

    return declare
