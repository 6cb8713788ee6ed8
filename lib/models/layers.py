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
    saliency: Tensor | None = None  # (batch, length), where u is fixed beforehand
    tokens: Sequence[Sequence[str]] = ()  # for a model that has a tokenizer of its own


class Dropout(nn.Dropout):
    """On a CPU, random numbers are much of a small model's work. So cut each into four."""

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and states.is_cpu):
            return super().forward(states)
        drawn = torch.empty(states.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = drawn.view(torch.int16)[: states.numel()].view(states.shape)
        kept = draws >= int(self.p * 2**16) - 2**15
        return states * kept.to(states.dtype) / (1 - self.p)


class BiLSTM(nn.Module):
    """One bidirectional LSTM layer that padding cannot reach."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        width = states.size(1)
        if lengths.min() == width:  # most length-bucketed batches; packing would only slow them
            return self.lstm(states)[0]
        if states.is_cpu:  # where packing would leave torch's fused kernel for a slow loop
            return self._each_direction(states, lengths)
        in_order = bool((lengths[:-1] >= lengths[1:]).all())
        packed = pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=in_order)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=width)[0]

    def _each_direction(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Read each sentence and then its mirror image, so that the padding always comes last."""
        places = torch.arange(states.size(1))
        inside = places < lengths[:, None]
        mirror = torch.arange(len(states))[:, None], (lengths[:, None] - 1 - places).clamp(min=0)

        def read(inputs: Tensor, direction: int) -> Tensor:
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

        both = torch.cat([read(states, 0), read(states[mirror], 1)[mirror]], dim=-1)
        return both * inside[..., None]
