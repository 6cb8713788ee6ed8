"""Splitting text into sentences, words and tokens."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazenlp import InputError
from gazenlp.tables.texts import read_text
from gazenlp.text.detokenize import detokenize
from gazenlp.text.sentences import (
    MAX_SENTENCE,
    MAX_WORD,
    split_words,
    straighten,
    tokens_of,
)

CLEAN = "Dr. Smith didn't see the café. It was 5 p.m. on Monday! Was it?"
TEXT = st.text(max_size=80) | st.text("ab A.,'\"’“”()!?$1-\n", max_size=60)


def split(text, **options):
    return [" ".join(words) for words in read_text(text, **options).sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Smith met Mrs. B. Jones.", "They left."],
        ["The U.S. Senate met at 5 p.m. on Monday.", "It voted."],
        ["She moved to the U.S.", "The rest stayed."],
        ['"Stop!" he said.', "“Why?”", "Nobody knew."],
        ["Pi is 3.14, e.g. in Fig. 2.", "No.", "It is not."],
        ["See Lee et al. (2016) or Acme Inc. [3] for more.", "Ask Acme Inc.", "“Why?”"],
        ["It shut on Jun. 3 and Sep. 9.", "Rain can mar.", "We agree."],
        ["Eyes jump.[1]", "They rest.[2][3]", "“Why?”[4–6]", "Lee et al.[7] know.²", "So do we."],
        ["1. Mix it . . .", "2. Bake it for 20.", "Eat."],
    ],
)
def test_sentence_ends(sentences):
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace(" ", "\r\n"),
        "\n\n  " + CLEAN.replace(" ", " \t") + "\n\n",
        CLEAN.replace("Monday", "Mon\u00adday"),
    ],
)
def test_typed_text_reads_like_clean_text(typed, write):
    assert split(typed) == split(write("a.txt", typed)) == split(CLEAN)
    assert len(split(CLEAN)) == 3


def test_a_blank_line_ends_a_sentence_and_a_line_break_only_on_request():
    assert split("A title\n\nSome\ntext") == ["A title", "Some text"]
    assert split("One. Two\nthree", lines=True) == ["One. Two", "three"]


def test_curly_quotes_give_the_same_tokens():
    assert tokens_of(["“didn’t,”"]) == tokens_of(['"didn\'t,"']) == ['"', "did", "n't", ",", '"']


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\n" + "x" * (MAX_WORD + 1), "line 2: a word has more"),
        ("a\n" + "x " * MAX_SENTENCE * 100, "line 2: a sentence has more"),
        (" \n", "no text"),
    ],
    ids=["word", "sentence", "empty"],
)
def test_limits(text, cause):
    with pytest.raises(InputError, match=cause):
        split(text)


@given(TEXT)
def test_tokens_spell_their_words(text):
    words = split_words(text)
    assert "".join(tokens_of(words)) == straighten("".join(words))


@given(st.lists(st.sampled_from(["Mr.", "a", "end.", "The", '"Go!"', "U.S.", "\n"]), min_size=1))
def test_splitting_loses_no_word_and_ignores_line_breaks(words):
    text = " x ".join(words) + " y"
    assert " ".join(split(text)).split() == text.split()
    assert split(text) == split(text.replace("\n", " "))


@pytest.mark.parametrize(
    "text", ['Why don\'t "cats" (or dogs) cost $5, or 10%?', "Is it tea and/or cake - or not?"]
)
def test_detokenising_undoes_tokenising(text):
    assert detokenize(tokens_of(text.split())) == text
