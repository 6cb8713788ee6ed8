"""The CSV that the commands write."""

import csv
import io

import numpy as np
import pandas as pd

from gazenlp.tables.output import csv_pieces


def written_cells(values, dtype=None):
    table = pd.DataFrame({"row": 0, "cell": pd.Series(values, dtype=dtype)})
    _, *rows = "".join(csv_pieces([table])).splitlines()
    return [row.removeprefix("0,") for row in rows]


def test_timestamps_keep_every_digit_and_small_fractions_get_seven():
    times = [12345678.5, 12345679.5, -123456.75, 1700000000.123456]
    assert written_cells([*times, 1 / 3, np.nan]) == [*map(str, times), "0.3333333", ""]


def test_whole_numbers_get_no_point():
    assert written_cells([200.0, np.nan, 1700000000123.0]) == ["200", "", "1700000000123"]


def test_long_ids_keep_every_digit_beside_a_blank():
    assert written_cells([2**60 + 1, None], "Int64") == [str(2**60 + 1), ""]


def test_categories_are_written_like_strings():
    cells = ["=a", None, "b,c", "", "-5"]
    assert written_cells(cells) == ["'=a", "", '"b,c"', "", "-5"]
    assert written_cells(cells, "category") == written_cells(cells)


def test_several_tables_get_one_header():
    table = pd.DataFrame({"=a": [1], "b": ["x"]})
    assert "".join(csv_pieces([table[:0], table, table])) == "'=a,b\n1,x\n1,x\n"


def test_any_text_comes_back_from_the_csv():
    cells = ['"so"', "a,b", "two\nlines", "a\rb", " ", "", "é"]
    table = pd.DataFrame({"row": 0, 'a "name", too': cells})
    header, *rows = csv.reader(io.StringIO("".join(csv_pieces([table])), newline=""))
    assert header == list(table.columns)
    assert [cell for _, cell in rows] == cells


def test_each_table_may_have_other_categories():
    tables = [pd.DataFrame({"word": [word]}, dtype="category") for word in ("Go", "on")]
    assert "".join(csv_pieces(tables)) == "word\nGo\non\n"
