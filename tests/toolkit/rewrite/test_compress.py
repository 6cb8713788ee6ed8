"""What `compress` guarantees, whatever scores its model gives."""

import io
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gazenlp
from gazenlp.cli import main
from gazenlp.rewrite.compression import shorten
from gazenlp.rewrite.cuts import allow_only_true_cuts
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.selection import best_words
from gazenlp.text.sentences import split_words, tokens_of

TEXT = "After a long debate, the town council approved a new bridge over the river on Tuesday."
# Each sentence, with all that may go from it in square brackets.
CUTS = """
Critics wrongly said [that] the vaccine causes autism.
According to a false rumour, the bank has collapsed.
The witness told the court that the driver was drunk, [but tests proved otherwise.]
Had we left ten minutes earlier, we would have caught the last bus home.
The drug is safe only for adults over 18.
Only members with a valid permit may park behind the library after six.
The hostel has no free beds for tonight.
He declined to sign the contract in its present form.
If the old boiler fails again, the school will close.
Stir the sauce over a low heat until it thickens, then take it off the stove.
The company denied that it had poisoned the river near the old mill last spring.
The suspect, police allege, robbed a bank [in Leeds.]
Police said [on Monday] that a [young] man had stabbed a woman [in a park.]
The minister, [who is 54,] did not attend the meeting in Brussels.
[Former President] Bill Clinton will not attend.
Mrs. Clinton spoke in Iowa [on Monday.]
Few students in the evening class passed the final exam in June.
Every child with a nut allergy must carry a small card.
At most three guests arrived on Monday.
Dogs with rabies are dangerous.
She left without a warm coat on Monday.
Ann is taller than the old man in the corner.
Did the old man leave on Tuesday?
Bring a big bag to the shop on Monday.
You will get a refund when you return the item.
The company made a profit before tax.
That is fine, as long as you stay calm.
He looked at her as though she had lied.
They freed him on the condition that he leave.
The chain closed its stores in Ohio [on Friday.]
He bought a counterfeit watch and an artificial tree [at the weekend.]
In his dream, he flew over the [old] town.
The cure worked, at least in the laboratory.
He put the keys on the kitchen table.
She saw an old mill.
"We won a big prize on Monday," she said.
""".strip().splitlines()
TRAPS = [re.sub(r"[][]", "", line) for line in CUTS]
ODD = [
    'The team (all of them) writes "most" of its tools in C++ and C#, for $5 or -3.2% less.',
    "(CNN)Serena Williams's coach said: “She won [again] in the U.S.”",
    "The students' union met—\"at last\"—in the '90s, and f(x) stayed.",
]
SCORES = st.integers(0, 2**32), st.none() | st.floats(0.05, 1), st.none() | st.integers(1, 9)


def prepared(text, unconstrained=False):
    sentence = Sentence(text.split())
    if not unconstrained:
        allow_only_true_cuts([sentence])
    return sentence


def at_random(sentence, seed, ratio, most):
    chances = np.random.default_rng(seed).random(len(tokens_of(sentence.words)))
    return shorten(sentence, chances, ratio, most)


def without(sentence, dropped):
    keep = np.array([word not in dropped.split() for word in sentence.words])
    return sentence.left(sentence.characters(keep))


@pytest.mark.parametrize(
    ("text", "marked"), list(zip(TRAPS, CUTS, strict=True)), ids=range(len(CUTS))
)
def test_only_what_leaves_a_sentence_true_may_go(text, marked):
    words = text.split()
    for first, last in prepared(text).cuts:
        words[first] = "[" + words[first]
        words[last] += "]"
    assert " ".join(words) == marked


@given(st.integers(0, 2**32), st.none() | st.integers(1, 7), st.none() | st.integers(1, 7))
def test_the_choice_is_the_best_that_the_cuts_allow(seed, wanted, most):
    random = np.random.default_rng(seed)
    gains, cuts = (
        random.normal(size=7),
        [range(*sorted(random.choice(8, 2, False))) for _ in "abcd"],
    )
    chosen = (
        [n for cut, goes in zip(cuts, way, strict=True) for n in cut if goes]
        for way in product([0, 1], repeat=4)
    )
    ways = [~np.isin(range(7), gone) for gone in chosen if len(set(gone)) == len(gone) < 7]

    def loss(keep):
        return (
            max(keep.sum() - (most or 7), 0),
            abs(keep.sum() - (wanted or keep.sum())),
            -gains @ keep,
        )

    assert best_words(gains, cuts, wanted, most).tolist() == min(ways, key=loss).tolist()


