"""The committed study, as someone without any corpus finds it."""

import shutil

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from helpers import ROOT
from PIL import Image
from scipy.stats import norm

from lib.extensions import follow_ups
from lib.pipeline import Pipeline
from lib.report import doses
from lib.report.findings import Findings, all_findings
from lib.report.overview import Overview
from lib.report.results import DOTS_PER_INCH, Results
from lib.report.tables import read_result
from lib.study import study_jobs

OUTCOME_KEYS = ["experiment", "variant", "corpus", "condition", "seed", "metric"]


@pytest.fixture(scope="module")
def without_corpora(tmp_path_factory):
    """Return the study's pipeline, with its records and without any prepared data."""
    folder = tmp_path_factory.mktemp("without_corpora")
    shutil.copy(ROOT / "params.yaml", folder)
    (folder / "results").symlink_to(ROOT / "results")
    return Pipeline(folder)


@pytest.fixture(scope="module")
def findings(without_corpora):
    return all_findings(without_corpora)


def family_size(comparison):
    """Return how many comparisons a row is corrected for, if it has no seeds to vary over."""
    corrected_margin = comparison["high_corrected"] - comparison["difference"]
    plain_margin = comparison["high"] - comparison["difference"]
    return 0.025 / norm.sf(norm.isf(0.025) * corrected_margin / plain_margin)


def test_every_planned_run_has_its_record_and_every_record_its_run(without_corpora):
    jobs = study_jobs(without_corpora, [])
    assert without_corpora.store.plan(jobs) == {}

    runs_folder = ROOT / "results" / "runs"
    records = [path.relative_to(runs_folder) for path in runs_folder.rglob("*.json")]
    skipped = follow_ups.skipped_names(without_corpora)
    names = {path.with_suffix("").as_posix() for path in records if path.parts[0] not in skipped}
    assert names == {job.name for job in jobs}


def test_no_finished_follow_up_is_skipped_and_so_missing_from_the_report(without_corpora):
    for name in follow_ups.skipped_names(without_corpora):
        missing_runs = without_corpora.store.plan(follow_ups.jobs_of(without_corpora, name))
        assert missing_runs, f"{name} is finished: take out its `skip`, and report it in notebook 7"


def test_the_reports_table_of_gains_follows_from_the_records(findings):
    gains = Overview({"long_multitask": findings["long_multitask"]}).gains
    committed = read_result(ROOT / "results" / "evaluation" / "gains.csv")
    committed = committed[committed["experiment"] == "long_multitask"].reset_index(drop=True)
    pd.testing.assert_frame_equal(gains, committed, check_dtype=False, atol=1e-4)

    f1 = findings["long_multitask"].means.loc["google", "f1"]
    assert gains["control"].item() == pytest.approx(f1["cascaded_no_gaze"] - f1["baseline"])
    assert gains["lead"].item() == pytest.approx(f1["cascaded_first_pass"] - f1["cascaded_no_gaze"])


def test_a_gain_is_never_reported_without_its_control(findings):
    table = Overview({"long_multitask": findings["long_multitask"]}).gains_table().data
    assert "a gain, as published, but not clearly larger than the control's" in table


def test_the_papers_own_compressor_becomes_the_headline_once_it_is_finished(
    findings, without_corpora
):
    def headline(findings_by_name):
        gains = Overview(findings_by_name).gains
        return gains.loc[gains["is_headline"], "experiment"].tolist()

    without_it = {"large_corpus": findings["large_corpus"]}
    stand_in = findings["mean_one"].experiment._replace(name="paper_model")
    assert headline(without_it) == ["large_corpus"]
    assert headline(without_it | {"paper_model": Findings(without_corpora, stand_in)}) == [
        "paper_model"
    ]


def test_every_experiment_gives_a_table_of_scores_in_which_each_has_one_place(findings):
    assert {"dose", "few_shot", "sentiment", "backbones", "reading_time"} < findings.keys()
    assert {"audit", "scan_paths"} < findings.keys()
    for experiment in findings.values():
        assert list(experiment.metrics) == [*OUTCOME_KEYS, "value"]
        assert len(experiment.metrics) > 0
        assert not experiment.metrics.duplicated(OUTCOME_KEYS).any()


def test_an_experiment_without_pairs_has_an_empty_table_of_comparisons(findings):
    comparisons = findings["reading_time"].comparisons
    assert comparisons.empty
    assert list(comparisons) == list(findings["compression"].comparisons)


