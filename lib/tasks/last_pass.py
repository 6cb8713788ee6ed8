"""Going on with a trained compressor on other, cleaner training rows."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lib.datasets import Dataset
from lib.tasks.compression import compression_task, load_compressor, predict_keep
from lib.tasks.guidance import count_parameters, guided
from lib.training.checkpoint import save_checkpoint
from lib.training.loop import Workspace, fit

if TYPE_CHECKING:
    from lib.params import Training


def last_pass(
    workspace: Workspace, start: Path, data: Dataset, training: Training, tsm_rate: float
) -> dict[str, Any]:
    """The condition and the seed are those of the checkpoint `start`."""
    data.require("train", "validation", "test")
    model, settings = load_compressor(start)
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
