"""A table's cells as text, ids and numbers, with errors that name the line."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.lists import has_printed_lists, items_of
from gazenlp.tables.values import BLANK, distinct_cells, factorize_values, spelling_of, value_of

# A CSV file's columns are read as categoricals, whose categories get this name. `Table.plain` turns
# only those back into strings, and leaves the categorical columns of a user's DataFrame alone.
FILE_CATEGORIES = "as read"
# These cells mean "not known" in a column of numbers. In a column of words they are words.
MISSING = frozenset({"", ".", "na", "n/a", "#n/a", "nan", "null"})
LARGEST_EXACT_FLOAT = 2**53
_FORMULA_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"]
_FAILED_FORMULA = "which is a formula that failed; correct it, or clear the cell"
# A long id that went through a float, in pandas or a spreadsheet, such as 1.23457E+17.
_ROUNDED_ID = re.compile(r"\d{16,}\.0|\d(\.\d+)?[eE]\+(1[1-9]|[2-9]\d)")


@dataclass
class Table:
    """The rows of a user's table, with what an error message needs to point at one of them.

    A file's cells are strings, and a DataFrame's keep their types. The index of `cells` is the line
    that each row starts on, or for several files the file and the line. A DataFrame's rows count
    as lines from 1.
    """

    file: str
    cells: pd.DataFrame
    headers: Mapping[str, str]  # what the file calls each of our columns
    unused: Sequence[str] = ()  # the file's headers that are not those of our columns

    def __getitem__(self, column: str) -> pd.Series:
        return self.cells[column]

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def where(self, rows: Any) -> Table:
        """Return the table with only the rows that this mask picks."""
        return replace(self, cells=self.cells[rows])

    def assign(self, **columns: Any) -> Table:
        """Return the table with these columns added or replaced."""
        return replace(self, cells=self.cells.assign(**columns))

    def plain(self) -> Table:
        """Return the table with strings in place of the categories that a file is read as."""
        string_types = {
            name: str
            for name, column in self.cells.items()
            if column.dtype == "category" and column.cat.categories.name == FILE_CATEGORIES
        }
        if not string_types:
            return replace(self, cells=self.cells.copy(deep=False))
        return replace(self, cells=self.cells.astype(string_types))

    # Refusals

    def need(self, *columns: str, advice: str = "") -> None:
        """Raise an `InputError` unless the table has all these columns."""
        absent = [column for column in columns if column not in self]
        if not absent:
            return
        cause = f"no column {', '.join(absent)}"
        raise InputError.at(self.file, None, f"{cause}; {advice}" if advice else cause)

    def refuse(self, bad: Any, cause: str, advice: str = "") -> None:
        """Raise an `InputError` that names the first row that the mask `bad` picks, if any.

        `cause` may show that row's cells, as in "{word}". `advice` is appended as it is.
        """
        if not np.any(bad):
            return
        row = self.cells.iloc[[np.argmax(bad)]].astype(object).iloc[0]
        file, line = row.name if isinstance(row.name, tuple) else (self.file, row.name)
        raise InputError.at(file, line, cause.format_map(row.fillna("")) + advice)

    def refuse_value(self, column: str, bad: Any, cause: str) -> None:
        """Refuse the first bad row with the message "HEADER is 'CELL', CAUSE"."""
        if np.any(bad):
            header = self.headers.get(column, column)
            table = self.assign(header=header, value=self.text(column))
            table.refuse(bad, "{header} is {value!r}, ", cause)

    def refuse_errors(self, *columns: str) -> None:
        """Refuse #N/A and its like in those of these columns that the table has.

        This is for columns in which a missing value has a meaning, such as "off the text".
        """
        for column in columns:
            if column in self and not pd.api.types.is_numeric_dtype(self[column]):
                self.refuse_value(column, self[column].isin(_FORMULA_ERRORS), _FAILED_FORMULA)

    # Text, which is compared as it is spelt

    def spellings(self, column: str) -> tuple[np.ndarray, pd.Series]:
        """Return a code for each row, and the distinct spellings that the codes index.

        A check of the spellings is much faster than a check of every row.
        """
        codes, cells = self[column].factorize()
        spellings = pd.Series(np.asarray(cells)).convert_dtypes().astype(str)
        if (codes < 0).any():  # a missing cell has the code -1, which indexes the last spelling
            spellings[len(spellings)] = BLANK
        return codes, spellings.str.normalize("NFC").str.strip()

    def text(self, column: str) -> pd.Series:
        """Return a column as strings, with "" for a missing cell."""
        codes, spellings = self.spellings(column)
        return pd.Series(spellings.array.take(codes), self.cells.index)

    def labels(self, column: str) -> pd.Series:
        """Return a column as strings, and refuse a blank cell."""
        text = self.text(column)
        self.refuse_value(column, text == BLANK, "but every row needs one")
        return text

    def lists(self, column: str) -> pd.Series:
        """Return each cell as a list of strings, such as a sentence's tokens.

        A cell is a list, or a list that was printed into a CSV file, or has spaces between its
        items. A blank cell is an empty list, and a missing item is "".
        """
        is_printed = has_printed_lists(self[column])
        items = [items_of(cell, is_printed) for cell in self[column]]
        lists = pd.Series(items, self.cells.index, dtype=object)
        header = self.headers.get(column, column)
        cause = f"{header} is not a whole list, as the other rows are; save the table as JSON lines"
        self.refuse(lists.isna(), "", advice=cause)  # as advice, braces in the header stay text
        return lists

    # Ids, labels and conditions, which are compared by value

    def values(self, column: str) -> pd.Series:
        """Return `value_of` each cell, so that `1` and `1.0` are both "1"."""
        codes, values = factorize_values(self[column])
        return pd.Series(values.array.take(codes), self.cells.index)

    def id_numbers(self, column: str) -> np.ndarray:
        """Number a column's ids from 0, by value and in the order of the rows.

        Refused are a blank, an id whose last digits were rounded away, and two ids that are so
        alike as to be a slip, such as `Ann` and `ann` or `7` and `07`. `1.1` and `1.10` are two
        ids.
        """
        cell_codes, cells = distinct_cells(self[column])

        def refuse_cells(bad_cells: Any, cause: str) -> None:
            if np.any(bad_cells):
                self.refuse_value(column, np.asarray(bad_cells)[cell_codes], cause)

        numbers, ids = pd.Index([value_of(cell) for cell in cells], dtype=str).factorize()
        refuse_cells((ids == BLANK)[numbers], "but every row needs one")
        refuse_cells(ids.isin(_FORMULA_ERRORS)[numbers], "which is a formula that failed")
        is_rounded = [bool(_ROUNDED_ID.fullmatch(spelling_of(cell))) for cell in cells]
        refuse_cells(is_rounded, "which has lost digits as a number; keep long ids as text")
        folded_ids = ids.str.normalize("NFKC").str.lower()
        is_slip = folded_ids.str.replace(r"^0+(?=\d)|\.0*$", "", regex=True).duplicated()
        cause = "but an earlier row spells it otherwise; give it one spelling"
        refuse_cells(is_slip[numbers], cause)
        return numbers[cell_codes]

    def ids(self, column: str) -> pd.Series:
        """Return a checked column of ids in its own type, each spelt as in its first row."""
        numbers = self.id_numbers(column)
        first_cells = self[column].array[first_rows(numbers)]
        return pd.Series(first_cells.take(numbers), self.cells.index, name=column)

    # Numbers

    def numbers(self, column: str, *, required: bool = False, signed: bool = False) -> pd.Series:
        """Return a column as floats, with NaN for a missing value.

        A missing value is refused if one is `required`, and a negative one unless it is `signed`.
        """
        if pd.api.types.is_any_real_numeric_dtype(self[column]):
            numbers = self[column].astype(float)
        else:
            numbers = self._parse_numbers(column)
        self.refuse_value(column, np.isinf(numbers) | (numbers.isna() & required), "not a number")
        if not signed:
            self.refuse_value(column, numbers < 0, "but cannot be negative")
        return numbers

    def _parse_numbers(self, column: str) -> pd.Series:
        """Parse a column of text, which may have decimal commas."""
        codes, spellings = self.spellings(column)
        has_comma = spellings.str.contains(",", regex=False)
        if has_comma.any():
            may_be_thousands = spellings.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}")
            has_point = spellings.str.contains(r"\d\.|\.\d")
            every_comma_is_ambiguous = may_be_thousands.equals(has_comma)
            if every_comma_is_ambiguous or has_point.any():
                cause = "whose comma may mark decimals or thousands; write 1234 or 1.234"
                self.refuse_value(column, has_comma.to_numpy()[codes], cause)
            spellings = spellings.str.replace(",", ".")
        numbers = pd.to_numeric(spellings, errors="coerce").astype(float)
        is_wrong = numbers.isna() & ~spellings.str.lower().isin(MISSING)
        self.refuse_value(column, is_wrong.to_numpy()[codes], "not a number")
        return pd.Series(numbers.to_numpy()[codes], self.cells.index)

    def milliseconds(self, column: str, *, required: bool = False) -> pd.Series:
        """Return a column of reading times, and refuse one that seems to be in another unit."""
        times = self.numbers(column, required=required)
        median = times[times > 0].median()
        if median < 5 or median > 30_000:
            cause = f"and its median is {median:g}: these are not ms; convert them to milliseconds"
            self.refuse_value(column, times > 0, cause)
        self._refuse_points_for_thousands(column, times)
        return times

    def _refuse_points_for_thousands(self, column: str, times: pd.Series) -> None:
        """Refuse a column whose only fractions look like 1.240, which may mean 1240 ms."""
        is_short = times.between(1, 100, inclusive="left")
        is_fraction = np.floor(times) < times
        if not is_short.any() or (is_fraction & ~is_short).any():
            return
        short_times = self.where(is_short)
        short_times = short_times.where(~short_times[column].duplicated())
        text = short_times.text(column).str.replace(",", ".")
        has_decimals = text.str.contains(r"\.(?:\d*[1-9]|000)")
        may_be_thousands = has_decimals & text.str.fullmatch(r"[1-9]\.\d{1,3}|[1-9]\d\.\d{3}")
        every_point_is_ambiguous = may_be_thousands.equals(has_decimals)
        if every_point_is_ambiguous:
            cause = "whose point may mark thousands; write 1240 for 1.240"
            short_times.refuse_value(column, may_be_thousands, cause)

    def integers(self, column: str) -> pd.Series:
        """Return a column of whole numbers from 0, none of which may be missing."""
        numbers = self.numbers(column, required=True)
        is_wrong = (numbers % 1 != 0) | (numbers > LARGEST_EXACT_FLOAT)
        self.refuse_value(column, is_wrong, "not a whole number")
        return numbers.astype(np.int64)


def joined(tables: Sequence[Table]) -> Table:
    """Join the rows of several files or sheets, so that an error can still name each one."""
    if len(tables) == 1:
        return tables[0]
    parts = []
    for table in tables:
        names_its_files = table.cells.index.nlevels > 1
        parts.append(table.cells if names_its_files else pd.concat({table.file: table.cells}))
    return replace(tables[0], cells=pd.concat(parts))


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Join two arrays of whole numbers into keys that sort by the first, and then by the second."""
    return first * 2**32 + second


