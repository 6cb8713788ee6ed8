"""The error that a user can fix."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, corpus or setting that cannot be used. The message is one line that says why."""

    @classmethod
    def at(cls, file: object, line: object, cause: str) -> InputError:
        """Make an error that names its place. `line` is None if the whole file is at fault."""
        place = file if line is None else f"{file}, line {line}"
        return cls(f"{place}: {cause}")


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Turn a failed import in this block into advice to install the package's extra `name`."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f'pip install ".[{name}]", in a clone of gazenlp'
        raise InputError(f"this needs {error.name}; install it with {remedy}") from None
