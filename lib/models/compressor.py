"""The deletion-based sentence compressor (Sood et al. 2020, section 4.1)."""

import torch
from torch import Tensor, nn

from .attention import ConcatAttention
from .layers import BiLSTM, Dropout, Words
from .tsm import Guide


class Compressor(nn.Module):
    """Stacked BiLSTMs, attention of every word over its sentence, and two dense layers."""

    def __init__(
        self,
        inputs: int,
        hidden: int,
        layers: int,
        attention: int,
        dropout: float,
        guide: Guide | None,  # None leaves attention out
        bypass: bool = True,  # the dense layers also get each word's own state; the paper's do not
    ) -> None:
        super().__init__()
        width = 2 * hidden
        layer_inputs = [inputs] + [width] * (layers - 1)
        self.recurrent = nn.ModuleList(BiLSTM(size, hidden) for size in layer_inputs)
        self.dropout = Dropout(dropout)
        self.guide = guide
        self.bypass = bypass
        self.attention = ConcatAttention(width, attention) if guide else None
        dense_inputs = 2 * width if guide and bypass else width
        self.dense = nn.Sequential(nn.Linear(dense_inputs, hidden), nn.ReLU(), nn.Linear(hidden, 2))

    def embed(self, words: Words) -> Tensor:
        """Return the first layer's input. A subclass gives a pretrained encoder's states here."""
        return words.vectors

    def forward(self, words: Words) -> tuple[Tensor, Tensor | None]:
        """Return the logits of "delete" and "keep", and the attention weights if there are any.

        Their shapes are (batch, length, 2) and (batch, length, length).
        """
        states = self.embed(words)
        for layer in self.recurrent:
            states = self.dropout(layer(states, words.lengths))
        if self.attention is None or self.guide is None:
            return self.dense(states), None
        weights = self.attention(states, states, self.guide(words), words.mask)
        context = weights @ states
        if self.bypass:
            context = torch.cat([states, context], dim=-1)
        return self.dense(context), weights
