"""Scoring a user's predictions against recorded gaze."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

import gazenlp
from gazenlp.corpora.gaze import sentence_rows
from lib.metrics.saliency import noise_ceiling, saliency_scores

TEXTS = ["The keeper didn't watch the horizon.  Gulls circled 🙂 the café.", "None came."]


@pytest.fixture(scope="module")
def gaze():
    """A gaze table of made-up readers, who are slower on longer words."""
    random = np.random.default_rng(0)
    rows = []
    for reader in range(6):
        for text, words in enumerate(TEXTS):
            for position, word in enumerate(words.split(), start=1):
                total = max(0, round(random.normal(40 * len(word), 90)))
                rows.append((f"r{reader}", text, position, word, total))
    return pd.DataFrame(rows, columns=["reader", "text", "position", "word", "total"])


def lengths(words):
    return np.array([len(word) for word in words])


def test_scores_are_the_studys(gaze, tmp_path):
    gaze.to_csv(tmp_path / "gaze.csv", index=False)
    scores = gazenlp.score_gaze(lengths, tmp_path / "gaze.csv")
    assert scores.loc["yours"].equals(scores.loc["length"])

    table = gaze.assign(text=gaze["text"].astype(str), first_pass=np.nan)
    rows = [row | {"tags": row["words"]} for row in sentence_rows(table, "", Counter())]
    study = saliency_scores(rows, [lengths(row["words"]) for row in rows])
    assert scores.loc["length"].to_dict() == pytest.approx({name: study[name] for name in scores})
    assert scores.loc["ceiling", "word_rho"] == pytest.approx(noise_ceiling(rows)["word_rho"])
    assert (scores.loc[["frequency", "trees", "reading_time"], "word_rho"] > 0.2).all()


@pytest.fixture
def means(gaze):
    """Perfect predictions: the readers' mean for each word."""
    mean_times = gaze.groupby(["text", "position"])["total"].mean().round(1)
    return mean_times.reset_index(name="prediction")


def test_a_table_of_predictions_is_matched_by_text_and_position(gaze, means):
    first_text_backwards = means[::-1].query("text == 0")
    scores = gazenlp.score_gaze(first_text_backwards, gaze).loc["yours"]
    assert scores[["word_rho", "jsd"]].tolist() == pytest.approx([1, 0])


def test_negative_predictions_get_only_a_correlation(gaze, means):
    scores = gazenlp.score_gaze(means.eval("prediction = -prediction"), gaze).loc["yours"]
    assert scores["word_rho"] == pytest.approx(-1)
    assert np.isnan(scores["jsd"])


def test_predictions_or_gaze_that_do_not_fit_are_refused(gaze, means):
    for predictions, table, cause in [
        (means[1:], gaze, "no row for text 0, position 1"),
        (lambda words: [1], gaze, "one for each word"),
        (lambda words: words, gaze, "finite numbers, one for each word"),
        (means, gaze.drop(columns="total"), "no column total"),
        (means, pd.concat([gaze, gaze[:1]]), "a second row for reader r0"),
    ]:
        with pytest.raises(gazenlp.InputError, match=cause):
            gazenlp.score_gaze(predictions, table)


def test_a_word_read_after_a_skip_has_a_first_pass_but_no_first_fixation():
    words = pd.DataFrame({"text": 1, "position": [1, 2, 3], "word": ["We", "saw", "gulls."]})
    fixations = pd.DataFrame(
        {"reader": "a", "text": 1, "position": [1, 3, 2], "duration": [100, 200, 300]}
    )
    table = gazenlp.measures(fixations, words)
    for measure, times in {
        "ms": [100, 300, 200],
        "first_pass": [100, 300, 200],
        "ffd": [100, 0, 200],
    }.items():
        scores = gazenlp.score_gaze(words.assign(prediction=times), table, measure=measure)
        assert scores.loc["yours", "jsd"] == pytest.approx(0)


def test_the_card_has_the_shipped_tsms_scores(real):
    gaze = pd.read_csv(real("gaze/provo.csv.gz"), keep_default_na=False)
    test_texts = gaze.query("text % 5 == 0")
    tsm = gazenlp.TSM().requires_grad_(False)
    scores = gazenlp.score_gaze(lambda words: tsm([words])[0].numpy() * len(words), test_texts)
    rows = scores.loc[["length", "yours"]]

    card = (ROOT / "gazenlp" / "weights" / "tsm.md").read_text(encoding="utf-8")
    cells = re.search(r"\| provo .*", card)[0].split("|")
    stated = [float(cell) for cell in cells[2:-1]]
    assert [*rows["word_rho"], *rows["jsd"]] == pytest.approx(stated, rel=0.01)
