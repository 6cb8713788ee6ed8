"""The parts of params.yaml that every task shares."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from gazenlp.settings import Settings

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if not values or len(set(values)) < len(values):
        raise ValueError("it needs at least one entry, and each only once")
    return values


# Types of settings. A `Distinct` list is not empty, and has no entry twice.
Distinct = Annotated[list[T], AfterValidator(_distinct)]
Seeds = Distinct[Annotated[int, Field(ge=0, lt=2**32)]]
Probability = Annotated[float, Field(ge=0, lt=1)]  # such as that of dropout
Repeats = Annotated[dict[str, PositiveInt], Field(min_length=1)]  # passes over each corpus
Precision = Literal["float32", "bfloat16", "float16"]


class Compute(Settings):
    """Where runs are trained. These settings are no part of a run's key."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    jobs: PositiveInt | None = None  # how many runs train at once; by default, as many as fit
    threads: PositiveInt = 1  # for each run
    scheduler: str | None = None  # the address of a Dask scheduler, to train on a cluster


class Training(Settings):
    """The settings of the training loop. docs/settings.md explains each."""

    epochs: PositiveInt
    patience: PositiveInt | None
    batch_size: PositiveInt
    batch_tokens: PositiveInt
    learning_rate: PositiveFloat
    schedule: Literal["constant", "one_cycle"]
    clip: PositiveFloat
    # The whole study has one precision. It enters a run's key as `Params.precision`, not from here.
    precision: Annotated[Precision | None, Field(exclude=True)] = None
