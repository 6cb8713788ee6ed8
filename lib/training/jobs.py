"""A job is one call of a training function, with the labels that name its run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job:
    """A call of `function(workspace, **arguments)`, which returns a dict of JSON values.

    The function may also return a DataFrame, under the key `sentences`. An argument that is itself
    a job, a *parent*, reaches the function as the path of that job's checkpoint. So does a job in a
    list or tuple. Only the function and its arguments decide whether two jobs are the same run.
    """

    function: Callable[..., dict[str, Any]]
    arguments: dict[str, Any]
    labels: dict[str, Any] = field(default_factory=dict)  # its corpus, condition and seed
    experiment: str = ""  # the folder of its committed record; without one, it has no such record
    step: str = ""  # names a job that continues another with the same labels, such as "last_pass"
    keep: bool = False  # whether its checkpoint is committed too

    @property
    def name(self) -> str:
        """The path of the job's record in results/runs/, such as compression/google/ours-0."""
        labels = dict(self.labels)
        folder = self.experiment or self.function.__name__
        corpus = labels.pop("corpus", "")
        condition_and_seed = "-".join(str(label) for label in labels.values())
        file_name = ".".join(part for part in (condition_and_seed, self.step) if part)
        return "/".join(part for part in (folder, corpus, file_name) if part)

    @property
    def parents(self) -> list[Job]:
        """The jobs whose checkpoints this one starts from."""
        return self.among_arguments(Job)

    def among_arguments(self, kind: type[T]) -> list[T]:
        """Return the job's arguments of this type, including those inside lists and tuples."""
        return _instances(list(self.arguments.values()), kind)

    def resolved(self, replacement: Callable[[Job], object]) -> dict[str, Any]:
        """Return the arguments, with `replacement(parent)` in the place of each parent job."""

        def resolve(value: Any) -> Any:
            if type(value) in (list, tuple):
                return type(value)(resolve(item) for item in value)
            if isinstance(value, Job):
                return replacement(value)
            return value

        return {name: resolve(value) for name, value in self.arguments.items()}

    def then(self, step: str, function: Callable[..., Any], **arguments: Any) -> Job:
        """Return a job that continues from this one's checkpoint, which it gets as `start`."""
        return Job(function, {"start": self, **arguments}, self.labels, self.experiment, step)


def seeded(job: Job, seeds: Iterable[int]) -> list[Job]:
    """Return a copy of the job for each seed, with that seed as an argument and as a label."""
    return [
        replace(job, arguments=job.arguments | {"seed": seed}, labels=job.labels | {"seed": seed})
        for seed in seeds
    ]


def _instances(value: Any, kind: type[T]) -> list[T]:
    """Return every instance of `kind` in a value, looking inside lists and tuples."""
    if isinstance(value, kind):
        return [value]
    if isinstance(value, list | tuple):
        return [instance for item in value for instance in _instances(item, kind)]
    return []
