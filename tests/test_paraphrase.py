"""What `paraphrase` guarantees."""

import warnings

import pytest

import gazenlp
from gazenlp.cli import main
from gazenlp.rewrite.faithfulness import doubt, keeps_guarantees, keeps_topic
from gazenlp.text.sentences import tokens_of

SOURCE = "How can I get from Leeds to York for £20 if I don't drive?"


def tokens(text):
    return tokens_of(text.split())


@pytest.mark.parametrize(
    ("candidate", "offered"),
    [
        ("How do I get from Leeds to York for £20 if I don't drive?", True),
        ("how can I get from leeds to York, for £20, if I do not drive", False),
        ("How do I get from Leeds to York for £200 if I don't drive?", False),
        ("How do I get from Leeds to York for $20 if I don't drive?", False),
        ("How do I get from York to Leeds for £20 if I don't drive?", False),
        ("How do I get from Leeds to York in India for £20 if I don't drive?", False),
        ("How do I get from Leeds to York for £20 if I drive?", False),
        ("How do I get from Leeds to York for £20 if I get if I don't drive?", False),
        ("How do I get from leeds to york for £20 if I don't drive?", False),
        ("How do I get from Leeds to York for £20 if I don't drive drives?", False),
        ("?", False),
    ],
)
def test_the_guarantees(candidate, offered):
    assert keeps_guarantees(tokens(SOURCE), tokens(candidate)) == offered


@pytest.mark.parametrize(
    ("source", "candidate", "offered"),
    [
        ("How can I boil an egg?", "What is the best way to boil an egg?", True),
        ("How can I boil an egg?", "How do I fry an egg?", False),
        ("How can I boil an egg?", "Why can I boil an egg?", False),
        ("Can dogs eat grapes?", "How do dogs eat grapes?", False),
        ("Why is the sky blue?", "Why is the sky red?", False),
        ("Should I boil or fry eggs?", "Should I boil and fry eggs?", False),
        ("Why do I burn my eggs?", "Why do you burn my eggs?", False),
    ],
)
def test_a_paraphrase_stays_on_its_topic(source, candidate, offered):
    assert keeps_topic(tokens(source), tokens(candidate)) == offered


@pytest.mark.parametrize(
    ("candidate", "small", "large"),
    [
        ("What is the best way to boil an egg?", 1, 0),
        ("How do you boil an egg?", 1, 1),
        ("How can I cook an egg?", None, None),
        ("How can I boil a eggs?", None, None),
        ("How can I boil?", None, None),
        ("How can I cook a potato?", None, None),
    ],
)
def test_each_model_is_trusted_with_other_changes(candidate, small, large):
    pair = tokens("How can I boil an egg?"), tokens(candidate)
    assert (doubt(*pair, large=False), doubt(*pair, large=True)) == (small, large)


@pytest.mark.parametrize(
    ("source", "candidate", "offered"),
    [
        ("What are the uses of salt?", "What are some of the uses of salt?", True),
        ("Why do cats purr?", "Why do some cats purr?", False),
        ("Who built the wall?", "Who built of the wall?", False),
        ("Should I rent a flat?", "Should we rent a flat?", False),
    ],
)
def test_the_small_model_adds_no_word_that_binds(source, candidate, offered):
    assert (doubt(tokens(source), tokens(candidate), large=False) is not None) == offered


def test_what_cannot_be_reworded_comes_back_with_a_note(write, capsys):
    lines = ["The train left ten minutes late.", "Qzx vrbl 7?", "How can I learn Spanish quickly?"]
    assert main(["paraphrase", str(write("a.txt", "\n".join(lines))), "--lines"]) == 0
    out, error = (part.splitlines() for part in capsys.readouterr())
    assert out[:2] == lines[:2] and out[2] != lines[2] and "Spanish" in out[2]
    assert len(error) == 2 and "only questions" in error[0] and "no faithful" in error[1]


def test_n_gives_different_ones(write, capsys):
    question = "How can I improve my writing skills?"
    with warnings.catch_warnings(action="error"):
        (texts,) = gazenlp.paraphrase(question, n=3)
    assert len({question, *texts}) == 4 and all("my writing skills" in text for text in texts)
    assert main(["paraphrase", str(write("a.txt", question)), "--n", "3"]) == 0
    assert capsys.readouterr().out.splitlines() == [*texts, ""]
    with pytest.raises(gazenlp.InputError, match="n must be"):
        gazenlp.paraphrase(question, n=0)


def test_unconstrained_is_the_bare_model():
    statement = "The train left the station ten minutes late."
    with warnings.catch_warnings(action="error"):
        assert gazenlp.paraphrase(statement, unconstrained=True) != [statement]
