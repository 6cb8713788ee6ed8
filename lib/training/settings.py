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
Chance = Annotated[float, Field(ge=0, lt=1)]
Repeats = Annotated[dict[str, PositiveInt], Field(min_length=1)]  # passes over each corpus
Precision = Literal["float32", "bfloat16", "float16"]


class Compute(Settings):
    """Where runs are trained. These settings are no part of a run's key."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    jobs: PositiveInt | None = None
    threads: PositiveInt = 1
    scheduler: str | None = None


class Training(Settings):
    """The settings of the training loop. docs/settings.md explains each."""

    epochs: PositiveInt
    patience: PositiveInt | None
    batch_size: PositiveInt
    batch_tokens: PositiveInt
    learning_rate: PositiveFloat
    schedule: Literal["constant", "one_cycle"]
    clip: PositiveFloat
    # It enters a run's key through `Params.precision`, which is one for the whole study.
    precision: Annotated[Precision | None, Field(exclude=True)] = None
