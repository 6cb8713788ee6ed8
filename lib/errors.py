"""The error that a user can fix."""

from __future__ import annotations


class InputError(ValueError):
    """A file, corpus or setting that cannot be used. The message is one line that says why."""

    @classmethod
    def at(cls, file: object, line: object, cause: str) -> InputError:
        """An error that names its place; `line` is None where the whole file is at fault."""
        return cls(f"{file}: {cause}" if line is None else f"{file}, line {line}: {cause}")
