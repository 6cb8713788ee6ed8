"""Sentence compression, trained jointly with the TSM."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from pydantic import PositiveInt

from gazenlp.corpora.settings import SPLITS
from gazenlp.files import version
from gazenlp.models.compressor import Compressor
from gazenlp.predict.batches import Examples, look_inside
from gazenlp.predict.rules import Rule, guided
from gazenlp.settings import Settings
from gazenlp.weights.checkpoint import save_checkpoint
from gazenlp.weights.networks import build_guide, load_compressor
from lib.data.datasets import Dataset
from lib.experiment import Experiment, pairs_among
from lib.metrics.compression import compression_scores, micro_f1
from lib.pipeline import Pipeline
from lib.tasks import joint
from lib.tasks.guidance import PAIRS, Guidance
from lib.tasks.tagging import digits, keep_all_job, scored, tag, tagging_loss
from lib.training.jobs import Job
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Chance, Training


class CompressorSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    attention: PositiveInt
    dropout: Chance
    bypass: bool = True


class Section(joint.Ablation):
    model: CompressorSize


def predict_keep(model: Compressor, examples: Examples) -> list[list[int]]:
    return tag(model, examples, lambda batch: model(batch.words)[0])


def compression_task(
    model: Compressor,
    train: Examples,
    validation: Examples,
    training: Training,
    tsm_rate: float | None,
) -> Task:
    def validate() -> dict[str, Any]:
        score = micro_f1(validation.rows, predict_keep(model, validation))
        return {"score": score, **joint.trace(model.guide, validation)}

    return Task(
        model,
        plan=partial(one_pass, [train], training),
        loss=lambda batch: tagging_loss(model(batch.words)[0], batch, "keep"),
        validate=validate,
        own_rate=(model.guide, tsm_rate) if model.guide and tsm_rate else None,
    )


@version(1)
def train_compressor(
    workspace: Workspace,
    data: Dataset,
    size: CompressorSize,
    guidance: Guidance,
    training: Training,
    seed: int,
    start: Path | None = None,  # of its TSM
) -> dict[str, Any]:
    torch.manual_seed(seed)
    vectors = data.vectors()
    settings = guidance.settings(vectors, seed)
    settings["model"] = {"inputs": vectors.dimensions, **size.model_dump()}
    if guidance.condition.layers:
        settings["model"]["layers"] = guidance.condition.layers
    model = Compressor(**settings["model"], guide=build_guide(settings, start))
    rate, rule = guidance.tsm_rate, guidance.condition.rule
    return fit_compressor(workspace, model, settings, data, training, rate, rule)


@version(1)
def last_pass(
    workspace: Workspace, start: Path, data: Dataset, training: Training, tsm_rate: float | None
) -> dict[str, Any]:
    """Go on from the checkpoint `start`, with its condition and seed, on other training rows."""
    return fit_compressor(workspace, *load_compressor(start), data, training, tsm_rate)


def fit_compressor(
    workspace: Workspace,
    model: Compressor,
    settings: dict[str, Any],
    data: Dataset,
    training: Training,
    tsm_rate: float | None,
    rule: Rule | None = None,
) -> dict[str, Any]:
    data.require(*SPLITS)
    model.to(workspace.device)
    vectors = data.vectors()
    train, validation, test = (
        guided(data[split], vectors, model.guide, settings, rule) for split in SPLITS
    )
    task = compression_task(model, train, validation, training, tsm_rate)
    history = fit(task, training, settings["seed"], workspace)
    save_checkpoint(workspace.checkpoint, "compressor", model.state_dict(), settings)

    chances, attention = zip(*look_inside(model, test), strict=True)
    result = scored(test.rows, [(chance > 0.5).astype(int).tolist() for chance in chances])
    if not (settings["tsm"] or settings["rule"]):  # to ask what gaze would add to this output
        result["sentences"]["tenths"] = [digits((10 * c).clip(max=9)) for c in chances]
    if model.guide:
        number = joint.example_number(validation)
        chance, weights = look_inside(model, validation)[number]
        keep = (chance > 0.5).astype(int).tolist()
        result["example"] = {"number": number, "keep": keep, "attention": joint.rounded(weights)}
        result["scores"]["attention_entropy"] = joint.attention_entropy(attention)
    return {"history": history, **result, **joint.count_parameters(model, vectors)}


def training_jobs(
    pipeline: Pipeline, conditions: joint.Conditions | None = None, swapped: Job | None = None
) -> list[Job]:
    """By default, of the conditions in params.yaml that need no other task."""
    settings, corpora = pipeline.section(Section), pipeline.datasets("compression", "compression")
    return joint.guided_jobs(
        pipeline, "compression", train_compressor, settings, corpora, conditions, swapped
    )


def jobs(pipeline: Pipeline) -> list[Job]:
    corpora = pipeline.datasets("compression", "compression").values()
    return [keep_all_job("compression", data) for data in corpora] + training_jobs(pipeline)


def experiment(pipeline: Pipeline) -> Experiment:
    pairs = pairs_among(PAIRS, pipeline.section(Section).conditions)
    return Experiment("compression", jobs(pipeline), compression_scores, {"f1": "F1"}, pairs)
