"""The loss and the prediction of a model that gives each token a label."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from ..training.batches import Batch, Examples, predict, unpad

PADDING = -100


def tagging_loss(logits: Tensor, batch: Batch, column: str) -> Tensor:
    labels = batch.column(column, np.int64, fill=PADDING)
    return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=PADDING)


def tag(model: nn.Module, examples: Examples, logits: Callable[[Batch], Tensor]) -> list[list[int]]:
    """The likeliest label of each token."""
    labels = predict(model, examples, lambda batch: unpad(logits(batch).argmax(-1), batch.words))
    return [row.tolist() for row in labels]
