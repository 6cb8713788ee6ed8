"""The model behind `gazenlp saliency`. It is ours, not one of the papers'."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

from .layers import BiLSTM, Words
from .trees import Trees

VECTOR_SCALE = 0.3  # keeps the many numbers of a word vector from drowning the few features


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


class ReadingTimeEnsemble(nn.Module):
    """Half boosted trees and half networks, whose errors differ. It gives each word's ms."""

    def __init__(
        self, network: dict[str, Any], members: int, trees: dict[str, int], corpus_ms: list[float]
    ) -> None:
        super().__init__()
        self.networks = nn.ModuleList(ReadingTimeNetwork(**network) for _ in range(members))
        self.trees = Trees(**trees)
        self.corpus_ms = corpus_ms

    def forward(self, words: Words, features: Tensor) -> Tensor:
        corpora = len(self.corpus_ms)
        inputs = network_input(words, features, torch.full((corpora,), 1 / corpora))  # a blend
        relative = torch.stack([network(inputs) for network in self.networks]).exp().mean(dim=0)
        ms = relative * sum(self.corpus_ms) / corpora
        ms[words.mask] += self.trees(features[words.mask]).clamp(min=0)
        return ms / 2


def network_input(words: Words, features: Tensor, corpus: Tensor) -> Words:
    """The networks are told the corpus, so that they learn its habits apart from the rest."""
    parts = features, words.vectors * VECTOR_SCALE, corpus.expand(*words.mask.shape, -1)
    return words._replace(vectors=torch.cat(parts, dim=-1))
