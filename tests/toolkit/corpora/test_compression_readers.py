"""Each layout of a compression corpus, and the alignment of a compression with its source."""

import gzip
import json
from itertools import compress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazenlp import InputError
from gazenlp.corpora.alignment import align

SOURCE = "The old dog slept ."
COMPRESSION = "the dog slept ."
ROW = {"tokens": SOURCE.split(), "keep": [1, 0, 1, 1, 1]}


def google_record():
    """Return ROW as Google writes it, with the nodes of the tree out of order."""
    root = {"id": -1, "form": "ROOT"}
    words = [{"id": word_id, "form": form} for word_id, form in enumerate(ROW["tokens"], start=13)]
    nodes = [{"word": [root]}, {"word": words[2:]}, {"word": words[:2]}]
    edges = [{"child_id": word_id} for word_id in (13, 15, 16)]
    record = {
        "source_tree": {"node": nodes},
        "compression_untransformed": {"text": "The dog slept.", "edge": edges},
    }
    return json.dumps(record, indent=1)


@pytest.mark.parametrize(
    ("layout", "files"),
    [
        ("table", {"a.tsv": f"tokens\tkeep\n{SOURCE}\t1 0 1 1 1\n"}),
        ("conll", {"a": "The keep\nold DEL\ndog 0\nslept keep\n. keep\n\n"}),
        ("conll", {"a": "# id = 1\nThe keep\nold del\ndog keep\nslept keep\n. keep\n"}),
        ("parallel", {"a": f"{SOURCE}\n\n", "b": COMPRESSION}),
        ("google", {"a.json.gz": gzip.compress(google_record().encode())}),
    ],
)
def test_each_layout_gives_the_same_row(read_rows, write, layout, files):
    paths = [write(name, content) for name, content in files.items()]
    assert read_rows("compression", layout, *paths) == [ROW]


def test_the_columns_of_a_conll_file_can_be_named(read_rows, write):
    file = write("a", "1 Old del ADJ\n2 dogs keep NOUN\n")
    rows = read_rows("compression", "conll", file, columns={"tokens": "2", "keep": "3"})
    assert rows == [{"tokens": ["Old", "dogs"], "keep": [0, 1]}]
    with pytest.raises(InputError, match="no column kept to name"):
        read_rows("compression", "conll", file, columns={"tokens": "2", "kept": "3"})


def test_broadcast_gives_each_annotator_the_same_rows_in_both_layouts(
    read_rows, write, write_archive
):
    by_annotator = {1: COMPRESSION, 2: "dog slept", 3: SOURCE}
    document = f"<original id=d.0>{SOURCE}</original>\n<compressed id=d.0>{{}}</compressed>\n"
    members = {f"annotator{n}/d": document.format(text) for n, text in by_annotator.items()}
    archive = write_archive("a.tgz", members)
    summaries = [by_annotator[2], by_annotator[3], by_annotator[1]]
    lines = write("a.jsonl", json.dumps({"id": "d.0", "text": SOURCE, "summaries": summaries}))
    for annotator, compression in by_annotator.items():
        (row,) = read_rows("compression", "broadcast", archive, annotator=annotator)
        assert [row] == read_rows("compression", "broadcast_jsonl", lines, annotator=annotator)
        assert sum(row["keep"]) == len(compression.split())


def test_googles_own_record_agrees_with_the_table(read_rows, real):
    official = real("compression/google/official-record.json.gz")
    converted = real("compression/google/eval.tokens.tsv.gz")
    (row,) = read_rows("compression", "google", official)
    assert row == read_rows("compression", "table", converted)[0]


@pytest.mark.parametrize(
    ("layout", "texts", "message"),
    [
        ("table", ["tokens,keep\na b,1 0\na b,1"], "file0, line 3: 2 tokens have 1"),
        ("table", ["tokens,keep\na b,1 2"], "file0, line 2: keep is '1 2'"),
        ("parallel", ["a b\na b", "a\nb a"], "file1, line 2: .* no subsequence"),
        ("parallel", ["a b\na b", "a"], "file1, line 2: it has no sentence"),
        ("conll", ["a keep\nb maybe"], "file0, line 2: it needs a token and one"),
        ("conll", ["a keep", "\n"], "file1: it is empty"),
        ("google", ["{}"], "file0, line 1: it is not a record"),
        ("broadcast", ["no archive"], "file0: it is damaged"),
    ],
)
def test_a_bad_row_is_refused(read_rows, write, layout, texts, message):
    files = [write(f"file{number}", text) for number, text in enumerate(texts)]
    with pytest.raises(InputError, match=message):
        read_rows("compression", layout, *files)


def test_alignment_prefers_unbroken_stretches():
    assert align("the cat saw the dog".split(), "the dog".split()) == [0, 0, 0, 1, 1]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), min_size=1))
def test_alignment_finds_any_subsequence(labelled_tokens):
    source, keep = zip(*labelled_tokens, strict=True)
    compression = list(compress(source, keep))
    assert list(compress(source, align(source, compression))) == compression
