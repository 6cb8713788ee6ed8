"""Batched beam search for the paraphraser. A beam of one is greedy decoding."""

from typing import NamedTuple

import torch
from torch import Tensor

from gazenlp.models.layers import Words
from gazenlp.models.paraphraser import END, UNKNOWN, AnyParaphraser, Memory


class Decoded(NamedTuple):
    ids: Tensor  # (batch, steps); END from where a sentence has ended
    copied: Tensor  # (batch, steps): the source position that an UNKNOWN stands for
    attention: Tensor  # (batch, steps, source)


def beam_search(
    model: AnyParaphraser,
    words: Words,
    copyable: Tensor,
    word_vectors: Tensor,
    beam: int,
    n: int = 1,
) -> Decoded:
    """The `n` outputs of each sentence with the best log-probability for each word, as rows.

    UNKNOWN is written as a copy of a source word that the vocabulary lacks (`copyable`): of those
    not yet copied, the one with most attention, or without attention the first.
    """
    size, device = len(copyable), copyable.device
    sentences = torch.arange(size, device=device)
    source, state = model.encode(words)
    owner = sentences.repeat_interleave(beam)  # every tensor below has a row for each hypothesis
    source = Memory(*(part[owner] for part in source))
    state, copyable = state[:, owner], copyable[owner]
    limit = 2 * source.mask.sum(dim=1) + 5  # of each sentence, so that its batch does not matter
    previous = model.start.expand(size * beam, -1)
    scores = torch.tensor([0.0] + [-torch.inf] * (beam - 1), device=device).repeat(size)
    lengths, ended = torch.zeros_like(scores), torch.zeros_like(scores, dtype=torch.bool)
    steps: list[tuple[Tensor, Decoded]] = []

    while not ended.all():
        states, state, weights = model.decode(previous[:, None], state, source)
        options = model.logits(states[:, 0], word_vectors).log_softmax(dim=-1)
        options[:, UNKNOWN].masked_fill_(~copyable.any(dim=1), -torch.inf)
        if not steps:
            options[:, END] = -torch.inf
        options[ended | (limit <= len(steps)), END + 1 :] = -torch.inf
        options[ended, END] = 0.0
        lengths = lengths + ~ended
        gains, candidates = options.topk(min(beam, options.size(1)))
        totals = scores[:, None] + gains
        chosen = (totals / lengths[:, None]).view(size, -1).topk(beam).indices
        scores, ids = (
            part.view(size, -1).gather(1, chosen).flatten() for part in (totals, candidates)
        )
        parent = (sentences[:, None] * beam + chosen // gains.size(1)).flatten()

        state, lengths, weights = state[:, parent], lengths[parent], weights[parent, 0]
        copyable = copyable[parent]
        copied = weights.masked_fill(~copyable, -1).argmax(dim=1)
        unknown = ids == UNKNOWN
        copyable[unknown, copied[unknown]] = False
        previous = torch.where(unknown[:, None], words.vectors[owner, copied], word_vectors[ids])
        ended = (ids == END) | scores.isinf()
        steps.append((parent, Decoded(ids, copied, weights)))

    best = (sentences[:, None] * beam + torch.arange(n, device=device)).flatten()  # topk sorts
    path = []
    for parent, step in reversed(steps):
        path.append([part[best] for part in step])
        best = parent[best]
    return Decoded(*(torch.stack(parts[::-1], dim=1) for parts in zip(*path, strict=True)))
