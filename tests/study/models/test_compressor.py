"""The compressor's bypass, by which its dense layers get each word's own state."""

import numpy as np
import pytest
import torch
from toys import DIMENSIONS

from gazenlp.models.compressor import Compressor
from gazenlp.models.tsm import Guide
from gazenlp.predict.batches import Examples, p_keep_and_attention


@pytest.mark.parametrize("bypass", [True, False])
def test_without_the_bypass_only_attention_tells_words_apart(toy, bypass):
    torch.manual_seed(0)
    guide = Guide(None, mean_one=False)
    model = Compressor(
        DIMENSIONS, hidden=8, layers=1, attention=8, dropout=0.0, guide=guide, bypass=bypass
    )
    examples = Examples(toy["test"][:1], toy.vectors())
    # With a saliency of 0 every word attends evenly, and so gets the same context.
    examples.saliency = [np.zeros(examples.lengths[0])]

    ((p_keep, _),) = p_keep_and_attention(model, examples)

    tells_words_apart = p_keep.max() - p_keep.min() > 1e-4
    assert tells_words_apart == bypass
