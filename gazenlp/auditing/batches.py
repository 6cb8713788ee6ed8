"""Sentences and their signals as padded batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gazenlp.auditing.signals import ATTENTION_HEADS, FEATURE_COUNT, Sentence, Signal

BATCH_TOKENS = 400
FEATURE_SCALE = 4.0  # so that a few features count beside the hundreds of numbers of a state


class Batch(NamedTuple):
    """Some sentences with one condition's signals, padded to the same length."""

    inputs: Tensor  # (batch, tokens, the encoder's width + FEATURE_COUNT)
    mask: Tensor  # (batch, tokens), False on padding
    saliency: Tensor  # (batch, tokens, ATTENTION_HEADS)
    path: Tensor  # (batch, fixations), -1 on padding
    classes: Tensor  # (batch,) or (batch, tokens), -1 where nothing is scored


def make_batches(
    sentences: Sequence[Sentence], signals: Sequence[Signal], device: str
) -> Iterator[Batch]:
    """Yield batches in the sentences' order. Sort them by length first, to spare padding."""
    token_counts = np.cumsum([len(sentence.states) for sentence in sentences])
    batch_numbers = token_counts // BATCH_TOKENS
    starts = np.flatnonzero(np.diff(batch_numbers)) + 1
    for members in np.split(np.arange(len(sentences)), starts):
        pairs = [(sentences[number], signals[number]) for number in members.tolist()]
        yield Batch(
            inputs=_padded([_inputs(*pair) for pair in pairs], 0, device),
            mask=_padded([np.ones(len(sentence.states), bool) for sentence, _ in pairs], 0, device),
            saliency=_padded([_saliency(*pair) for pair in pairs], 0, device),
            path=_padded([_path(*pair) for pair in pairs], -1, device),
            classes=_padded([sentence.classes for sentence, _ in pairs], -1, device),
        )


def _inputs(sentence: Sentence, signal: Signal) -> np.ndarray:
    features = np.zeros((len(sentence.states), FEATURE_COUNT), np.float32)
    if signal.features is not None:
        features[:, : signal.features.shape[1]] = FEATURE_SCALE * signal.features
    return np.hstack([sentence.states, features])


def _saliency(sentence: Sentence, signal: Signal) -> np.ndarray:
    if signal.saliency is None:
        return np.ones((len(sentence.states), ATTENTION_HEADS), np.float32)
    # The attention heads take the columns in turn, so a single column goes to all of them.
    repeated = np.tile(signal.saliency, ATTENTION_HEADS)
    return repeated[:, :ATTENTION_HEADS].astype(np.float32)


def _path(sentence: Sentence, signal: Signal) -> np.ndarray:
    if signal.path is None:
        return np.arange(len(sentence.states))
    return signal.path


def _padded(arrays: Sequence[np.ndarray], padding: int, device: str) -> Tensor:
    tensors = [torch.as_tensor(array, device=device) for array in arrays]
    if tensors[0].dim() == 0:  # each is a sentence's one class, which needs no padding
        return torch.stack(tensors)
    return nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=padding)
