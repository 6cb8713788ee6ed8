"""Batched beam search for the paraphraser. A beam of one is greedy decoding.

A hypothesis is the beginning of an output. Each sentence has `beam` of them, and the tensors here
have a row for each hypothesis of each sentence.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from gazenlp.models.layers import Words
from gazenlp.models.paraphraser import END, UNKNOWN, AnyParaphraser, Memory


class Decoded(NamedTuple):
    """The outputs of a search. While it runs, each step is one of these without the steps axis."""

    ids: Tensor  # (outputs, steps); END from where an output has ended
    copied: Tensor  # (outputs, steps): the source position that an UNKNOWN stands for
    attention: Tensor  # (outputs, steps, source)


class _Extensions(NamedTuple):
    """The hypotheses of the next step."""

    parents: Tensor  # the row of the hypothesis that each continues
    ids: Tensor  # the word that each adds
    scores: Tensor  # the log probability of all its words


def beam_search(
    model: AnyParaphraser,
    words: Words,
    copyable: Tensor,
    word_vectors: Tensor,
    beam: int,
    n: int = 1,
) -> Decoded:
    """Return each sentence's `n` outputs with the highest log probability per word.

    `copyable` marks the source words that the vocabulary lacks. In place of UNKNOWN, the model
    copies the one of them that it attends to most, and it copies each at most once. A model without
    attention copies them in order. `word_vectors` are those of the vocabulary.
    """
    sentence_count = len(copyable)
    device = copyable.device
    sentences = torch.arange(sentence_count, device=device)
    sentence_of_row = sentences.repeat_interleave(beam)

    source, state = model.encode(words)
    source = Memory(*(part[sentence_of_row] for part in source))
    state = state[:, sentence_of_row]
    copyable = copyable[sentence_of_row]
    source_length = source.mask.sum(dim=1)
    max_length = 2 * source_length + 5  # an output's limit depends only on its own source

    # At the start all hypotheses of a sentence are the same, so only the first may go on.
    scores = torch.tensor([0.0] + [-torch.inf] * (beam - 1), device=device).repeat(sentence_count)
    lengths = torch.zeros_like(scores)
    has_ended = torch.zeros_like(scores, dtype=torch.bool)
    previous_vectors = model.start.expand(len(scores), -1)
    steps: list[tuple[Tensor, Decoded]] = []

    while not has_ended.all():
        states, state, attention = model.decode(previous_vectors[:, None], state, source)
        log_probabilities = model.logits(states[:, 0], word_vectors).log_softmax(dim=-1)

        nothing_to_copy = ~copyable.any(dim=1)
        log_probabilities[nothing_to_copy, UNKNOWN] = -torch.inf
        if not steps:  # an output may not be empty
            log_probabilities[:, END] = -torch.inf
        must_end = has_ended | (max_length <= len(steps))
        log_probabilities[must_end, END + 1 :] = -torch.inf  # all words but END, the first
        log_probabilities[has_ended, END] = 0.0  # an ended hypothesis keeps its score

        lengths = lengths + ~has_ended
        parents, ids, scores = _best_extensions(scores, log_probabilities, lengths, beam)
        state = state[:, parents]
        lengths = lengths[parents]
        attention = attention[parents, 0]
        copyable = copyable[parents]

        is_copy = ids == UNKNOWN
        copied = attention.masked_fill(~copyable, -1).argmax(dim=1)
        copyable[is_copy, copied[is_copy]] = False
        copied_vectors = words.vectors[sentence_of_row, copied]
        previous_vectors = torch.where(is_copy[:, None], copied_vectors, word_vectors[ids])
        has_ended = (ids == END) | scores.isinf()
        steps.append((parents, Decoded(ids, copied, attention)))

    # Each sentence's hypotheses are sorted, so its first n rows are the best.
    best_rows = sentences[:, None] * beam + torch.arange(n, device=device)
    return _trace_back(steps, best_rows.flatten())


def _best_extensions(
    scores: Tensor, log_probabilities: Tensor, lengths: Tensor, beam: int
) -> _Extensions:
    """Extend each hypothesis by its likeliest words, and keep each sentence's best `beam`."""
    width = min(beam, log_probabilities.size(1))
    word_scores, word_ids = log_probabilities.topk(width)  # (hypotheses, width)
    totals = scores[:, None] + word_scores
    per_word = totals / lengths[:, None]

    by_sentence = (-1, beam * width)  # a row for each sentence, with all its extensions
    chosen = per_word.view(by_sentence).topk(beam).indices
    first_rows = beam * torch.arange(len(chosen), device=chosen.device)
    return _Extensions(
        parents=(first_rows[:, None] + chosen // width).flatten(),
        ids=word_ids.view(by_sentence).gather(1, chosen).flatten(),
        scores=totals.view(by_sentence).gather(1, chosen).flatten(),
    )


def _trace_back(steps: list[tuple[Tensor, Decoded]], rows: Tensor) -> Decoded:
    """Follow the hypotheses in these rows of the last step back through their parents."""
    path: list[Decoded] = []
    for parents, step in reversed(steps):
        path.insert(0, Decoded(step.ids[rows], step.copied[rows], step.attention[rows]))
        rows = parents[rows]
    return Decoded(
        ids=torch.stack([step.ids for step in path], dim=1),
        copied=torch.stack([step.copied for step in path], dim=1),
        attention=torch.stack([step.attention for step in path], dim=1),
    )
