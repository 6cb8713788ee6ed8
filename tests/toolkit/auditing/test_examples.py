"""Labelled examples as people save them, and their splits."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_tasks import coin_tosses, long_words

from gazenlp import InputError
from gazenlp.auditing.examples import open_sources, read_examples
from gazenlp.auditing.labels import count_labels
from gazenlp.auditing.splits import split_examples
from gazenlp.tables.columns import Layout

TAGGED = [
    {"tokens": ["I", "do", "n't"], "labels": ["PRON", "AUX", "PART"]},
    {"tokens": ["#", "#go", "$"], "labels": ["SYM", "_", "SYM"]},
]
CONLLU = (
    "# text = I don't\n1|I|i|PRON~2-3|don't|_|_~2|do|do|AUX~3|n't|not|PART~3.1|go|go|X~\n"
    "1|#|#|SYM~2|#go|go|_~3|$|$|SYM~"
)
REVIEWS = pd.DataFrame({"text": ["It was lively, I think.", "It was dull."], "label": [1, 0]})
REVIEW_ROWS = [
    {"tokens": ["It", "was", "lively,", "I", "think."], "label": "1"},
    {"tokens": ["It", "was", "dull."], "label": "0"},
]


def read(source, left_out=None, **columns):
    return read_examples(source, Layout(columns), left_out)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Tokens,Labels\nI do n't,PRON AUX PART\n# #go $,SYM _ SYM\n"),
        ("a.csv", "tokens,labels\nI do n't,PRON AUX PART\n# #go $,SYM -100 SYM\n"),
        ("pandas.csv", pd.DataFrame(TAGGED).to_csv(index=False)),
        ("datasets.csv", pd.DataFrame(TAGGED).map(np.array).to_csv(index=False)),
        ("a.jsonl", pd.DataFrame(TAGGED).to_json(orient="records", lines=True)),
        ("a.conll", "# id 1\nI\tPRON\ndo\tAUX\nn't\tPART\n\t\n#\tSYM\n#go\t_\n$\tSYM\n"),
        (
            "a.txt",
            "-DOCSTART- -X- O\n\nI x PRON\ndo x AUX\nn't x PART\n\n# x SYM\n#go x -100\n$ x SYM\n",
        ),
        ("a.conllu", CONLLU.replace("~", "|_" * 6 + "\n").replace("|", "\t")),
    ],
    ids=range(8),
)
def test_each_form_gives_the_same_sentences(write, name, content):
    assert read(write(name, content)) == read(pd.DataFrame(TAGGED)) == TAGGED


def test_json_lines_and_parquet_are_tables(tmp_path):
    REVIEWS.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    pl.DataFrame(REVIEWS.to_dict("list")).write_parquet(tmp_path / "a.parquet")
    pl.DataFrame(TAGGED).write_parquet(tmp_path / "lists.parquet")
    assert read(tmp_path / "a.jsonl") == read(tmp_path / "a.parquet") == REVIEW_ROWS
    assert read(tmp_path / "lists.parquet") == TAGGED


@pytest.mark.parametrize("columns", [{"tokens": "2", "labels": "3"}, {"text": "2", "label": "3"}])
def test_the_columns_of_a_conll_file_can_be_named(write, columns):
    file = write("a.iob2", "1\tI\tPRON\tann\n2\tdo\tAUX\t-\n3\tn't\tPART\t-\n")
    assert read(file, **columns) == TAGGED[:1]


def test_two_columns_of_text_are_joined_by_a_space():
    pairs = pd.DataFrame({"first": ["It was", "It"], "second": ["lively, I think.", "was dull."]})
    assert read(pairs.assign(label=[1, 0]), text="first+second") == REVIEW_ROWS


def test_blank_texts_and_tokens_are_left_out_and_counted(write):
    left_out = Counter()
    assert read(write("a.csv", REVIEWS.to_csv(index=False) + ",0\n"), left_out) == REVIEW_ROWS
    with_blank = [{"tokens": ["I", " ", "do", "n't"], "labels": ["PRON", "X", "AUX", "PART"]}]
    assert read(pd.DataFrame(with_blank), left_out) == TAGGED[:1]
    assert left_out == {"blank texts": 1, "blank tokens": 1}


def test_a_label_means_the_same_however_it_is_spelt(write):
    file = write("a.csv", "text,label\na,1\nb,1.0\nc,True\nd,0.0\ne,-100.0\nf,-1\n")
    assert [row["label"] for row in read(file)] == ["1", "1", "1", "0", "_", "-1"]


WORDS = st.sampled_from(["the", "it's", '"so"', "a,b", "NA", "null", "1.0", "007", "é", "[", "]"])
LABEL_SETS = st.sampled_from(
    [[0, 1, -100], [0.0, 1.0, 2.5], [True, False], ["NA", "None", "_"], ["B-X", "O"], [1, "1.0", 0]]
)


@st.composite
def tasks(draw):
    """Draw a DataFrame of labelled texts or of labelled tokens. Its first row is always scored."""
    label_set = draw(LABEL_SETS)
    labels = st.sampled_from(label_set)
    sentences = draw(st.lists(st.lists(WORDS, min_size=1, max_size=4), max_size=4))
    if draw(st.booleans()):
        rows = [(" ".join(words), draw(labels)) for words in sentences]
        return pd.DataFrame([("the", label_set[0]), *rows], columns=["text", "label"])
    rows = [(words, [draw(labels) for _ in words]) for words in sentences]
    return pd.DataFrame([(["the"], label_set[:1]), *rows], columns=["tokens", "labels"])


@settings(max_examples=40)
@given(task=tasks(), index=st.booleans())
def test_a_task_is_the_same_as_a_dataframe_and_as_its_csv(tmp_path_factory, task, index):
    file = tmp_path_factory.mktemp("task") / "task.csv"
    task.to_csv(file, index=index)
    assert read(file) == read(task)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "tokens,labels\na b,X Y\na b,X\n", "a.csv, line 3: 2 tokens have 1 labels"),
        ("a.csv", "text,label\ngood,pos\nfine,\n", "a.csv, line 3: a label is blank"),
        ("a.csv", "text,label\ngood,pos\nfine,Pos\n", "a.csv, line 3: the labels 'pos' and 'Pos'"),
        ("a.conll", "a\tO\n\nb\to\n", "a.conll, line 3: the labels 'O' and 'o' differ only"),
        ("a.csv", "review,label\ngood,pos\n", 'needs the columns text and label.*columns={"text"'),
        ("a.tsv", "sentence\tclass\nIt was good, yes\tpos\n", 'columns={"text"'),
        ("a.tsv", "ab01\t1\t\tIt was good, yes.\nab01\t0\t\tIt was bad.\n", "no header"),
        ("a.csv", "text,label\nso good,\"['O', 'O']\"\n", "line 2.*a text has one label"),
        ("a.csv", "text,label\ngood,1\nfine,NA\n", "'NA' among numbers marks a missing label"),
        ("a.csv", "text,label\ngood,_\n", "no text with a label to score"),
        ("a.conll", "a\tX\nb\n", "a.conll, line 2: CoNLL has a token and its label"),
        ("a.txt", "text,label\ngood,pos\n", "line 1.*a table's name ends in .csv"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


@pytest.mark.parametrize("targets", [np.arange(26) / 5, np.arange(18, 80), np.arange(50) ** 2])
def test_a_regression_task_is_refused(targets):
    with pytest.raises(InputError, match="regression task"):
        read(coin_tosses(300).assign(label=np.resize(targets, 300)))


@pytest.mark.parametrize("classes", [np.arange(1, 11) / 2, np.arange(77)])
def test_half_stars_and_numbered_classes_are_no_regression(classes):
    rows = read(coin_tosses(300).assign(label=np.resize(classes, 300)))
    assert len(count_labels(rows)) == len(classes)


def test_no_sentence_is_in_two_splits_and_a_sorted_file_is_held_out_at_random():
    rows = read(pd.concat([coin_tosses()] * 2).sort_values("label"))
    left_out = Counter()
    splits = split_examples(rows, None, left_out)
    texts = [{tuple(row["tokens"]) for row in split} for split in splits.values()]
    assert sum(map(len, texts)) == len(set().union(*texts)) == 150
    assert sum(map(len, splits.values())) + left_out.total() == 300
    assert {row["label"] for row in splits["test"]} == {"0", "1"}


def test_a_repeated_test_sentence_counts_once():
    test = pd.concat([coin_tosses(170)[150:]] * 10)
    left_out = Counter()
    splits = split_examples(read(coin_tosses()), read(test), left_out)
    assert len(splits["test"]) == 20
    assert +left_out == {"repeats of a test sentence": 180}


@pytest.mark.parametrize(("trained", "tested"), [([0, 1], 18), ([0, 1, -1], 20)])
def test_minus_one_is_left_out_only_if_training_lacks_it(trained, tested):
    train = coin_tosses().assign(label=np.resize(trained, 150))
    test = coin_tosses(170)[150:].assign(label=[-1, -1] + [0, 1] * 9)
    left_out = Counter()
    splits = split_examples(read(train), read(test), left_out)
    assert len(splits["test"]) == tested
    assert left_out["test sentences with the label '-1', which training lacks"] == 20 - tested


def test_a_token_whose_label_training_lacks_is_not_scored():
    test = read(long_words(170)[150:])
    test[0]["labels"][0] = "medium"
    left_out = Counter()
    splits = split_examples(read(long_words()), test, left_out)
    assert count_labels(splits["test"]).total() == 20 * 6 - 1
    assert +left_out == {"test tokens with the label 'medium', which training lacks": 1}


def test_labels_that_differ_in_case_between_training_and_test_are_refused():
    train = read(coin_tosses().assign(label=["pos", "neg", "mixed"] * 50))
    test = read(coin_tosses(30).assign(label=["Pos", "neg", "mixed"] * 10))
    with pytest.raises(InputError, match="training and test data: the labels 'pos' and 'Pos'"):
        split_examples(train, test, Counter())


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_named_column_may_be_in_any_one_of_several_tables(place):
    layout = Layout({"text": "review"})
    tables = [REVIEWS] * 3
    with pytest.raises(InputError, match="no column review"):
        open_sources(tables, layout)
    tables[place] = REVIEWS.rename(columns={"text": "review"})
    for source in open_sources(tables, layout):
        assert read_examples(source, layout) == REVIEW_ROWS
