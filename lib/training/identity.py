"""A run's identity is everything that decides its result. Its key is a checksum of that.

Code enters the identity by the `@version` that a function declares, so that `lib` can change while
finished runs stay valid. tests/study/training/test_golden.py fails if a function's numbers change
and its version does not. Nothing tells us when a function without a version has changed, so its
runs are never reused.
"""

import inspect
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import joblib
from pydantic import BaseModel

from gazenlp.files import checksum
from lib.data.datasets import Dataset, digest
from lib.migrations import recorded_name
from lib.training.jobs import Job
from lib.training.settings import Precision

UNVERSIONED = "unversioned"


class Identities:
    """Works out the identities of jobs, and remembers them."""

    def __init__(self, precision: Precision = "float32") -> None:
        self.precision = precision
        self._identity_of_job: dict[Job, dict[str, Any]] = {}
        self._stand_in_versions: dict[int, str] = {}  # by the id of a function without a version

    def of(self, job: Job) -> dict[str, Any]:
        """Return the identity of a job, as JSON values."""
        if job not in self._identity_of_job:
            self._identity_of_job[job] = {
                "function": recorded_name(job.function.__name__),
                "version": self._version(job.function),
                "precision": self.precision,
                "arguments": self.describe(job.arguments),
            }
        return self._identity_of_job[job]

    def key(self, job: Job) -> str:
        return digest(self.of(job))

    def describe(self, value: Any) -> Any:
        """Return a job's argument as JSON values. Data counts by its content, and a job by its key.

        A setting at its default is left out, so that adding a setting changes no existing key.
        """
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, Job):
            return f"run {self.key(value)}"
        if isinstance(value, Dataset):
            return f"data {value.digest()}"
        if isinstance(value, Path):
            return f"file {checksum(value)[:16]}"
        if isinstance(value, BaseModel):
            names = value.model_dump(exclude_defaults=True)
            return self.describe({name: getattr(value, name) for name in names})
        if isinstance(value, dict):
            return {recorded_name(str(name)): self.describe(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, partial):
            return self.describe([value.func, value.args, value.keywords])
        if callable(value):
            return f"{recorded_name(function_name(value))} {self._version(value)}"
        return joblib.hash(value)

    def _version(self, function: Callable[..., Any]) -> int | str:
        """Return a function's declared version, or else a random one that no record can have."""
        if inspect.isfunction(function) and hasattr(function, "version"):
            return int(function.version)
        return self._stand_in_versions.setdefault(id(function), f"{UNVERSIONED} {uuid.uuid4().hex}")


def function_name(function: Callable[..., Any]) -> str:
    """Return the name of a function, of the function in a partial, or of an object's class."""
    if isinstance(function, partial):
        return function_name(function.func)
    return getattr(function, "__name__", type(function).__name__)


def uses_unversioned_function(identity: dict[str, Any]) -> bool:
    return f"{UNVERSIONED} " in str(identity)


def differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> list[str]:
    """Return the names of the parts in which two identities differ, such as `training.epochs`."""
    if old == new:
        return []
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [".".join(path).removeprefix("arguments.")]
    parts = []
    for name in new | old:  # the names in either
        parts += differences(old.get(name), new.get(name), (*path, name))
    return parts
