"""A user's table, from a file or a DataFrame: the columns that we know, and all the others."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from ..data.lines import File, Lines, name_of, read_lines
from ..data.tables import DELIMITERS, HEADER_WITHIN, Table, read_table
from ..errors import InputError

Source = str | File | pd.DataFrame
Names = Mapping[str, Sequence[str]]  # each of our columns, with the headers that it may have


class Frame(Table):
    """A DataFrame's cells, in their own types. Its rows are numbered from 1."""

    def _as_text(self, column: str) -> Table:
        cells = self.cells[[column]].astype("string").fillna("").astype(str)
        return Table(self.file, cells, self.headers)

    def refuse_value(self, column: str, bad: pd.Series, cause: str) -> None:
        if bad.any():
            self._as_text(column).refuse_value(column, bad, cause)

    def labels(self, column: str) -> pd.Series:
        return self._as_text(column).labels(column)

    def ids(self, column: str) -> pd.Series:
        replace(self, cells=self.cells[[column]].drop_duplicates())._as_text(column).ids(column)
        return self[column]

    def numbers(self, column: str, *, required: bool = False, signed: bool = False) -> pd.Series:
        if not pd.api.types.is_any_real_numeric_dtype(self[column]):
            return self._as_text(column).numbers(column, required=required, signed=signed)
        values = self[column].astype(float)
        self.refuse_value(column, np.isinf(values) | (values.isna() & required), "not a number")
        self.refuse_value(column, (values < 0) & (not signed), "but cannot be negative")
        return values


def key(header: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(header).strip().lower())


def whole_table(
    source: Source,
    what: str,  # a DataFrame is called this
    names: Names,
    required: Sequence[str],
    given: Mapping[str, str] | None = None,  # headers that the user names; they come first
    *,
    others: bool = True,
    encoding: str = "utf-8",
    lines: Lines | None = None,  # the file's, where it has been opened already
) -> Table:
    """Our columns get our names, and `headers` has their own. The others keep theirs."""
    given = given or {}
    names = {ours: [given.get(ours, ""), *headers] for ours, headers in names.items()}
    if isinstance(source, pd.DataFrame):
        header = list(source.columns)
    else:
        source = Path(source) if isinstance(source, str) else source
        header, lines = _header(source, names, lines or read_lines(source, encoding))
    free = {key(cell): cell for cell in header if key(cell)}
    found = {}
    for ours in sorted(names, key=lambda ours: ours not in given):
        if theirs := next((key(name) for name in names[ours] if key(name) in free), None):
            found[ours] = free.pop(theirs)
    if others:
        found |= {f"{cell}_given" if cell in names else cell: cell for cell in free.values()}
    absent = {ours: given.get(ours, ours) for ours in required if ours not in found}
    if not isinstance(source, pd.DataFrame):
        return read_table(
            source, required, [ours for ours in found if ours not in required],
            names=found | absent, encoding=encoding, lines=lines,
        )  # fmt: skip
    if absent:
        raise InputError.at(what, None, f"no column {', '.join(absent.values())}")
    if source.empty:
        raise InputError.at(what, None, "it is empty")
    if twice := [cell for cell in found.values() if header.count(cell) > 1]:
        raise InputError.at(what, None, f"two columns are named {twice[0]}")
    cells = source[list(found.values())].set_axis(list(found), axis=1)
    return Frame(what, cells.set_axis(range(1, len(cells) + 1)), found)


def check_given(given: Mapping[str, str], known: Iterable[str], tables: Sequence[Table]) -> None:
    """Each column that the user names must be one of ours, and be in one of the tables."""
    for ours, theirs in given.items():
        if ours not in known:
            raise InputError(f"column {ours}={theirs}: {ours} is not one of {', '.join(known)}")
        if not any(key(table.headers.get(ours)) == key(theirs) for table in tables):
            raise InputError.at(tables[0].file, None, f"no column {theirs}")


def _header(file: File, names: Names, lines: Lines) -> tuple[list[str], Lines]:
    """Of the top rows, the first with the most of our columns; and the lines, none used up."""
    if file.name.lower().endswith(".xlsx"):
        try:
            with file.open("rb") as stream:
                book = CalamineWorkbook.from_filelike(stream)
        except (CalamineError, OSError) as error:
            cause = f"it cannot be read as a workbook ({error})"
            raise InputError.at(name_of(file), None, cause) from None
        sheets = (book.get_sheet_by_name(name) for name in book.sheet_names)
        top_rows = (row for sheet in sheets for row in sheet.to_python(nrows=HEADER_WITHIN))
        rows = [[str(cell) for cell in row] for row in top_rows]
    else:
        top = list(islice(lines, HEADER_WITHIN))
        lines = chain(top, lines)
        rows = [
            next(csv.reader([line[: 2**20]], delimiter=mark, skipinitialspace=True), [])
            for _, line in top
            for mark in DELIMITERS
        ]
    known = {key(name) for headers in names.values() for name in headers} - {""}
    header = max(rows, key=lambda row: len(known & set(map(key, row))), default=[])
    return [cell.strip() for cell in header], lines