@pytest.mark.filterwarnings("ignore:.*no cut to")
@pytest.mark.parametrize("text", ODD)
def test_words_stay_whole_and_marks_paired(text):
    def bare(word):
        return word.lower().strip('()[]“”",:.')

    @settings(max_examples=60)
    @given(*SCORES, st.sampled_from([prepared(text), prepared(text, True)]))
    def check(seed, ratio, most, sentence):
        left = at_random(sentence, seed, ratio, most).text
        words = iter(map(bare, text.split()))
        assert all(bare(word) in words for word in left.split()), left
        assert all(left.count(a) == left.count(b) for a, b in ["()", "[]", "“”"]), left
        assert left.count('"') % 2 == 0

    check()


@pytest.mark.filterwarnings("ignore:.*no cut to")
@given(st.text("ab \"'()[],.-—!:“”", max_size=30).map(split_words).filter(bool), *SCORES[:2])
def test_any_characters_leave_some_of_themselves(words, seed, ratio):
    left = at_random(Sentence(words), seed, ratio, None).text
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
        ("We ran – it rained hard – and hid.", "hard", "We ran – it rained – and hid."),
    ],
)
def test_what_is_left_of_a_sentence(text, dropped, left):
    assert without(prepared(text, unconstrained=True), dropped) == left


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
    assert without(prepared(text), dropped) == left


@pytest.mark.filterwarnings("error")
def test_ratio_and_max_words_set_the_length():
    lengths = [len(gazenlp.compress(TEXT, ratio=ratio)[0].split()) for ratio in (0.4, 0.7, 1)]
    assert lengths == [6, 11, 16]
    assert len(gazenlp.compress(TEXT, max_words=7, ratio=0.9)[0].split()) == 7
    for options in ({"ratio": 70}, {"ratio": 0}, {"ratio": float("nan")}, {"max_words": 0}):
        with pytest.raises(gazenlp.InputError, match=f"{next(iter(options))} must be"):
            gazenlp.compress(TEXT, **options)


@pytest.mark.parametrize("limit", [["--max-words", "4"], ["--ratio", "0.5"]])
def test_a_length_that_cannot_be_met_truthfully_is_reported(limit, write, capsys):
    text = "The hostel has no free beds for tonight."
    command = ["compress", str(write("a.txt", text)), *limit]
    assert main(command) == 0
    out, error = capsys.readouterr()
    assert out == f"{text}\n" and "kept 8 words, as no cut to 4" in error
    assert main([*command, "--unconstrained"]) == 0
    out, error = capsys.readouterr()
    assert len(out.split()) == 4 and not error


def test_every_kind_of_input_gives_the_same_and_keeps_its_ids(write, capsys):
    texts = [TEXT, "Police said on Monday that a young man had left."]
    expected = gazenlp.compress(" ".join(texts))
    rows = [(f"s{9 - k}", n + 1, w) for k, t in enumerate(texts) for n, w in enumerate(t.split())]
    frame = pd.DataFrame(rows, columns=["sentence", "position", "word"]).set_axis(range(5, 31))
    for given_text in (texts, pd.Series(texts), [text.split() for text in texts], frame):
        assert gazenlp.compress(given_text) == expected != texts
    shuffled = frame.sample(frac=1, random_state=0)
    short = gazenlp.compress(shuffled)
    assert short.scores[list(frame)].values.tolist() == shuffled.values.tolist()
    assert short.scores.index.equals(shuffled.index)
    assert dict(zip(short.ids["sentence"], short, strict=True)) == dict(
        zip(["s9", "s8"], expected, strict=True)
    )
    assert main(["compress", str(write("a.csv", frame.to_csv(index=False))), "--scores"]) == 0
    assert (
        pd.read_csv(io.StringIO(capsys.readouterr().out))[list(frame)].values.tolist()
        == frame.values.tolist()
    )
    with pytest.raises(gazenlp.InputError, match="the text must be"):
        gazenlp.compress(3)


def test_a_token_may_be_empty_or_hold_a_space():
    short = gazenlp.compress([["Ann", "", "sold", "her", "car", "in", "New York", "."], [], [""]])
    assert short[0] in ("Ann sold her car.", "Ann sold her car .") and short[1:] == ["", ""]
    assert short.scores["sentence"].tolist() == [0] * 8 + [2]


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
    table = gazenlp.compress(TRAPS[:11], unconstrained=True).scores
    assert table["kept"].eq(table["p_keep"] > 0.5).all()
    assert not gazenlp.compress(TRAPS[:11]).scores["kept"].equals(table["kept"])
