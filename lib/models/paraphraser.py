"""The sequence-to-sequence paraphraser (Sood et al. 2020, section 4.1)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .attention import GeneralAttention
from .layers import Dropout, Words
from .tsm import Guide

END, UNKNOWN = 0, 1  # the first two entries of the output vocabulary
OUTPUT_LENGTH = 4.0  # of the vectors that score the output; it sets how sharp the softmax starts


class Memory(NamedTuple):
    """What the decoder attends to."""

    states: Tensor  # (batch, source, hidden)
    values: Tensor  # (batch, source, hidden + inputs): each state with its word's vector
    saliency: Tensor  # (batch, source)
    mask: Tensor  # (batch, source)


class WordScores(nn.Module):
    """Scores each word by its frozen vector, so that what is learnt of one carries to the rest.

    The `tuned` commonest words also get a learnt correction of that vector.
    """

    def __init__(self, width: int, size: int, tuned: int) -> None:
        super().__init__()
        self.correction = nn.Parameter(torch.zeros(min(tuned, size), width))
        self.bias = nn.Parameter(-torch.arange(1.0, size + 1).log())  # starts from Zipf's law

    def forward(self, states: Tensor, vocabulary: Tensor) -> Tensor:
        vectors = OUTPUT_LENGTH * nn.functional.normalize(vocabulary)
        tuned = len(self.correction)
        common, rare = vectors[:tuned] + self.correction, vectors[tuned:]
        return torch.cat([states @ common.T, states @ rare.T], dim=-1) + self.bias


class Paraphraser(nn.Module):
    """A GRU encoder and a GRU decoder that attends to it by equation 2."""

    def __init__(
        self,
        inputs: int,
        hidden: int,
        vocabulary: int,
        tuned_words: int,
        dropout: float,
        guide: Guide | None,  # None leaves attention out
    ) -> None:
        super().__init__()
        self.encoder = nn.GRU(inputs, hidden, batch_first=True)
        self.decoder = nn.GRU(inputs, hidden, batch_first=True)
        self.start = nn.Parameter(torch.zeros(inputs))  # stands for the word before the first
        self.dropout = Dropout(dropout)
        self.output = WordScores(inputs, vocabulary, tuned_words)
        self.guide = guide
        self.attention = GeneralAttention(hidden) if guide else None
        self.combine = nn.Linear(2 * hidden + inputs if guide else hidden, inputs)

    def encode(self, words: Words) -> tuple[Memory, Tensor]:
        """The source, and the state after its last word (1, batch, hidden)."""
        states, _ = self.encoder(words.vectors)  # it reads forwards, so padding comes too late
        last = words.mask.sum(dim=1) - 1
        saliency = self.guide(words) if self.guide else words.mask.float()
        state = states.take_along_dim(last[:, None, None], dim=1).transpose(0, 1).contiguous()
        return Memory(states, torch.cat([states, words.vectors], -1), saliency, words.mask), state

    def decode(
        self, previous: Tensor, state: Tensor, source: Memory
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From the previous words' vectors: output states, the GRU's state, attention weights."""
        states, state = self.decoder(previous, state)  # (batch, target, hidden)
        if self.attention is None:
            weights = states.new_zeros(*states.shape[:2], source.mask.size(1))
        else:
            weights = self.attention(states, source.states, source.saliency, source.mask)
            states = torch.cat([states, weights @ source.values], dim=-1)
        return self.dropout(self.combine(states).tanh()), state, weights

    def forward(self, words: Words, target: Tensor, vocabulary: Tensor) -> Tensor:
        """Logits (batch, target + 1, vocabulary) of each next word; both arguments are vectors."""
        source, state = self.encode(words)
        previous = torch.cat([self.start.expand(len(target), 1, -1), target], dim=1)
        return self.output(self.decode(previous, state, source)[0], vocabulary)
