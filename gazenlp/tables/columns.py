"""A user's table, from a file or a DataFrame: the columns that we know, and all the others."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.cells import Quotes, Table, header_key, likeliest_header, read_table
from gazenlp.tables.lines import File, Lines, name_of, read_lines

Source: TypeAlias = str | File | pd.DataFrame
Names = Mapping[str, Sequence[str]]  # each of our columns, with the headers that it may have


class Layout(NamedTuple):
    """What the user says of a table."""

    columns: Mapping[str, str] | None = None  # its headers for our columns
    encoding: str = "utf-8"
    quotes: Quotes | None = None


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
        self._as_text(column).ids(column)
        return self[column]

    def numbers(self, column: str, *, required: bool = False, signed: bool = False) -> pd.Series:
        if not pd.api.types.is_any_real_numeric_dtype(self[column]):
            return self._as_text(column).numbers(column, required=required, signed=signed)
        values = self[column].astype(float)
        self.refuse_value(column, np.isinf(values) | (values.isna() & required), "not a number")
        self.refuse_value(column, (values < 0) & (not signed), "but cannot be negative")
        return values

    def milliseconds(self, column: str) -> pd.Series:
        values = self.numbers(column)
        plain = 5 <= values[values > 0].median() <= 30_000
        return values if plain else self._as_text(column).milliseconds(column)


def numbered(table: Table, column: str) -> tuple[np.ndarray, pd.Series]:
    """For each row its id's number, and the ids. Each is checked once, which saves much time."""
    codes = pd.factorize(np.asarray(table[column]), use_na_sentinel=False)[0]
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    return codes, replace(table, cells=table.cells.iloc[firsts]).ids(column)


def whole_table(
    source: Source,
    what: str,  # a DataFrame is called this
    names: Names,
    required: Sequence[str],
    layout: Layout,
    *,
    others: bool = True,
    hints: Mapping[str, str] | None = None,  # for columns of ours, what a header meant for one has
    lines: Lines | None = None,  # the file's, where it has been opened already
) -> Table:
    """Our columns get our names, and `headers` has their own. The others keep theirs."""
    given = layout.columns or {}
    names = {ours: [given.get(ours, ""), *headers] for ours, headers in names.items()}
    if isinstance(source, pd.DataFrame):
        header = list(source.columns)
    else:
        source = Path(source) if isinstance(source, str) else source
        what = name_of(source)
        lines = lines or read_lines(source, layout.encoding)
        header, lines = likeliest_header(source, chain(*names.values()), lines)
    free = {header_key(cell): cell for cell in header if header_key(cell)}
    found = {}
    for ours in sorted(names, key=lambda ours: ours not in given):
        if theirs := next((key for key in map(header_key, names[ours]) if key in free), None):
            found[ours] = free.pop(theirs)
    absent = {ours: given.get(ours, ours) for ours in required if ours not in found}
    for ours, pattern in (hints or {}).items():
        meant = [cell for plain, cell in free.items() if re.search(pattern, plain)]
        if meant and not absent and ours not in {*found, *given}:
            cause = f"column {meant[0]} is not used; if it is the {ours}, give --column {ours}="
            warnings.warn(f"{what}: {cause}{meant[0]}", stacklevel=2)
    if others:
        found |= {f"{cell}_given" if cell in names else cell: cell for cell in free.values()}
    found = dict(sorted(found.items(), key=lambda pair: header.index(pair[1])))
    if not isinstance(source, pd.DataFrame):
        optional = [ours for ours in found if ours not in required]
        options: Any = {"encoding": layout.encoding, "quotes": layout.quotes, "lines": lines}
        return read_table(source, required, optional, names=found | absent, **options)
    if absent:
        raise InputError.at(what, None, f"no column {', '.join(absent.values())}")
    if source.empty:
        raise InputError.at(what, None, "it is empty")
    if twice := [cell for cell in found.values() if header.count(cell) > 1]:
        raise InputError.at(what, None, f"two columns are named {twice[0]}")
    cells = source[list(found.values())].set_axis(list(found), axis=1)
    return Frame(what, cells.set_axis(range(1, len(cells) + 1)), found)


def check_given(layout: Layout, known: Iterable[str], first: Table, *more: Table | None) -> None:
    """Each column that the user names must be one of ours, and be in one of the tables."""
    tables = [first, *filter(None, more)]
    for ours, theirs in (layout.columns or {}).items():
        if ours not in known:
            raise InputError(f"column {ours}={theirs}: {ours} is not one of {', '.join(known)}")
        if not any(header_key(table.headers.get(ours)) == header_key(theirs) for table in tables):
            raise InputError.at(first.file, None, f"no column {theirs}")


def need(table: Table, *columns: str, hint: str = "") -> None:
    if absent := [column for column in columns if column not in table.cells]:
        raise InputError.at(table.file, None, f"no column {', '.join(absent)}; {hint}".strip("; "))
