"""The paired intervals, on made-up scores whose true difference is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

from lib.metrics.comparisons import (
    MARGIN,
    compare,
    judged,
    leaves_published_open,
    verdict,
    verdict_in_words,
    verdict_label,
)
from lib.metrics.intervals import Estimate, Influence, bootstrap
from lib.report.tables import read_result, write_table

SENTENCES = 100


def scorer(sums):
    return {"score": sums["points"] / sums["sentences"]}


def study(random, gains, seeds=3, seed_sd=0.3):
    """Return the estimates of made-up conditions, whose true gains are given by their names.

    Sentences differ much, each suits each condition a little, and each run has its own luck.
    """
    difficulty = random.normal(0, 10, SENTENCES)
    points = []
    for gain in gains.values():
        expected = difficulty + gain + random.normal(0, 2, SENTENCES)
        luck = random.normal(0, seed_sd, (seeds, 1))
        points.append(expected + luck + random.normal(0, 1, (seeds, SENTENCES)))
    rows = pd.MultiIndex.from_product([["c"], gains, range(seeds), [1] * SENTENCES])
    counts = rows.to_frame(index=False, name=["corpus", "condition", "seed", "sentences"])
    return bootstrap(counts.assign(points=np.ravel(points)), scorer, "score", 200)


def excludes_zero(interval):
    low, high = interval
    return low > 0 or high < 0


@pytest.mark.parametrize("seed_sd", [0, 0.5, 3])
def test_the_error_rate_holds_where_there_is_no_difference(seed_sd):
    random = np.random.default_rng(0)
    no_gains = dict.fromkeys(range(40), 0)
    wrong = []
    for _ in range(25):
        estimates = list(study(random, no_gains, seed_sd=seed_sd).values())
        pairs = zip(estimates[::2], estimates[1::2], strict=True)
        wrong += [excludes_zero((first - second).interval()) for first, second in pairs]
    assert 0 < np.mean(wrong) < 0.075  # at most 0.05, give or take what 500 pairs can tell


@pytest.mark.parametrize("seed_sd", [0.5, 2, 6])
def test_the_corrected_interval_holds_its_error_rate_with_three_seeds(seed_sd):
    error_rate = 0.05 / 28
    resampled = pd.DataFrame([-(0.5**0.5), 0.5**0.5])  # the sentences' error has an SD of 1
    observed_sds = seed_sd * np.sqrt(np.random.default_rng(0).chisquare(2, 2000) / 2)
    grid = np.linspace(0, observed_sds.max(), 200)
    margins = [Estimate(pd.Series([-sd, 0, sd]), resampled).interval(error_rate)[1] for sd in grid]
    # The mean is normal, and independent of the seeds' spread: so its chance to miss is known.
    true_error = np.hypot(1, seed_sd / 3**0.5)
    missed = 2 * norm.sf(np.interp(observed_sds, grid, margins), scale=true_error)
    assert error_rate / 30 < missed.mean() < error_rate


@pytest.mark.parametrize("examples", [30, 100, 600, 1000, 2000, 5000, 20_000])
@pytest.mark.parametrize("loss_rate", [0, 0.001, 0.01])
def test_an_interval_with_an_influence_seldom_hides_a_gain_of_half_a_point(examples, loss_rate):
    """The chance is summed exactly, over every number of examples that are won and lost."""
    win_rate = loss_rate + MARGIN / 100
    influence = Influence(100 / examples)

    def upper_end(won, lost):
        gain = (won - lost) / examples
        error = np.sqrt(((won + lost) / examples - gain**2) / examples)
        return influence.widen(100 * gain, 100 * 1.6449 * error, 0.1)[1]

    chance = 0
    fewest_wins = 0  # that bring the upper end to the margin; it rises with the losses
    for lost in range(min(examples // 2, 400)):
        while upper_end(fewest_wins, lost) < MARGIN:
            fewest_wins += 1
        fewer_wins = binom.cdf(fewest_wins - 1, examples - lost, win_rate / (1 - loss_rate))
        chance += binom.pmf(lost, examples, loss_rate) * fewer_wins
    assert chance <= 0.05


def test_rare_classes_reach_further_but_only_as_far_as_their_share():
    influence = Influence(typical=0.1, by_class=(0.2, 25.0))
    assert influence.reach(1) == 25
    assert influence.reach(3) == pytest.approx(50.2)


def test_a_planted_difference_is_found_though_the_scores_own_intervals_overlap():
    estimates = study(np.random.default_rng(1), {"gaze": 2.5, "plain": 0, "same": 0}, seeds=6)
    table = compare(estimates, [("gaze", "plain"), ("same", "plain"), ("absent", "plain")])
    gaze, same = table.to_dict("records")
    assert 0 < gaze["low_corrected"] < gaze["low"] < 2.5 < gaze["high"] < gaze["high_corrected"]
    assert same["low"] < 0 < same["high"]
    assert estimates["c", "gaze"].interval()[0] < estimates["c", "plain"].interval()[1]


def test_every_seed_is_compared_with_an_untrained_baseline(tmp_path):
    runs = [("copy", pd.NA, 1), ("ours", 3, 3), ("ours", 5, 5)]
    counts = pd.DataFrame(runs * 4, columns=["condition", "seed", "points"])
    counts = counts.assign(corpus="NA", sentences=1).astype({"seed": "Int64"})
    write_table(tmp_path / "counts.csv.gz", counts)
    estimates = bootstrap(read_result(tmp_path / "counts.csv.gz"), scorer, "score", 100)
    (row,) = compare(estimates, [("ours", "copy")]).itertuples()
    assert (row.corpus, row.seeds, row.difference) == ("NA", 2, 3)
    assert row.high == pytest.approx(3 + 12.706, abs=0.01)  # Student's t with one degree of freedom


@pytest.mark.parametrize(
    ("corrected", "ninety", "published", "seeds", "expected"),
    [
        ((0.1, 2), (0.5, 1.6), 1.6, 3, "reproduced"),
        ((1, 2), (1.2, 1.8), np.nan, 1, "helps (one seed)"),
        ((4, 6), (4.5, 5.5), 19.1, 3, "smaller than published"),
        ((0.1, 0.3), (0.15, 0.25), 1.6, 3, "smaller than published"),
        ((-1, 1), (-0.6, 0.4), 1.6, 3, "smaller than published"),
        ((-1, 2), (-0.26, 0.33), 1.6, 3, "negligible"),
        ((-1, 2), (-0.26, 0.6), 1.6, 3, "too small to tell"),
        ((-1, 1), (-0.6, 0.6), np.nan, 3, "too small to tell"),
        ((-2, -0.1), (-1.5, -0.5), 1.6, 3, "harms"),
    ],
)
def test_verdicts(corrected, ninety, published, seeds, expected):
    names = "low_corrected", "high_corrected", "low_90", "high_90", "published", "seeds"
    row = dict(zip(names, [*corrected, *ninety, published, seeds], strict=True))
    name, rests_on = verdict(row)
    low, high = ninety if expected == "negligible" else corrected
    kind = "plain 90%" if expected == "negligible" else "corrected"
    assert name == expected
    assert rests_on == f"{low:+.2f} to {high:+.2f} ({kind})"


def two_corpora(**scores):
    """Return estimates on two corpora, each with a standard error of 1 from its sentences alone."""
    noise = {"a": [-(0.5**0.5), 0.5**0.5], "b": [0, 0]}
    return {
        (corpus, name): Estimate(pd.Series([score] * 2), pd.DataFrame([noise[name]] * 2).T)
        for corpus in ("first", "second")
        for name, score in scores.items()
    }


def test_the_correction_counts_each_pair_on_each_corpus():
    table = compare(two_corpora(a=1.0, b=1.0), [("a", "b"), ("b", "a")])
    assert table["high_corrected"].tolist() == pytest.approx([norm.isf(0.025 / 4)] * 4)
    planned = compare(two_corpora(a=1.0, b=1.0), [("a", "b")], family=10)
    assert planned["high_corrected"].tolist() == pytest.approx([norm.isf(0.025 / 10)] * 2)


@pytest.mark.parametrize(
    ("score", "words"),
    [
        (7, "a **loss**"),
        (9, "**too small to tell**"),
        (11, "**too small to tell**"),
        (13, "a **gain**"),
    ],
)
def test_a_gain_or_a_loss_is_said_only_if_the_whole_interval_says_so(score, words):
    row = judged(compare(two_corpora(a=float(score), b=10.0), [("a", "b")])).iloc[0]
    assert f"That is {words}" in verdict_in_words(row)


@pytest.mark.parametrize(
    ("score", "label", "sentence"),
    [
        (5, "a loss", "That is a **loss**, and the published gain is ruled out"),
        (9, "no gain", "There is **no gain**, and the published gain is ruled out"),
        (11, "no clear gain", "There is **no clear gain**, and the published gain is ruled out"),
        (14, "a gain", "That is a **gain**, but one as large as the published gain is ruled out"),
    ],
)
def test_only_a_gain_is_called_one_where_the_published_gain_is_ruled_out(score, label, sentence):
    table = compare(two_corpora(a=float(score), b=10.0), [("a", "b")])
    row = judged(table.assign(published=19.1)).iloc[0]
    assert verdict_in_words(row).startswith(sentence)
    assert verdict_label(row) == f"{label}; published gain ruled out"


@pytest.mark.parametrize(
    ("published", "is_open"), [(1.6, True), (2, True), (2.1, False), (-1, False), (np.nan, False)]
)
def test_a_published_gain_is_left_open_only_if_the_interval_reaches_it(published, is_open):
    assert leaves_published_open({"high_corrected": 2, "published": published}) == is_open


def test_a_verdict_on_one_seed_is_not_in_bold():
    table = compare(two_corpora(a=20.0, b=10.0), [("a", "b")])
    sentence = verdict_in_words(judged(table.assign(seeds=1)).iloc[0])
    assert sentence.startswith("That is a gain: the interval is") and "only a hint" in sentence


def test_scores_are_compared_over_the_seeds_that_both_conditions_have():
    runs = [("a", 0, 10), ("a", 1, 20), ("a", 2, 90), ("b", 0, 9), ("b", 1, 19)]
    counts = pd.DataFrame(runs, columns=["condition", "seed", "right"]).assign(corpus="c")
    table = compare(bootstrap(counts, dict, "right", 100), [("a", "b"), ("b", "a")])
    assert table[["score", "against_score"]].to_numpy().tolist() == [[15, 14], [14, 15]]


def test_runs_on_other_sentences_are_not_paired():
    counts = pd.DataFrame({"corpus": "c", "condition": ["a", "b", "b"], "seed": 0, "right": 1})
    with pytest.raises(ValueError, match="not all tested on the same sentences"):
        bootstrap(counts, dict, "right", 100)
