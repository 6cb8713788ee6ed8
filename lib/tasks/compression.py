"""Training the compressor jointly with the TSM."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from ..data.datasets import Dataset
from ..metrics.compression import micro_f1
from ..models.compressor import Compressor
from ..training.batches import Examples, one_pass
from ..training.checkpoint import load_checkpoint, save_checkpoint
from ..training.loop import Task, Workspace, fit
from .guidance import build_guide, count_parameters, guide_settings, guided, trace
from .tagging import tag, tagging_loss

if TYPE_CHECKING:
    from ..params import CompressorSize, Guidance, Training


def load_compressor(path: Path) -> tuple[Compressor, dict[str, Any]]:
    weights, settings = load_checkpoint(path, "compressor")
    model = Compressor(**settings["model"], guide=build_guide(settings))
    model.load_state_dict(weights)
    return model.eval(), settings


def predict_keep(model: Compressor, examples: Examples) -> list[list[int]]:
    return tag(model, examples, lambda batch: model(batch.words)[0])


def compression_task(
    model: Compressor, train: Examples, validation: Examples, training: Training, tsm_rate: float
) -> Task:
    def validate() -> dict[str, Any]:
        score = micro_f1(validation.rows, predict_keep(model, validation))
        return {"score": score, **trace(model.guide, validation)}

    return Task(
        model,
        plan=partial(one_pass, [train], training),
        loss=lambda batch: tagging_loss(model(batch.words)[0], batch, "keep"),
        validate=validate,
        own_rate=(model.guide, tsm_rate) if model.guide else None,
    )


def train_compressor(
    workspace: Workspace,
    data: Dataset,
    size: CompressorSize,
    guidance: Guidance,
    training: Training,
    seed: int,
) -> dict[str, Any]:
    torch.manual_seed(seed)
    vectors = data.vectors()
    settings = guide_settings(guidance, vectors, seed)
    settings["model"] = {"inputs": vectors.dimensions, **size.model_dump()}
    model = Compressor(**settings["model"], guide=build_guide(settings, guidance.tsm_start))
    return fit_compressor(workspace, model, settings, data, training, guidance.tsm_learning_rate)


def last_pass(
    workspace: Workspace, start: Path, data: Dataset, training: Training, tsm_rate: float
) -> dict[str, Any]:
    """Go on from the checkpoint `start`, with its condition and seed, on other training rows."""
    return fit_compressor(workspace, *load_compressor(start), data, training, tsm_rate)


def fit_compressor(
    workspace: Workspace,
    model: Compressor,
    settings: dict[str, Any],
    data: Dataset,
    training: Training,
    tsm_rate: float,
) -> dict[str, Any]:
    data.require("train", "validation", "test")
    model.to(workspace.device)
    vectors = data.vectors()
    train, validation, test = (
        guided(data[split], vectors, model.guide, settings)
        for split in ("train", "validation", "test")
    )
    task = compression_task(model, train, validation, training, tsm_rate)
    history = fit(task, training, settings["seed"], workspace)
    save_checkpoint(workspace.checkpoint, "compressor", model.state_dict(), settings)
    return {
        "history": history,
        "test": predict_keep(model, test),
        **count_parameters(model, vectors),
    }
