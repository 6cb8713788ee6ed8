"""Experiments that repeat one of the papers' with other settings, each to answer an objection."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any, Literal

from gazenlp.settings import Settings
from lib.data.settings import Corpora
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.tasks import compression, joint, multitask, paraphrase
from lib.training.jobs import Experiment, Job
from lib.training.settings import Distinct, Seeds, Training

TASKS = {"compression": compression, "paraphrase": paraphrase, "multitask": multitask}
SETTINGS_OF = {"bypass": ["compression"], "mean_one": ["compression", "paraphrase"]}


class FollowUp(Settings):
    """What it does not name stays as its task has it."""

    task: Literal["compression", "paraphrase", "multitask"]
    corpus: str
    conditions: Distinct[str]
    seeds: Seeds
    training: Training | None = None
    bypass: bool | None = None
    mean_one: bool | None = None
    skip: bool = False


class Section(Settings, extra="allow"):
    __pydantic_extra__: dict[str, FollowUp]

    def check(self, corpora: Corpora) -> None:
        for name, own in self:
            kind = "paraphrase" if own.task == "paraphrase" else "compression"
            check_names(f"follow_ups.{name}", [own.corpus], corpora, kind, not own.skip)
            listed = multitask.CONDITIONS if own.task == "multitask" else joint.CONDITIONS
            if unknown := set(own.conditions) - set(listed):
                raise ValueError(f"follow_ups.{name} cannot have the condition {min(unknown)}")
            for key, tasks in SETTINGS_OF.items():
                if getattr(own, key) is not None and own.task not in tasks:
                    raise ValueError(f"follow_ups.{name} sets {key}, which {own.task} lacks")


def _variant(pipeline: Pipeline, own: FollowUp) -> Pipeline:
    """The pipeline as it would be with those settings in its task's section."""
    section = pipeline.section(TASKS[own.task].Section)
    changes: dict[str, Any] = {"conditions": own.conditions, "seeds": own.seeds}
    changes |= {"seeds_by_condition": {}}
    if own.training:
        changes |= {"training": own.training, "training_by_corpus": {}}
    if own.bypass is not None:
        changes["model"] = section.model.model_copy(update={"bypass": own.bypass})
    sections: dict[str, Settings] = {own.task: section.model_copy(update=changes)}
    if own.mean_one is not None:
        shared = pipeline.section(joint.Section)
        sections["joint"] = shared.model_copy(update={"mean_one": own.mean_one})
    variant = copy(pipeline)
    variant.params = pipeline.params.model_copy(update=sections)
    return variant


def _named(pipeline: Pipeline, name: str, own: FollowUp, jobs: Iterable[Job]) -> list[Job]:
    """Those on its corpus, under its name. One that the task has anyway keeps its own record."""
    known = set(map(pipeline.store.key, TASKS[own.task].jobs(pipeline)))

    def renamed(job: Job) -> Job:
        if job.experiment != own.task or pipeline.store.key(job) in known:
            return job
        return replace(job, experiment=name, arguments=job.resolved(renamed))

    return [renamed(job) for job in jobs if job.labels["corpus"] == own.corpus]


def _wanted(pipeline: Pipeline) -> dict[str, FollowUp]:
    return {name: own for name, own in pipeline.optional(Section) or () if not own.skip}


def jobs(pipeline: Pipeline) -> list[Job]:
    return [
        job
        for name, own in _wanted(pipeline).items()
        for job in _named(pipeline, name, own, TASKS[own.task].jobs(_variant(pipeline, own)))
    ]


def experiments(pipeline: Pipeline) -> dict[str, Experiment]:
    """A paraphraser is decoded with the beam that the main experiment chose."""
    found = {}
    for name, own in _wanted(pipeline).items():
        beam = {"beam": paraphrase.chosen_beam(pipeline)} if own.task == "paraphrase" else {}
        repeated = TASKS[own.task].experiment(_variant(pipeline, own), **beam)
        named = _named(pipeline, name, own, repeated.jobs)
        found[name] = repeated._replace(name=name, jobs=named, repeats=own.task)
    return found
