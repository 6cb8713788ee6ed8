"""The options, inputs and results of `gazenlp.compress` and its command."""

import io

import numpy as np
import pandas as pd
import pytest

import gazenlp
from gazenlp.cli import main

TEXT = "After a long debate, the town council approved a new bridge over the river on Tuesday."
SENTENCES = [TEXT, "Police said on Monday that a young man had left."]


@pytest.fixture
def word_table():
    """SENTENCES with a row for each word, under ids and an index that are not the default ones."""
    rows = [
        (sentence_id, position, word)
        for sentence_id, text in zip(["s9", "s8"], SENTENCES, strict=True)
        for position, word in enumerate(text.split(), start=1)
    ]
    index = range(5, 5 + len(rows))
    return pd.DataFrame(rows, columns=["sentence", "position", "word"], index=index)


def printed_table(capsys):
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


@pytest.mark.filterwarnings("error")
def test_ratio_and_max_words_set_the_length():
    lengths = [len(gazenlp.compress(TEXT, ratio=ratio)[0].split()) for ratio in (0.4, 0.7, 1)]
    assert lengths == [6, 11, 16]
    assert len(gazenlp.compress(TEXT, max_words=7, ratio=0.9)[0].split()) == 7


@pytest.mark.parametrize(
    ("option", "value"), [("ratio", 70), ("ratio", 0), ("ratio", float("nan")), ("max_words", 0)]
)
def test_an_impossible_length_is_refused(option, value):
    with pytest.raises(gazenlp.InputError, match=f"{option} must be"):
        gazenlp.compress(TEXT, **{option: value})


@pytest.mark.parametrize("limit", [["--max-words", "4"], ["--ratio", "0.5"]])
def test_a_length_that_cannot_be_met_truthfully_is_reported(limit, write, capsys):
    text = "The hostel has no free beds for tonight."
    command = ["compress", str(write("a.txt", text)), *limit]
    assert main(command) == 0
    out, error = capsys.readouterr()
    assert out == f"{text}\n"
    assert "kept 8 words, as no cut to 4" in error

    assert main([*command, "--unconstrained"]) == 0
    out, error = capsys.readouterr()
    assert len(out.split()) == 4
    assert not error


def test_every_kind_of_input_gives_the_same(word_table):
    expected = gazenlp.compress(" ".join(SENTENCES))
    assert expected != SENTENCES
    word_lists = [text.split() for text in SENTENCES]
    for text in (SENTENCES, pd.Series(SENTENCES), word_lists, word_table):
        assert gazenlp.compress(text) == expected
    with pytest.raises(gazenlp.InputError, match="the text must be"):
        gazenlp.compress(3)


def test_a_word_table_keeps_its_ids_and_order(word_table, write, capsys):
    columns = list(word_table)
    shuffled = word_table.sample(frac=1, random_state=0)
    result = gazenlp.compress(shuffled)
    assert result.scores[columns].values.tolist() == shuffled.values.tolist()
    assert result.scores.index.equals(shuffled.index)
    first, second = gazenlp.compress(SENTENCES)
    assert dict(zip(result.ids["sentence"], result, strict=True)) == {"s9": first, "s8": second}

    file = write("a.csv", word_table.to_csv(index=False))
    assert main(["compress", str(file), "--scores"]) == 0
    assert printed_table(capsys)[columns].values.tolist() == word_table.values.tolist()


def test_a_token_may_be_empty_or_hold_a_space():
    result = gazenlp.compress([["Ann", "", "sold", "her", "car", "in", "New York", "."], [], [""]])
    assert result[0] in ("Ann sold her car.", "Ann sold her car .")
    assert result[1:] == ["", ""]
    assert result.scores["sentence"].tolist() == [0] * 8 + [2]


def test_scores_are_a_row_for_each_word(write, capsys):
    text = f"{TEXT}\n\nThe =SUM(A1) <b>cell</b> broke."
    assert main(["compress", str(write("a.txt", text)), "--scores", "--lines"]) == 0
    table = printed_table(capsys)
    assert list(table) == ["sentence", "position", "word", "p_keep", "kept"]
    assert table["word"].tolist() == text.replace("=", "'=").split()
    p_keep = table.set_index("word")["p_keep"]
    assert p_keep["approved"] > 0.8
    assert p_keep["debate,"] < 0.3

    result = gazenlp.compress(text)
    np.testing.assert_allclose(table["p_keep"], result.scores["p_keep"], atol=1e-4)
    page = result._repr_html_()
    assert "<b>" not in page
    assert page.count("<del") == (table["kept"] == 0).sum() > 0
