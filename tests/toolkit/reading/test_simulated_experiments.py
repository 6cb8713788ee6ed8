"""Experiments with simulated readers, the scan-path figure, and fitting."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from gazenlp import InputError, fit, measures, plot_scan_path, scan_paths, simulate, trials
from gazenlp.cli import main
from gazenlp.reading import fitting
from gazenlp.reading.parameters import parameters_of
from gazenlp.tables.measures import MEASURES

SENTENCE = "The old keeper of the lighthouse saw a strange sail that night."
WORDS = pd.DataFrame(
    [(s, n, word) for s in ("a", "b") for n, word in enumerate(SENTENCE.split(), start=1)],
    columns=["sentence", "position", "word"],
)
DESIGN = WORDS.assign(
    condition=WORDS["sentence"].map({"a": "easy", "b": "hard"}),
    region=np.digitize(WORDS["position"], [5, 8]),
)
KEY = ["reader", "text", "position"]


@pytest.fixture
def command(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr()

    return run


def csv(output):
    return pd.read_csv(io.StringIO(output.out))


@pytest.mark.parametrize("regions", [False, True])
@pytest.mark.parametrize("regressions", [False, True])
def test_trials_are_the_measures_of_the_scan_paths(regions, regressions):
    options = {"parameters": {"p_fail": 0.1}, "variation": True, "regressions": regressions}
    rows = trials(DESIGN, 40, 3, regions=regions, **options)
    measured = measures(scan_paths(DESIGN, 40, 3, **options), DESIGN, regions=regions)
    assert list(rows) == [*KEY, *MEASURES, "word", "sentence", "condition", "region"]
    rows, measured = (table.sort_values(KEY, ignore_index=True) for table in (rows, measured))
    pd.testing.assert_frame_equal(rows, measured, check_like=True, check_dtype=False)
    assert rows["regression_in"].any() == regressions


def test_the_means_are_those_of_the_trials():
    means = simulate(WORDS, 200, 5, parameters={"p_fail": 0.3})
    rows = trials(WORDS, 200, 5, parameters={"p_fail": 0.3})
    ours = rows.groupby(["text", "position"])[["ffd", "sfd", "gd", "skip", "n_fix"]].mean()
    np.testing.assert_allclose(ours, means[["ffd", "sfd", "gd", "p_skip", "n_fix"]])
    ours = rows.groupby(["text", "position"])[["go_past", "regression_out", "regression_in"]].mean()
    np.testing.assert_allclose(ours, means[["go_past", "p_regression_out", "p_regression_in"]])


def test_the_commands_carry_columns_and_agree(write, command):
    words = write("words.csv", DESIGN.assign(skip="=1+1").to_csv(index=False))
    rows = csv(command("simulate", words, "--trials", "--readers", 3))
    paths = write("paths.csv", command("simulate", words, "--fixations", "--readers", 3).out)
    measured = csv(command("measures", paths, "--words", words))
    assert set(pd.read_csv(paths)["condition"]) == set(rows["condition"]) == {"easy", "hard"}
    assert set(rows["skip_given"]) == {"'=1+1"} and set(rows["skip"]) == {0, 1}
    rows, measured = (table.sort_values(KEY)[MEASURES] for table in (rows, measured))
    np.testing.assert_allclose(rows, measured, rtol=1e-6)
    assert len(csv(command("simulate", words, "--regions", "--readers", 3))) == 3 * 2 * 3
    assert csv(command("simulate", words))["condition"].equals(DESIGN["condition"])


def test_a_column_that_looks_meant_for_the_model_is_noted_or_named(write, command):
    rows = "1,1,The,9000,0\n1,2,gull,3,0.9\n1,3,flew,20,0\n"
    words = write("words.csv", "sentence,position,word,freq,cloze\n" + rows)
    unnamed = command("simulate", words)
    assert "--column frequency=freq" in unnamed.err and "column cloze is not used" in unnamed.err
    named = command("simulate", words, "--column", "predictability=cloze", "--trials")
    assert "cloze" not in named.err and csv(named)["cloze"].max() == 0.9
    assert csv(named)["skip"][1::3].mean() > csv(unnamed)["p_skip"][1] + 0.2
    with pytest.raises(InputError, match="no column norm"):
        simulate(WORDS, columns={"predictability": "norm"})
    with pytest.raises(InputError, match="cloze is not one of"):
        simulate(WORDS, columns={"cloze": "position"})


def test_prose_that_lists_our_columns_is_prose(write):
    file = write("a.txt", "It depends on\nlength, frequency, predictability, and luck.\n")
    assert len(simulate(file)) == 8


def test_with_variation_a_reader_is_slow_in_every_sentence():
    def agreement(variation):
        rows = trials(f"{SENTENCE} " * 20, 150, variation=variation)
        halves = rows.groupby(["reader", rows["text"] % 2])["ffd"].mean().unstack()
        return halves[0].corr(halves[1]), halves.mean(axis=1).std()

    (alike, _), (varied, spread) = agreement(False), agreement(True)
    assert abs(alike) < 0.25 and varied > 0.8 and 17 < spread < 30
    with pytest.raises(InputError, match="variation must be a number from 0 to 1"):
        simulate(SENTENCE, variation=23)


@pytest.mark.parametrize(("column", "value"), [("p_fail", 0.9), ("integration_time", 300)])
def test_integration_can_fail_at_one_word(column, value):
    hard = (WORDS["sentence"] == "b") & (WORDS["position"] == 6)
    rows = trials(WORDS.assign(**{column: np.where(hard, value, np.nan)}), 500)
    tt = rows.groupby(["position", "text"])["tt"].mean().unstack()
    cost = tt["b"] - tt["a"]
    assert cost[6] > 100 and cost[[1, 2, 3, 11, 12]].abs().max() < 30
    assert rows.query("text == 'a'")["tt"].equals(trials(WORDS, 500).query("text == 'a'")["tt"])


def test_each_reader_has_a_line_of_their_own():
    paths = scan_paths(f"Yes. {SENTENCE}", 3).query("sentence == 1")
    (ax,) = plot_scan_path(paths, f"Yes. {SENTENCE}").axes
    for line, (_, one) in zip(ax.lines, paths.groupby("reader"), strict=True):
        np.testing.assert_array_equal(line.get_xydata()[::2], one[["x", "start"]])
    assert "".join(text.get_text() for text in ax.texts) == SENTENCE.replace(" ", "")
    plt.close()


def test_recorded_fixations_are_drawn_at_their_words():
    path = pd.DataFrame({"position": [1, None, 3], "duration": [200, 90, 150], "x": [80, 0, 400]})
    path = path.assign(reader="ann", text="b")
    (ax,) = plot_scan_path(path, WORDS).axes
    expected = [[2.5, 0], [2.5, 200], [np.nan, 200], [np.nan, 290], [12, 290], [12, 440]]
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), expected)
    with pytest.raises(InputError, match="reader bob has no fixations"):
        plot_scan_path(path, WORDS, readers=["bob"])
    plt.close()


TEXTS = pd.concat([WORDS.query("sentence == 'a'").assign(sentence=n) for n in range(10)])
TRUE = {"alpha1": 160, "M1": 100}


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(fitting, "GENERATIONS", 12)
    monkeypatch.setattr(fitting, "WORDS_A_TRIAL", 8000)
    monkeypatch.setattr(fitting, "RESAMPLES", 4)


def gaze_table(parameters):
    rows = trials(TEXTS, 60, 9, parameters=parameters)
    return rows[[*KEY, "word", "first_pass"]].assign(total=rows["tt"])


def test_a_fit_finds_the_parameters_behind_fixations(quick):
    paths = scan_paths(TEXTS, 60, 9, parameters=TRUE)
    result = fit(paths, TEXTS, free=list(TRUE), intervals=True)
    estimates, errors = result.estimates, result.errors
    np.testing.assert_allclose(estimates["fitted"], list(TRUE.values()), rtol=0.05)
    assert pd.Series(TRUE).between(estimates["low"], estimates["high"]).all()
    assert (estimates["high"] - estimates["low"]).between(1, 50).all()
    assert errors.loc["total", "after"] < min(errors.loc["total", ["before", "mean"]]) / 2
    assert {"ffd", "p_skip", "p_regression"} < set(errors.index)


def test_the_command_writes_parameters_that_simulate_reads(quick, write, command):
    gaze = write("gaze.csv", gaze_table({"alpha1": 160, "lambda": 0.1}).to_csv(index=False))
    start = write("start.yaml", "lambda: 0.1\n")
    output = command("fit", gaze, "--free", "alpha1", "--parameters", start)
    fitted = write("fitted.yaml", output.out)
    assert parameters_of(fitted).alpha1 == pytest.approx(160, rel=0.05)
    assert parameters_of(fitted).lambda_ == 0.1 and "before" in output.err
    slow = csv(command("simulate", write("a.txt", SENTENCE), "--parameters", fitted))
    assert slow["gd"].mean() > simulate(SENTENCE)["gd"].mean() + 40


def test_neither_held_out_texts_nor_threads_change_a_fit(quick):
    gaze = gaze_table(TRUE)
    other = gaze.assign(total=gaze["total"].mask(gaze["text"] % 5 == 4, 3 * gaze["total"]))
    one, two = (fit(g, free=list(TRUE), threads=n) for g, n in [(gaze, 1), (other, 2)])
    assert one.parameters == two.parameters
    assert two.errors.loc["total", "after"] > 5 * one.errors.loc["total", "after"]


def test_a_parameter_on_a_bound_gets_a_warning(quick):
    with pytest.warns(UserWarning, match="M1 ended on a bound of its range, 50 to 250"):
        fit(gaze_table({"M1": 400}), free=["M1"])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda g: g, {"free": ["alpha9"]}, "must be among alpha1"),
        (lambda g: g, {"free": ["alpha3"]}, "cannot be fitted without predictability"),
        (lambda g: g.query("text == 0"), {}, "at least two texts"),
        (lambda g: g.query("position != 4"), {}, "lacks the word before position 5"),
        (lambda g: g.query("total > 0"), {}, "give every displayed word a row"),
        (lambda g: g.assign(total=g["total"] + 9, first_pass=9), {}, "is never 0"),
        (lambda g: g.assign(total=g["total"] / 1000), {}, "milliseconds"),
        (lambda g: g.assign(first_pass=g["total"] + 1), {}, "above the total"),
        (lambda g: pd.concat([g, g.tail(1)]), {}, "a second row for reader 59"),
        (
            lambda g: g.drop(columns="word"),
            {},
            "no column word; add it, or give a table of the words",
        ),
    ],
)
def test_what_cannot_be_fitted(change, options, cause):
    with pytest.raises(InputError, match=cause):
        fit(change(gaze_table({})), **options)


@pytest.mark.parametrize("name", ["provo", "geco"])
def test_a_preset_is_closer_to_its_readers_on_texts_that_it_has_not_seen(real, name):
    columns = ["text", "position", "word", "total"]
    gaze = pd.read_csv(
        real(f"gaze/{name}.csv.gz"),
        usecols=columns,
        keep_default_na=False,
        na_values={"total": ""},
    )
    texts = sorted(gaze["text"].unique(), key=lambda text: list(map(int, str(text).split("-"))))
    seen = gaze[gaze["text"].isin(texts[3:50:10])].assign(share=np.sign(gaze["total"]))
    words = seen.groupby(["text", "position", "word"], as_index=False)["share"].mean()
    usual, fitted = (simulate(words, 200, parameters=p)["p_fix"] for p in (None, name))
    assert ((fitted - words["share"]) ** 2).mean() < 0.8 * ((usual - words["share"]) ** 2).mean()
