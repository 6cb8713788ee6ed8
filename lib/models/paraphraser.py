"""The sequence-to-sequence paraphraser (Sood et al. 2020, section 4.1)."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from lib.models.attention import GeneralAttention
from lib.models.layers import Words
from lib.models.tsm import Guide

END, UNKNOWN = 0, 1  # the first two entries of the output vocabulary


class Source(NamedTuple):
    """What the decoder attends to."""

    states: Tensor  # (batch, source, hidden)
    saliency: Tensor  # (batch, source)
    mask: Tensor  # (batch, source)


class WordDistribution(nn.Module):
    """A softmax over the vocabulary. Given `clusters`, it is the cheaper adaptive softmax."""

    def __init__(self, width: int, size: int, clusters: list[int]) -> None:
        super().__init__()
        cutoffs = [cutoff for cutoff in clusters if cutoff < size]
        self.layer = (
            nn.AdaptiveLogSoftmaxWithLoss(width, size, cutoffs, div_value=1.5, head_bias=True)
            if cutoffs
            else nn.Linear(width, size)
        )

    def forward(self, states: Tensor, words: Tensor | None = None) -> Tensor:
        """Log-probabilities of the given words (n,), or of every word (n, size)."""
        if isinstance(self.layer, nn.Linear):
            every = self.layer(states).float().log_softmax(dim=-1)
            return every if words is None else every.gather(1, words[:, None]).squeeze(1)
        with torch.autocast(states.device.type, enabled=False):  # it cannot mix precisions
            if words is None:
                return self.layer.log_prob(states.float())
            return self.layer(states.float(), words).output


class Paraphraser(nn.Module):
    """A GRU encoder and a GRU decoder that attends to it by equation 2."""

    def __init__(
        self,
        inputs: int,
        hidden: int,
        vocabulary: int,
        clusters: list[int],
        dropout: float,
        guide: Guide | None,  # None leaves attention out
    ) -> None:
        super().__init__()
        self.encoder = nn.GRU(inputs, hidden, batch_first=True)
        self.decoder = nn.GRU(inputs, hidden, batch_first=True)
        self.start = nn.Parameter(torch.zeros(inputs))  # stands for the word before the first
        self.dropout = nn.Dropout(dropout)
        self.output = WordDistribution(hidden, vocabulary, clusters)
        self.guide = guide
        self.attention = GeneralAttention(hidden) if guide else None
        self.combine = nn.Linear(2 * hidden if guide else hidden, hidden)

    def encode(self, words: Words) -> tuple[Source, Tensor]:
        """The source, and the state after its last word (1, batch, hidden)."""
        states, _ = self.encoder(words.vectors)  # it reads forwards, so padding comes too late
        last = words.mask.sum(dim=1) - 1
        saliency = self.guide(words) if self.guide else words.mask.float()
        state = states.take_along_dim(last[:, None, None], dim=1).transpose(0, 1).contiguous()
        return Source(self.dropout(states), saliency, words.mask), state

    def decode(
        self, previous: Tensor, state: Tensor, source: Source
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From the previous words' vectors: output states, the GRU's state, attention weights."""
        states, state = self.decoder(previous, state)  # (batch, target, hidden)
        if self.attention is None:
            weights = states.new_zeros(*states.shape[:2], source.mask.size(1))
        else:
            weights = self.attention(states, *source)  # (batch, target, source)
            states = torch.cat([states, weights @ source.states], dim=-1)
        return self.dropout(self.combine(states).tanh()), state, weights

    def forward(self, words: Words, target_vectors: Tensor, target_ids: Tensor) -> Tensor:
        """Log-probabilities (batch, target + 1) of the target's words and its end."""
        source, state = self.encode(words)
        previous = torch.cat([self.start.expand(len(target_vectors), 1, -1), target_vectors], 1)
        states, _, _ = self.decode(previous, state, source)
        return self.output(states.flatten(0, 1), target_ids.flatten()).view_as(target_ids)
