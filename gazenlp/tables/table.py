"""A table's cells as ids and numbers, with errors that name the line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError

READ = "as read"  # the name of a file's categories, which tells them from a user's own
MISSING = frozenset({"", ".", "na", "n/a", "#n/a", "nan", "null"})  # as numbers, never as words


@dataclass
class Table:
    """A file's cells are strings, and a DataFrame's keep their types.

    The index is the line that each row starts on, or for several files the file and the line.
    A DataFrame's rows count as lines from 1.
    """

    file: str
    cells: pd.DataFrame
    headers: Mapping[str, str]  # what the file calls each of our columns
    unused: Sequence[str] = ()  # its other headers

    def __getitem__(self, column: str) -> pd.Series:
        return self.cells[column]

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def where(self, rows: Any) -> Table:
        return replace(self, cells=self.cells[rows])

    def assign(self, **columns: Any) -> Table:
        return replace(self, cells=self.cells.assign(**columns))

    def plain(self) -> Table:
        """With strings in place of the categories that a file's cells are read as."""
        read = [
            n
            for n, c in self.cells.items()
            if c.dtype == "category" and c.cat.categories.name == READ
        ]
        return replace(self, cells=self.cells.astype(dict.fromkeys(read, str)))

    def need(self, *columns: str, advice: str = "") -> None:
        if absent := ", ".join(column for column in columns if column not in self):
            raise InputError.at(self.file, None, f"no column {absent}; {advice}".strip("; "))

    def refuse(self, bad: Any, cause: str, advice: str = "") -> None:
        """Stop at the first bad row. `cause` may name its cells, as in "{word}"."""
        if np.any(bad):
            row = self.cells.iloc[[np.argmax(bad)]].astype(object).iloc[0]
            file, line = row.name if isinstance(row.name, tuple) else (self.file, row.name)
            raise InputError.at(file, line, cause.format_map(row.fillna("")) + advice)

    def refuse_value(self, column: str, bad: Any, cause: str) -> None:
        if np.any(bad):
            shown = self.assign(header=self.headers.get(column, column), value=self.text(column))
            shown.refuse(bad, "{header} is {value!r}, ", cause)

    def spellings(self, column: str) -> tuple[np.ndarray, pd.Series]:
        """For each row the number of its spelling, and the spellings. Each is checked just once."""
        codes, distinct = self[column].factorize()
        spelt = pd.Series(np.asarray(distinct)).convert_dtypes().astype(str)
        if (codes < 0).any():  # a missing value has the number -1, which is that of the last
            spelt[len(spelt)] = ""
        return codes, spelt.str.normalize("NFC").str.strip()

    def text(self, column: str) -> pd.Series:
        codes, spelt = self.spellings(column)
        return pd.Series(spelt.array.take(codes), self.cells.index)

    def labels(self, column: str) -> pd.Series:
        """Text that is never empty."""
        text = self.text(column)
        self.refuse_value(column, text == "", "but every row needs one")
        return text

    def id_numbers(self, column: str) -> np.ndarray:
        """Ids numbered from 0. Two that are so alike as to be a slip are refused: Ann, ann."""
        codes, spelt = self.spellings(column)
        self.refuse_value(column, (spelt == "").to_numpy()[codes], "but every row needs one")
        plain = spelt.str.normalize("NFKC").str.lower()
        alike = plain.str.replace(r"^0+(?=\d)|\.0*$", "", regex=True).duplicated()
        cause = "but an earlier row spells it otherwise; give it one spelling"
        self.refuse_value(column, alike.to_numpy()[codes], cause)
        return codes

    def ids(self, column: str) -> pd.Series:
        self.id_numbers(column)
        return self[column]

    def numbers(self, column: str, *, required: bool = False, signed: bool = False) -> pd.Series:
        """Floats, with NaN for a missing value."""
        numeric = pd.api.types.is_any_real_numeric_dtype(self[column])
        values = self[column].astype(float) if numeric else self._parsed(column)
        self.refuse_value(column, np.isinf(values) | (values.isna() & required), "not a number")
        self.refuse_value(column, (values < 0) & (not signed), "but cannot be negative")
        return values

    def _parsed(self, column: str) -> pd.Series:
        codes, spelt = self.spellings(column)
        commas = spelt.str.contains(",", regex=False)
        unclear = spelt.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").equals(commas)
        if unclear or spelt.str.contains(r"\d\.|\.\d").any():
            cause = "whose comma may mark decimals or thousands; write 1234 or 1.234"
            self.refuse_value(column, commas.to_numpy()[codes], cause)
        values = pd.to_numeric(spelt.str.replace(",", "."), errors="coerce").astype(float)
        wrong = values.isna() & ~spelt.str.lower().isin(MISSING)
        self.refuse_value(column, wrong.to_numpy()[codes], "not a number")
        return pd.Series(values.to_numpy()[codes], self.cells.index)

    def milliseconds(self, column: str, *, required: bool = False) -> pd.Series:
        """Reading times, which are refused where they seem to be in another unit."""
        values = self.numbers(column, required=required)
        typical = values[values > 0].median()
        if typical < 5 or typical > 30_000:
            cause = f"and its median is {typical:g}: these are not ms; convert them to milliseconds"
            self.refuse_value(column, values > 0, cause)
        short = values.between(1, 100, "left")
        if short.any() and not ((np.floor(values) < values) & ~short).any():
            few = self.where(short)
            few = few.where(~few[column].duplicated())
            text = few.text(column).str.replace(",", ".")
            pointed = text.str.contains(r"\.(?:\d*[1-9]|000)")
            thousands = pointed & text.str.fullmatch(r"[1-9]\.\d{1,3}|[1-9]\d\.\d{3}")
            cause = "whose point may mark thousands; write 1240 for 1.240"
            few.refuse_value(column, thousands & thousands.equals(pointed), cause)
        return values

    def integers(self, column: str) -> pd.Series:
        values = self.numbers(column, required=True)
        self.refuse_value(column, (values % 1 != 0) | (values > 2**53), "not a whole number")
        return values.astype(np.int64)


def joined(tables: Sequence[Table]) -> Table:
    """The rows of several files or sheets, each of which an error can still name."""
    if len(tables) == 1:
        return tables[0]
    parts = [t.cells if t.cells.index.nlevels > 1 else pd.concat({t.file: t.cells}) for t in tables]
    return replace(tables[0], cells=pd.concat(parts))


def first_rows(numbers: np.ndarray) -> np.ndarray:
    """Whether each row is the first with its number. Numbers are given out in rising order."""
    return np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0


def changes(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Whether each row has another value than the first row of its group."""
    numbers = pd.factorize(groups)[0]
    return values != values[first_rows(numbers)][numbers]


def constant_within(cells: pd.DataFrame, groups: np.ndarray) -> list[str]:
    """The columns whose value never changes within a group."""
    columns = ((name, c.astype(str) if c.dtype == object else c) for name, c in cells.items())
    return [name for name, column in columns if not changes(column.factorize()[0], groups).any()]
