"""The sequence-to-sequence paraphraser (Sood et al. 2020, section 4.1), in two forms.

`PaperParaphraser` is the network as the paper describes it. `Paraphraser` is our variant, which
learns faster. Both have the same encoder, and the same methods for a decoder to call.

A constructor takes the size of the output vocabulary. The methods take its `vocabulary_vectors`.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .attention import GeneralAttention
from .layers import Dropout, Words
from .tsm import Guide

END, UNKNOWN = 0, 1  # the first two entries of the output vocabulary
OUTPUT_VECTOR_NORM = 4.0  # a larger norm makes the untrained model's softmax sharper


class Memory(NamedTuple):
    """What the decoder attends to."""

    states: Tensor  # (batch, source, hidden)
    vectors: Tensor  # (batch, source, inputs): the source's word vectors
    saliency: Tensor  # (batch, source)
    mask: Tensor  # (batch, source)


def encode(encoder: nn.GRU, guide: Guide | None, words: Words) -> tuple[Memory, Tensor]:
    """Read the source. Return it, and the GRU's state after its last word (1, batch, hidden)."""
    states, _ = encoder(words.vectors)  # padding follows the words, so cannot affect their states
    saliency = guide(words) if guide else words.mask.float()
    last_word = words.mask.sum(dim=1) - 1
    last_state = states.take_along_dim(last_word[:, None, None], dim=1)
    source = Memory(states, words.vectors, saliency, words.mask)
    return source, last_state.transpose(0, 1).contiguous()


class PaperParaphraser(nn.Module):
    """A GRU encoder, and a GRU decoder that attends by equation 2 before each of its steps."""

    def __init__(
        self,
        inputs: int,
        hidden: int,
        vocabulary: int,
        dropout: float,
        guide: Guide | None,  # None leaves attention out
    ) -> None:
        super().__init__()
        self.encoder = nn.GRU(inputs, hidden, batch_first=True)
        self.decoder = nn.GRUCell(2 * inputs if guide else inputs, hidden)
        self.start = nn.Parameter(torch.zeros(inputs))  # stands for the word before the first
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(hidden, vocabulary)
        self.guide = guide
        self.attention = GeneralAttention(hidden) if guide else None

    def encode(self, words: Words) -> tuple[Memory, Tensor]:
        return encode(self.encoder, self.guide, words)

    def decode(
        self, previous: Tensor, state: Tensor, source: Memory
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From the previous words' vectors, return output states, the last state and attention."""
        state = state[0]  # (batch, hidden)
        states, attention = [], []
        for word in previous.unbind(dim=1):
            if self.attention is None:
                weights = state.new_zeros(len(state), 1, source.mask.size(1))
                inputs = word
            else:
                # The previous state attends, and its weights average the source's word vectors.
                query = state[:, None]
                weights = self.attention(query, source.states, source.saliency, source.mask)
                context = (weights @ source.vectors).squeeze(1)  # (batch, inputs)
                inputs = torch.cat([word, context], dim=-1)
            state = self.decoder(inputs, state)
            states.append(state)
            attention.append(weights)
        return self.dropout(torch.stack(states, dim=1)), state[None], torch.cat(attention, dim=1)

    def logits(self, states: Tensor, vocabulary_vectors: Tensor) -> Tensor:
        """Score each word with an ordinary output layer, which has no use for their vectors."""
        return self.output(states)

    def forward(self, words: Words, target: Tensor, vocabulary_vectors: Tensor) -> Tensor:
        return teacher_forcing(self, words, target, vocabulary_vectors)


class WordScores(nn.Module):
    """Scores each word of the vocabulary by its frozen vector, so similar words score alike.

    The `tuned` commonest words also get a learnt correction of their vector.
    """

    def __init__(self, width: int, size: int, tuned: int) -> None:
        super().__init__()
        self.correction = nn.Parameter(torch.zeros(min(tuned, size), width))
        self.bias = nn.Parameter(-torch.arange(1.0, size + 1).log())  # starts from Zipf's law

    def forward(self, states: Tensor, vocabulary_vectors: Tensor) -> Tensor:
        vectors = OUTPUT_VECTOR_NORM * nn.functional.normalize(vocabulary_vectors)
        tuned = len(self.correction)
        common, rare = vectors[:tuned] + self.correction, vectors[tuned:]
        return torch.cat([states @ common.T, states @ rare.T], dim=-1) + self.bias


class Paraphraser(nn.Module):
    """A GRU encoder and a GRU decoder that attends by equation 2 after each of its steps."""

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
        return encode(self.encoder, self.guide, words)

    def decode(
        self, previous: Tensor, state: Tensor, source: Memory
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From the previous words' vectors, return output states, the last state and attention."""
        states, state = self.decoder(previous, state)  # (batch, target, hidden)
        if self.attention is None:
            weights = states.new_zeros(*states.shape[:2], source.mask.size(1))
        else:
            weights = self.attention(states, source.states, source.saliency, source.mask)
            context = weights @ torch.cat([source.states, source.vectors], dim=-1)
            states = torch.cat([states, context], dim=-1)
        return self.dropout(self.combine(states).tanh()), state, weights

    def logits(self, states: Tensor, vocabulary_vectors: Tensor) -> Tensor:
        """Score each word by its vector in `vocabulary_vectors`."""
        return self.output(states, vocabulary_vectors)

    def forward(self, words: Words, target: Tensor, vocabulary_vectors: Tensor) -> Tensor:
        return teacher_forcing(self, words, target, vocabulary_vectors)


AnyParaphraser = Paraphraser | PaperParaphraser
FORMS = {"ours": Paraphraser, "paper": PaperParaphraser}


def teacher_forcing(
    model: AnyParaphraser, words: Words, target: Tensor, vocabulary_vectors: Tensor
) -> Tensor:
    """Predict each word of the target, and its end, from the true words before it.

    `target` holds word vectors. The logits are (batch, target + 1, vocabulary).
    """
    source, state = model.encode(words)
    start = model.start.expand(len(target), 1, -1)
    previous = torch.cat([start, target], dim=1)
    states, _, _ = model.decode(previous, state, source)
    return model.logits(states, vocabulary_vectors)
