"""Experiments with simulated readers, the scan-path figure, and fitting."""

import io
from itertools import combinations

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
    [(name, position, word) for name in "ab" for position, word in enumerate(SENTENCE.split(), 1)],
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


def printed_table(output):
    return pd.read_csv(io.StringIO(output.out))


@pytest.mark.parametrize("regions", [False, True])
@pytest.mark.parametrize("regressions", [False, True])
def test_trials_are_the_measures_of_the_scan_paths(regions, regressions):
    options = {"parameters": {"p_fail": 0.1}, "variation": True, "regressions": regressions}
    rows = trials(DESIGN, 40, 3, regions=regions, **options)
    measured = measures(scan_paths(DESIGN, 40, 3, **options), DESIGN, regions=regions)
    assert list(rows) == [*KEY, *MEASURES, "word", "sentence", "condition", "region"]
    rows = rows.sort_values(KEY, ignore_index=True)
    measured = measured.sort_values(KEY, ignore_index=True)
    pd.testing.assert_frame_equal(rows, measured, check_like=True, check_dtype=False)
    assert rows["regression_in"].any() == regressions


def test_the_means_are_those_of_the_trials():
    means = simulate(WORDS, 200, 5, parameters={"p_fail": 0.3})
    rows = trials(WORDS, 200, 5, parameters={"p_fail": 0.3})
    by_word = rows.groupby(["text", "position"])
    for measure in ("ffd", "sfd", "gd", "n_fix", "go_past"):
        np.testing.assert_allclose(by_word[measure].mean(), means[measure])
    for event in ("skip", "regression_out", "regression_in"):
        np.testing.assert_allclose(by_word[event].mean(), means[f"p_{event}"])


def test_the_commands_carry_columns_and_agree(write, command):
    words = write("words.csv", DESIGN.assign(skip="=1+1").to_csv(index=False))
    rows = printed_table(command("simulate", words, "--trials", "--readers", 3))
    paths = write("paths.csv", command("simulate", words, "--fixations", "--readers", 3).out)
    measured = printed_table(command("measures", paths, "--words", words))
    assert set(pd.read_csv(paths)["condition"]) == set(rows["condition"]) == {"easy", "hard"}
    assert set(rows["skip_given"]) == {"'=1+1"}
    assert set(rows["skip"]) == {0, 1}
    rows = rows.sort_values(KEY)
    measured = measured.sort_values(KEY)
    np.testing.assert_allclose(rows[MEASURES], measured[MEASURES], rtol=1e-6)

    regions = printed_table(command("simulate", words, "--regions", "--readers", 3))
    assert len(regions) == 3 * 2 * 3  # readers, sentences and regions
    means = printed_table(command("simulate", words))
    assert means["condition"].equals(DESIGN["condition"])


def test_a_column_that_looks_meant_for_the_model_is_noted_or_named(write, command):
    rows = "1,1,The,9000,0\n1,2,gull,3,0.9\n1,3,flew,20,0\n"
    words = write("words.csv", "sentence,position,word,freq,cloze\n" + rows)
    unnamed = command("simulate", words)
    assert "--column frequency=freq" in unnamed.err
    assert "column cloze is not used" in unnamed.err
    named = command("simulate", words, "--column", "predictability=cloze", "--trials")
    assert "cloze" not in named.err
    assert printed_table(named)["cloze"].max() == 0.9
    skips_with_cloze = printed_table(named).query("word == 'gull'")["skip"].mean()
    skips_without_cloze = printed_table(unnamed).set_index("word").loc["gull", "p_skip"]
    assert skips_with_cloze > skips_without_cloze + 0.2

    with pytest.warns(UserWarning, match='give columns={"predictability": "cloze"}'):
        simulate(WORDS.assign(cloze=0.5))
    with pytest.raises(InputError, match="no column norm"):
        simulate(WORDS, columns={"predictability": "norm"})
    with pytest.raises(InputError, match="cloze is not one of"):
        simulate(WORDS, columns={"cloze": "position"})


def test_prose_that_lists_our_columns_is_prose(write):
    file = write("a.txt", "It depends on\nlength, frequency, predictability, and luck.\n")
    assert len(simulate(file)) == 8


def test_with_variation_a_reader_is_slow_in_every_sentence():
    def reader_means(variation):
        """Return each reader's mean first fixation in the even sentences, and in the odd ones."""
        rows = trials(f"{SENTENCE} " * 20, 150, variation=variation)
        return rows.groupby(["reader", rows["text"] % 2])["ffd"].mean().unstack()

    alike = reader_means(variation=False)
    assert abs(alike[0].corr(alike[1])) < 0.25
    varied = reader_means(variation=True)
    assert varied[0].corr(varied[1]) > 0.8
    assert 17 < varied.mean(axis=1).std() < 30
    with pytest.raises(InputError, match="variation must be a number from 0 to 1"):
        simulate(SENTENCE, variation=23)


