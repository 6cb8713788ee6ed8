"""The runs of Sood et al.'s Table 1, listed from params.yaml."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from ..data.datasets import Dataset
from ..errors import InputError
from ..params import Compression, Guidance, LargeCorpus, Paraphrase, SoodCondition
from ..pipeline import Pipeline
from ..training.checkpoint import save_checkpoint
from ..training.runs import Job, Run
from .compression import last_pass, train_compressor
from .decoding import paraphrase_split
from .guidance import CONDITIONS
from .paraphrase import train_paraphraser
from .saliency import read_tsm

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
        return adapted_tsms(pipeline, other)["ours"]
    return None


def _adapted_paths(pipeline: Pipeline, task: str) -> dict[str, Path]:
    listed = getattr(pipeline.params, task).conditions
    names = [name for name in ("ours", "random_init") if name in listed]
    return {name: pipeline.model_path(f"adapted/{task}", name) for name in names}


def keep_adapted_tsms(pipeline: Pipeline, task: str) -> None:
    """Take the TSMs out of the kept models of a task's first corpus. Alone, they fit into git."""
    data = next(iter(pipeline.datasets(task, "compression").values()))
    for condition, path in _adapted_paths(pipeline, task).items():
        weights, sizes = read_tsm(pipeline.model(task, data.name, condition))
        save_checkpoint(path, "tsm", weights, {"tsm": sizes, "vectors": data.vectors().origin})


def adapted_tsms(pipeline: Pipeline, task: str) -> dict[str, Path]:
    """What `keep_adapted_tsms` kept, by condition."""
    paths = _adapted_paths(pipeline, task)
    return {condition: pipeline.need(path, task) for condition, path in paths.items()}


def ablation_jobs(pipeline: Pipeline, task: str, conditions: Iterable[SoodCondition]) -> list[Job]:
    """A job for each corpus, condition and seed. Only the guidance differs between conditions."""
    corpora = pipeline.datasets(task, "compression")
    return _jobs(pipeline, task, getattr(pipeline.params, task), corpora, conditions)


def large_corpus(pipeline: Pipeline) -> dict[str, Dataset]:
    """The corpus of `compression.large_corpus` by its name; nothing if it is unset or left out."""
    settings, corpora = pipeline.params.compression.large_corpus, pipeline.datasets("compression")
    return {name: data for name, data in corpora.items() if settings and name == settings.corpus}


def large_corpus_jobs(pipeline: Pipeline) -> list[Job]:
    if not (settings := pipeline.params.compression.large_corpus):
        return []
    return _jobs(pipeline, "compression", settings, large_corpus(pipeline), settings.conditions)


def _jobs(
    pipeline: Pipeline,
    task: str,
    settings: Compression | LargeCorpus | Paraphrase,
    corpora: dict[str, Dataset],
    conditions: Iterable[SoodCondition],
) -> list[Job]:
    params, jobs = pipeline.params, []
    for (corpus, data), condition, seed in product(corpora.items(), conditions, settings.seeds):
        guidance = Guidance(
            **dict(params.joint),
            condition=condition,
            tsm_size=params.saliency.model if CONDITIONS[condition].tsm else None,
            tsm_start=tsm_start(pipeline, task, condition),
        )
        model = {"size": settings.model, "training": settings.training, "guidance": guidance}
        labels = {"corpus": corpus, "condition": condition, "seed": seed}
        jobs.append(Job(TRAINERS[task], {"data": data, **model, "seed": seed}, labels))
    return jobs


def last_pass_jobs(pipeline: Pipeline, runs: Sequence[Run]) -> list[Job]:
    """A job for each compressor of the large corpus, if that has a `last_pass`."""
    params, corpora = pipeline.params, pipeline.datasets("compression")
    settings = params.compression.large_corpus
    if not (runs and settings and (last := settings.last_pass)):
        return []
    own, other = corpora[settings.corpus], corpora.get(last.corpus)
    if not other or any(list(own[s]) != list(other[s]) for s in ("validation", "test")):
        needed = f"{last.corpus} to have the same validation and test rows"
        raise InputError(f"the last_pass of {settings.corpus} needs {needed}")
    shared = {"data": other, "training": last.training, "tsm_rate": params.joint.tsm_learning_rate}
    return [Job(last_pass, {"start": run.checkpoint} | shared, run.labels) for run in runs]


def decoding_jobs(pipeline: Pipeline, runs: Iterable[Run], split: str, beam: int) -> list[Job]:
    """A job for each trained paraphraser, apart from its training so that a new beam is cheap."""
    corpora = pipeline.datasets("paraphrase")
    jobs = []
    for run in runs:
        model = {"checkpoint": run.checkpoint, "data": corpora[run.labels["corpus"]]}
        jobs.append(Job(paraphrase_split, model | {"split": split, "beam": beam}, run.labels))
    return jobs
