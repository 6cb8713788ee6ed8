"""Tables from CSV, TSV and xlsx files, with errors that name the line."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from ..errors import InputError
from .lines import File, Lines, clean, name_of, read_lines

MISSING = frozenset({"", ".", "na", "n/a", "#n/a", "nan", "null"})  # as numbers, never as words
DELIMITERS = ",\t;|"
HEADER_WITHIN = 30  # lines
_QUOTED = re.compile(r'"(?:[^"]|"")*"')

Records = Iterator[tuple[int, list[str]]]

csv.field_size_limit(2**24)  # a cell may hold a whole article


@dataclass
class Table:
    """Cells as strings, indexed by the line that each row starts on."""

    file: str
    cells: pd.DataFrame
    headers: Mapping[str, str]  # what the file calls each column

    def __getitem__(self, column: str) -> pd.Series:
        return self.cells[column]

    def refuse(self, bad: pd.Series, cause: str) -> None:
        """Stop at the first bad row. `cause` may name its cells, as in "{word}"."""
        if bad.any():
            line = bad.idxmax()
            raise InputError.at(self.file, line, cause.format_map(self.cells.loc[line]))

    def refuse_value(self, column: str, bad: pd.Series, cause: str) -> None:
        if bad.any():
            line = bad.idxmax()
            value = f"{self.headers[column]} is {self[column][line]!r}"
            raise InputError.at(self.file, line, f"{value}, {cause}")

    def labels(self, column: str) -> pd.Series:
        self.refuse_value(column, self[column] == "", "but every row needs one")
        return self[column]

    def ids(self, column: str) -> pd.Series:
        """Labels of which no two are so alike, as Ann and ann or 1 and 1.0, as to be a slip."""
        spellings = self.labels(column).drop_duplicates()
        plain = spellings.str.normalize("NFKC").str.lower().str.replace(r"\.0?$", "", regex=True)
        self.refuse_value(column, plain.duplicated(), "but an earlier row spells it otherwise")
        return self[column]

    def numbers(self, column: str, *, required: bool = False, signed: bool = False) -> pd.Series:
        """Floats, with NaN for a missing value."""
        text = self[column].mask(self[column].str.lower().isin(MISSING))
        commas = text.str.contains(",", regex=False, na=False)
        if commas.any():
            unclear = text.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", na=False)
            points = text.str.contains(".", regex=False, na=False)
            if points.any() or unclear.equals(commas):
                cause = "whose comma may mark decimals or thousands; write 1234 or 1.234"
                self.refuse_value(column, commas, cause)
            text = text.str.replace(",", ".", regex=False)
        values = pd.to_numeric(text, errors="coerce").astype(float)
        self.refuse_value(column, ~np.isfinite(values) & (text.notna() | required), "not a number")
        if not signed:
            self.refuse_value(column, values < 0, "but cannot be negative")
        return values

    def integers(self, column: str) -> pd.Series:
        values = self.numbers(column, required=True)
        self.refuse_value(column, (values % 1 != 0) | (values > 2**53), "not a whole number")
        return values.astype(np.int64)


def read_table(
    file: File,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    names: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quoted: bool | None = None,
    lines: Lines | None = None,  # the file's, where it has been opened already
) -> Table:
    """Read the given columns; `names` says what the file calls them, where that differs.

    The header is the first line that has them all, in any case. `quoted` says whether a
    tab-separated file wraps cells in quotation marks; by default it does if all its marks fit that.
    """
    headers = {column: (names or {}).get(column, column) for column in (*required, *optional)}
    needed = [headers[column] for column in required]
    if file.name.lower().endswith(".xlsx"):
        records = _workbook_records(file, needed)
    else:
        records = _text_records(file, needed, lines or read_lines(file, encoding), quoted)
    name = name_of(file)
    header_line, header = next(records)
    keys = [_key(cell) for cell in header]
    found = {column: keys.index(_key(h)) for column, h in headers.items() if _key(h) in keys}
    for column, place in found.items():
        if keys.count(keys[place]) > 1:
            raise InputError.at(name, header_line, f"two columns are named {headers[column]}")
    width = max(place for place, key in enumerate(keys) if key) + 1
    numbers, rows = [], []
    for line, cells in records:
        if not "".join(cells).strip() or cells == header:
            continue
        if len(cells) < width or "".join(cells[len(header) :]).strip():
            cause = f"it has {len(cells)} cells and the header has {width}"
            raise InputError.at(name, line, cause)
        numbers.append(line)
        rows.append([cells[place].strip() for place in found.values()])
    if not rows:
        raise InputError.at(name, header_line, "there are no rows below the header")
    return Table(name, pd.DataFrame(rows, index=numbers, columns=list(found), dtype=str), headers)


def _key(header: str) -> str:
    return re.sub(r"[\s_-]+", "_", header.strip().lower())


def _find_header(
    file: File, candidates: Sequence[tuple[int, list[str], Any]], needed: Sequence[str]
) -> tuple[int, Any]:
    """Of (line, cells, how they were read), the first with every needed column."""

    def lacking(candidate: tuple[int, list[str], Any]) -> list[str]:
        keys = {_key(cell) for cell in candidate[1]}
        return [header for header in needed if _key(header) not in keys]

    filled = [candidate for candidate in candidates if "".join(candidate[1]).strip()]
    if not filled:
        raise InputError.at(name_of(file), None, "it is empty")
    best = min(filled, key=lambda candidate: len(lacking(candidate)))
    if absent := lacking(best):
        cause = f"no column {', '.join(absent)}; the header needs {', '.join(needed)}"
        raise InputError.at(name_of(file), best[0], cause)
    return best[0], best[2]


def _text_records(file: File, needed: Sequence[str], source: Lines, quoted: bool | None) -> Records:
    stream = (f"{line}\n" for _, line in source)
    top = list(islice(stream, HEADER_WITHIN))
    candidates = [
        (number, next(csv.reader([line[: 2**20]], delimiter=mark, skipinitialspace=True)), mark)
        for number, line in enumerate(top, start=1)
        for mark in DELIMITERS
    ]
    start, delimiter = _find_header(file, candidates, needed)
    lines = list(chain(top[start - 1 :], stream))
    if delimiter == "\t" and quoted is None:
        cells = (cell for line in lines if '"' in line for cell in line[:-1].split("\t"))
        quoted = all(_QUOTED.fullmatch(cell) for cell in cells if '"' in cell)
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" and not quoted else csv.QUOTE_MINIMAL
    reader = csv.reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = start
    try:
        for record in reader:
            yield line, record
            line = start + reader.line_num
    except csv.Error as error:
        cause = f"a quotation mark is not closed or not doubled ({error})"
        raise InputError.at(name_of(file), line, cause) from None


def _workbook_records(file: File, needed: Sequence[str]) -> Records:
    def records(sheet: Any) -> Records:
        for line, row in enumerate(sheet.iter_rows(), start=1):
            yield line, [_cell_text(cell) for cell in row]

    try:
        with file.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except (CalamineError, OSError) as error:
        raise InputError.at(file, None, f"it cannot be read as a workbook ({error})") from None
    candidates = [
        (line, cells, sheet)
        for sheet in sheets
        if sheet.height
        for line, cells in islice(records(sheet), HEADER_WITHIN)
    ]
    start, sheet = _find_header(file, candidates, needed)
    yield from islice(records(sheet), start - 1, None)


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):  # a spreadsheet turns the word "true" into a value
        return str(cell).lower()
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else clean(str(cell))