@pytest.mark.parametrize(("column", "value"), [("p_fail", 0.9), ("integration_time", 300)])
def test_integration_can_fail_at_one_word(column, value):
    is_hard = (WORDS["sentence"] == "b") & (WORDS["position"] == 6)
    words = WORDS.assign(**{column: np.where(is_hard, value, np.nan)})
    rows = trials(words, 500)
    total_times = rows.groupby(["position", "text"])["tt"].mean().unstack()
    cost = total_times["b"] - total_times["a"]
    assert cost[6] > 100
    assert cost[[1, 2, 3, 11, 12]].abs().max() < 30
    usual_rows = trials(WORDS, 500)
    assert rows.query("text == 'a'")["tt"].equals(usual_rows.query("text == 'a'")["tt"])


# The figure


def drawn_bars(ax):
    """Return the `x`, `start` and `end` of every bar in the figure."""
    segments = np.concatenate([collection.get_segments() for collection in ax.collections])
    return pd.DataFrame(
        {"x": segments[:, 0, 0], "start": segments[:, 0, 1], "end": segments[:, 1, 1]}
    )


def test_each_reader_has_a_line_of_their_own():
    text = f"Yes. {SENTENCE}"
    paths = scan_paths(text, 3).query("sentence == 1")
    (ax,) = plot_scan_path(paths, text).axes
    word_edges = np.cumsum([len(word) + 1 for word in SENTENCE.split()])
    for line, (_, path) in zip(ax.lines, paths.groupby("reader"), strict=True):
        x, start = line.get_xydata()[::2].T
        np.testing.assert_array_equal(start, path["start"])
        np.testing.assert_allclose(x, path["x"], atol=1.5)
        np.testing.assert_array_equal(word_edges.searchsorted(x), path["position"])
    assert "".join(letter.get_text() for letter in ax.texts) == SENTENCE.replace(" ", "")
    plt.close()


def test_a_bar_that_touches_no_other_stands_where_the_eye_was():
    path = pd.DataFrame({"position": [1, 3, 3], "x": [2.2, 9.1, 13.4], "start": [0, 225, 450]})
    path = path.assign(duration=200, reader="ann", text="b")
    (ax,) = plot_scan_path(path, WORDS).axes
    np.testing.assert_array_equal(drawn_bars(ax)[["x", "start"]], path[["x", "start"]])
    plt.close()


def test_refixations_and_readers_with_the_same_path_can_all_be_seen():
    path = pd.DataFrame({"position": [3, 6, 6, 6], "duration": 200, "text": "a"})
    paths = pd.concat(path.assign(reader=reader) for reader in ("ann", "bob", "cy"))
    figure = plot_scan_path(paths, WORDS)
    figure.canvas.draw()
    (ax,) = figure.axes
    bars = drawn_bars(ax)
    assert len(bars) == len(paths)

    pixels_per_character = ax.bbox.width / np.ptp(ax.get_xlim())
    bar_width = ax.collections[0].get_linewidth()[0] / 72 * figure.dpi / pixels_per_character
    for first, second in combinations(bars.itertuples(), 2):
        if first.start <= second.end and second.start <= first.end:
            assert abs(first.x - second.x) > bar_width
    plt.close()


def test_recorded_fixations_are_drawn_at_their_words():
    path = pd.DataFrame({"position": [1, None, 3], "duration": [200, 90, 150], "x": [80, 0, 400]})
    path = path.assign(reader="ann", text="b")
    (ax,) = plot_scan_path(path, WORDS).axes
    expected = [[2.5, 0], [2.5, 200], [np.nan, 200], [np.nan, 290], [12, 290], [12, 440]]
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), expected)
    with pytest.raises(InputError, match="reader bob has no fixations"):
        plot_scan_path(path, WORDS, readers=["bob"])
    with pytest.raises(InputError, match="nobody to draw"):
        plot_scan_path(path, WORDS, readers=[])
    plt.close()


@pytest.mark.parametrize(("top", "bottom"), [(100, 140), (140, 100)])
def test_the_top_of_a_page_is_drawn_at_the_top(top, bottom):
    words = pd.DataFrame({"position": [1, 2], "word": ["Go", "on"], "left": [0, 50]})
    words = words.assign(text="a", right=[50, 100], top=top, bottom=bottom)
    path = pd.DataFrame({"reader": "ann", "text": "a", "x": [20, 70], "y": 120, "duration": 200})
    (ax,) = plot_scan_path(path, words).axes
    assert ax.yaxis_inverted() == (top < bottom)
    plt.close()


# Fitting

TEXTS = pd.concat([WORDS.query("sentence == 'a'").assign(sentence=number) for number in range(10)])
TRUE_VALUES = {"alpha1": 160, "M1": 100}


