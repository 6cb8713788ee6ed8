"""The table reader on each format: JSON lines, Parquet, workbooks, list cells and odd headers."""

import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from gazenlp import InputError
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout

NAMES = {name: [name] for name in ("text", "label", "tokens")}
LONG_ID = 2**60 + 1
ROWS = {"text": ["Go on.", "NA", None], "label": [LONG_ID, None, 0]}
TOKENS = [["It's", '"so"', ",", "New York"], ["a\\b", "é", "[", "]", "..."], [], ["1.0"]]


def read(source, required=(), columns=None, **options):
    return read_columns(source, "the table", NAMES, required, Layout(columns), **options)


def as_parquet(columns):
    stream = io.BytesIO()
    pl.DataFrame(columns).write_parquet(stream)
    return stream.getvalue()


def as_workbook(sheets, hidden=()):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def test_every_format_gives_the_same_cells(write):
    frame = pl.DataFrame(ROWS)
    sources = [
        frame,
        write("a.csv", frame.with_row_index().write_csv()),
        write("a.jsonl", frame.write_ndjson()),
        write("a.jsonl.gz", gzip.compress(frame.write_ndjson().encode())),
        write("a.parquet", as_parquet(ROWS)),
    ]
    for source in sources:
        table = read(source)
        assert table.text("text").tolist() == ["Go on.", "NA", ""]
        assert table.values("label").tolist() == [str(LONG_ID), "", "0"]


def test_json_lines_may_differ_in_their_keys_and_types(write):
    lines = '\ufeff{"label": 1.0}\r\n\r\n{"text": "a", "label": "x"}\n{"label": NaN}\n'
    table = read(write("a.jsonl", lines))
    assert table.values("label").to_dict() == {1: "1", 3: "x", 4: ""}
    assert table["text"].tolist() == ["", "a", ""]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: it is not one whole JSON object"),
        ("a.json", '[{"text": "a"}]', "line 1: it is not one whole JSON object"),
        ("a.jsonl", '{"text": "\\ud83d"}', "line 1: it is not one whole JSON object"),
        ("a.jsonl", "", "it is empty"),
        ("a.parquet", as_parquet(ROWS)[:-20], "it cannot be read as Parquet"),
        ("a.xlsx", "text,label\n", "it cannot be read as a workbook"),
        ("a.tsv", "ab01\t1\t\tIt was, well, fun.\nab01\t0\t*\tNo.\n", "line 1: it has no header"),
        ("a.tsv", "sentence\tclass\nIt was, well, fun.\t1\n", "line 1: no column text; if it"),
        ("a.csv", "Study, 2024\nsentence;class\nYes, sir.;1\n", "line 2: no column text; if it"),
    ],
    ids=range(9),
)
def test_a_refusal_gives_the_true_cause(write, name, content, message):
    with pytest.raises(InputError, match=rf"{name}\W+{message}") as refusal:
        read(write(name, content), ["text"])
    assert "\n" not in str(refusal.value)


def test_a_tsv_with_other_headers_is_split_at_its_tabs(write):
    table = read(write("a.tsv", "sentence\tclass\nIt was, well, fun.\t1\n"))
    assert table.unused == ["sentence", "class"]


def test_advice_names_only_an_argument_that_the_call_has():
    frame = pd.DataFrame({"sentence": ["a"]})
    with pytest.raises(InputError, match=r'give columns=\{"text": "NAME"\}$'):
        read(frame, ["text"])
    with pytest.raises(InputError, match=r"no column text$"):
        read(frame, ["text"], can_rename=False)


def test_lists_are_the_same_however_they_were_saved(write):
    frame = pd.DataFrame({"tokens": TOKENS})
    arrays = pd.DataFrame({"tokens": [np.array(tokens) for tokens in TOKENS]})
    numpy_strings = arrays.map(list)
    sources = [
        frame,
        arrays,
        pl.DataFrame({"tokens": TOKENS}),
        write("lists.csv", frame.to_csv()),
        write("arrays.csv", arrays.to_csv()),
        write("numpy_strings.csv", numpy_strings.to_csv()),
        write("a.jsonl", frame.to_json(orient="records", lines=True)),
        write("a.parquet", as_parquet({"tokens": TOKENS})),
    ]
    for source in sources:
        assert read(source).lists("tokens").tolist() == TOKENS


def test_lists_of_numbers_and_cells_with_spaces():
    printed = pd.DataFrame({"tokens": ["[   0\n -100]", "[1.0, None]", None]})
    assert read(printed).lists("tokens").tolist() == [["0", "-100"], ["1.0", ""], []]
    spaced = pd.DataFrame({"tokens": ["[ 1 ]", "[CLS] Go [SEP]"]})
    assert read(spaced).lists("tokens").tolist() == [["[", "1", "]"], ["[CLS]", "Go", "[SEP]"]]


@pytest.mark.parametrize("broken", [str(np.arange(2000)), "['a', 'b"])
def test_a_list_that_was_cut_short_is_refused(broken):
    table = read(pd.DataFrame({"tokens": ["['a']", "['b']", broken]}))
    with pytest.raises(InputError, match="line 3: tokens is not a whole list"):
        table.lists("tokens")


def test_prose_is_joined_by_a_space_and_ids_by_their_values(write):
    path = write("a.csv", "first,second\nGo on.,Stay.\ngo on.,\n")
    table = read(path, columns={"text": "first+second"}, prose=["text"])
    assert table["text"].tolist() == ["Go on. Stay.", "go on."]
    path = write("a.csv", "item,condition\n7.0,a\n7,a\n")
    assert read(path, columns={"text": "item+condition"})["text"].tolist() == ["7_a", "7_a"]


@pytest.mark.parametrize("cell", ["x^2", "x\x01", "x^"])
def test_a_first_cell_is_never_taken_for_compressed_data(write, cell):
    assert read(write("a.csv", f"text,label\n{cell},1\n"))["text"].tolist() == [cell]


@pytest.mark.parametrize("last_row", ["", '"c",3\n'], ids=["tidy", "quoted"])
def test_rows_keep_their_lines_whichever_way_a_piece_is_checked(write, last_row):
    table = read(write("a.csv", f"Title\ntext,label\na,1\nb,\n{last_row}"))
    assert table["label"].head(2).to_dict() == {3: "1", 4: ""}


def test_a_hidden_sheet_is_not_read(write):
    rows = [["text", "label"], ["a", 1]]
    path = write("a.xlsx", as_workbook({"old": rows, "new": rows}, hidden=["old"]))
    with pytest.warns(UserWarning, match="sheet old: it is not read, as it is hidden"):
        assert read(path)["text"].tolist() == ["a"]


def test_a_failed_formula_is_not_a_blank_cell(write):
    book = as_workbook({"s": [["text", "label"], ['a t="e"', None], ["b", "#N/A"]]})
    for path in (write("a.xlsx", book), write("a.csv", 'text,label\n"a t=""e""",\nb,#N/A\n')):
        table = read(path)
        assert table.cells.to_numpy().tolist() == [['a t="e"', ""], ["b", "#N/A"]]
        with pytest.raises(InputError, match="line 3: label is '#N/A', which is a formula"):
            table.refuse_errors("label", "absent")
