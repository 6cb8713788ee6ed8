"""What the tasks with a TSM in their attention share: listing their runs, and what those record."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, Self

import numpy as np
from pydantic import PositiveFloat, field_validator, model_validator
from torch import nn

from gazenlp.errors import InputError
from gazenlp.models.tsm import Guide
from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.settings import Settings
from gazenlp.text.vectors import Vectors
from lib.data.datasets import Dataset
from lib.pipeline import Pipeline
from lib.tasks import saliency
from lib.tasks.guidance import CONDITIONS, Condition, Guidance
from lib.training.jobs import Job, seeded
from lib.training.settings import Distinct, Seeds, Training

Conditions = Iterable[str] | Mapping[str, Condition]  # listed ones by name, or one's own


class Section(Settings):
    mean_one: bool
    tsm_learning_rate: PositiveFloat


class Ablation(Settings):
    seeds: Seeds
    conditions: Distinct[str]
    training: Training
    seeds_by_condition: dict[str, Seeds] = {}

    @field_validator("conditions")
    @classmethod
    def are_listed(cls, names: list[str]) -> list[str]:
        if not {"no_fixation", "ours"} <= named(names).keys():
            raise ValueError("conditions must include no_fixation and ours")
        return names

    @model_validator(mode="after")
    def gives_seeds_to_its_own(self) -> Self:
        if unknown := sorted(self.seeds_by_condition.keys() - set(self.conditions)):
            raise ValueError(f"seeds_by_condition names {unknown[0]}, which is not in conditions")
        return self

    @property
    def own_conditions(self) -> list[str]:
        """Those that need no other task."""
        return [name for name in self.conditions if CONDITIONS[name].tsm != "other task"]


def named(conditions: Conditions) -> dict[str, Condition]:
    if isinstance(conditions, Mapping):
        return dict(conditions)
    try:
        return {name: CONDITIONS[name] for name in conditions}
    except KeyError as error:
        raise InputError(f"{error} is none of the conditions {', '.join(CONDITIONS)}") from None


def guidance_of(
    pipeline: Pipeline, condition: Condition, training: Training, mean_one: bool | None = None
) -> dict[str, Any]:
    """A job's `guidance`, and the `start` of its TSM."""
    joint = pipeline.section(Section)
    rate = training.learning_rate if condition.one_rate else joint.tsm_learning_rate
    scaled = joint.mean_one if mean_one is None else mean_one
    guidance = Guidance(
        condition=condition,
        tsm_size=pipeline.section(saliency.Section).model if condition.tsm else None,
        tsm_rate=rate if condition.tsm and not condition.rule else None,
        mean_one=scaled and bool(condition.tsm or condition.rule),
    )
    start = saliency.study_tsm(pipeline) if condition.tsm == "gaze" else None
    return {"guidance": guidance, "start": start}


def guided_jobs(
    pipeline: Pipeline,
    experiment: str,
    train: Callable[..., dict[str, Any]],
    settings: Any,  # an `Ablation` with a `model`
    corpora: Mapping[str, Dataset],
    conditions: Conditions | None = None,
    swapped: Job | None = None,  # the TSM of the other task
) -> list[Job]:
    """A job for each corpus, condition and seed. Only the guidance differs between conditions."""
    jobs = []
    chosen = named(settings.own_conditions if conditions is None else conditions)
    for corpus, (name, condition) in product(corpora, chosen.items()):
        arguments = {"data": corpora[corpus], "size": settings.model, "training": settings.training}
        arguments |= guidance_of(pipeline, condition, settings.training)
        if condition.tsm == "other task":
            if not swapped:
                raise InputError(f"{name} needs another task's TSM: see tasks/ablation.py")
            arguments["start"] = swapped
        seeds = settings.seeds_by_condition.get(name, settings.seeds)
        jobs += seeded(
            Job(train, arguments, {"corpus": corpus, "condition": name}, experiment), seeds
        )
    return jobs


def first(jobs: Iterable[Job], condition: str) -> Job:
    """That of the first corpus and seed, so that adding others changes nothing that follows it."""
    return next(job for job in jobs if job.labels["condition"] == condition)


def example_number(validation: Examples) -> int:
    """The sentence of the attention maps: of the first twelve, that nearest to twelve tokens."""
    return int(np.abs(validation.lengths[:12] - 12).argmin())


def trace(guide: Guide | None, validation: Examples) -> dict[str, Any]:
    """The TSM's present u on that sentence, for the figures of saliency over the epochs."""
    if guide is None or guide.tsm is None:
        return {}
    example = Examples([validation.rows[example_number(validation)]], validation.vectors)
    return {"saliency": rounded(token_saliency(guide.tsm, example)[0])}


def rounded(values: np.ndarray) -> Any:
    return values.astype(float).round(3).tolist()


def attention_entropy(attention: Iterable[np.ndarray]) -> float:
    """The mean over all queries, as a share of that of uniform attention."""
    shares = [
        -(weights * np.log(weights.clip(min=1e-12))).sum(axis=1) / np.log(weights.shape[1])
        for weights in attention
        if weights.shape[1] > 1
    ]
    return float(np.concatenate(shares).mean()) if shares else 1.0


def count_parameters(model: nn.Module, vectors: Vectors) -> dict[str, int]:
    """Without embeddings, and with one table of the corpus's tokens."""
    own = sum(weight.numel() for weight in model.parameters())
    table = len(vectors.words) * vectors.dimensions
    return {"parameters": own, "parameters_with_embeddings": own + table}
