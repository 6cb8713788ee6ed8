"""The paired intervals, on made-up scores whose true difference is known."""

import numpy as np
import pandas as pd
import pytest

from lib.report.questions import EXPERIMENTS, answer
from lib.report.results import labelled, read_result, write_table
from lib.report.rivals import against_rivals
from lib.report.statistics import bootstrap, compare, verdict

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
    assert 0.01 < np.mean(wrong) < 0.085  # 0.05, give or take what 500 pairs can tell


def test_a_planted_difference_is_found_though_the_scores_own_intervals_overlap():
    estimates = study(np.random.default_rng(1), {"gaze": 2.5, "plain": 0, "same": 0})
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
    ("low", "high", "published", "seeds", "claimed", "expected"),
    [
        (0.1, 1, 1.6, 3, True, "reproduced"),
        (-1, 1, 1.6, 3, True, "not reproduced"),
        (-1, 2, 1.6, 3, True, "too small to tell"),
        (-1, 1, np.nan, 3, False, "too small to tell"),
        (-2, -1, np.nan, 3, False, "worse"),
        (1, 2, np.nan, 1, False, "better (one seed)"),
    ],
)
def test_verdicts(low, high, published, seeds, claimed, expected):
    row = {"low_corrected": low, "high_corrected": high, "published": published, "seeds": seeds}
    assert verdict(row, claimed) == expected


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

    counts = {"compression": scored("google_200k", 0.5), "multitask": scored("google", 0.8)}
    counts["tsm"] = counts["paraphrase"] = counts["multitask"].head(0)
    rho = [("hybrid", 0.95), ("hybrid", 0.951), ("length", 0.9)]
    metrics = pd.DataFrame(rho, columns=["condition", "value"])
    metrics = metrics.assign(experiment="tsm", corpus="ucl", metric="pos_rho")
    table = against_rivals(counts, metrics, 200)
    assert table[["corpus", "published", "verdict"]].to_numpy().tolist() == [
        ["ucl", 0.85, "reproduced"],
        ["google_200k", 85.1, "not reproduced (one seed)"],
        ["google_200k", 85.1, "not reproduced (one seed)"],
        ["google", 80, "too small to tell"],
    ]


def answers(name, corpus, counts):
    runs = [
        labelled({"corpus": corpus, "condition": condition, "seed": seed}, [row] * 4)
        for condition, row in counts.items()
        for seed in (0, 1)
    ]
    experiment = EXPERIMENTS[name]
    return answer(name, bootstrap(pd.concat(runs), experiment.scorer, experiment.metric, 100))


def test_the_published_gain_is_that_of_gaze_over_no_gaze():
    row = {"sentences": 1, "both_keep": 2, "both_delete": 0, "wrong": 1, "string_f1": 1, "ratio": 1}
    table = answers("compression", "google", {"ours": row, "no_fixation": row})
    assert table["published"].tolist() == [pytest.approx(85.0 - 83.4)]


def test_the_tsm_with_the_lower_divergence_is_the_better():
    counts = {"hybrid": {"sentences": 1, "jsd": 0.01}, "length": {"sentences": 1, "jsd": 0.03}}
    assert answers("tsm", "provo", counts)["difference"].tolist() == [pytest.approx(20)]
