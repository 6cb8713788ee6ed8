"""Length and frequency for an analysis. Surprisal has its own tests, in ../text."""

import io

import numpy as np
import pandas as pd
import pytest
from wordfreq import word_frequency, zipf_frequency

from gazenlp import InputError
from gazenlp.cli import main
from gazenlp.predict.predictors import predictors

TEXT = "The keeper left.\n\nGulls came."


def test_the_command_writes_what_the_call_returns(write, capsys):
    assert main(["predictors", str(write("a.txt", TEXT))]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    pd.testing.assert_frame_equal(table, predictors(TEXT))
    of_word = ["length", "frequency", "zipf"]
    of_previous = [f"previous_{name}" for name in of_word]
    assert list(table) == ["sentence", "position", "word", *of_word, *of_previous]
    assert table["length"].tolist() == [3, 6, 5, 5, 5]
    assert table["frequency"][2] == pytest.approx(word_frequency("left", "en") * 1e6)
    assert table["zipf"][1] == pytest.approx(zipf_frequency("keeper", "en"), abs=0.01)
    assert table["previous_zipf"].equals(table["zipf"].shift())


WORDS = {"position": [1, 2, 3, 4, 5], "word": TEXT.split()}


@pytest.mark.parametrize(
    ("text", "options", "first_words"),
    [
        (TEXT, {}, [0]),
        (TEXT, {"context": "sentence"}, [0, 3]),
        (TEXT, {"lines": True}, [0, 3]),
        (TEXT.split("\n"), {}, [0, 3]),
        (pd.DataFrame({"word": TEXT.split()}), {}, [0]),
        (pd.DataFrame(WORDS | {"sentence": [*"bbbaa"]}), {}, [0, 3]),
        (pd.DataFrame(WORDS | {"text": [*"bbbba"]}), {}, [0, 4]),
        (pd.DataFrame(WORDS | {"text": 1, "sentence": [*"bbbaa"]}), {}, [0]),
        (pd.DataFrame(WORDS | {"text": 1, "reader": [*"bbaaa"]}), {}, [0, 2]),
        (pd.DataFrame(WORDS | {"text": 1}), {"context": "sentence"}, [0, 3]),
    ],
)
def test_only_the_first_word_of_a_text_has_none_before_it(text, options, first_words):
    table = predictors(text, **options)
    assert np.flatnonzero(table["previous_length"].isna()).tolist() == first_words


@pytest.mark.parametrize(("last_sentence", "columns"), [(3, None), (1, {"text": "text+sentence"})])
def test_a_files_sentences_run_on_within_their_text(write, last_sentence, columns):
    rows = f"Text,Sentence,position,word\nb,1,1,Go.\nb,2,1,Stay.\na,{last_sentence},1,No.\n"
    table = predictors(write("a.csv", rows), columns=columns).astype({"sentence": int})
    ids = table[["text", "sentence", "previous_length"]].fillna(0).to_numpy().tolist()
    assert ids == [["b", 1, 0], ["b", 2, 3], ["a", last_sentence, 0]]


def test_a_hyphenated_word_is_not_as_common_as_its_parts():
    words = ["to-do", "To‑do,", "e-mail", "email", "sesquipedalian-ish", "xqzzy", "—"]
    per_million = predictors([words]).set_index("word")["frequency"]
    assert per_million["to-do"] == per_million["To‑do,"] == 1
    assert per_million["e-mail"] == per_million["email"] > 10
    assert per_million["xqzzy"] == 0.01 < per_million["sesquipedalian-ish"] < 1
    assert np.isnan(per_million["—"])


def test_another_language_has_its_own_frequencies(write, capsys):
    assert main(["predictors", str(write("a.txt", "Das ist nicht gut.")), "--language", "de"]) == 0
    out, error = capsys.readouterr()
    per_million = pd.read_csv(io.StringIO(out))["frequency"][2]
    assert per_million == pytest.approx(word_frequency("nicht", "de") * 1e6)
    assert not error


def test_an_unknown_context_is_refused():
    with pytest.raises(InputError, match="text or sentence"):
        predictors(TEXT, context="page")
