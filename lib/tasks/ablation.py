"""The runs of Sood et al.'s Table 1, listed from params.yaml."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from lib.params import Guidance, SoodCondition
from lib.pipeline import Pipeline
from lib.tasks.compression import train_compressor
from lib.tasks.decoding import paraphrase_split
from lib.tasks.guidance import CONDITIONS
from lib.tasks.paraphrase import train_paraphraser
from lib.training.runs import Job, Run

TRAINERS: dict[str, Callable[..., Any]] = {
    "compression": train_compressor,
    "paraphrase": train_paraphraser,
}


def tsm_start(pipeline: Pipeline, task: str, condition: str) -> Path | None:
    """The checkpoint that a condition's TSM starts from."""
    origin = CONDITIONS[condition].tsm
    if origin == "gaze":
        return pipeline.model("saliency", "hybrid")
    if origin == "other task":
        (other,) = set(TRAINERS) - {task}
        first_corpus = next(iter(pipeline.datasets(other, "compression")))
        return pipeline.model(other, first_corpus, "ours")
    return None


def ablation_jobs(pipeline: Pipeline, task: str, conditions: Iterable[SoodCondition]) -> list[Job]:
    """A job for each corpus, condition and seed. Only the guidance differs between conditions."""
    params = pipeline.params
    experiment = getattr(params, task)
    guidances = [
        Guidance(
            **dict(params.joint),
            condition=condition,
            tsm_size=params.saliency.model if CONDITIONS[condition].tsm else None,
            tsm_start=tsm_start(pipeline, task, condition),
        )
        for condition in conditions
    ]
    shared = {"size": experiment.model, "training": experiment.training}
    return [
        Job(
            TRAINERS[task],
            {"data": data, **shared, "guidance": guidance, "seed": seed},
            labels={"corpus": corpus, "condition": guidance.condition, "seed": seed},
        )
        for corpus, data in pipeline.datasets(task, "compression").items()
        for guidance in guidances
        for seed in experiment.seeds
    ]


def decoding_jobs(pipeline: Pipeline, runs: Iterable[Run], split: str, beam: int) -> list[Job]:
    """A job for each trained paraphraser, apart from its training so that a new beam is cheap."""
    corpora = pipeline.datasets("paraphrase")
    jobs = []
    for run in runs:
        model = {"checkpoint": run.checkpoint, "data": corpora[run.labels["corpus"]]}
        jobs.append(Job(paraphrase_split, model | {"split": split, "beam": beam}, run.labels))
    return jobs
