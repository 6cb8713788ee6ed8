"""The committed study, as someone without any corpus finds it."""

import shutil

import pandas as pd
import pytest
from helpers import ROOT
from scipy.stats import norm

from lib.pipeline import Pipeline
from lib.report.findings import all_findings
from lib.report.results import Results
from lib.report.tables import read_result
from lib.study import study_jobs


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stranger")
    shutil.copy(ROOT / "params.yaml", folder)
    (folder / "results").symlink_to(ROOT / "results")
    return Pipeline(folder)


@pytest.fixture(scope="module")
def findings(stranger):
    return all_findings(stranger)


def test_every_planned_run_has_its_record_and_every_record_its_run(stranger):
    jobs = study_jobs(stranger, [])
    assert stranger.store.plan(jobs) == {}
    kept = {
        path.relative_to(ROOT / "results" / "runs") for path in ROOT.glob("results/runs/**/*.json")
    }
    skipped = {name for name, own in stranger.params.follow_ups if own.skip}
    names = {path.with_suffix("").as_posix() for path in kept if path.parts[0] not in skipped}
    assert names == {job.name for job in jobs}


def test_the_table_of_all_scores_has_every_experiment_as_recorded(findings):
    keys = ["experiment", "corpus", "condition", "seed", "metric"]
    made = pd.concat(found.metrics for found in findings.values())
    both = made.merge(read_result(ROOT / "results" / "metrics.csv"), "left", keys)
    assert both["value_y"].tolist() == pytest.approx(both["value_x"].tolist())
    assert {"dose", "few_shot", "sentiment", "backbones"} < set(made["experiment"])


def test_the_published_gain_is_that_of_gaze_over_no_gaze(findings):
    main, against_control = (
        findings["compression"]
        .compared(pairs=[("ours", "no_fixation"), ("oracle", "uniform")])
        .itertuples()
    )
    assert main.published == pytest.approx(85.0 - 83.4)
    assert pd.isna(against_control.published) and against_control.verdict == "helps"


def test_the_tsm_with_the_lower_divergence_is_the_better(findings):
    row = findings["saliency"].compared(pairs=[("hybrid", "uniform")]).iloc[0]
    jsd = findings["saliency"].means.loc[row["corpus"], "jsd"]
    assert row["difference"] == pytest.approx(1000 * (jsd["uniform"] - jsd["hybrid"]), abs=0.01)


def test_one_pair_is_corrected_as_in_its_whole_family(findings):
    """Between two baselines, an interval rests on the sentences alone."""
    row = findings["saliency"].compared(pairs=[("length", "uniform")]).iloc[0]
    widening = (row["high_corrected"] - row["difference"]) / (row["high"] - row["difference"])
    assert widening == pytest.approx(norm.isf(0.025 / (4 * 4)) / norm.isf(0.025))  # pairs, corpora
    assert findings["saliency"].said("length", "uniform")[0].endswith("was not planned.")


def test_a_reader_sees_their_own_table_and_leaves_the_studys(write):
    folder = write("params.yaml", (ROOT / "params.yaml").read_text()).parent
    kept = write("results/dose/a.csv", "n\n1\n")
    own = Results(folder, "dose")
    own.keep("a.csv", pd.DataFrame({"n": [2]}))
    assert own.table("a.csv")["n"].item() == 2 and kept.read_text() == "n\n1\n"
    assert Results(folder, "dose").table("a.csv")["n"].item() == 1
