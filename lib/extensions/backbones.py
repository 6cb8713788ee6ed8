"""Both tasks on a pretrained backbone, which stays as it is: only a small adapter is trained.

One long run without gaze makes a trunk. Each condition then goes on from it for a last pass.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import PositiveInt, field_validator
from torch import Tensor

from gazenlp.files import version
from gazenlp.predict.batches import Batch, Examples, Step, predict
from gazenlp.predict.rules import guided
from gazenlp.rewrite.decoding import write
from gazenlp.settings import Settings
from gazenlp.text.vectors import Row, Vectors
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint
from gazenlp.weights.networks import KINDS, build_adapted, own_weights
from gazenlp.weights.pretrained import PretrainedParaphraser
from lib.data.datasets import Dataset
from lib.data.settings import Corpora
from lib.experiment import Experiment, pairs_among
from lib.metrics.compression import compression_scores
from lib.metrics.paraphrase import pair_counts, paraphrase_scores
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.tasks import joint
from lib.tasks.compression import CompressorSize, compression_task, predict_keep
from lib.tasks.guidance import CONDITIONS, PAIRS, Guidance
from lib.tasks.tagging import scored
from lib.training.jobs import Job
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Distinct, Training

VALIDATED = 1000  # rows, from the start of the validation split


class AdapterSize(Settings):
    backbone: str  # a name on the hub, or a folder
    rank: PositiveInt | None  # of the adapter; without one, the whole backbone is trained
    head: CompressorSize | None = None  # what a compressor has on top


class Phase(Settings):
    pairs: dict[str, PositiveInt]  # drawn anew from each corpus for every epoch
    training: Training


class Adapted(Settings):
    model: AdapterSize
    trunk: Phase
    last_pass: Phase


class Section(Settings):
    seed: int
    conditions: Distinct[str]
    compression: Adapted | None = None
    paraphrase: Adapted | None = None

    @field_validator("conditions")
    @classmethod
    def can_follow_the_trunk(cls, names: list[str]) -> list[str]:
        if unfit := joint.named(names).keys() & {"baseline", "weight_swap", "oracle"}:
            raise ValueError(f"a backbone cannot have the condition {min(unfit)}")
        return names

    def check(self, corpora: Corpora) -> None:
        for task in KINDS:
            if own := getattr(self, task):
                check_names(f"backbones.{task}", own.trunk.pairs, corpora, task, needed=False)
                check_names(f"backbones.{task}", own.last_pass.pairs, corpora, task)
                if (task == "compression") != bool(own.model.head):
                    raise ValueError("of the backbones, compression has a head, and no other")


def paraphrase_task(model: PretrainedParaphraser, validation: Examples, rate: float | None) -> Task:
    def losses(batch: Batch) -> Tensor:
        sides = ([row[f"{side}_text"] for row in batch.rows] for side in ("source", "target"))
        return model(batch.words, *sides).sum(dim=1)

    def validate() -> dict[str, Any]:
        each = predict(model, validation, lambda batch: losses(batch).tolist(), most=16)
        return {"score": -np.mean(each)}

    own_rate = (model.guide, rate) if rate else None
    return Task(model, lambda _: [], lambda batch: losses(batch).mean(), validate, own_rate)


def drawn(
    examples: Any, corpora: Sequence[Dataset], phase: Phase, random: np.random.Generator
) -> list[Step]:
    """One epoch. `examples` makes those of some rows with their vectors."""
    parts = []
    for corpus in corpora:
        rows = corpus["train"]
        chosen = [rows[n] for n in random.permutation(len(rows))[: phase.pairs[corpus.name]]]
        ties = np.array([len(row.get("target", ())) for row in chosen])
        parts.append(replace(examples(chosen, corpus.vectors()), ties=ties))
    return one_pass(parts, phase.training, random)


@version(1)
def train_adapter(
    workspace: Workspace,
    corpora: list[Dataset],  # the last one validates and tests
    size: AdapterSize,
    guidance: Guidance,
    phase: Phase,
    seed: int,
    start: Path | None = None,  # of its TSM
    trunk: Path | None = None,
) -> dict[str, Any]:
    data, kind = corpora[-1], KINDS["compression" if size.head else "paraphrase"]
    data.require("train", "validation", "test")
    torch.manual_seed(seed)
    vectors = data.vectors()
    settings = guidance.settings(vectors, seed) | {"model": size.model_dump()}
    model = build_adapted(settings, start).to(workspace.device)
    if trunk:
        model.load_state_dict(load_checkpoint(trunk, kind)[0], strict=False)

    def examples(rows: Sequence[Row], vectors: Vectors = vectors) -> Examples:
        return guided(rows, vectors, model.guide, settings, guidance.condition.rule)

    validation = examples(data["validation"][:VALIDATED])
    if size.head:
        task = compression_task(model, validation, validation, phase.training, guidance.tsm_rate)
    else:
        task = paraphrase_task(model, validation, guidance.tsm_rate)
    task.plan = partial(drawn, examples, corpora, phase)
    history = fit(task, phase.training, seed + bool(trunk), workspace)  # the last pass draws anew
    save_checkpoint(workspace.checkpoint, kind, own_weights(model), settings)
    result = {"history": history, "parameters": sum(map(torch.numel, own_weights(model).values()))}
    if size.head:
        test = examples(data["test"][:])
        return result | scored(test.rows, predict_keep(model, test))
    outputs = [best for best, *_ in write(model, validation, 1)]
    scores = paraphrase_scores(pair_counts([], validation.rows, outputs).sum())
    return result | {"scores": {f"validation_{name}": float(scores[name]) for name in scores}}


def task_jobs(pipeline: Pipeline, task: str) -> list[Job]:
    """The trunk, and then the last pass of each condition; nothing if the task has no backbone."""
    section = pipeline.optional(Section)
    if not (section and (own := getattr(section, task))):
        return []

    def job(condition: str, phase: Phase, step: str, **trunk: Job) -> Job:
        found = pipeline.datasets(task, names=phase.pairs)
        arguments: dict[str, Any] = {"corpora": [found[n] for n in phase.pairs if n in found]}
        # A u that sums to 1 would flatten the attention that the trunk has learnt.
        arguments |= joint.guidance_of(pipeline, CONDITIONS[condition], phase.training, True)
        arguments |= {"size": own.model, "phase": phase, "seed": section.seed, **trunk}
        labels = {"corpus": task, "condition": condition, "seed": section.seed}
        return Job(train_adapter, arguments, labels, "backbones", step)

    trunk = job("no_fixation", own.trunk, "trunk")
    return [trunk, *(job(name, own.last_pass, "", trunk=trunk) for name in section.conditions)]


def jobs(pipeline: Pipeline) -> list[Job]:
    return [job for task in KINDS for job in task_jobs(pipeline, task)]


def experiment(pipeline: Pipeline) -> Experiment:
    """Only the compressors are tested. The paraphrasers have validation scores."""
    tested, others = (task_jobs(pipeline, task)[1:] for task in KINDS)
    pairs, metrics = pairs_among(PAIRS, pipeline.section(Section).conditions), {"f1": "F1"}
    return Experiment("backbones", tested, compression_scores, metrics, pairs, others, "validation")
