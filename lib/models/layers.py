"""The input of every model, and the recurrent layer that they share."""

from __future__ import annotations

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Words(NamedTuple):
    """A padded batch of sentences."""

    vectors: Tensor  # (batch, length, dimensions)
    mask: Tensor  # (batch, length), False on padding
    lengths: Tensor  # (batch,), on the CPU so that reading it never waits for a GPU
    saliency: Tensor | None = None  # (batch, length), where u is fixed beforehand


class BiLSTM(nn.Module):
    """One bidirectional LSTM layer that padding cannot reach."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        width = states.size(1)
        if lengths.min() == width:  # most length-bucketed batches; packing would only slow them
            return self.lstm(states)[0]
        in_order = bool((lengths[:-1] >= lengths[1:]).all())
        packed = pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=in_order)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=width)[0]
