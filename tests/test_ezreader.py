import numpy as np
import pandas as pd
import pytest

from lib import InputError, Parameters, scan_paths, simulate
from lib.ezreader import kernel, simulator
from lib.ezreader.inputs import file_passages

TEXT = "The old keeper scrutinised the horizon. Yes. Nobody came to the lighthouse that night."


def table(**columns):
    return pd.DataFrame({"sentence": "s", "position": range(7), "word": "word", **columns})


def test_one_trials_measures_by_hand():
    fixations = np.zeros(8, kernel.FIXATION)
    fixations["word"] = 0, 1, 1, 3, 2, 3, 3, 4
    fixations["duration"] = 200, 210, 150, 220, 180, 190, 160, 230
    sums = np.zeros(5, kernel.SUMS)
    sums["trials"] = 1
    kernel.add_trial(fixations, np.full(5, -1), 0, sums)
    measures = pd.DataFrame(simulator.word_measures(sums)).fillna(-1)
    assert measures.loc[1:2, ["ffd", "gd", "tt", "p_skip", "p_multi"]].values.tolist() == [
        [210, 360, 360, 0, 1],
        [-1, -1, 180, 1, 0],
    ]
    assert measures.loc[3, ["ffd", "tt", "n_fix"]].tolist() == [220, 570, 3]


def test_the_tabulated_functions_are_exact_enough():
    ys, times = np.linspace(-20, 20, 4001) + 1e-3, np.geomspace(0.01, 5000, 4001)
    np.testing.assert_allclose(list(map(kernel._exp, ys)), np.exp(ys), rtol=1e-14)
    np.testing.assert_allclose(list(map(kernel._log, times)), np.log(times), rtol=1e-12)


def test_the_seed_decides_and_the_threads_do_not(monkeypatch):
    monkeypatch.setattr(simulator, "WORDS_A_TASK", 100)
    one, many, other = (simulate(TEXT, 50, seed, threads=n) for seed, n in [(1, 1), (1, 3), (2, 1)])
    assert one.equals(many) and not one.equals(other)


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
        ({"M1": -5}, "M1: Input should be greater"),
        ({"alpha2": 50}, "give 'The' .* it must be positive"),
        ({"lambda": 1000, "M1": 1, "M2": 0, "S": 0, "alpha1": 9000}, "endlessly"),
    ],
)
def test_impossible_parameters(parameters, cause):
    with pytest.raises(InputError, match=cause):
        simulate(TEXT, 10, parameters=parameters)


def test_the_three_kinds_of_file_agree(write):
    csv = "sentence,position,word,length,frequency,predictability\n"
    csv += "0,0,None,4,120,0\n0,1,came.,5,30,0.5\n1,0,Go,2,900,0.1\n"
    corpus = "120 4 0 None\n30 5 0.5 came.@\n900 2 0.1 Go @\n"
    tables = [simulate(write(name, text)) for name, text in [("a.txt", csv), ("b.txt", corpus)]]
    assert tables[0].astype({"sentence": int}).equals(tables[1])
    assert simulate(write("c.txt", "None came. Go"))["word"].equals(tables[0]["word"])


def test_a_long_text_comes_in_bounded_passages(write):
    passages = list(file_passages(write("book.txt", "It was a dark night.\n" * 10_000)))
    assert max(len(passage.words) for passage in passages) == 20_000
    assert [passage.sentence[0] for passage in passages] == [0, 4000, 8000]


def test_a_language_model_makes_an_expected_word_easier():
    from lib.ezreader.predictability import word_probabilities

    name, text = "distilbert/distilgpt2", "He is the president of the United States, they say."
    try:
        chances = word_probabilities([text.split()], name)
    except InputError as error:
        pytest.skip(str(error))
    assert chances[7] > 0.5 and chances[3] < 0.2 and len(chances) == 10
    with_model, without = (simulate(text, 500, language_model=model) for model in (name, None))
    assert with_model["p_skip"][7] > without["p_skip"][7] + 0.1
