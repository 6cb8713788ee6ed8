"""The paired intervals, on made-up scores whose true difference is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from lib.metrics.comparisons import compare, verdict
from lib.metrics.intervals import Estimate, bootstrap
from lib.report.evaluation import EXPERIMENTS, against_controls
from lib.report.questions import answer
from lib.report.results import labelled, read_result, write_table
from lib.report.rivals import against_rivals
from lib.tasks import compression, multitask, saliency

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
        ((1, 2), (1.2, 1.8), np.nan, 1, "reproduced (one seed)"),
        ((4, 6), (4.5, 5.5), 19.1, 3, "smaller than published"),
        ((0.1, 0.3), (0.15, 0.25), 1.6, 3, "smaller than published"),
        ((-1, 1), (-0.6, 0.4), 1.6, 3, "smaller than published"),
        ((-1, 2), (-0.26, 0.33), 1.6, 3, "no effect"),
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
    low, high = ninety if expected == "no effect" else corrected
    assert found == expected and rests_on.startswith(f"{low:+.2f} to {high:+.2f}")


def test_a_claim_against_a_rival_is_judged_by_its_published_figure():
    def scored(corpus, share):
        """Runs that get a share of their sentences all right, and the others all wrong."""
        rights = (np.arange(1000) < 1000 * share).astype(int)
        rows = [
            {"sentences": 1, "both_keep": 2 * n, "both_delete": 0, "wrong": 4 - 4 * n}
            | {"string_f1": n, "ratio": 1}
            for n in rights
        ]
        runs = [("keep_all", None), ("ours", 0), ("cascaded_first_pass", 0)]
        labels = [{"corpus": corpus, "condition": name, "seed": seed} for name, seed in runs]
        return pd.concat(labelled(run, rows) for run in labels)

    counts = {compression: scored("google_200k", 0.5), multitask: scored("google", 0.8)}
    counts = {saliency: counts[multitask].head(0)} | counts
    rho = [("hybrid", 0.95), ("hybrid", 0.951), ("length", 0.9)]
    metrics = pd.DataFrame(rho, columns=["condition", "value"])
    metrics = metrics.assign(experiment="tsm", corpus="ucl", metric="pos_rho")
    table = against_rivals([(task.EXPERIMENT, own) for task, own in counts.items()], metrics, 200)
    assert table[["corpus", "published", "ours_is"]].to_numpy().tolist() == [
        ["ucl", 0.85, "above"],
        ["google_200k", 85.1, "below (one seed)"],
        ["google_200k", 85.1, "below (one seed)"],
        ["google", 80, "level (one seed)"],
    ]


def answers(task, corpus, counts, **options):
    runs = [
        labelled({"corpus": corpus, "condition": condition, "seed": seed}, [row] * 4)
        for condition, row in counts.items()
        for seed in (0, 1)
    ]
    estimates = bootstrap(pd.concat(runs), task.EXPERIMENT.scorer, task.EXPERIMENT.metric, 100)
    return answer(task.EXPERIMENT, estimates, **options)


def test_the_published_gain_is_that_of_gaze_over_no_gaze():
    row = {"sentences": 1, "both_keep": 2, "both_delete": 0, "wrong": 1, "string_f1": 1, "ratio": 1}
    table = answers(compression, "google", {"ours": row, "no_fixation": row})
    assert table["published"].tolist() == [pytest.approx(85.0 - 83.4)]


def test_only_gaze_against_a_control_counts_towards_crediting_gaze():
    answers = {
        (name, metric): pd.DataFrame(e.pairs, columns=["condition", "against"])
        for name, e in EXPERIMENTS.items()
        for metric in e.metrics
    }
    found = against_controls(answers)
    assert set(found["condition"]) == {"frozen", "cascaded_first_pass"}  # and never the oracle
    assert found.groupby("task")["against"].agg(sorted).to_dict() == {
        "compression": ["length", "shuffled", "uniform"],
        "paraphrase": ["length", "shuffled", "uniform"],
        "multitask": ["cascaded_length", "cascaded_no_gaze", "cascaded_shuffled"],
    }


def test_the_tsm_with_the_lower_divergence_is_the_better():
    counts = {"hybrid": {"sentences": 1, "jsd": 0.01}, "length": {"sentences": 1, "jsd": 0.03}}
    assert answers(saliency, "provo", counts)["difference"].tolist() == [pytest.approx(20)]
    assert answers(saliency, "provo", counts)["verdict"].tolist() == ["reproduced"]
    assert answers(saliency, "provo", counts, sample=True)["verdict"].tolist() == [""]
