"""In every network, a sentence's output is the same in any batch."""

import pytest
import torch
import toys
from toys import DIMENSIONS, padded_words

from gazenlp.models.compressor import Compressor
from gazenlp.models.tagger import MultitaskTagger
from gazenlp.weights.migrations import ReadingTimeNetwork

# Each of these functions builds a network, and returns a function from a batch to its output.


def tsm():
    return toys.untrained_tsm().eval()


def compressor():
    guide = toys.untrained_guide()
    model = Compressor(DIMENSIONS, hidden=8, layers=3, attention=8, dropout=0.1, guide=guide).eval()
    return lambda words: model(words)[0]


def tagger():
    heads = {"keep": (3, 2)}
    model = MultitaskTagger(DIMENSIONS, hidden=8, layers=3, dropout=0.1, heads=heads).eval()
    return lambda words: model(words, "keep")


def reading_time_network():
    return ReadingTimeNetwork(DIMENSIONS, 8, 0.1).eval()


def paraphraser():
    return with_fixed_target(toys.untrained_paraphraser().eval())


def paper_paraphraser():
    return with_fixed_target(toys.untrained_paper_paraphraser().eval())


def with_fixed_target(model):
    def logits(words):
        targets = torch.ones(len(words.mask), 3, DIMENSIONS)
        return model(words, targets, toys.vocabulary_vectors())

    return logits


@pytest.mark.parametrize(
    "build", [tsm, compressor, tagger, reading_time_network, paraphraser, paper_paraphraser]
)
@pytest.mark.parametrize("other_lengths", [[9], [2, 11], [4], [3]])
@torch.no_grad()
def test_scores_do_not_depend_on_the_batch_or_its_padding(build, other_lengths):
    network = build()
    alone = network(padded_words([4]))[0]
    in_batch = network(padded_words([4, *other_lengths]))[0]
    torch.testing.assert_close(in_batch[:4], alone, atol=1e-5, rtol=1e-4)
