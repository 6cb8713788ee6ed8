"""When two cells hold the same value."""

import io

import numpy as np
import pandas as pd
import pytest

from gazenlp import InputError
from gazenlp.tables.table import Table, constant_within
from gazenlp.tables.values import factorize_values, find_lookalikes, value_of


def table_of(cells):
    return Table("ids.csv", pd.DataFrame({"id": cells}, index=range(1, len(cells) + 1)), {})


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        ("1", [1, 1.0, np.float32(1), "1", " 1.0 ", "1.00", "1,0", True, np.True_, "TRUE", "true"]),
        ("0", [0, -0.0, "0.0", False, "False"]),
        ("-100", [-100, -100.0, "-100.0"]),
        ("0.1", [0.1, np.float32(0.1), "0.1", "0,1"]),
        ("100000", [100_000, "1e+05"]),
        ("0.00001", [1e-5, "0.00001"]),
        ("", [None, np.nan, pd.NA, pd.NaT, "", "  "]),
        ("é", ["é", "e\u0301"]),
        ("12345678901234567891", [12345678901234567891, "12345678901234567891.0"]),
    ],
)
def test_a_value_is_the_same_however_it_is_spelt(value, cells):
    assert {value_of(cell) for cell in cells} == {value}


@pytest.mark.parametrize("cell", ["007", "1.10", "1e5", "1,000", "NA", "None", ".", "Pos", "+1"])
def test_codes_and_words_keep_their_spelling(cell):
    assert value_of(cell) == cell


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([1, None, 0, 1]),
        pd.Series([True, None, 1, "no"]),
        pd.Series([0.1, 2, 1e-7, 1e20], dtype="float32"),
        pd.Series([2**60, 2**60 + 1, None], dtype="Int64"),
        pd.Series([None, "a", "1.0", "1"], dtype="category"),
    ],
)
def test_a_column_has_the_values_of_the_csv_that_pandas_writes_from_it(column):
    csv = pd.DataFrame({"row": 1, "cell": column}).to_csv()
    saved = pd.read_csv(io.StringIO(csv), dtype=str, keep_default_na=False)["cell"]
    codes, values = factorize_values(column)
    saved_codes, saved_values = factorize_values(saved)
    assert codes.tolist() == saved_codes.tolist()
    assert values.tolist() == saved_values.tolist()


def test_labels_that_may_be_one_or_two_are_found():
    assert find_lookalikes(["pos", "neg", "pos", "Pos"]) == ("pos", "Pos")
    assert find_lookalikes(["7", "007"]) == ("7", "007")
    assert find_lookalikes(["0.5", "0.50"]) == ("0.5", "0.50")
    assert find_lookalikes(["1", "10", "-1", "a", "1"]) is None


def test_ids_are_numbered_by_value():
    table = table_of(["1", "1.1", "1.0", "1.10", "9007199254740992", "9007199254740993"])
    assert table.id_numbers("id").tolist() == [0, 1, 0, 2, 3, 4]
    assert table.ids("id").tolist()[:4] == ["1", "1.1", "1", "1.10"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["7", "007"], "spells it otherwise"),
        (["ann", "Ann"], "spells it otherwise"),
        ([1.0, np.nan], "every row needs one"),
        (["1", "1.23457E+17"], "lost digits"),
        ([1.0, float(2**53)], "lost digits"),
    ],
)
def test_ids_that_could_merge_two_things_are_refused(cells, cause):
    with pytest.raises(InputError, match=f"ids.csv, line 2: .*{cause}"):
        table_of(cells).id_numbers("id")


def test_a_column_is_constant_if_its_value_is():
    cells = pd.DataFrame({"respelt": ["1", "1.0", "2", "2"], "changed": ["1", "1.0", "2", "3"]})
    assert constant_within(cells, np.array([5, 5, 3, 3])) == ["respelt"]
