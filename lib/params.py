"""The schema of params.yaml. A misspelt key or a bad value is refused before any work starts."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt
from pydantic import model_validator as validator

from .corpora.settings import Corpora, Simulation, VectorOrigin
from .data.settings import Settings

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if not values or len(set(values)) < len(values):
        raise ValueError("it needs at least one entry, and each only once")
    return values


Distinct = Annotated[list[T], AfterValidator(_distinct)]
Seeds = Distinct[Annotated[int, Field(ge=0, lt=2**32)]]
Dropout = Annotated[float, Field(ge=0, lt=1)]
SoodCondition = Literal[
    "baseline",
    "no_fixation",
    "random_init",
    "weight_swap",
    "frozen",
    "ours",
    "shuffled",
    "uniform",
    "length",
]
KlerkeCondition = Literal[
    "baseline",
    "multitask_first_pass",
    "multitask_regression",
    "cascaded_first_pass",
    "cascaded_regression",
    "cascaded_shuffled",
]


class Compute(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    jobs: PositiveInt | None = None
    threads: PositiveInt = 1
    scheduler: str | None = None


class VectorChoice(Settings):
    wide: VectorOrigin
    narrow: VectorOrigin


class Training(Settings):
    epochs: PositiveInt
    patience: PositiveInt | None
    batch_size: PositiveInt
    batch_tokens: PositiveInt
    learning_rate: PositiveFloat
    schedule: Literal["constant", "one_cycle"]
    clip: PositiveFloat
    cpu_bfloat16: bool = False


class TsmSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    heads: PositiveInt
    dropout: Dropout

    @validator(mode="after")
    def divides(self) -> Self:
        if self.hidden % 2 or self.hidden % self.heads:
            raise ValueError("hidden must be even and a multiple of heads")
        return self


class Saliency(Settings):
    seeds: Seeds
    repeats: Annotated[dict[str, PositiveInt], Field(min_length=1)]
    model: TsmSize
    relative_loss: bool
    pretraining: Training
    finetuning: Training


class ReadingTimeSize(Settings):
    hidden: PositiveInt
    dropout: Dropout


class ReadingTime(Settings):
    seeds: Seeds
    lexicon: PositiveInt
    repeats: Annotated[dict[str, PositiveInt], Field(min_length=1)]
    model: ReadingTimeSize
    training: Training


class Joint(Settings):
    mean_one: bool
    tsm_learning_rate: PositiveFloat


class Guidance(Joint):
    """Where one run gets its saliency. It is worked out from the settings, not written in them."""

    condition: SoodCondition
    tsm_size: TsmSize | None = None
    tsm_start: Path | None = None


class SoodExperiment(Settings):
    seeds: Seeds
    conditions: Distinct[SoodCondition]
    training: Training

    @validator(mode="after")
    def has_the_pair(self) -> Self:
        if not {"no_fixation", "ours"} <= set(self.conditions):
            raise ValueError("conditions must include no_fixation and ours")
        return self


class CompressorSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    attention: PositiveInt
    dropout: Dropout


class LastPass(Settings):
    corpus: str
    training: Training


class LargeCorpus(SoodExperiment):
    corpus: str
    model: CompressorSize
    last_pass: LastPass | None = None

    @validator(mode="after")
    def needs_no_other_task(self) -> Self:
        if "weight_swap" in self.conditions:
            raise ValueError("its conditions cannot include weight_swap")
        return self


class Compression(SoodExperiment):
    model: CompressorSize
    large_corpus: LargeCorpus | None = None


class ParaphraserSize(Settings):
    hidden: PositiveInt
    vocabulary: Annotated[int, Field(ge=3)]
    tuned_words: Annotated[int, Field(ge=2)]
    dropout: Dropout


class Paraphrase(SoodExperiment):
    model: ParaphraserSize
    beams: Distinct[PositiveInt]


class TaggerSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    dropout: Dropout


class Multitask(Settings):
    seeds: Seeds
    conditions: Distinct[KlerkeCondition]
    gaze: Distinct[str]
    supertags: str
    model: TaggerSize
    training: Training
    training_by_corpus: dict[str, Training] = {}


class Evaluation(Settings):
    resamples: Annotated[int, Field(ge=100)]


class Params(Settings):
    sample: bool
    compute: Compute
    vectors: VectorChoice
    corpora: Corpora
    ezreader: Simulation
    saliency: Saliency
    reading_time: ReadingTime
    joint: Joint
    compression: Compression
    paraphrase: Paraphrase
    multitask: Multitask
    evaluation: Evaluation

    @validator(mode="after")
    def names_its_corpora(self) -> Self:
        large = self.compression.large_corpus
        needs = [
            ("saliency.repeats", list(self.saliency.repeats), "gaze"),
            ("reading_time.repeats", list(self.reading_time.repeats), "gaze"),
            ("multitask.gaze", self.multitask.gaze, "gaze"),
            ("multitask.supertags", [self.multitask.supertags], "supertags"),
        ]
        if large and large.last_pass and large.corpus in self.corpora.used("compression"):
            needs.append(("a last_pass", [large.last_pass.corpus], "compression"))
        mentions = [
            ("compression.large_corpus", [large.corpus] if large else [], "compression"),
            ("multitask.training_by_corpus", [*self.multitask.training_by_corpus], "compression"),
        ]
        for key, names, kind in needs + mentions:
            if unknown := sorted(set(names) - set(getattr(self.corpora, kind))):
                raise ValueError(f"{key} names {unknown[0]}, which is not in corpora.{kind}")
        for key, names, kind in needs:
            if skipped := sorted(set(names) - set(self.corpora.used(kind))):
                raise ValueError(f"{key} needs {skipped[0]}, which has `skip: true`")
        if large and "compression" in self.corpora.compression[large.corpus].experiments:
            raise ValueError(f"{large.corpus} is the large_corpus, so give it `experiments: []`")
        return self
