"""The input of every model, and the layers that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Words(NamedTuple):
    """A padded batch of sentences."""

    vectors: Tensor  # (batch, length, dimensions)
    mask: Tensor  # (batch, length), False on padding
    lengths: Tensor  # (batch,), on the CPU so that reading it never waits for a GPU
    saliency: Tensor | None = None  # (batch, length), if it was fixed before training
    tokens: Sequence[Sequence[str]] = ()  # for a model that has a tokenizer of its own


class Dropout(nn.Dropout):
    """Ordinary dropout, made faster on a CPU, where drawing random numbers is much of the work.

    It cuts each random number of 64 bits into four of 16, one for each of four units.
    """

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and states.is_cpu):
            return super().forward(states)
        wide_draws = torch.empty(states.numel() // 4 + 1, dtype=torch.int64)
        wide_draws.random_(-(2**63), None)  # over the whole range of int64
        draws = wide_draws.view(torch.int16)[: states.numel()].view(states.shape)
        threshold = int(self.p * 2**16) - 2**15  # a share p of all int16 lie below this
        kept = draws >= threshold
        return states * kept.to(states.dtype) / (1 - self.p)


class BiLSTM(nn.Module):
    """One bidirectional LSTM layer, whose states do not depend on a batch's padding."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        width = states.size(1)
        if lengths.min() == width:  # most length-bucketed batches; packing would only slow them
            return self.lstm(states)[0]
        if states.is_cpu:  # on a CPU, torch runs packed sequences in a slow loop
            return self._each_direction(states, lengths)
        in_order = bool((lengths[:-1] >= lengths[1:]).all())
        packed = pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=in_order)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=width)[0]

    def _each_direction(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Read each sentence, and then a reversed copy of it, with the padding last in both."""
        positions = torch.arange(states.size(1))
        is_word = positions < lengths[:, None]  # (batch, length)
        sentences = torch.arange(len(states))[:, None]
        reversed_positions = (lengths[:, None] - 1 - positions).clamp(min=0)

        def reverse(inputs: Tensor) -> Tensor:
            return inputs[sentences, reversed_positions]

        def read(inputs: Tensor, direction: int) -> Tensor:
            """Run from left to right, with the weights of one of the LSTM's two directions."""
            start = [inputs.new_zeros(1, len(inputs), self.lstm.hidden_size)] * 2
            weights: list[Tensor] = list(self.lstm.all_weights[direction])
            return torch.lstm(
                inputs,
                start,
                weights,
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=self.training,
                bidirectional=False,
                batch_first=True,
            )[0]

        forwards = read(states, direction=0)
        backwards = reverse(read(reverse(states), direction=1))
        return torch.cat([forwards, backwards], dim=-1) * is_word[..., None]
