"""The measurement behind the page's finding."""

import re

import numpy as np
import pytest

from gazenlp.weights.checkpoint import shipped
from lib.show.marking import KeptShares, finding, kept_shares, markings


@pytest.mark.parametrize("word_count", [5, 11, 14])
def test_every_word_is_marked_in_two_runs_of_five(word_count):
    runs = np.array(markings(word_count))
    assert runs.shape == (5, word_count)
    assert runs.sum(axis=0).tolist() == [2] * word_count


def test_the_hinted_compressor_favours_marked_words_and_the_card_has_both_measurements():
    gaze, hinted = kept_shares("gaze"), kept_shares("hinted")
    low, high = hinted.lead_interval
    assert 0 < low < hinted.lead < high

    card = shipped("guided_compressors").with_suffix(".md").read_text(encoding="utf-8")
    stated = [int(number) / 100 for number in re.findall(r"\| (\d+)% ", card)]
    measured = [gaze.marked, hinted.marked, gaze.others, hinted.others]
    assert stated == pytest.approx(measured, abs=0.011), "run `make ship`"


def test_the_finding_follows_from_the_figures():
    strong_lead = KeptShares(0.9, 0.39, lead_interval=(45, 57))
    no_lead = KeptShares(0.35, 0.38, lead_interval=(-7, 1))
    uncertain = KeptShares(0.6, 0.4, lead_interval=(-2, 42))
    sentence = finding(gaze=no_lead, hinted=strong_lead)
    assert re.search("hinted.* 90% .* 39% .* gaze keeps 35% and 38%: only the hinted", sentence)
    assert "only the one trained with gaze" in finding(gaze=strong_lead, hinted=no_lead)
    assert "neither" in finding(no_lead, uncertain)
    weak_lead = KeptShares(0.37, 0.32, lead_interval=(1, 8))
    assert "both favour marked words, the hinted one more" in finding(weak_lead, strong_lead)
    assert "marked words, the one trained with gaze more" in finding(strong_lead, weak_lead)
