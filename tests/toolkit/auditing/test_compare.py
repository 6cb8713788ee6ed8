"""`gazenlp.compare`, on made-up results whose true difference is known."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from toy_tasks import results_table

import gazenlp
from gazenlp import InputError


def predictions_table(labels, **predictions):
    """Return results with two seeds, in which each condition predicts the same with both."""
    runs = [
        pd.DataFrame({"label": labels, "prediction": values}).assign(condition=name, seed=seed)
        for name, values in predictions.items()
        for seed in (0, 1)
    ]
    return pd.concat(runs).reset_index(names="example")


def only_row(results, pairs=None):
    (row,) = gazenlp.compare(results, pairs).itertuples()
    return row


def test_compare_gives_scikit_learns_macro_f1_in_any_order_of_rows():
    random = np.random.default_rng(0)
    table = results_table(np.zeros((2, 2, 90)), ["a", "b"])
    table["label"] = np.tile(random.choice(list("xyz"), 90), 4)
    table["prediction"] = random.choice(list("wxyz"), 360)
    table["example"] //= 3
    row = only_row(table.sample(frac=1, random_state=0), [("b", "a")])
    f1 = table.groupby(["condition", "seed"])[["label", "prediction"]].apply(
        lambda run: 100 * f1_score(*run.to_numpy().T, labels=list("xyz"), average="macro")
    )
    assert (row.score, row.against_score) == pytest.approx((f1["b"].mean(), f1["a"].mean()))


@pytest.mark.parametrize("spelling", [["0.0", "1.0"], ["False", "True"]])
def test_a_prediction_means_the_same_however_it_is_spelt(write, spelling):
    table = predictions_table(["0", "1"] * 10, none=spelling * 10, gaze=["0", "1"] * 10)
    row = only_row(write("a.csv", table.to_csv(index=False)))
    assert (row.score, row.against_score, row.difference) == (100, 100, 0)


@pytest.mark.parametrize("unscored", ["_", -100, "-100.0"])
def test_an_unscored_row_is_left_out_whatever_its_prediction(unscored):
    labels = ["O", "NAME", unscored, "O", "NAME", unscored]
    table = predictions_table(
        labels, none=["O", "O", "O", "O", "NAME", None], gaze=["O", "NAME", "O"] * 2
    )
    row = only_row(table)
    assert (row.score, row.against_score) == pytest.approx((100, 73.33), abs=0.01)


def test_lists_of_labels_are_scored_token_by_token(write):
    table = predictions_table([[0, 1, -100]] * 2, a=[[0, 0, 0], [0, 1, 0]], b=[[0, 1, 0]] * 2)
    for source in (table, write("a.csv", table.to_csv())):
        row = only_row(source)
        assert (row.score, row.against_score) == pytest.approx((100, 73.33), abs=0.01)


def test_scores_may_be_truth_values_and_conditions_numbers():
    table = results_table(np.arange(40).reshape(2, 2, 10) >= 15)
    assert only_row(table, [(1, 0)]).difference == only_row(table, [("1", "0.0")]).difference == 75


@settings(max_examples=10)
@given(
    classes=st.lists(st.integers(0, 1), min_size=4, max_size=4),
    types=st.lists(st.sampled_from([int, float, bool, str]), min_size=3, max_size=3),
)
def test_results_are_the_same_as_a_dataframe_and_as_its_csv(tmp_path_factory, classes, types):
    gold, first, second = (np.array([0, 1, *classes]).astype(kind) for kind in types)
    table = predictions_table(gold, a=first.astype(object), b=second[::-1].astype(object))
    file = tmp_path_factory.mktemp("results") / "results.csv"
    table.to_csv(file)
    from_frame = gazenlp.compare(table)
    pd.testing.assert_frame_equal(gazenlp.compare(file), from_frame)
    assert from_frame["against_score"].item() == 100


@pytest.mark.parametrize("luck", [0, 0.5])
def test_compares_error_rate_holds_where_no_condition_is_better(luck):
    """Sentences differ, each suits each condition a little, and each run has its own luck."""
    random = np.random.default_rng(0)
    pairs = [(str(number), str(number + 10)) for number in range(10)]
    missed = []
    false_claims = 0
    for _ in range(15):
        skill = random.normal(1, 1, 100) + random.normal(0, 1, (20, 1, 100))
        run_luck = random.normal(0, luck, (20, 3, 1))
        is_right = skill + run_luck + random.normal(0, 1, (20, 3, 100)) > 0
        table = results_table(is_right.astype(int))
        table["label"] = table["example"] % 3
        table["prediction"] = (table["label"] + 1 - table["score"]) % 3
        comparisons = gazenlp.compare(table, pairs)
        missed += list((comparisons["low"] > 0) | (comparisons["high"] < 0))
        false_claims += comparisons["verdict"].isin(["helps", "harms"]).any()
    assert np.mean(missed) <= 0.06 and false_claims <= 1


@pytest.mark.parametrize("examples", [30, 100, 1000])
@pytest.mark.parametrize("gain", [0.6, 1.5])
def test_a_true_gain_between_similar_models_is_seldom_called_negligible(examples, gain):
    """Each of 60 models agrees with the baseline, but for the few examples that make its gain."""
    random = np.random.default_rng(0)
    baseline = random.random(examples) < 0.8
    is_mended = random.random((60, examples)) < gain / 100 / 0.2
    is_right = np.vstack([baseline, baseline | is_mended])
    comparisons = gazenlp.compare(results_table(is_right[:, None].astype(int)))
    assert comparisons["verdict"].str.startswith("negligible").mean() <= 0.05
    assert (comparisons["high"] < gain).mean() <= 0.05


@pytest.mark.parametrize(
    ("labels", "rows_per_example", "verdict"),
    [
        ([0, 1] * 15, 1, "too small to tell"),
        ([0, 1] * 500, 1, "negligible"),
        ([0, 1] * 500, 25, "too small to tell"),  # only 40 sentences
        ([0] * 990 + [1] * 10, 1, "too small to tell"),  # half of the score rests on 10 examples
    ],
    ids=["few", "many", "few sentences", "a rare class"],
)
def test_equal_predictions_show_no_difference_only_on_enough_examples(
    labels, rows_per_example, verdict
):
    table = predictions_table(labels, none=labels, gaze=labels)
    table["example"] //= rows_per_example
    row = only_row(table)
    assert row.verdict == verdict
    assert row.low < -0.3 and row.high > 0.3
    shown_high = float(row.rests_on.split()[2])
    assert (shown_high < 0.5) == (verdict == "negligible")


def test_an_example_that_is_repeated_counts_once_in_the_interval():
    table = results_table(np.random.default_rng(0).integers(2, size=(2, 3, 40)))
    pd.testing.assert_frame_equal(gazenlp.compare(pd.concat([table] * 10)), gazenlp.compare(table))


def test_a_few_examples_that_all_favour_one_model_are_not_yet_a_gain():
    scores = np.zeros((2, 2, 30))
    scores[1, :, :4] = 1  # four heads in a row come up by chance once in eight times, either way
    assert only_row(results_table(scores)).verdict == "too small to tell"


def test_compare_finds_a_true_gain_in_a_file_and_needs_no_torch(tmp_path):
    chances = np.reshape([0.6, 0.75], (2, 1, 1))
    is_right = np.random.default_rng(0).random((2, 5, 500)) < chances
    results_table(is_right.astype(int), ["none", "gaze"]).to_csv(tmp_path / "a.csv", index=False)
    code = f"""import sys, gazenlp
