"""The paired intervals, on made-up scores whose true difference is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from lib.metrics.comparisons import compare, judged, verdict, worded
from lib.metrics.intervals import Estimate, bootstrap
from lib.report.tables import labelled, read_result, write_table

SENTENCES = 100


def scorer(sums):
    return {"score": sums["points"] / sums["sentences"]}


def study(random, gains, seeds=3, seed_sd=0.3):
    """Sentences differ much, each suits each condition a little, and each run has its own luck."""
    difficulty = random.normal(0, 10, SENTENCES)
    points = []
    for gain in gains.values():
        suits = difficulty + gain + random.normal(0, 2, SENTENCES)
        luck = random.normal(0, seed_sd, (seeds, 1))
        points.append(suits + luck + random.normal(0, 1, (seeds, SENTENCES)))
    names = pd.MultiIndex.from_product([["c"], gains, range(seeds), [1] * SENTENCES])
    counts = names.to_frame(False, ["corpus", "condition", "seed", "sentences"])
    return bootstrap(counts.assign(points=np.ravel(points)), scorer, "score", 200)


def excludes_zero(interval):
    return interval[0] > 0 or interval[1] < 0


@pytest.mark.parametrize("seed_sd", [0, 0.5, 3])
def test_the_error_rate_holds_where_there_is_no_difference(seed_sd):
    random, wrong = np.random.default_rng(0), []
    for _ in range(25):
        estimates = list(study(random, dict.fromkeys(range(40), 0), seed_sd=seed_sd).values())
        pairs = zip(estimates[::2], estimates[1::2], strict=True)
        wrong += [excludes_zero((first - second).interval()) for first, second in pairs]
    assert 0 < np.mean(wrong) < 0.075  # at most 0.05, give or take what 500 pairs can tell


@pytest.mark.parametrize("seed_sd", [0.5, 2, 6])
def test_the_corrected_interval_holds_its_error_rate_with_three_seeds(seed_sd):
    """The sentences' error has an SD of 1, which the two resamples give exactly."""
    random, rate, studies = np.random.default_rng(0), 0.05 / 28, 2000
    resampled = pd.DataFrame([-(0.5**0.5), 0.5**0.5])
    spreads = seed_sd * np.sqrt(random.chisquare(2, studies) / 2)
    grid = np.linspace(0, spreads.max(), 200)
    margins = [Estimate(pd.Series([-s, 0, s]), resampled).interval(rate)[1] for s in grid]
    # The mean is normal, and independent of the seeds' spread: so its chance to miss is known.
    missed = 2 * norm.sf(np.interp(spreads, grid, margins), scale=np.hypot(1, seed_sd / 3**0.5))
    assert rate / 30 < missed.mean() < rate


def test_a_planted_difference_is_found_though_the_scores_own_intervals_overlap():
    estimates = study(np.random.default_rng(1), {"gaze": 2.5, "plain": 0, "same": 0}, seeds=6)
    table = compare(estimates, [("gaze", "plain"), ("same", "plain"), ("absent", "plain")])
    found, same = table.to_dict("records")
    assert 0 < found["low_corrected"] < found["low"] < 2.5 < found["high"] < found["high_corrected"]
    assert same["low"] < 0 < same["high"]
    assert estimates["c", "gaze"].interval()[0] < estimates["c", "plain"].interval()[1]


def test_every_seed_is_compared_with_an_untrained_baseline(tmp_path):
    runs = [({"condition": "copy"}, 1)] + [({"condition": "ours", "seed": s}, s) for s in (3, 5)]
    tables = [
        labelled({"corpus": "NA", **run}, [{"sentences": 1, "points": x}] * 4) for run, x in runs
    ]
    write_table(tmp_path / "counts.csv.gz", pd.concat(tables))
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
    found, rests_on = verdict(
        dict(zip(names, [*corrected, *ninety, published, seeds], strict=True))
    )
    low, high = ninety if expected == "negligible" else corrected
    assert found == expected and rests_on.startswith(f"{low:+.2f} to {high:+.2f}")


def known(**scores):
    """Estimates on two corpora, each with a standard error of 1 from its sentences alone."""
    noise = {"a": [-(0.5**0.5), 0.5**0.5], "b": [0, 0]}
    return {
        (corpus, name): Estimate(pd.Series([score] * 2), pd.DataFrame([noise[name]] * 2).T)
        for corpus in ("first", "second")
        for name, score in scores.items()
    }


def test_the_correction_counts_each_pair_on_each_corpus():
    table = compare(known(a=1.0, b=1.0), [("a", "b"), ("b", "a")])
    assert table["high_corrected"].tolist() == pytest.approx([norm.isf(0.025 / 4)] * 4)
    planned = compare(known(a=1.0, b=1.0), [("a", "b")], family=10)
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
    row = judged(compare(known(a=float(score), b=10.0), [("a", "b")])).iloc[0]
    assert f"That is {words}" in worded(row, "F1")


def test_a_worded_gain_agrees_with_the_rounded_scores():
    row = judged(compare(known(a=79.004, b=78.126), [("a", "b")])).iloc[0]
    assert worded(row, "F1").startswith("`a` scores 79.00 F1 and `b` 78.13, a difference of +0.87.")


def test_scores_are_compared_over_the_seeds_that_both_conditions_have():
    runs = [("a", 0, 10), ("a", 1, 20), ("a", 2, 90), ("b", 0, 9), ("b", 1, 19)]
    counts = pd.DataFrame(runs, columns=["condition", "seed", "right"]).assign(corpus="c")
    table = compare(bootstrap(counts, dict, "right", 100), [("a", "b"), ("b", "a")])
    assert table[["score", "against_score"]].to_numpy().tolist() == [[15, 14], [14, 15]]


def test_runs_on_other_sentences_are_not_paired():
    counts = pd.DataFrame({"corpus": "c", "condition": ["a", "b", "b"], "seed": 0, "right": 1})
    with pytest.raises(ValueError, match="not all tested on the same sentences"):
        bootstrap(counts, dict, "right", 100)
