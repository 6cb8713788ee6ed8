"""Sentence compression, trained jointly with the text saliency model (TSM) of Sood et al."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

from gazenlp.corpora.settings import SPLITS
from gazenlp.files import version
from gazenlp.models.compressor import Compressor
from gazenlp.predict.batches import Batch, Examples, p_keep_and_attention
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
from lib.training.settings import Probability, Training


class CompressorSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    attention: PositiveInt
    dropout: Probability
    bypass: bool = True


class Section(joint.Ablation):
    """The section `compression` of params.yaml."""

    model: CompressorSize


def predict_keep(model: Compressor, examples: Examples) -> list[list[int]]:
    """Return, for each sentence, a 1 for each token that the model keeps and a 0 for the others."""
    return tag(model, examples, partial(_logits, model))


def _logits(model: Compressor, batch: Batch) -> Tensor:
    logits, _ = model(batch.words)
    return logits


def compression_task(
    model: Compressor,
    train: Examples,
    validation: Examples,
    training: Training,
    tsm_learning_rate: float | None,
) -> Task:
    """Tell the training loop how to train a compressor. Its validation score is F1."""

    def loss(batch: Batch) -> Tensor:
        return tagging_loss(_logits(model, batch), batch, "keep")

    def validate() -> dict[str, Any]:
        f1 = micro_f1(validation.rows, predict_keep(model, validation))
        return {"score": f1, **joint.example_saliency(model.guide, validation)}

    return Task(
        model,
        plan=partial(one_pass, [train], training),
        loss=loss,
        validate=validate,
        part_learning_rate=joint.tsm_with_learning_rate(model.guide, tsm_learning_rate),
    )


@version(1)
def train_compressor(
    workspace: Workspace,
    data: Dataset,
    size: CompressorSize,
    guidance: Guidance,
    training: Training,
    seed: int,
    start: Path | None = None,  # the checkpoint that its TSM starts from
) -> dict[str, Any]:
    """Train and test a new compressor, save it in the workspace, and return its results."""
    torch.manual_seed(seed)
    vectors = data.vectors()
    settings = guidance.settings(vectors, seed)
    settings["model"] = {"inputs": vectors.dimensions, **size.model_dump()}
    if guidance.condition.layers:
        settings["model"]["layers"] = guidance.condition.layers
    model = Compressor(**settings["model"], guide=build_guide(settings, start))
    rule = guidance.condition.rule
    return _fit_and_test(
        workspace, model, settings, data, training, guidance.tsm_learning_rate, rule
    )


@version(1)
def last_pass(
    workspace: Workspace,
    start: Path,
    data: Dataset,
    training: Training,
    tsm_learning_rate: float | None,
) -> dict[str, Any]:
    """Train the compressor in the checkpoint `start` further on other data, and test it."""
    model, settings = load_compressor(start)
    return _fit_and_test(workspace, model, settings, data, training, tsm_learning_rate)


def _fit_and_test(
    workspace: Workspace,
    model: Compressor,
    checkpoint_settings: dict[str, Any],
    data: Dataset,
    training: Training,
    tsm_learning_rate: float | None,
    rule: Rule | None = None,
) -> dict[str, Any]:
    """Train a compressor, save it with `checkpoint_settings`, and return its results."""
    data.require(*SPLITS)
    model.to(workspace.device)
    vectors = data.vectors()
    train, validation, test = (  # `guided` adds each sentence's u, if the condition fixes it
        guided(data[split], vectors, model.guide, checkpoint_settings, rule) for split in SPLITS
    )
    task = compression_task(model, train, validation, training, tsm_learning_rate)
    history = fit(task, training, checkpoint_settings["seed"], workspace)
    save_checkpoint(workspace.checkpoint, "compressor", model.state_dict(), checkpoint_settings)

    keep_probabilities, attention = zip(*p_keep_and_attention(model, test), strict=True)
    result = scored(test.rows, [_decisions(p_keep) for p_keep in keep_probabilities])
    has_saliency = bool(checkpoint_settings["tsm"] or checkpoint_settings["rule"])
    if not has_saliency:  # notebook 14 asks what gaze would add to this model's probabilities
        tenths = [(10 * p_keep).clip(max=9) for p_keep in keep_probabilities]  # one digit each
        result["sentences"]["tenths"] = [digits(sentence) for sentence in tenths]
    if model.guide:
        result["example"] = _example(model, validation)
        result["scores"]["attention_entropy"] = joint.attention_entropy(attention)
    return {"history": history, **result, **joint.count_parameters(model, vectors)}


def _decisions(p_keep: np.ndarray) -> list[int]:
    return [int(probability > 0.5) for probability in p_keep]


def _example(model: Compressor, validation: Examples) -> dict[str, Any]:
    """Return the model's labels and attention on the sentence that the figures show."""
    number = joint.example_number(validation)
    p_keep, attention = p_keep_and_attention(model, validation)[number]
    return {"number": number, "keep": _decisions(p_keep), "attention": joint.rounded(attention)}


def training_jobs(
    pipeline: Pipeline, conditions: joint.Conditions | None = None, swapped: Job | None = None
) -> list[Job]:
    """Return a training job for each corpus, condition and seed.

    By default the conditions are those in params.yaml, without `weight_swap`, which needs the
    paraphraser's run `swapped`.
    """
    settings = pipeline.section(Section)
    corpora = pipeline.datasets("compression", experiment="compression")
    return joint.guided_jobs(
        pipeline, "compression", train_compressor, settings, corpora, conditions, swapped
    )


def jobs(pipeline: Pipeline) -> list[Job]:
    """Return the jobs that score "keep all" on each corpus, and the training jobs."""
    corpora = pipeline.datasets("compression", experiment="compression")
    keep_all_jobs = [keep_all_job("compression", data) for data in corpora.values()]
    return keep_all_jobs + training_jobs(pipeline)


def experiment(pipeline: Pipeline) -> Experiment:
    pairs = pairs_among(PAIRS, pipeline.section(Section).conditions)
    return Experiment("compression", jobs(pipeline), compression_scores, {"f1": "F1"}, pairs)
