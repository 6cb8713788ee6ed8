"""The text saliency model, and the guide that hands its saliency to a task model."""

import torch
from toys import padded_words, untrained_tsm

from gazenlp.models.tsm import Guide


def test_saliency_is_a_distribution_over_the_words():
    words = padded_words([7, 1, 3])
    saliency = untrained_tsm()(words)
    torch.testing.assert_close(saliency.sum(dim=1), torch.ones(3))
    assert ((saliency > 0) == words.mask).all()


def test_mean_one_scales_saliency_by_the_length():
    guide = Guide(untrained_tsm(), mean_one=True)
    saliency = guide(padded_words([7, 3]))
    torch.testing.assert_close(saliency.sum(dim=1), torch.tensor([7.0, 3.0]))
