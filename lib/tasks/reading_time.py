"""Training one network of the shipped reading-time model."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from lib.datasets import Dataset
from lib.models.reading_time import ReadingTimeNetwork, network_input
from lib.training.batches import Batch, Examples, one_pass, predict
from lib.training.checkpoint import save_checkpoint
from lib.training.loop import Task, Workspace, fit

if TYPE_CHECKING:
    from lib.params import ReadingTimeSize, Training


def train_reading_time(
    workspace: Workspace,
    corpora: list[tuple[Dataset, int]],
    size: ReadingTimeSize,
    training: Training,
    seed: int,
) -> dict[str, Any]:
    """Rows have `features` and `ms`. A word's target is its time over the mean of its corpus."""
    train, validation, corpus_ms = [], [], []
    for number, (data, repeats) in enumerate(corpora):
        data.require("train", "validation")
        vectors = data.vectors()
        train += [Examples(list(data["train"]), vectors, str(number))] * repeats
        validation.append(Examples(list(data["validation"]), vectors, str(number)))
        corpus_ms.append(float(np.concatenate([row["ms"] for row in data["train"]]).mean()))
    torch.manual_seed(seed)
    inputs = len(train[0].rows[0]["features"][0]) + train[0].vectors.dimensions + len(corpora)
    sizes = {"inputs": inputs, **size.model_dump()}
    model = ReadingTimeNetwork(**sizes)
    one_hot = torch.eye(len(corpora), device=workspace.device)

    def losses(batch: Batch) -> Tensor:
        """Each sentence's Poisson loss, whose best guess is the mean time and not the median."""
        corpus, features = int(batch.task), batch.column("features", np.float32)
        log_time = model(network_input(batch.words, features, one_hot[corpus])).float()
        target = batch.column("ms", np.float32) / corpus_ms[corpus]
        return ((log_time.exp() - target * log_time) * batch.words.mask).sum(dim=1)

    def validate() -> dict[str, Any]:
        means = [
            sum(predict(model, part, lambda batch: losses(batch).tolist())) / part.lengths.sum()
            for part in validation
        ]
        return {"score": -np.mean(means)}

    plan = partial(one_pass, train, training)
    task = Task(model, plan, lambda batch: losses(batch).sum() / training.batch_tokens, validate)
    history = fit(task, training, seed, workspace)
    settings = {"network": sizes, "corpus_ms": corpus_ms}
    save_checkpoint(workspace.checkpoint, "reading-time network", model.state_dict(), settings)
    return {"history": history}
