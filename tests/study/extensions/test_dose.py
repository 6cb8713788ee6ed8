"""Signals of known strength, and the measures of what a signal knows."""

import numpy as np
import pandas as pd
import pytest
import torch
from toys import do, dose_job

from gazenlp.models.attention import guided_softmax
from lib.metrics.information import bits_saved


def test_only_a_signal_that_knows_more_saves_bits():
    random = np.random.default_rng(0)
    words = pd.DataFrame(random.normal(size=(3000, 3)), columns=["known", "new", "noise"])
    words["label"] = words["known"] + words["new"] + random.normal(size=3000) > 0
    words["sentence"] = words.index // 10
    words["repeated"] = words["known"]

    def added(signal):
        return bits_saved(words, ["known"], signal, resamples=200)

    assert added("new")["low"] > 0.15
    assert abs(added("noise")["saved"]) < 0.005
    assert abs(added("repeated")["saved"]) < 0.005


def test_saliency_on_the_queries_scales_a_whole_row_of_scores():
    scores = torch.tensor([[[1.0, 3.0], [1.0, 3.0]]])
    saliency = torch.tensor([[[0.0], [1.0]]])
    mask = torch.ones(1, 2, dtype=torch.bool)

    ((ignored_query, whole_query),) = guided_softmax(scores, saliency, mask)

    torch.testing.assert_close(ignored_query, torch.tensor([0.5, 0.5]))
    torch.testing.assert_close(whole_query, scores[0, 1].softmax(0))


@pytest.mark.parametrize(("flipped", "auc"), [(0, 1), (0.2, 0.8), (0.5, 0.5)])
def test_a_dose_knows_as_much_as_it_says(random_labels, tmp_path, flipped, auc):
    result, _ = do(dose_job(random_labels, "queries", flipped, epochs=1), tmp_path)
    assert result["scores"]["auc"] == pytest.approx(auc, abs=0.09)
