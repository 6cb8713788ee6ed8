"""E-Z Reader: its rules, its random draws, its parameters and its inputs."""

import numpy as np
import pandas as pd
import pytest

from gazenlp import InputError, Parameters, scan_paths, simulate
from gazenlp.reading import numerics, simulator
from gazenlp.reading.inputs import file_passages
from gazenlp.text.surprisal import word_probabilities

TEXT = "The old keeper scrutinised the horizon. Yes. Nobody came to the lighthouse that night."


def word_table(**columns):
    """Return one sentence of seven words, with these values for the model."""
    return pd.DataFrame({"sentence": "s", "position": range(7), "word": "word", **columns})


def expected_time(means):
    """Return each word's mean total time, with a skip counted as 0."""
    return means["tt"] * means["p_fix"]


def test_a_seed_gives_the_fixations_of_the_release():
    """The study's pre-training data depends on these draws, which come from commit 3607c5f."""
    words = word_table(
        length=[3, 9, 2, 12, 5, 1, 7],
        frequency=[9000, 2, 500, 1, 80, 20000, 30],
        predictability=[0, 0.1, 0.8, 0, 0.5, 0.9, 0.2],
    )
    paths = scan_paths(words, 200, 7)
    assert len(paths) == 1201
    assert paths["position"].sum() == 3575
    sums = [27710.451065895635, 822548.4670686785, 290516.80207830796]
    np.testing.assert_allclose(paths[["x", "start", "duration"]].sum(), sums, rtol=1e-11)
    total_times = [
        268.23737933,
        280.75120555,
        225.78931544,
        377.29364277,
        268.41229542,
        197.22525642,
        341.25654954,
    ]
    np.testing.assert_allclose(simulate(words, 200, 7)["tt"], total_times, rtol=1e-10)


def test_a_gaze_ends_when_the_eye_leaves_but_not_in_the_reference():
    sentence = "The old lighthouse keeper scrutinised the horizon for a sail."
    ours = simulate(sentence, readers=1, seed=12).loc[2]
    reference = simulate(sentence, readers=1, seed=12, reference=True).loc[2]
    assert round(ours["gd"], 1) == 146.8
    assert ours["p_one"] == 1
    assert round(reference["gd"], 1) == 253.2
    assert reference["p_multi"] == 1


def test_a_short_saccade_overshoots_and_a_long_one_undershoots_either_way():
    """Without scatter and delays, a saccade misses some word's centre by exactly its bias."""
    lengths = np.array([3, 9, 2, 12, 5, 1, 7])
    without_noise = {"eta1": 0, "eta2": 0, "M2": 0, "S": 0, "p_fail": 0.5}
    paths = scan_paths(word_table(length=lengths), 50, parameters=without_noise)
    saccades = paths.assign(landing=paths.groupby("reader")["x"].shift(-1)).dropna()
    launch = saccades[["x"]].to_numpy()
    landing = saccades[["landing"]].to_numpy()
    time_fixated = saccades[["duration"]].to_numpy()

    # These arrays have a row for each saccade, and a column for each possible target.
    right_edges = (lengths + 1).cumsum()
    centres = right_edges - lengths / 2
    intended = centres - launch
    direction = np.where(intended < 0, -1, 1)
    bias = direction * (7 - abs(intended)) * (6 - np.log(time_fixated)) / 3
    expected = (centres + bias).clip(0, right_edges[-1])
    assert abs(expected - landing).min(axis=1).max() < 1e-6

    leftward_count = (landing < launch).sum()
    assert 20 < leftward_count < len(saccades) - 20


def test_a_trial_with_many_fixations_finds_room():
    words = word_table(length=30)
    restless = {"lambda": 5, "p_fail": 1}
    paths = scan_paths(words, 400, parameters=restless)
    means = simulate(words, 400, parameters=restless)
    assert len(paths) == round(400 * means["n_fix"].sum())
    assert len(paths) > 2 * 7 * 400 + 3000  # more than the simulator first makes room for


def test_the_tabulated_functions_are_exact_enough():
    exponents = np.linspace(-20, 20, 4001) + 1e-3
    powers = [numerics.fast_exp(exponent) for exponent in exponents]
    np.testing.assert_allclose(powers, np.exp(exponents), rtol=1e-14)
    durations = np.geomspace(0.01, 5000, 4001)
    logarithms = [numerics.fast_log(duration) for duration in durations]
    np.testing.assert_allclose(logarithms, np.log(durations), rtol=1e-12)


def test_the_closed_form_is_the_sum_of_the_distances():
    for x in np.linspace(-4, 9, 53):
        expected = abs(x - np.arange(6)).sum()
        assert numerics.sum_of_distances.py_func(x, 5) == pytest.approx(expected)


