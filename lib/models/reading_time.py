"""The network behind `gazenlp saliency`. It is ours, not one of the papers'."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from lib.models.layers import BiLSTM, Words


class ReadingTimeNetwork(nn.Module):
    """From each word's features and its sentence to the logarithm of its reading time."""

    def __init__(self, inputs: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.word = nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(dropout))
        self.context = BiLSTM(hidden, hidden // 2)
        self.output = nn.Sequential(
            nn.Linear(hidden + hidden // 2 * 2, hidden), nn.GELU(), nn.Linear(hidden, 1)
        )
        self.direct = nn.Linear(inputs, 1)  # most of reading time is linear in the features

    def forward(self, words: Words) -> Tensor:
        alone = self.word(words.vectors)  # (batch, length, hidden)
        states = torch.cat([alone, self.context(alone, words.lengths)], dim=-1)
        return (self.output(states) + self.direct(words.vectors)).squeeze(-1)