def first_rows(numbers: np.ndarray) -> np.ndarray:
    """Tell whether each row is the first with its number.

    Each new number must be higher than all before it, as those of `pandas.factorize` are.
    """
    highest = np.maximum.accumulate(numbers)
    is_first = highest >= 0
    is_first[1:] &= highest[1:] > highest[:-1]
    return is_first


def changes(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Tell whether each row has another value than the first row of its group."""
    return values != values[_first_row_of_group(groups)]


def constant_within(cells: pd.DataFrame, groups: np.ndarray) -> list[str]:
    """Return the names of the columns whose value never changes within a group of rows.

    Cells are compared by `value_of`, and a blank differs from every other value.
    """
    first_row = _first_row_of_group(groups)
    return [name for name, column in cells.items() if _is_constant(column, first_row)]


def _first_row_of_group(groups: np.ndarray) -> np.ndarray:
    """Return for each row the number of the first row of its group."""
    group_numbers, _ = pd.factorize(groups)
    return np.flatnonzero(first_rows(group_numbers))[group_numbers]


def _is_constant(column: pd.Series, first_row: np.ndarray) -> bool:
    """Tell whether each row has the value of the row that `first_row` gives for it."""
    if column.dtype == object:
        column = column.map(spelling_of)
    codes, _ = column.factorize()
    is_respelt = codes != codes[first_row]
    if not is_respelt.any():
        return True
    # One example settles most columns, and spares finding the value of every cell.
    example = np.argmax(is_respelt)
    if value_of(column.iloc[example]) != value_of(column.iloc[first_row[example]]):
        return False
    codes, _ = factorize_values(column)
    return bool((codes == codes[first_row]).all())
