"""What `compress` guarantees, whatever scores its model gives."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gazenlp
from gazenlp.cli import main
from gazenlp.rewrite.compression import shorten
from gazenlp.rewrite.grammar import Grammar, grammar_of, parse
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.text.sentences import split_words, tokens_of

TEXT = "After a long debate, the town council approved a new bridge over the river on Tuesday."
# Each sentence, with words that may stay only if the word after the arrow does.
NEEDS = {
    "The company denied that it had poisoned the river near the old mill last spring.": (
        "poisoned>denied river>denied it>denied denied>company poisoned>it near>mill mill>near"
    ),
    "Scientists said the samples were not stored at -80 °C for a year.": (
        "stored>not stored>samples said>Scientists at>°C °C>-80 for>year. year.>for"
    ),
    "Analysts at J.P. Morgan never expect prices to rise sharply.": (
        "expect>Analysts expect>never rise>expect at>Morgan Morgan>at"
    ),
    "I doubt that she sold the house and bought a boat.": "sold>doubt bought>doubt bought>she",
    "Police did not say that the driver was drunk.": "drunk.>say say>not was>say",
    "No child likes waiting for the bus.": "likes>child child>No waiting>likes for>bus.",
    "He says he didn't take the money from the drawer.": "take>didn't take>he from>drawer.",
}
ODD = [
    'The team (all of them) writes "most" of its tools in C++ and C#, for $5 or -3.2% less.',
    "(CNN)Serena Williams's coach said: “She won [again] in the U.S.”",
    "The students' union met—\"at last\"—in the '90s, and f(x) stayed.",
]
SCORES = st.integers(0, 2**32), st.none() | st.floats(0.05, 1), st.none() | st.integers(1, 9)


def prepared(text):
    sentence = Sentence(text.split())
    return sentence, grammar_of(sentence, next(parse([sentence])))


def at_random(sentence, grammar, seed, ratio, most):
    chances = np.random.default_rng(seed).random(len(tokens_of(sentence.words)))
    return shorten(sentence, chances, grammar, ratio, most)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", NEEDS)
def test_a_kept_word_keeps_what_it_needs(text):
    sentence, grammar = prepared(text)

    @settings(max_examples=40)
    @given(*SCORES)
    def check(seed, ratio, most):
        found = at_random(sentence, grammar, seed, ratio, most and most + 2)
        kept = {word for word, stays in zip(found.words, found.kept, strict=True) if stays}
        for word, needed in (pair.split(">") for pair in NEEDS[text].split()):
            assert word not in kept or needed in kept, found.text
        assert 0 < len(found.text.split()) <= (most + 2 if most else 99)

    check()


@pytest.mark.filterwarnings("ignore:.*no compression of at most")
@pytest.mark.parametrize("text", ODD)
def test_words_stay_whole_and_marks_paired(text):
    sentence, grammar = prepared(text)

    def bare(word):
        return word.lower().strip('()[]“”",:.')

    @settings(max_examples=60)
    @given(*SCORES, st.sampled_from([grammar, Grammar([], [], [])]))
    def check(seed, ratio, most, rules):
        left = at_random(sentence, rules, seed, ratio, most).text
        words = iter(map(bare, text.split()))
        assert all(bare(word) in words for word in left.split()), left
        assert all(left.count(a) == left.count(b) for a, b in ["()", "[]", "“”"]), left
        assert left.count('"') % 2 == 0 and len(left.split()) <= (most or 99)

    check()


@given(st.text("ab \"'()[],.-—!:“”", max_size=30).map(split_words).filter(bool), *SCORES[:2])
def test_any_characters_leave_some_of_themselves(words, seed, ratio):
    left = at_random(Sentence(words), Grammar([], [], []), seed, ratio, None).text
    letters = iter("".join(words))
    assert left and all(letter in letters for letter in re.findall("[ab]", left.lower()))


@pytest.mark.parametrize(
    ("text", "dropped", "left"),
    [
        ("Later, the dog didn’t bark.", "Later,", "The dog didn’t bark."),
        ("It failed (at least), he said.", "(at least), he said.", "It failed."),
        ("He said: “It is a big mistake.”", "He said: big", "“It is a mistake.”"),
        ('They call it "very bad" now!', '"very now!', 'They call it "bad"!'),
        ('"We won," he said.', "he said.", '"We won."'),
        ("An iPhone broke.", "An", "iPhone broke."),
        ("She left the U.S. today.", "today.", "She left the U.S."),
        ("Ann, who is ten, won.", "who is ten,", "Ann won."),
        ("Ann, who is ten today, won.", "today,", "Ann, who is ten, won."),
        ("Ann, 45, of Leeds, won.", "45,", "Ann, of Leeds, won."),
        ("We ran – it rained hard – and hid.", "hard", "We ran – it rained – and hid."),
    ],
)
def test_what_is_left_of_a_sentence(text, dropped, left):
    assert Sentence(text.split()).left([w not in dropped.split() for w in text.split()]) == left


def test_a_verb_of_placing_keeps_its_place():
    (short,) = gazenlp.compress("He put the keys on the kitchen table before he went to bed.")
    assert short.startswith("He put the keys on the") and "bed" not in short


def test_ratio_and_max_words_set_the_length():
    lengths = [len(gazenlp.compress(TEXT, ratio=ratio)[0].split()) for ratio in (0.4, 0.7, 1)]
    assert lengths == [6, 11, 16]
    assert len(gazenlp.compress(TEXT, max_words=7, ratio=0.9)[0].split()) == 7
    for options in ({"ratio": 70}, {"ratio": 0}, {"ratio": float("nan")}, {"max_words": 0}):
        with pytest.raises(gazenlp.InputError, match=f"{next(iter(options))} must be"):
            gazenlp.compress(TEXT, **options)


def test_a_limit_that_the_guarantees_cannot_meet_is_kept_with_a_warning():
    sentence = Sentence(["Ann", "left."])
    with pytest.warns(UserWarning, match="at most 1 words"):
        found = shorten(
            sentence, np.array([0.9, 0.2, 0.2]), Grammar([(0, 1), (1, 0)], [], []), 1, 1
        )
    assert found.text == "Ann."


def test_scores_are_a_row_for_each_word(write, capsys):
    text = f"{TEXT}\n\nThe =SUM(A1) <b>cell</b> broke."
    assert main(["compress", str(write("a.txt", text)), "--scores", "--lines"]) == 0
    table, result = pd.read_csv(io.StringIO(capsys.readouterr().out)), gazenlp.compress(text)
    assert list(table) == ["sentence", "position", "word", "p_keep", "kept"]
    assert table["word"].tolist() == text.replace("=", "'=").split()
    np.testing.assert_allclose(table["p_keep"], result.scores["p_keep"], atol=1e-4)
    chance = table.set_index("word")["p_keep"]
    assert chance["approved"] > 0.8 > 0.3 > chance["debate,"]
    page = result._repr_html_()
    assert "<b>" not in page and page.count("<del") == (table["kept"] == 0).sum() > 0


def test_unconstrained_follows_the_scores_alone():
    table = gazenlp.compress(" ".join(NEEDS), unconstrained=True).scores
    assert table["kept"].eq(table["p_keep"] > 0.5).all()
    assert not gazenlp.compress(" ".join(NEEDS)).scores["kept"].equals(table["kept"])
