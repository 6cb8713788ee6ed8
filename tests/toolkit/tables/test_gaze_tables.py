"""The gaze table as people save it, and as they get it wrong."""

import gzip
import io
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazenlp import InputError
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.tables.cells import read_table

CLEAN = """reader,text,position,word,first_pass,total
a,1,1,NA,100.5,200
a,1,2,null,0,0
a,1,3,None,,
a,1,4,café,90,90
"""


def read_gaze_file(path, encoding="utf-8"):
    return corpus_gaze(CorpusFiles([path], "table", encoding), Origin(), Counter())


def workbook():
    stream = io.BytesIO()
    frame = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values="")
    frame.to_excel(stream, index=False, startrow=2)
    return stream.getvalue()


SAVED_FORMS = {
    "bom.csv": "\ufeff" + CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "decimal_commas.csv": CLEAN.replace(",", ";").replace(".", ","),
    "capitals.csv": CLEAN.replace("reader,text", "Reader, TEXT").replace("first_p", "First P"),
    "title.csv": "My study, 2024\n\n" + CLEAN,
    "blank_rows.csv": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "spaces.csv": CLEAN.replace("null", ' "null" ').replace(",", ", "),
    "two_files_in_one.csv": CLEAN.replace("a,1,3", "\ufeff" + CLEAN.split()[0] + "\na,1,3"),
    "missing.csv": CLEAN.replace("None,,", "None,.,NA"),
    "decomposed.csv": CLEAN.replace("é", "e\u0301"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "book.xlsx": workbook(),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_an_ordinary_file_reads_like_a_clean_one(write, name):
    clean = read_gaze_file(write("clean.csv", CLEAN))
    assert clean["word"].tolist() == ["NA", "null", "None", "café"]
    assert clean["first_pass"].fillna(-1).tolist() == [100.5, 0, -1, 90]
    pd.testing.assert_frame_equal(read_gaze_file(write(name, SAVED_FORMS[name])), clean)


def test_an_encoding_is_given_and_never_guessed(write):
    path = write("a.csv", CLEAN.encode("cp1252"))
    assert read_gaze_file(path, "cp1252")["word"].iloc[-1] == "café"
    with pytest.raises(InputError, match=r"a\.csv, line 5: it is not utf-8 text"):
        read_gaze_file(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (CLEAN.splitlines()[0], "there are no rows"),
        (CLEAN.replace(",total", ",sum"), "no column total"),
        (CLEAN.replace("90,90", "90,-90"), "line 5: total is '-90', but cannot be negative"),
        (CLEAN.replace("90,90", "91,90"), "line 5: first_pass is '91', which is above the total"),
        (CLEAN.replace("90,90", "90,slow"), "line 5: total is 'slow', not a number"),
        (CLEAN.replace("90,90", '90,"1,234"'), "line 5: .* decimals or thousands"),
        (CLEAN.replace("90,90", "90"), "line 5: it has 5 cells"),
        (CLEAN.replace("90,90", "90,90,9"), "line 5: it has 7 cells"),
        (CLEAN.replace("NA", '"N\nA"').replace("90,90", "9,x"), "line 6: total is 'x'"),
        (CLEAN.replace("café", '"café'), "line 5: a quotation mark is not closed"),
        (CLEAN + "a,1,2,null,0,0\n", "line 6: a second row for reader a, text 1, position 2"),
        (CLEAN + "A,1,5,a,0,0\n", "line 6: reader is 'A', but an earlier row spells it otherwise"),
        (CLEAN + "b,1,2,other,0,0\n", "line 6: text 1, position 2 is 'other' here"),
    ],
)
def test_bad_input_is_named_by_file_line_and_cause(write, content, message):
    with pytest.raises(InputError, match=rf"bad\.csv.* {message}"):
        read_gaze_file(write("bad.csv", content))


def test_lines_are_counted_across_pieces_and_cells(write, monkeypatch):
    monkeypatch.setattr("gazenlp.lines.PIECE_SIZE", 20)
    rows = "".join(f'{row},"one\n\ntwo, ""three"""\n\n' for row in range(9))
    cells = read_table(write("a.csv", f"id,note\n{rows}"), ["id", "note"]).cells
    assert cells.index.tolist() == list(range(2, 38, 4))
    assert set(cells["note"]) == {'one\n\ntwo, "three"'}


def test_a_cut_off_gzip_file(write):
    with pytest.raises(InputError, match="cut off"):
        read_gaze_file(write("a.csv.gz", gzip.compress(CLEAN.encode())[:-12]))


CELL = st.text("ab ,;\t\"'é1.\n", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELL, CELL), min_size=1), st.sampled_from(",;"))
def test_any_cells_come_back_as_written(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    pd.DataFrame(rows, columns=["source", "target"]).to_csv(path, sep=delimiter, index=False)
    assert read_table(path, ["source", "target"]).cells.values.tolist() == list(map(list, rows))


@given(st.binary(max_size=60) | st.text('a1,;"\n\t-.', max_size=60).map(str.encode))
def test_any_bytes_are_read_or_refused_in_one_line(tmp_path_factory, tail):
    path = tmp_path_factory.getbasetemp() / "bytes.csv"
    path.write_bytes(CLEAN.encode() + tail)
    try:
        assert len(read_gaze_file(path)) >= 4
    except InputError as error:
        assert "bytes.csv, line " in str(error)
        assert "\n" not in str(error)
