"""Beam search, on untrained paraphrasers."""

import pytest
import torch
from toys import padded_words, untrained_paraphraser, vocabulary_vectors

from gazenlp.models.paraphraser import END, UNKNOWN
from gazenlp.rewrite.beam_search import beam_search

VOCABULARY = vocabulary_vectors()
SOURCE_LENGTH = 3


def paraphraser(seed=3):
    torch.manual_seed(seed)
    model = untrained_paraphraser().eval()
    model.output.bias.data.zero_()  # otherwise every output is the commonest word
    return model


@torch.no_grad()
def decode(model, beam, may_copy=False, other_lengths=()):
    """Decode the source, in a batch with others. Return its word ids and copied positions."""
    words = padded_words([SOURCE_LENGTH, *other_lengths])
    decoded = beam_search(model, words, words.mask & may_copy, VOCABULARY, beam)
    ids = decoded.ids[0].tolist()
    return ids[: ids.index(END)], decoded.copied[0].tolist()


def logits_of(model, ids):
    """Return the logits for each word of an output and for its end, given the words before."""
    return model(padded_words([SOURCE_LENGTH]), VOCABULARY[ids][None], VOCABULARY)[0]


def mean_log_probability(model, ids):
    log_probabilities = logits_of(model, ids).log_softmax(-1)
    return log_probabilities[range(len(ids) + 1), [*ids, END]].mean().item()


@pytest.mark.parametrize("beam", [1, 3, 10])
def test_decoding_does_not_depend_on_the_batch(beam):
    model = paraphraser()
    alone, _ = decode(model, beam, may_copy=True)
    in_batch, _ = decode(model, beam, may_copy=True, other_lengths=[8, 1])
    assert alone != []
    assert alone == in_batch


def test_a_beam_of_one_is_greedy():
    model = paraphraser()
    ids, _ = decode(model, beam=1)
    first_word_id = UNKNOWN + 1
    word_logits = logits_of(model, ids)[:-1, first_word_id:]
    assert (first_word_id + word_logits.argmax(-1)).tolist() == ids


def test_a_wider_beam_finds_likelier_outputs():
    gains = []
    for seed in range(10):
        model = paraphraser(seed)
        greedy_ids, _ = decode(model, beam=1)
        wide_ids, _ = decode(model, beam=8)
        gains.append(
            mean_log_probability(model, wide_ids) - mean_log_probability(model, greedy_ids)
        )
    assert min(gains) > -1e-5
    assert max(gains) > 0.01


def test_each_unknown_word_is_copied_once_at_most():
    model = paraphraser()
    model.output.bias.data[UNKNOWN] = 100
    ids, copied_positions = decode(model, beam=1, may_copy=True)
    assert ids[:3] == [UNKNOWN] * 3
    assert UNKNOWN not in ids[3:]
    assert sorted(copied_positions[:3]) == [0, 1, 2]