def test_the_seed_decides_and_the_threads_do_not(monkeypatch):
    in_one_batch = simulate(TEXT, 50, seed=1)
    monkeypatch.setattr(simulator, "WORDS_PER_BATCH", 100)
    assert simulate(TEXT, 50, seed=1, threads=1).equals(in_one_batch)
    assert simulate(TEXT, 50, seed=1, threads=3).equals(in_one_batch)
    assert not simulate(TEXT, 50, seed=2, threads=1).equals(in_one_batch)


def test_scan_paths_are_the_trials_behind_the_means():
    means = simulate(TEXT, 30, seed=4).set_index(["sentence", "position"])
    paths = scan_paths(TEXT, 30, seed=4)
    total_times = paths.groupby(["sentence", "position"])["duration"].sum()
    np.testing.assert_allclose(total_times / 30, expected_time(means).dropna())


def test_by_default_the_ends_of_a_sentence_are_read_like_the_rest():
    ours = simulate(word_table(length=6), 3000)
    assert ours.notna().all(axis=None)
    assert ours["p_fix"].min() > 0.85
    assert ours["tt"].between(220, 360).all()
    reference = simulate(word_table(length=6), 3000, reference=True)
    assert reference["tt"].isna().tolist() == [True, *[False] * 5, True]
    assert reference["n_fix"][5] < ours["n_fix"][5]


@pytest.mark.parametrize(
    ("column", "usual", "easy"),
    [("length", 8, 3), ("frequency", 1, 1e4), ("predictability", 0, 0.7)],
)
def test_an_easier_word_is_read_faster(column, usual, easy):
    def time_on_middle_word(value):
        words = word_table(**{column: [usual] * 3 + [value] + [usual] * 3})
        return expected_time(simulate(words, 3000))[3]

    assert time_on_middle_word(easy) < time_on_middle_word(usual) - 15


@pytest.mark.parametrize("name", Parameters.model_fields)
def test_every_parameter_matters(name):
    words = word_table(predictability=0.3)
    default = getattr(Parameters(), name)
    changed = simulate(words, 300, parameters={name: default * 1.3})
    assert not changed.equals(simulate(words, 300))


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"alpha9": 1}, "alpha9: there is no such setting"),
        ("dundee", r"dundee: there is no such file or preset \(geco, provo\)"),
        ({"M1": -5}, "M1: Input should be greater"),
        ({"alpha2": 50}, "give 'The' .* it must be positive"),
        ({"lambda": 1000, "M1": 1, "M2": 0, "S": 0, "alpha1": 9000}, "endlessly"),
    ],
)
def test_impossible_parameters(parameters, cause):
    with pytest.raises(InputError, match=cause):
        simulate(TEXT, 10, parameters=parameters)


def test_the_three_kinds_of_file_agree(write):
    csv = "sentence,position,word,frequency,length,predictability\n"
    csv += "0,0,None,120,4,0\n0,1,came.,30,5,0.5\n1,0,Go,900,2,0.1\n"
    corpus = "120 4 0 None\n30 5 0.5 came.@\n900 2 0.1 Go @\n"
    from_table = simulate(write("a.txt", csv))
    from_corpus = simulate(write("b.txt", corpus))
    from_text = simulate(write("c.txt", "None came. Go"))
    assert from_table.astype({"sentence": int}).equals(from_corpus)
    assert from_text["word"].equals(from_table["word"])


def test_a_vowel_mark_does_not_make_a_word_longer():
    plain = word_table(word="שלום", frequency=100)
    pointed = word_table(word="שָׁלוֹם", frequency=100)
    assert simulate(pointed, language="he")["gd"].equals(simulate(plain, language="he")["gd"])


def test_a_long_text_comes_in_bounded_passages(write):
    passages = list(file_passages(write("book.txt", "It was a dark night.\n" * 10_000)))
    assert max(len(passage.words) for passage in passages) == 20_000
    assert [passage.sentence[0] for passage in passages] == [0, 4000, 8000]


def test_a_language_model_makes_an_expected_word_easier():
    language_model = "distilbert/distilgpt2"
    text = "He is the president of the United States, they say."
    president = 3
    states = 7
    try:
        probabilities = word_probabilities([text.split()], language_model)
    except InputError as error:
        pytest.skip(str(error))
    assert len(probabilities) == 10
    assert probabilities[states] > 0.5
    assert probabilities[president] < 0.2
    with_model = simulate(text, 500, language_model=language_model)
    without_model = simulate(text, 500)
    assert with_model["p_skip"][states] > without_model["p_skip"][states] + 0.1
