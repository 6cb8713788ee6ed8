"""Training the text saliency model on simulated or human reading times."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from ..data.datasets import Dataset
from ..models.tsm import TextSaliencyModel
from ..training.batches import Batch, Examples, one_pass, predict, unpad
from ..training.checkpoint import load_checkpoint, save_checkpoint, under
from ..training.loop import Task, Workspace, fit

if TYPE_CHECKING:
    from ..params import Training, TsmSize


def read_tsm(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """A TSM's weights and sizes, from its own checkpoint or from a task model that holds one."""
    weights, settings = load_checkpoint(path, "tsm", "compressor", "paraphraser")
    return under("guide.tsm.", weights) or weights, settings["tsm"]


def load_tsm(path: Path) -> TextSaliencyModel:
    weights, sizes = read_tsm(path)
    model = TextSaliencyModel(**sizes)
    model.load_state_dict(weights)
    return model.eval()


def token_saliency(model: TextSaliencyModel, examples: Examples) -> list[np.ndarray]:
    """u for each row."""
    return predict(model, examples, lambda batch: unpad(model(batch.words), batch.words))


def squared_error(model: TextSaliencyModel, batch: Batch, relative: bool) -> Tensor:
    """Each sentence's mean squared error between predicted and observed shares of its time.

    Shares shrink as sentences grow, so the plain error all but ignores long sentences.
    `relative` measures it in units of the even share 1/n.
    """
    times = batch.column("token_ms", np.float32)
    error = model(batch.words) - times / times.sum(dim=1, keepdim=True)
    length = batch.words.mask.sum(dim=1)
    return error.square().sum(dim=1) / length * (length.square() if relative else 1)


def saliency_task(
    model: TextSaliencyModel, corpora: list[tuple[Dataset, int]], relative: bool, training: Training
) -> Task:
    """Each corpus comes with the number of times that an epoch goes through it."""
    train, validation = [], []
    for data, repeats in corpora:
        data.require("train", "validation")
        vectors = data.vectors()
        train += [Examples(data["train"], vectors)] * repeats
        validation.append(Examples(data["validation"], vectors))

    def loss(batch: Batch) -> Tensor:
        return squared_error(model, batch, relative).sum() / training.batch_size

    def validate() -> dict[str, Any]:
        def errors(batch: Batch) -> list[float]:
            return squared_error(model, batch, relative).tolist()

        return {"score": -np.mean([np.mean(predict(model, part, errors)) for part in validation])}

    return Task(model, partial(one_pass, train, training), loss, validate)


def train_tsm(
    workspace: Workspace,
    corpora: list[tuple[Dataset, int]],
    start: Path | None,
    size: TsmSize,
    relative_loss: bool,
    training: Training,
    seed: int,
) -> dict[str, Any]:
    """One phase of training, from random weights or from the checkpoint `start`."""
    torch.manual_seed(seed)
    vectors = corpora[0][0].vectors()
    sizes = {"inputs": vectors.dimensions, **size.model_dump()}
    model = TextSaliencyModel(**sizes)
    if start:
        model.load_state_dict(read_tsm(start)[0])
    history = fit(saliency_task(model, corpora, relative_loss, training), training, seed, workspace)
    settings = {"tsm": sizes, "vectors": vectors.origin}
    save_checkpoint(workspace.checkpoint, "tsm", model.state_dict(), settings)
    return {"history": history}
