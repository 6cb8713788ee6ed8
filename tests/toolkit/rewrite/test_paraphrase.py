"""What `paraphrase` offers as a rewording, and what it leaves as it is."""

import warnings

import numpy as np
import pandas as pd
import pytest

import gazenlp
from gazenlp.cli import main
from gazenlp.rewrite.decoding import Vocabulary
from gazenlp.rewrite.faithfulness import is_faithful
from gazenlp.text.vectors import Vectors

SOURCE = "How can I get from Leeds to York for £20 if I don't drive?"


@pytest.mark.parametrize(
    ("source", "candidate"),
    [
        (SOURCE, "How do I get from Leeds to York for £20 if I do not drive?"),
        ("How can I boil an egg?", "What is the best way to boil an egg?"),
        ("What's the best way to contact you?", "How do I contact you?"),
        ("What are the uses of salt?", "What are some of the uses of salt?"),
        ("Which planet is closest?", "What planet is closest?"),
        ("Can you help me?", "Could you help me?"),
    ],
)
def test_the_frame_of_a_question_may_change(source, candidate):
    assert is_faithful(source, candidate)
    assert is_faithful(candidate, source)


@pytest.mark.parametrize(
    ("source", "candidate"),
    [
        (SOURCE, "how can I get from Leeds to York, for £20, if I do not drive"),
        (SOURCE, "How do I get from Leeds to York for £200 if I don't drive?"),
        (SOURCE, "How do I get from Leeds to York for $20 if I don't drive?"),
        (SOURCE, "How do I get from York to Leeds for £20 if I don't drive?"),
        (SOURCE, "How do I get from Leeds to York for £20 if I drive?"),
        (SOURCE, "How do I get from leeds to york for £20 if I don't drive?"),
        (SOURCE, "?"),
        ("How can I boil an egg?", "How do I fry an egg?"),
        ("How can I boil an egg?", "Why can I boil an egg?"),
        ("Do cats chase dogs?", "Do dogs chase cats?"),
        ("Why do cats purr?", "Why do some cats purr?"),
        ("Where is a good dentist?", "Where is a best dentist?"),
        ("Can you help me?", "Can I help me?"),
        ("How do you feel today?", "How do I feel today?"),
        ("How do you know John?", "What is the best way to know John?"),
        ("What should you do if I am late?", "What should I do if I am late?"),
        ("Should I rent a flat?", "Should we rent a flat?"),
        ("How do I look?", "How can I look?"),
        ("What is the difference?", "Which is the difference?"),
        ("What is the best way to improve your English?", "How do I improve your English?"),
        ("How do I improve my English?", "How does one improve my English?"),
    ],
)
def test_nothing_else_may_change(source, candidate):
    assert not is_faithful(source, candidate)


def test_a_list_and_a_table_keep_their_order_and_ids():
    questions = ["How can I learn Spanish quickly?", "How can I lose weight?"]
    expected = gazenlp.paraphrase(" ".join(questions))
    assert expected != questions
    assert gazenlp.paraphrase(pd.Series(questions)) == expected

    word_lists = [question.split() for question in questions]
    table = pd.DataFrame({"sentence": ["q9", "q8"], "word": word_lists})
    result = gazenlp.paraphrase(table.explode("word", ignore_index=True))
    assert result == expected
    assert result.ids["sentence"].tolist() == ["q9", "q8"]


def test_what_cannot_be_reworded_comes_back_with_a_note(write, capsys):
    lines = ["The train left ten minutes late.", "Qzx vrbl 7?", "How can I learn Spanish quickly?"]
    assert main(["paraphrase", str(write("a.txt", "\n".join(lines))), "--lines"]) == 0
    printed = capsys.readouterr()
    outputs = printed.out.splitlines()
    assert outputs[:2] == lines[:2]
    assert outputs[2] != lines[2]
    assert "Spanish" in outputs[2]
    on_statement, on_nonsense = printed.err.splitlines()
    assert "only questions" in on_statement
    assert "no faithful" in on_nonsense


def test_n_gives_different_paraphrases(write, capsys):
    question = "How can I improve my writing skills?"
    with warnings.catch_warnings(action="error"):
        (texts,) = gazenlp.paraphrase(question, n=3)
    assert len({question, *texts}) == 4
    assert all("my writing skills" in text for text in texts)
    assert main(["paraphrase", str(write("a.txt", question)), "--n", "3"]) == 0
    assert capsys.readouterr().out.splitlines() == [*texts, ""]
    with pytest.raises(gazenlp.InputError, match="n must be"):
        gazenlp.paraphrase(question, n=0)


def test_unconstrained_is_the_bare_model():
    statement = "The train left the station ten minutes late."
    with warnings.catch_warnings(action="error"):
        assert gazenlp.paraphrase(statement, unconstrained=True) != [statement]


def test_a_word_that_only_starts_sentences_can_be_written():
    rows = [{"target": ["Why", "go", "now"]}, {"target": ["Go", "now"]}]
    vectors = Vectors(["Why", "go", "Go", "now"], np.ones((4, 2), np.float32), {})
    assert Vocabulary.count(rows, 9, vectors).words[2:] == ["go", "now", "Why"]
