"""The one reader of CoNLL, CoNLL-U and CoNLL-U Plus."""

from collections import Counter

import pytest

from gazenlp import InputError
from gazenlp.tables.conll import read_conll

SENTENCES = [(["Ann", "left"], ["B-PER", "O"]), (["Rain", "fell"], ["O", "O"])]


def conll(row, comment=""):
    """Write SENTENCES with a format for each token's line, and one for a line above them."""
    text = ""
    for number, (tokens, labels) in enumerate(SENTENCES):
        text += comment.format(number)
        for place, (token, label) in enumerate(zip(tokens, labels, strict=True), start=1):
            text += row.format(id=place, token=token, label=label) + "\n"
        text += "\n"
    return text


@pytest.fixture
def read(write):
    def read(text, **options):
        return [sentence[:2] for sentence in read_conll(write("a.conll", text), **options)]

    return read


NUMBERED = conll("{id}\t{token}\t{label}\t-\tann1", "# sent_id = {}\n")
PLUS = "# global.columns = ID FORM NER\n" + conll("{id}\t{token}\t{label}", "# sent_id = {}\n")
CONLLU = conll("{id}\t{token}\t_\t{label}\tX" + "\t_" * 5, "# text = {}\n")


@pytest.mark.parametrize(
    "text",
    [
        conll("{token}\t{label}"),
        conll("  {token}   {label} ").replace("\n", "\r\n"),
        conll("{token} _ _ {label}", "# id s{} domain=en\n"),
        conll("{token} _ _ {label}", "# id s{}\tdomain=en\n"),
        conll("{token} _ {label}", "# sentence {}\n"),
        conll("{token}\t{label}", "# id {}\tdomain=en\n"),
        "-DOCSTART- -X- O\n\n" + conll("{token} _ {label}"),
        PLUS,
        CONLLU,
    ],
)
def test_every_layout_gives_the_same_sentences(read, text):
    assert read(text) == SENTENCES


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_a_token_may_start_with_a_hash(read, separator):
    text = "#go O\n# SYM\n\n# SYM\n$ SYM\n\nend O\n".replace(" ", separator)
    assert [tokens for tokens, _ in read(text)] == [["#go", "#"], ["#", "$"], ["end"]]


@pytest.mark.parametrize("blank_line", ["\tO", "\u00a0\tO", " O"])
def test_a_blank_token_is_left_out_and_counted(read, blank_line):
    text = conll("{token}" + blank_line[-2] + "{label}").replace("left", blank_line + "\nleft")
    left_out = Counter()
    assert read(text, left_out=left_out) == SENTENCES
    assert left_out == {"blank tokens": 1}


def test_columns_are_chosen_by_number_or_by_name(read):
    assert read(NUMBERED, columns={"tokens": "2", "labels": "3"}) == SENTENCES
    assert read(CONLLU, columns={"labels": "XPOS"})[0] == (["Ann", "left"], ["X", "X"])


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (NUMBERED, {}, 'does not hold the words.*columns={"tokens": "2", "labels": "3"}'),
        (NUMBERED, {"tokens": "6"}, "no column 6; give a number from 1 to 5"),
        (PLUS, {"labels": "POS"}, "no column POS.*one of ID, FORM, NER"),
        ("# global.columns = FORM A B\nx\ta\tb\n", {}, "say which column has the labels"),
        ("# new document\nAnn _ O\n", {}, "line 1: it may be a comment or the token #"),
        ("a\tX\nb\n", {}, "line 2: CoNLL has a token and its label"),
        ("# only a comment\n", {}, "there are no sentences"),
        ("\n", {}, "it is empty"),
    ],
)
def test_an_unclear_file_is_refused_with_the_way_out(read, text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns=columns)
