"""The runs of Sood et al.'s Table 1, listed from params.yaml."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import Any

from lib.errors import InputError
from lib.params import Guidance, SoodCondition
from lib.pipeline import Pipeline
from lib.tasks.compression import last_pass, train_compressor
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
    """A job for each corpus, each seed, and each of these conditions that the corpus has.

    On one corpus, only the guidance differs between conditions.
    """
    params, jobs = pipeline.params, []
    corpora = pipeline.datasets(task, "compression")
    for (corpus, data), condition in product(corpora.items(), conditions):
        settings = getattr(params, task).on(corpus)
        if condition not in settings.conditions:
            continue
        guidance = Guidance(
            **dict(params.joint),
            condition=condition,
            tsm_size=params.saliency.model if CONDITIONS[condition].tsm else None,
            tsm_start=tsm_start(pipeline, task, condition),
        )
        shared = {"data": data, "size": settings.model, "training": settings.training}
        for seed in settings.seeds:
            labels = {"corpus": corpus, "condition": condition, "seed": seed}
            jobs.append(Job(TRAINERS[task], shared | {"guidance": guidance, "seed": seed}, labels))
    return jobs


def after_last_pass(pipeline: Pipeline, runs: list[Run]) -> list[Run]:
    """The same compressors, each trained further if its corpus has a `last_pass`."""
    params, corpora = pipeline.params, pipeline.datasets("compression")
    jobs = {}
    for run in runs:
        corpus = run.labels["corpus"]
        settings = params.compression.by_corpus.get(corpus)
        if not (settings and (last := settings.last_pass)):
            continue
        own, other = corpora[corpus], corpora.get(last.corpus)
        if not other or any(list(own[s]) != list(other[s]) for s in ("validation", "test")):
            needed = f"{last.corpus} to have the same validation and test rows"
            raise InputError(f"the last_pass of {corpus} needs {needed}")
        rates = {"training": last.training, "tsm_rate": params.joint.tsm_learning_rate}
        jobs[run.folder] = Job(
            last_pass, {"start": run.checkpoint, "data": other} | rates, run.labels
        )
    further = dict(zip(jobs, pipeline.run(jobs.values()), strict=True))
    return [further.get(run.folder, run) for run in runs]


def decoding_jobs(pipeline: Pipeline, runs: Iterable[Run], split: str, beam: int) -> list[Job]:
    """A job for each trained paraphraser, apart from its training so that a new beam is cheap."""
    corpora = pipeline.datasets("paraphrase")
    jobs = []
    for run in runs:
        model = {"checkpoint": run.checkpoint, "data": corpora[run.labels["corpus"]]}
        jobs.append(Job(paraphrase_split, model | {"split": split, "beam": beam}, run.labels))
    return jobs