def test_the_table_of_all_scores_has_every_experiment_as_recorded(findings):
    from_records = pd.concat(experiment.metrics for experiment in findings.values())
    committed = read_result(ROOT / "results" / "metrics.csv").fillna({"variant": ""})
    both = from_records.merge(committed, "left", OUTCOME_KEYS, suffixes=("", "_committed"))
    assert both["value_committed"].tolist() == pytest.approx(both["value"].tolist())


def test_the_column_corpus_holds_only_corpora(findings):
    dose = findings["dose"].metrics
    assert set(dose["corpus"]) == {"google"}
    assert set(dose["variant"]) == {"keys", "keys_mean_one", "queries"}
    assert set(findings["backbones"].metrics["corpus"]) == {"google", "quora_50k"}


def test_the_published_gain_is_that_of_gaze_over_no_gaze(findings):
    pairs = [("ours", "no_fixation"), ("oracle", "uniform")]
    gaze, oracle = findings["compression"].compared(pairs=pairs).itertuples()
    assert gaze.published == pytest.approx(85.0 - 83.4)
    assert pd.isna(oracle.published)
    assert oracle.verdict == "helps"


def test_a_sentence_and_a_table_print_one_comparison_with_one_value(findings):
    compression = findings["compression"]
    (sentence,) = compression.in_words("ours", "no_fixation")
    in_table = compression.table().loc[("adapted gaze", "no gaze"), "difference"]
    assert f"a difference of {float(in_table):+.2f}." in sentence
    assert "`" not in sentence


def test_the_tsm_with_the_lower_divergence_is_the_better(findings):
    row = findings["saliency"].compared(pairs=[("hybrid", "uniform")]).iloc[0]
    jsd = findings["saliency"].means.loc[row["corpus"], "jsd"]
    assert row["difference"] == pytest.approx(1000 * (jsd["uniform"] - jsd["hybrid"]), abs=0.01)


def test_an_unplanned_pair_is_corrected_for_the_whole_planned_family(findings):
    between_baselines = findings["saliency"].compared(pairs=[("length", "uniform")]).iloc[0]
    assert family_size(between_baselines) == pytest.approx(4 * 4)  # pairs times corpora
    assert findings["saliency"].in_words("length", "uniform")[0].endswith("was not planned.")


@pytest.mark.parametrize(("per_corpus", "corpora"), [(False, 4), (True, 1)])
def test_an_experiment_can_make_each_corpus_a_family(findings, per_corpus, corpora):
    saliency = findings["saliency"]
    baselines = [job for job in saliency.experiment.jobs if "seed" not in job.labels]
    experiment = saliency.experiment._replace(jobs=baselines, family_per_corpus=per_corpus)
    comparisons = Findings(saliency.pipeline, experiment).compared(pairs=[("length", "uniform")])
    assert family_size(comparisons.iloc[0]) == pytest.approx(len(experiment.pairs) * corpora)


def test_the_needed_auc_is_where_a_curve_first_reaches_the_gain():
    aucs = pd.Series([0.5, 0.6, 0.7, 0.8])
    gains = pd.Series([0.0, 2.0, 1.0, 4.0])
    assert doses.auc_reaching(1.0, aucs, gains) == pytest.approx(0.55)
    assert pd.isna(doses.auc_reaching(5.0, aucs, gains))
    with_a_dip = pd.Series([2.0, 0.0, 4.0])
    assert doses.auc_reaching(3.0, pd.Series([0.5, 0.6, 0.7]), with_a_dip) == pytest.approx(0.675)


def test_a_reader_sees_their_own_table_and_leaves_the_studys(write):
    folder = write("params.yaml", (ROOT / "params.yaml").read_text()).parent
    committed = write("results/dose/a.csv", "n\n1\n")

    readers_results = Results(folder, "dose")
    readers_results.keep("a.csv", pd.DataFrame({"n": [2]}))

    assert readers_results.table("a.csv")["n"].item() == 2
    assert committed.read_text() == "n\n1\n"
    assert Results(folder, "dose").table("a.csv")["n"].item() == 1


def test_a_kept_figure_has_a_palette_and_says_how_large_to_print_it(write):
    folder = write("params.yaml", (ROOT / "params.yaml").read_text()).parent
    results = Results(folder, "dose")
    plt.plot([0, 1], color=(1, 0, 0))

    results.keep("line.png")

    with Image.open(results.output / "line.png") as picture:
        assert picture.mode == "P"
        assert picture.info["dpi"] == pytest.approx((DOTS_PER_INCH, DOTS_PER_INCH), abs=0.1)
        assert (255, 0, 0) in [colour for _, colour in picture.convert("RGB").getcolors()]
