"""The error that a user can fix."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, corpus or setting that cannot be used. The message is one line that says why."""

    @classmethod
    def at(cls, file: object, line: object, cause: str) -> InputError:
        """An error that names its place; `line` is None where the whole file is at fault."""
        return cls(f"{file}: {cause}" if line is None else f"{file}, line {line}: {cause}")


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Stands around the import of what only that extra of the package installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f'pip install ".[{name}]", in a clone of gazenlp'
        raise InputError(f"this needs {error.name}; install it with {remedy}") from None
