"""Joint training: what the compressor and the paraphraser, each with a TSM inside, have in common.

That is the shape of their settings, the list of their jobs, and what their records keep.
"""

from collections.abc import Callable, Iterable, Mapping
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

# Either names from CONDITIONS, or a user's own conditions by their names.
Conditions = Iterable[str] | Mapping[str, Condition]

# The figures of attention show one validation sentence. Of the first few, it is the one whose
# length is nearest to what fits a figure.
EXAMPLE_CANDIDATES = 12
EXAMPLE_LENGTH = 12


class Section(Settings):
    """The section `joint` of params.yaml."""

    mean_one: bool
    tsm_learning_rate: PositiveFloat


class Ablation(Settings):
    """The settings that the sections `compression` and `paraphrase` share."""

    seeds: Seeds
    conditions: Distinct[str]
    training: Training
    seeds_by_condition: dict[str, Seeds] = {}

    @field_validator("conditions")
    @classmethod
    def include_the_main_pair(cls, names: list[str]) -> list[str]:
        if not {"no_fixation", "ours"} <= named(names).keys():
            raise ValueError("conditions must include no_fixation and ours")
        return names

    @model_validator(mode="after")
    def gives_seeds_only_to_its_conditions(self) -> Self:
        for name in self.seeds_by_condition:
            if name not in self.conditions:
                raise ValueError(f"seeds_by_condition names {name}, which is not in conditions")
        return self

    @property
    def independent_conditions(self) -> list[str]:
        """The conditions that need no run of the other task: all but `weight_swap`."""
        return [name for name in self.conditions if CONDITIONS[name].tsm != "other task"]


def named(conditions: Conditions) -> dict[str, Condition]:
    """Return the conditions by their names, looking up any that are given by name alone."""
    if isinstance(conditions, Mapping):
        return dict(conditions)
    try:
        return {name: CONDITIONS[name] for name in conditions}
    except KeyError as error:
        raise InputError(f"{error} is none of the conditions {', '.join(CONDITIONS)}") from None


def guidance_arguments(
    pipeline: Pipeline, condition: Condition, training: Training, mean_one: bool | None = None
) -> dict[str, Any]:
    """Return two arguments of a condition's job: its `guidance`, and the `start` of its TSM.

    `mean_one` overrides the setting of that name in params.yaml.
    """
    settings = pipeline.section(Section)
    if mean_one is None:
        mean_one = settings.mean_one

    if not condition.trains_tsm:
        tsm_learning_rate = None
    elif condition.shares_learning_rate:
        tsm_learning_rate = training.learning_rate
    else:
        tsm_learning_rate = settings.tsm_learning_rate

    guidance = Guidance(
        condition=condition,
        tsm_size=pipeline.section(saliency.Section).model if condition.tsm else None,
        tsm_learning_rate=tsm_learning_rate,
        mean_one=mean_one and condition.has_saliency,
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
    swapped: Job | None = None,  # the run of the other task whose TSM `weight_swap` starts from
) -> list[Job]:
    """Return a job for each corpus, condition and seed. The conditions differ only in guidance."""
    if conditions is None:
        conditions = settings.independent_conditions
    conditions_by_name = named(conditions)

    jobs = []
    for corpus, data in corpora.items():
        for name, condition in conditions_by_name.items():
            arguments = {"data": data, "size": settings.model, "training": settings.training}
            arguments |= guidance_arguments(pipeline, condition, settings.training)
            if condition.tsm == "other task":
                if not swapped:
                    raise InputError(f"{name} needs another task's TSM: see tasks/ablation.py")
                arguments["start"] = swapped
            job = Job(train, arguments, {"corpus": corpus, "condition": name}, experiment)
            jobs += seeded(job, settings.seeds_by_condition.get(name, settings.seeds))
    return jobs


def first_job(jobs: Iterable[Job], condition: str) -> Job:
    """Return the condition's first job. It stays the same when seeds or corpora are appended."""
    return next(job for job in jobs if job.labels["condition"] == condition)


def tsm_with_learning_rate(
    guide: Guide | None, learning_rate: float | None
) -> tuple[nn.Module, float] | None:
    """Return the part of a model that has its own learning rate, for the training loop's `Task`."""
    if guide is None or learning_rate is None:
        return None
    return guide, learning_rate


def example_number(validation: Examples) -> int:
    """Return the number of the validation sentence that the figures of attention show."""
    lengths = validation.lengths[:EXAMPLE_CANDIDATES]
    return int(np.abs(lengths - EXAMPLE_LENGTH).argmin())


def example_saliency(guide: Guide | None, validation: Examples) -> dict[str, Any]:
    """Return the TSM's present `saliency` on the example sentence, to record after each epoch."""
    if guide is None or guide.tsm is None:
        return {}
    row = validation.rows[example_number(validation)]
    (shares,) = token_saliency(guide.tsm, Examples([row], validation.vectors))
    return {"saliency": rounded(shares)}


def rounded(values: np.ndarray) -> Any:
    """Return an array as lists of numbers with three decimals, which keeps a record small."""
    return values.astype(float).round(3).tolist()


def attention_entropy(attention: Iterable[np.ndarray]) -> float:
    """Measure how evenly attention is spread: 1 if uniformly, and 0 if it rests on one word.

    Each array is one sentence's weights (query, key). The result is the mean over all queries.
    """
    relative_entropies = []
    for weights in attention:
        key_count = weights.shape[1]
        if key_count > 1:
            entropies = -(weights * np.log(weights.clip(min=1e-12))).sum(axis=1)
            relative_entropies.append(entropies / np.log(key_count))
    if not relative_entropies:
        return 1.0
    return float(np.concatenate(relative_entropies).mean())


def count_parameters(model: nn.Module, vectors: Vectors) -> dict[str, int]:
    """Count a model's parameters, without and with a table of the corpus's word vectors."""
    parameters = sum(weight.numel() for weight in model.parameters())
    embeddings = len(vectors.words) * vectors.dimensions
    return {"parameters": parameters, "parameters_with_embeddings": parameters + embeddings}
