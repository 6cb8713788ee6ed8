"""Measuring what a signal adds to those that a model already has."""

import numpy as np
import pandas as pd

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
