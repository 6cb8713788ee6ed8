"""The controls that `saliency` gives in place of gaze."""

import numpy as np
import pandas as pd
import pytest

import gazenlp
from gazenlp.predict.controls import CONTROLS
from gazenlp.predict.ensemble import MEASURES

TEXT = "After a long debate, the council approved a controversial bridge. None came."


def predicted(control=None):
    return gazenlp.saliency(TEXT, measures="all", control=control)


@pytest.mark.parametrize("control", CONTROLS)
def test_a_control_keeps_each_sentences_total_and_shares_it_in_another_way(control):
    def totals(table):
        return table.groupby("sentence")[["saliency", "ms", "n_fix"]].sum()

    gaze = predicted()
    table = predicted(control)
    assert list(table) == list(gaze)
    assert table["word"].equals(gaze["word"])
    np.testing.assert_allclose(totals(table), totals(gaze), rtol=0.002)
    assert not table["ms"].equals(gaze["ms"])
    assert table["p_fix"].max() <= 1


def test_shuffling_moves_a_words_measures_together():
    def sorted_rows(table):
        return sorted(table[["sentence", *MEASURES]].to_numpy().tolist())

    assert sorted_rows(predicted("shuffled")) == sorted_rows(predicted())


def test_the_other_controls_share_evenly_by_length_or_by_rarity():
    np.testing.assert_allclose(predicted("uniform")["saliency"], [0.1] * 10 + [0.5] * 2)
    np.testing.assert_allclose(predicted("length")["saliency"][-2:], [4 / 9, 5 / 9])
    ms = pd.Series(predicted("frequency")["ms"].to_numpy(), TEXT.split()).to_dict()
    assert ms["the"] < ms["a"] < ms["After"] < ms["controversial"]


def test_a_sentence_is_shuffled_by_the_seed_and_alike_in_any_batch():
    def shuffled(text, seed):
        return gazenlp.saliency(text, control="shuffled", seed=seed)["ms"].tolist()[-12:]

    np.testing.assert_allclose(shuffled(TEXT, 1), shuffled(f"Go on. {TEXT}", 1), atol=0.11)
    assert shuffled(TEXT, 1) != shuffled(TEXT, 2)
