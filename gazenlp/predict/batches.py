"""From rows to padded batches of sentences of about one length, and a network run over them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gazenlp.models.layers import Words
from gazenlp.text.vectors import Row, Vectors

PREDICTION_TOKENS = 4096  # in a batch, at most


def pad(sequences: Sequence[Any], device: torch.device, dtype: Any, fill: float = 0) -> Tensor:
    """Stack sequences of different lengths as (batch, longest, ...)."""
    shape = (len(sequences), max(map(len, sequences)), *np.shape(sequences[0])[1:])
    padded = np.full(shape, fill, dtype)
    for row, sequence in zip(padded, sequences, strict=True):
        row[: len(sequence)] = sequence
    tensor = torch.from_numpy(padded)
    if device.type == "cuda":
        tensor = tensor.pin_memory()  # so that the copy does not wait for the GPU
    return tensor.to(device, non_blocking=True)


class Batch(NamedTuple):
    words: Words
    rows: list[Row]
    task: str

    def column(self, name: str, dtype: Any, fill: float = 0) -> Tensor:
        """A value for each token, padded like the words."""
        return pad([row[name] for row in self.rows], self.words.mask.device, dtype, fill)


class Step(NamedTuple):
    """A batch that has been chosen but not yet read."""

    examples: Examples
    numbers: np.ndarray

    def load(self, device: torch.device) -> Batch:
        examples = self.examples
        rows = [examples.rows[number] for number in self.numbers]
        fixed = [examples.saliency[n] for n in self.numbers] if examples.saliency else None
        words = Words(
            pad([examples.vectors[row["tokens"]] for row in rows], device, np.float32),
            pad([[True] * len(row["tokens"]) for row in rows], device, bool),
            torch.from_numpy(examples.lengths[self.numbers]),
            pad(fixed, device, np.float32) if fixed else None,
            [row["tokens"] for row in rows],
        )
        return Batch(words, rows, examples.task)


@dataclass
class Examples:
    """Rows with all that is needed to batch them."""

    rows: Sequence[Row]
    vectors: Vectors
    task: str = ""
    saliency: list[np.ndarray] | None = field(default=None, repr=False)  # a fixed u for each row
    ties: np.ndarray | int = field(default=0, repr=False)  # also batches rows of one length by this

    @cached_property
    def lengths(self) -> np.ndarray:
        if hasattr(self.rows, "lengths"):  # prepared data knows them without reading its rows
            return np.array(self.rows.lengths)
        return np.array([len(row["tokens"]) for row in self.rows], dtype=np.int64)

    def steps(self, size: int, tokens: int, ties: np.ndarray | None = None) -> list[Step]:
        """Cut the rows, longest first, into batches within both limits. `ties` orders equals."""
        order = np.lexsort((-self.lengths,) if ties is None else (ties, -self.lengths))
        steps, start = [], 0
        while start < len(order):
            count = max(1, min(size, tokens // self.lengths[order[start]]))
            steps.append(Step(self, order[start : start + count]))
            start += count
        return steps


@torch.no_grad()
def predict(
    model: nn.Module, examples: Examples, run: Callable[[Batch], list[Any]], most: int = 256
) -> list[Any]:
    """Apply `run`, which gives a result for each row of a batch, to all rows in their order."""
    model.eval()
    device = next(model.parameters()).device
    results: list[Any] = [None] * len(examples.rows)
    for step in examples.steps(most, PREDICTION_TOKENS):
        for number, result in zip(step.numbers, run(step.load(device)), strict=True):
            results[number] = result
    return results


def unpad(values: Tensor, words: Words) -> list[np.ndarray]:
    return [row[:n] for row, n in zip(values.cpu().numpy(), words.lengths.tolist(), strict=True)]


def token_saliency(model: nn.Module, examples: Examples) -> list[np.ndarray]:
    """u for each row."""
    return predict(model, examples, lambda batch: unpad(model(batch.words), batch.words))


def look_inside(model: nn.Module, examples: Examples) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each row, each token's chance of being kept, and its attention; 0 if there is none."""

    def run(batch: Batch) -> list[tuple[np.ndarray, np.ndarray]]:
        logits, weights = model(batch.words)
        if weights is None:
            weights = logits.new_zeros(*logits.shape[:2], logits.size(1))
        both = unpad(logits.softmax(-1)[..., 1], batch.words), unpad(weights, batch.words)
        return [(chance, square[:, : len(square)]) for chance, square in zip(*both, strict=True)]

    return predict(model, examples, run)