(row,) = gazenlp.compare({str(tmp_path / "a.csv")!r}).itertuples()
print(row.condition, row.verdict, row.low < 15 < row.high, "torch" in sys.modules)"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["gaze", "helps", "True", "False"]


def with_predictions(first, second):
    return lambda table: table.assign(label="yes", prediction=[first] * 20 + [second] * 20)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:-1], "the runs differ.*example 9.*b, seed 1"),
        (lambda table: table.assign(score=50), "a score is from 0 to 1"),
        (lambda table: table.drop(columns="score"), "no column score"),
        (lambda table: table.drop(columns="seed"), "no column seed(?!.*column)"),
        (lambda table: table.assign(seed=table.index // 10), "no seed has both b and a"),
        (lambda table: table[:20], "no seed has both a and another"),
        (with_predictions(1, 1), "no prediction is spelt like"),
        (with_predictions("yes", 1), "in b, no prediction is spelt like"),
        (with_predictions("yes", "Yes"), "the labels 'yes' and 'Yes' differ only in letter case"),
        (lambda table: table.assign(label=1, prediction=np.linspace(0, 1, 40)), "regression"),
    ],
)
def test_results_that_cannot_be_compared_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        gazenlp.compare(change(results_table(np.ones((2, 2, 10)), ["a", "b"])))
