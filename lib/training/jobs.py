"""A job is one call of a training function. Its identity is all that decides its result.

Code enters by a version that the function declares, so that `lib` can change while finished runs
stay valid. The golden tests fail if a function's numbers change and its version does not.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import joblib
from pydantic import BaseModel

from gazenlp.files import checksum
from lib.data.datasets import Dataset, digest
from lib.migrations import recorded_name

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job:
    """A call of `function(workspace, **arguments)`, which returns a dict of JSON values.

    Under `sentences` it may also return a DataFrame. An argument that is itself a job, or a list
    of jobs, reaches the function as the path of that job's checkpoint. The other fields are no
    part of its identity.
    """

    function: Callable[..., dict[str, Any]]
    arguments: dict[str, Any]
    labels: dict[str, Any] = field(default_factory=dict)  # its corpus, condition and seed
    experiment: str = ""  # the folder of its committed record; without one, it has none
    step: str = ""  # tells it from the job with the same labels that it follows
    keep: bool = False  # whether its checkpoint is committed too

    @property
    def name(self) -> str:
        """Such as compression/google/ours-0."""
        labels = dict(self.labels)
        parts = self.experiment or self.function.__name__, labels.pop("corpus", "")
        cell = ".".join(filter(None, ["-".join(map(str, labels.values())), self.step]))
        return "/".join(filter(None, [*parts, cell]))

    @property
    def parents(self) -> list[Job]:
        return self.among_arguments(Job)

    def among_arguments(self, kind: type[T]) -> list[T]:
        """Its arguments of that type, with those inside lists and tuples."""
        values = list(self.arguments.values())
        for value in values:
            values += value if isinstance(value, list | tuple) else []
        return [value for value in values if isinstance(value, kind)]

    def resolved(self, checkpoint: Callable[[Job], object]) -> dict[str, Any]:
        """The arguments as the function gets them."""

        def resolve(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(resolve, value))
            return checkpoint(value) if isinstance(value, Job) else value

        return {name: resolve(value) for name, value in self.arguments.items()}

    def then(self, step: str, function: Callable[..., Any], **arguments: Any) -> Job:
        """A job that goes on from this one's checkpoint, which it gets as `start`."""
        return Job(function, {"start": self, **arguments}, self.labels, self.experiment, step)


def seeded(job: Job, seeds: Iterable[int]) -> list[Job]:
    """The job once for each seed, which is an argument and a label."""
    return [
        replace(job, arguments=job.arguments | {"seed": seed}, labels=job.labels | {"seed": seed})
        for seed in seeds
    ]


def describe(value: Any, key: Callable[[Job], str]) -> Any:
    """An argument as JSON. Data counts by its content, and a job by its `key`.

    A setting at its default is left out, so that a new setting leaves the old keys as they are.
    """
    if isinstance(value, Job):
        return f"run {key(value)}"
    if isinstance(value, Dataset):
        return f"data {value.digest()}"
    if isinstance(value, Path):
        return f"file {checksum(value)[:16]}"
    if isinstance(value, BaseModel):
        given = value.model_dump(exclude_defaults=True)
        return describe({name: getattr(value, name) for name in given}, key)
    if isinstance(value, dict):
        return {str(name): describe(item, key) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [describe(item, key) for item in value]
    if isinstance(value, partial):
        return describe([value.func, value.args, value.keywords], key)
    if inspect.isfunction(value):
        return f"{recorded_name(value)} {version_of(value)}"
    return value if isinstance(value, str | int | float | None) else joblib.hash(value)


def version_of(function: Callable[..., Any]) -> int | str:
    """The declared one. A function without, as in a notebook's cell, counts by what it says."""
    return getattr(function, "version", None) or f"code {digest(_code(function, []))}"


def _code(value: Any, seen: list[Any]) -> Any:
    """A function's code, with the variables and the functions of its own module that it uses."""
    if not inspect.isfunction(value):
        return value.__name__ if hasattr(value, "__name__") else describe(value, _unkeyed)
    if value in seen or (seen and value.__module__ != seen[0].__module__):
        return [value.__name__, getattr(value, "version", None)]
    seen.append(value)
    codes = [value.__code__]
    for code in codes:  # its comprehensions and inner functions have code of their own
        codes += filter(inspect.iscode, code.co_consts)
    names = {name for code in codes for name in code.co_names} & value.__globals__.keys()
    used = {name: value.__globals__[name] for name in sorted(names)}
    used |= {**inspect.getclosurevars(value).nonlocals, "defaults": value.__defaults__}
    text = [[code.co_code.hex(), code.co_names, *_constants(code)] for code in codes]
    return [text, {name: _code(item, seen) for name, item in used.items()}]


def _constants(code: Any) -> list[str]:
    return [joblib.hash(value) for value in code.co_consts if not inspect.iscode(value)]


def _unkeyed(job: Job) -> str:
    return digest(describe([job.function, job.arguments], _unkeyed))


def differences(old: Any, new: Any, path: str = "") -> list[str]:
    """The parts in which two identities differ, such as `training.epochs`."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [path.removeprefix(".").removeprefix("arguments.")]
    names = dict.fromkeys([*new, *old])
    return [part for n in names for part in differences(old.get(n), new.get(n), f"{path}.{n}")]
