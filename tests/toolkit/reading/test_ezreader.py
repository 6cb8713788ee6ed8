import numpy as np
import pandas as pd
import pytest

from gazenlp import InputError, Parameters, scan_paths, simulate
from gazenlp.reading import kernel, simulator
from gazenlp.reading.inputs import file_passages

TEXT = "The old keeper scrutinised the horizon. Yes. Nobody came to the lighthouse that night."


def table(**columns):
    return pd.DataFrame({"sentence": "s", "position": range(7), "word": "word", **columns})


def test_a_seed_gives_the_fixations_of_the_release():
    """The study's pre-training data rests on this. The values are those of release 3607c5f."""
    words = table(
        length=[3, 9, 2, 12, 5, 1, 7],
        frequency=[9000, 2, 500, 1, 80, 20000, 30],
        predictability=[0, 0.1, 0.8, 0, 0.5, 0.9, 0.2],
    )
    paths = scan_paths(words, 200, 7)
    assert (len(paths), paths["position"].sum()) == (1201, 3575)
    sums = [27710.451065895635, 822548.4670686785, 290516.80207830796]
    np.testing.assert_allclose(paths[["x", "start", "duration"]].sum(), sums, rtol=1e-11)
    tt = [268.23737933, 280.75120555, 225.78931544, 377.29364277, 268.41229542, 197.22525642]
    np.testing.assert_allclose(simulate(words, 200, 7)["tt"], [*tt, 341.25654954], rtol=1e-10)


def test_a_gaze_ends_when_the_eye_leaves_but_not_in_the_reference():
    sentence = "The old lighthouse keeper scrutinised the horizon for a sail."
    ours, theirs = (simulate(sentence, 1, 12, reference=flag).loc[2] for flag in (False, True))
    assert (round(ours["gd"], 1), ours["p_one"]) == (146.8, 1)
    assert (round(theirs["gd"], 1), theirs["p_multi"]) == (253.2, 1)


def test_a_short_saccade_overshoots_and_a_long_one_undershoots_either_way():
    """Without scatter and delays, each lands where the bias puts one to some word's centre."""
    lengths = np.array([3, 9, 2, 12, 5, 1, 7])
    exact = {"eta1": 0, "eta2": 0, "M2": 0, "S": 0, "p_fail": 0.5}
    paths = scan_paths(table(length=lengths), 50, parameters=exact)
    landed = paths.groupby("reader")["x"].shift(-1).dropna()
    x, ms = (paths.loc[landed.index, [name]].to_numpy() for name in ("x", "duration"))
    edges = (lengths + 1).cumsum()
    intended = edges - lengths / 2 - x
    bias = np.where(intended < 0, -1, 1) * (7 - abs(intended)) * (6 - np.log(ms)) / 3
    misses = abs((x + intended + bias).clip(0, edges[-1]) - landed.to_numpy()[:, None])
    assert misses.min(axis=1).max() < 1e-6
    assert 20 < (landed < x[:, 0]).sum() < len(landed) - 20


def test_a_trial_with_many_fixations_finds_room():
    paths = scan_paths(table(length=30), 400, parameters={"lambda": 5, "p_fail": 1})
    means = simulate(table(length=30), 400, parameters={"lambda": 5, "p_fail": 1})
    assert len(paths) == round(400 * means["n_fix"].sum()) > 2 * 7 * 400 + 3000


def test_the_tabulated_functions_are_exact_enough():
    ys, times = np.linspace(-20, 20, 4001) + 1e-3, np.geomspace(0.01, 5000, 4001)
    np.testing.assert_allclose(list(map(kernel._exp, ys)), np.exp(ys), rtol=1e-14)
    np.testing.assert_allclose(list(map(kernel._log, times)), np.log(times), rtol=1e-12)


def test_the_seed_decides_and_the_threads_do_not(monkeypatch):
    whole = simulate(TEXT, 50, 1)
    monkeypatch.setattr(simulator, "WORDS_A_BATCH", 100)
    one, many, other = (simulate(TEXT, 50, seed, threads=n) for seed, n in [(1, 1), (1, 3), (2, 1)])
    assert whole.equals(one) and one.equals(many) and not one.equals(other)


def test_scan_paths_are_the_trials_behind_the_means():
    means = simulate(TEXT, 30, 4).set_index(["sentence", "position"])
    summed = scan_paths(TEXT, 30, 4).groupby(["sentence", "position"])["duration"].sum() / 30
    np.testing.assert_allclose(summed, (means["tt"] * means["p_fix"]).dropna())


def test_by_default_the_ends_of_a_sentence_are_read_like_the_rest():
    ours, reference = (simulate(table(length=6), 3000, reference=flag) for flag in (False, True))
    assert ours.notna().all(axis=None) and ours["p_fix"].min() > 0.85
    assert ours["tt"].between(220, 360).all()
    assert reference["tt"].isna().tolist() == [True, *[False] * 5, True]
    assert reference["n_fix"][5] < ours["n_fix"][5]


@pytest.mark.parametrize(
    ("column", "usual", "easy"),
    [("length", 8, 3), ("frequency", 1, 1e4), ("predictability", 0, 0.7)],
)
def test_an_easier_word_is_read_faster(column, usual, easy):
    hard, light = (
        simulate(table(**{column: [usual] * 3 + [x] + [usual] * 3}), 3000) for x in (usual, easy)
    )
    assert (light["tt"] * light["p_fix"])[3] < (hard["tt"] * hard["p_fix"])[3] - 15


@pytest.mark.parametrize("name", Parameters.model_fields)
def test_every_parameter_matters(name):
    words, value = table(predictability=0.3), getattr(Parameters(), name)
    changed = simulate(words, 300, parameters={name: value * 1.3})
    assert not changed.equals(simulate(words, 300))


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"alpha9": 1}, "alpha9: there is no such setting"),
        ("dundee", r"dundee: it is no file, and no preset \(geco, provo\)"),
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
    tables = [simulate(write(name, text)) for name, text in [("a.txt", csv), ("b.txt", corpus)]]
    assert tables[0].astype({"sentence": int}).equals(tables[1])
    assert simulate(write("c.txt", "None came. Go"))["word"].equals(tables[0]["word"])


def test_a_long_text_comes_in_bounded_passages(write):
    passages = list(file_passages(write("book.txt", "It was a dark night.\n" * 10_000)))
    assert max(len(passage.words) for passage in passages) == 20_000
    assert [passage.sentence[0] for passage in passages] == [0, 4000, 8000]


def test_a_language_model_makes_an_expected_word_easier():
    from gazenlp.text.surprisal import word_probabilities

    name, text = "distilbert/distilgpt2", "He is the president of the United States, they say."
    try:
        chances = word_probabilities([text.split()], name)
    except InputError as error:
        pytest.skip(str(error))
    assert chances[7] > 0.5 and chances[3] < 0.2 and len(chances) == 10
    with_model, without = (simulate(text, 500, language_model=model) for model in (name, None))
    assert with_model["p_skip"][7] > without["p_skip"][7] + 0.1
