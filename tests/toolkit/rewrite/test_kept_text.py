"""What is left of a sentence reads normally, whichever words go."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazenlp.rewrite.compression import shorten
from gazenlp.rewrite.cuts import allow_only_true_cuts
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.text.sentences import split_words, tokens_of

SENTENCES_WITH_MARKS = [
    'The team (all of them) writes "most" of its tools in C++ and C#, for $5 or -3.2% less.',
    "(CNN)Serena Williams's coach said: “She won [again] in the U.S.”",
    "The students' union met—\"at last\"—in the '90s, and f(x) stayed.",
]
SEEDS = st.integers(0, 2**32)
RATIOS = st.none() | st.floats(0.05, 1)
MAX_WORDS = st.none() | st.integers(1, 9)
JUMBLED_WORDS = st.text("ab \"'()[],.-—!:“”", max_size=30).map(split_words).filter(bool)


def parsed(text):
    sentence = Sentence(text.split())
    allow_only_true_cuts([sentence])
    return sentence


def shorten_at_random(sentence, seed, ratio, max_words):
    p_keep = np.random.default_rng(seed).random(len(tokens_of(sentence.words)))
    return shorten(sentence, p_keep, ratio, max_words).text


def without(sentence, dropped):
    keep = np.array([word not in dropped.split() for word in sentence.words])
    return sentence.kept_text(sentence.kept_characters(keep))


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)  # `in` uses the iterator up as far as the item


def bare_words(text):
    return [word.lower().strip('()[]“”",:.') for word in text.split()]


@pytest.mark.filterwarnings("ignore:.*no cut to")
@pytest.mark.parametrize("text", SENTENCES_WITH_MARKS)
def test_words_stay_whole_and_marks_paired(text):
    with_and_without_grammar = st.sampled_from([parsed(text), Sentence(text.split())])

    @settings(max_examples=60)
    @given(with_and_without_grammar, SEEDS, RATIOS, MAX_WORDS)
    def check(sentence, seed, ratio, max_words):
        output = shorten_at_random(sentence, seed, ratio, max_words)
        assert is_subsequence(bare_words(output), bare_words(text)), output
        for opening, closing in ["()", "[]", "“”"]:
            assert output.count(opening) == output.count(closing), output
        assert output.count('"') % 2 == 0

    check()


@pytest.mark.filterwarnings("ignore:.*no cut to")
@given(JUMBLED_WORDS, SEEDS, RATIOS)
def test_any_characters_leave_some_of_themselves(words, seed, ratio):
    output = shorten_at_random(Sentence(words), seed, ratio, None)
    assert output
    assert is_subsequence(re.findall("[ab]", output.lower()), "".join(words))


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
        ("We ran – it rained hard – and hid.", "hard", "We ran – it rained – and hid."),
    ],
)
def test_what_is_left_of_a_sentence(text, dropped, left):
    assert without(Sentence(text.split()), dropped) == left


@pytest.mark.parametrize(
    ("text", "dropped", "left"),
    [
        ("Ann, 45, of Leeds, won.", "45,", "Ann, of Leeds, won."),
        ("On Monday, Ann Lee, 45, won the race.", "45,", "On Monday, Ann Lee won the race."),
        ("He met Ann, 45, police said.", "45,", "He met Ann, police said."),
        ("But in 2010, he left.", "in 2010,", "But he left."),
        ("If it rains on Monday, we stay.", "on Monday,", "If it rains, we stay."),
    ],
)
def test_a_comma_stays_with_the_phrase_that_it_sets_off(text, dropped, left):
    assert without(parsed(text), dropped) == left


@pytest.mark.parametrize(
    ("text", "dropped", "left"),
    [
        ("They named Ann Lee, 45, as chair.", "45,", "They named Ann Lee as chair."),
        ("They asked Ann Lee, 45, to resign.", "45,", "They asked Ann Lee to resign."),
        (
            "Police arrested Ann Lee, 45, on Monday, officials said.",
            "45,",
            "Police arrested Ann Lee on Monday, officials said.",
        ),
        (
            "They named Ann, who is ill now, as chair.",
            "now,",
            "They named Ann, who is ill, as chair.",
        ),
        ("He met Ann, 45, according to police.", "45,", "He met Ann, according to police."),
        ("She met Ann, 45, ate lunch and left.", "45,", "She met Ann, ate lunch and left."),
    ],
)
def test_the_second_comma_of_an_aside_goes_with_the_first_unless_it_is_needed(text, dropped, left):
    assert without(parsed(text), dropped) == left