@pytest.fixture
def short_search(monkeypatch):
    monkeypatch.setattr(fitting, "GENERATIONS", 12)
    monkeypatch.setattr(fitting, "WORDS_PER_EVALUATION", 8000)
    monkeypatch.setattr(fitting, "RESAMPLES", 4)


def gaze_table(parameters):
    rows = trials(TEXTS, 60, 9, parameters=parameters)
    return rows[[*KEY, "word", "first_pass"]].assign(total=rows["tt"])


def test_a_fit_finds_the_parameters_behind_fixations(short_search):
    paths = scan_paths(TEXTS, 60, 9, parameters=TRUE_VALUES)
    result = fit(paths, TEXTS, free=list(TRUE_VALUES), intervals=True)
    estimates = result.estimates
    errors = result.errors
    np.testing.assert_allclose(estimates["fitted"], list(TRUE_VALUES.values()), rtol=0.05)
    assert pd.Series(TRUE_VALUES).between(estimates["low"], estimates["high"]).all()
    assert (estimates["high"] - estimates["low"]).between(1, 50).all()
    assert errors.loc["total", "after"] < min(errors.loc["total", ["before", "mean"]]) / 2
    assert {"ffd", "p_skip", "p_regression"} < set(errors.index)


def test_the_command_writes_parameters_that_simulate_reads(short_search, write, command):
    gaze = write("gaze.csv", gaze_table({"alpha1": 160, "lambda": 0.1}).to_csv(index=False))
    start = write("start.yaml", "lambda: 0.1\n")
    output = command("fit", gaze, "--free", "alpha1", "--parameters", start)
    fitted = write("fitted.yaml", output.out)
    assert parameters_of(fitted).alpha1 == pytest.approx(160, rel=0.05)
    assert parameters_of(fitted).lambda_ == 0.1
    assert "before" in output.err
    slow = printed_table(command("simulate", write("a.txt", SENTENCE), "--parameters", fitted))
    assert slow["gd"].mean() > simulate(SENTENCE)["gd"].mean() + 40


def test_neither_held_out_texts_nor_threads_change_a_fit(short_search):
    gaze = gaze_table(TRUE_VALUES)
    is_held_out = gaze["text"] % 5 == 4
    changed_gaze = gaze.assign(total=gaze["total"].mask(is_held_out, 3 * gaze["total"]))
    usual = fit(gaze, free=list(TRUE_VALUES), threads=1)
    changed = fit(changed_gaze, free=list(TRUE_VALUES), threads=2)
    assert changed.parameters == usual.parameters
    assert changed.errors.loc["total", "after"] > 5 * usual.errors.loc["total", "after"]


def test_a_fit_takes_the_largest_seed_that_a_simulation_takes(short_search):
    result = fit(gaze_table(TRUE_VALUES), free=list(TRUE_VALUES), seed=2**63 - 1)
    assert result.parameters.alpha1 == pytest.approx(TRUE_VALUES["alpha1"], rel=0.15)


def test_a_parameter_on_a_bound_gets_a_warning(short_search):
    with pytest.warns(UserWarning, match="M1 ended on a bound of its range, 50 to 250"):
        fit(gaze_table({"M1": 400}), free=["M1"])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda gaze: gaze, {"free": ["alpha9"]}, "must be among alpha1"),
        (lambda gaze: gaze, {"free": ["alpha3"]}, "cannot be fitted without predictability"),
        (lambda gaze: gaze.query("text == 0"), {}, "at least two texts"),
        (lambda gaze: gaze.query("position != 4"), {}, "lacks the word before position 5"),
        (lambda gaze: gaze.query("total > 0"), {}, "give every displayed word a row"),
        (lambda gaze: gaze.assign(total=gaze["total"] + 9, first_pass=9), {}, "is never 0"),
        (lambda gaze: gaze.assign(total=gaze["total"] / 1000), {}, "milliseconds"),
        (lambda gaze: gaze.assign(first_pass=gaze["total"] + 1), {}, "above the total"),
        (lambda gaze: pd.concat([gaze, gaze.tail(1)]), {}, "a second row for reader 59"),
        (
            lambda gaze: gaze.drop(columns="word"),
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
    texts = sorted(gaze["text"].unique(), key=numbers_in_name)
    unseen_gaze = gaze[gaze["text"].isin(texts[3:50:10])]
    unseen_gaze = unseen_gaze.assign(fixated=np.sign(unseen_gaze["total"]))
    words = unseen_gaze.groupby(["text", "position", "word"], as_index=False)["fixated"].mean()

    def squared_error(parameters):
        p_fix = simulate(words, 200, parameters=parameters)["p_fix"]
        return ((p_fix - words["fixated"]) ** 2).mean()

    assert squared_error(name) < 0.8 * squared_error(None)


def numbers_in_name(text):
    """Return the numbers in a text's name, such as "2-13", which put the texts in order."""
    return [int(part) for part in str(text).split("-")]
