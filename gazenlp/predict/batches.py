"""From rows to padded batches of sentences of about one length, and running a network over them.

As in Sood et al. (2020), u is a token's saliency: its share of its sentence's reading time. The
text saliency model (TSM) predicts it.
"""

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
    """Stack sequences of different lengths as (batch, longest, ...), with `fill` after each."""
    longest = max(map(len, sequences))
    item_shape = np.shape(sequences[0])[1:]
    padded = np.full((len(sequences), longest, *item_shape), fill, dtype)
    for row, sequence in zip(padded, sequences, strict=True):
        row[: len(sequence)] = sequence
    tensor = torch.from_numpy(padded)
    if device.type == "cuda":
        tensor = tensor.pin_memory()  # so that the copy does not wait for the GPU
    return tensor.to(device, non_blocking=True)


def unpad(values: Tensor, words: Words) -> list[np.ndarray]:
    """Cut the padding off `values` (batch, longest, ...), and return an array for each sentence."""
    lengths = words.lengths.tolist()
    return [row[:length] for row, length in zip(values.cpu().numpy(), lengths, strict=True)]


def padding_mask(sentences: Sequence[Sequence[str]], device: torch.device) -> Tensor:
    """Return a mask (batch, longest) that is True on tokens and False on padding."""
    return pad([[True] * len(tokens) for tokens in sentences], device, bool)


class Batch(NamedTuple):
    """Some rows, with their tokens in the form that a network takes."""

    words: Words
    rows: list[Row]
    task: str

    def column(self, name: str, dtype: Any, fill: float = 0) -> Tensor:
        """Return the rows' entry `name`, which has a value for each token, padded as a tensor."""
        return pad([row[name] for row in self.rows], self.words.mask.device, dtype, fill)


class Step(NamedTuple):
    """The plan for one step of training or prediction: the numbers of the rows of its batch."""

    examples: Examples
    numbers: np.ndarray

    def load(self, device: torch.device) -> Batch:
        """Read the rows, look up their word vectors, and put them on the device."""
        examples = self.examples
        rows = [examples.rows[number] for number in self.numbers]
        sentences = [row["tokens"] for row in rows]
        vectors = pad([examples.vectors[tokens] for tokens in sentences], device, np.float32)
        lengths = torch.from_numpy(examples.lengths[self.numbers])
        saliency = None
        if examples.saliency:
            fixed_u = [examples.saliency[number] for number in self.numbers]
            saliency = pad(fixed_u, device, np.float32)
        words = Words(vectors, padding_mask(sentences, device), lengths, saliency, sentences)
        return Batch(words, rows, examples.task)


@dataclass
class Examples:
    """Rows, with all that is needed to batch them.

    Attributes:
        rows: The sentences, each with its `tokens`.
        vectors: The word vectors of those tokens.
        task: A name that each batch carries, for a model that trains on several tasks.
        saliency: The saliency u of each row's tokens, if the model is not to predict u itself.
        tie_breakers: A number for each row, by which training orders the rows of one length.
            Training adds a random fraction to each, so the default of 0 gives a random order.
    """

    rows: Sequence[Row]
    vectors: Vectors
    task: str = ""
    saliency: list[np.ndarray] | None = field(default=None, repr=False)
    tie_breakers: np.ndarray | int = field(default=0, repr=False)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each row."""
        if hasattr(self.rows, "lengths"):  # a dataset on disk knows them without reading its rows
            return np.array(self.rows.lengths)
        return np.array([len(row["tokens"]) for row in self.rows], dtype=np.int64)

    def steps(self, size: int, tokens: int, tie_breakers: np.ndarray | None = None) -> list[Step]:
        """Cut the rows, longest first, into batches of at most `size` rows and `tokens` tokens.

        Padding counts as tokens. Rows of one length are ordered by `tie_breakers`, if given.
        """
        if tie_breakers is None:
            order = np.argsort(-self.lengths, kind="stable")
        else:
            order = np.lexsort((tie_breakers, -self.lengths))
        steps = []
        start = 0
        while start < len(order):
            longest = self.lengths[order[start]]
            rows_that_fit = min(size, tokens // longest)
            end = start + max(rows_that_fit, 1)
            steps.append(Step(self, order[start:end]))
            start = end
        return steps


@torch.no_grad()
def predict(
    model: nn.Module, examples: Examples, run: Callable[[Batch], list[Any]], most: int = 256
) -> list[Any]:
    """Run a model over all examples in evaluation mode, and return the results in the rows' order.

    `run` takes a batch of at most `most` rows, and returns a result for each of them.
    """
    model.eval()
    device = next(model.parameters()).device
    results: list[Any] = [None] * len(examples.rows)
    for step in examples.steps(most, PREDICTION_TOKENS):
        batch_results = run(step.load(device))
        for number, result in zip(step.numbers, batch_results, strict=True):
            results[number] = result
    return results


def token_saliency(model: nn.Module, examples: Examples) -> list[np.ndarray]:
    """Return the saliency u that a TSM gives to the tokens of each row."""

    def run(batch: Batch) -> list[np.ndarray]:
        return unpad(model(batch.words), batch.words)

    return predict(model, examples, run)


def p_keep_and_attention(
    model: nn.Module, examples: Examples
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return for each row a compressor's probability of keeping each token, and its attention.

    The attention is (tokens, tokens). It is all 0 for a compressor that has none.
    """

    def run(batch: Batch) -> list[tuple[np.ndarray, np.ndarray]]:
        logits, attention = model(batch.words)
        if attention is None:
            sentences, longest, _ = logits.shape
            attention = logits.new_zeros(sentences, longest, longest)
        p_keep = unpad(logits.softmax(-1)[..., 1], batch.words)
        attention_by_sentence = [
            weights[:, : len(weights)] for weights in unpad(attention, batch.words)
        ]
        return list(zip(p_keep, attention_by_sentence, strict=True))

    return predict(model, examples, run)
