"""The options that the laboratory's functions share: predictors, languages and models."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest

import gazenlp
from gazenlp import InputError, measures, simulate, trials
from gazenlp.cli import main

WORDS = pd.DataFrame({"text": 1, "position": [1, 2, 3, 4], "word": "The old gull flew.".split()})
FIXATIONS = pd.DataFrame({"reader": "a", "text": 1, "position": [1, 3], "duration": [200, 210]})
GERMAN = "Gestern haben wir nicht gewusst, dass der kleine Hund schon wieder schlafen wollte."


def test_predictors_are_joined_and_the_users_own_columns_kept():
    table = measures(FIXATIONS, WORDS.assign(length=9), predictors=True)
    predictors = gazenlp.predictors(WORDS).drop(columns=["text", "sentence"])
    pd.testing.assert_frame_equal(table[list(predictors)], predictors)
    assert set(table["length_given"]) == {9}
    with pytest.raises(InputError, match="need a table of all words"):
        measures(FIXATIONS, predictors=True)


def test_a_language_gives_its_own_frequencies(write, capsys):
    with pytest.warns(UserWarning, match="--language|language="):
        as_english = simulate(GERMAN, 300)
    with warnings.catch_warnings(action="error"):
        as_german = simulate(GERMAN, 300, language="de")
    assert as_german["gd"].mean() < as_english["gd"].mean() - 5

    file = write("german.txt", GERMAN)
    assert main(["simulate", str(file), "--language", "de", "--readers", "300"]) == 0
    written = pd.read_csv(io.StringIO(capsys.readouterr().out))
    np.testing.assert_allclose(written["gd"], as_german["gd"], rtol=1e-6)


def test_a_models_name_given_as_the_language_gets_a_hint():
    with pytest.raises(InputError, match=r"named with (--language-model|language_model=)"):
        simulate(WORDS, language="distilbert/distilgpt2")


def test_fit_uses_the_frequencies_of_the_language(monkeypatch):
    monkeypatch.setattr(
        "gazenlp.reading.laboratory.fit_observations", lambda observations, *_: observations
    )
    observations = gazenlp.fit(trials(GERMAN, 9, language="de"), language="de")
    assert observations.passage.frequency[3] > 1000  # "nicht"


def test_the_learned_reader_gives_the_same_tables():
    learned = trials(WORDS, 20, model="learned", variation=True)
    ezreader = trials(WORDS, 20)
    assert list(learned) == list(ezreader)
    assert not learned.equals(ezreader)
    means = simulate(WORDS, 20, model="learned")
    np.testing.assert_allclose(learned.groupby("position")["n_fix"].mean(), means["n_fix"])
    for option in ({"parameters": "provo"}, {"variation": 0.3}, {"language_model": "any"}):
        with pytest.raises(InputError, match="for E-Z Reader alone"):
            simulate(WORDS, model="learned", **option)
