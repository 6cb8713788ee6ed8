"""Tables from CSV, TSV and xlsx files, with errors that name the line."""

import csv
import re
import warnings
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.lines import File, Lines, clean, name_of, read_lines
from gazenlp.tables.workbooks import Records, read_sheets

MISSING = frozenset({"", ".", "na", "n/a", "#n/a", "nan", "null"})  # as numbers, never as words
DELIMITERS = ",\t;|"
HEADER_WITHIN = 30  # lines
RESPELT = "but an earlier row spells it otherwise; give it one spelling"
_NO_ROWS = "there are no rows below the header"
_TWO_WAYS = "its quotation marks may be text, or may only wrap cells"

Quotes = Literal["text", "doubled", "escaped", "outer"]
_DIALECTS: dict[str, dict[str, Any]] = {
    "text": {"quoting": csv.QUOTE_NONE},
    "doubled": {},
    "escaped": {"escapechar": "\\"},
    "outer": {"quoting": csv.QUOTE_NONE},
}
_SAY_WHICH = (
    "say what the marks are with the option quotes: text, doubled (spreadsheets), escaped (R) or "
    "outer (Data Viewer)"
)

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
        """Labels of which no two are `alike`."""
        self.refuse_value(column, alike(self.labels(column)), RESPELT)
        return self[column]

    def numbers(self, column: str, *, required: bool = False, signed: bool = False) -> pd.Series:
        """Floats, with NaN for a missing value."""
        text = self[column].drop_duplicates()  # each spelling is read once, at its first line
        text = text.mask(text.str.lower().isin(MISSING))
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
        spelling = self[column].factorize(use_na_sentinel=False)[0]
        return values.iloc[spelling].set_axis(self.cells.index)

    def milliseconds(self, column: str) -> pd.Series:
        """Reading times, which are refused where they seem to be in another unit."""
        values = self.numbers(column)
        typical = values[values > 0].median()
        if typical < 5 or typical > 30_000:
            cause = f"and its median is {typical:g}: these are not ms; convert them to milliseconds"
            self.refuse_value(column, values > 0, cause)
        text = self[column].drop_duplicates()
        pointed = text[text.str.contains(r"\.(?:\d*[1-9]|000)")]
        thousands = pointed.str.fullmatch(r"[1-9]\.\d{1,3}|[1-9]\d\.\d{3}")
        cause = "whose point may mark thousands; write 1240 for 1.240"
        self.refuse_value(column, thousands & thousands.all(), cause)
        return values

    def integers(self, column: str) -> pd.Series:
        values = self.numbers(column, required=True)
        self.refuse_value(column, (values % 1 != 0) | (values > 2**53), "not a whole number")
        return values.astype(np.int64)


def alike(ids: pd.Series) -> pd.Series:
    """Of the first rows of each id, those so like an earlier one as to be a slip: Ann, ann."""
    plain = ids.drop_duplicates().str.normalize("NFKC").str.lower()
    return plain.str.replace(r"^0+(?=\d)|\.0*$", "", regex=True).duplicated()


def read_table(
    file: File,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    names: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quoted: bool = False,
    quotes: Quotes | None = None,
    lines: Lines | None = None,  # the file's, where it has been opened already
) -> Table:
    """Read the given columns alone; `names` says what the file calls them, where that differs.

    The header is the first line that has them all, in any case. `quotes` says what a quotation mark
    is. Without it they are `doubled`, but `text` in a tab-separated file of a format that is not
    `quoted`; and a file that also fits the other rule is refused.
    """
    headers = {column: (names or {}).get(column, column) for column in (*required, *optional)}
    needed = [headers[column] for column in required]
    if file.name.lower().endswith(".xlsx"):
        cells = _workbook_cells(file, headers, needed)
    else:
        lines = lines or read_lines(file, encoding)
        cells = _text_cells(name_of(file), lines, headers, needed, quoted, quotes)
    return Table(name_of(file), cells, headers)


def header_key(header: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(header).strip().strip('"').lower())


def likeliest_header(file: File, known: Iterable[str], lines: Lines) -> tuple[list[str], Lines]:
    """Of the top rows, the first with the most known headers; and the lines, none used up."""
    if file.name.lower().endswith(".xlsx"):
        tops = (islice(records, HEADER_WITHIN) for _, records in read_sheets(file))
        rows = [[str(cell) for cell in cells] for top in tops for _, cells in top]
    else:
        top = list(islice(lines, HEADER_WITHIN))
        lines = chain(top, lines)
        rows = [cells for _, cells, _ in _split_every_way(line for _, line in top)]
    keys = set(map(header_key, known)) - {""}
    header = max(rows, key=lambda row: len(keys & set(map(header_key, row))), default=[])
    return [cell.strip() for cell in header], lines


def _split_every_way(top: Iterable[str]) -> list[tuple[int, list[str], str]]:
    """For each line and delimiter: the line's number, its cells, and the delimiter."""
    return [
        (number, next(csv.reader([line[: 2**20]], delimiter=mark, skipinitialspace=True), []), mark)
        for number, line in enumerate(top, start=1)
        for mark in DELIMITERS
    ]


def _lacking(row: Sequence[object], needed: Sequence[str]) -> list[str]:
    keys = set(map(header_key, row))
    return [header for header in needed if header_key(header) not in keys]


def _find_header(name: str, rows: Sequence[tuple[Any, ...]], needed: Sequence[str]) -> Any:
    """Of rows that start with their line and their cells, the first with every needed column."""
    filled = [row for row in rows if any(map(header_key, row[1]))]
    if not filled:
        raise InputError.at(name, None, "it is empty")
    best = min(filled, key=lambda row: len(_lacking(row[1], needed)))
    if absent := _lacking(best[1], needed):
        cause = f"no column {', '.join(absent)}; the header needs {', '.join(needed)}"
        raise InputError.at(name, best[0], cause)
    return best


def _cells(
    name: str, records: Records, headers: Mapping[str, str], as_text: Callable[[Any], str]
) -> pd.DataFrame:
    """The columns of `headers` that the first record has. Equal cells share one string."""
    as_text = lru_cache(maxsize=2**18, typed=True)(as_text)
    header_line, header = next(records)
    keys = list(map(header_key, header))
    wanted = {column: header_key(theirs) for column, theirs in headers.items()}
    found = {column: keys.index(key) for column, key in wanted.items() if key in keys}
    for column, place in found.items():
        if keys.count(keys[place]) > 1:
            raise InputError.at(name, header_line, f"two columns are named {headers[column]}")
    width, places = max(place for place, key in enumerate(keys) if key) + 1, [*found.values()]
    numbers, taken = array("q"), []
    for line, cells in records:
        if cells == header or not any(map(as_text, cells)):
            continue
        if len(cells) < width or any(map(as_text, cells[len(header) :])):
            cause = f"it has {len(cells)} cells and the header has {width}"
            marked = re.search('["\t]', "".join(map(str, cells)))
            raise InputError.at(name, line, f"{cause}; {_SAY_WHICH}" if marked else cause)
        numbers.append(line)
        taken += [as_text(cells[place]) for place in places]
    columns = {column: taken[number :: len(found)] for number, column in enumerate(found)}
    return pd.DataFrame(columns, index=np.array(numbers), dtype=str)


def _text_cells(
    name: str,
    lines: Lines,
    headers: Mapping[str, str],
    needed: Sequence[str],
    quoted: bool,
    quotes: Quotes | None,
) -> pd.DataFrame:
    stream = (f"{line}\n" for _, line in lines)
    top = list(islice(stream, HEADER_WITHIN))
    start, _, delimiter = _find_header(name, _split_every_way(top), needed)
    unsure = not quotes and delimiter == "\t" and not top[start - 1].lstrip().startswith('"')
    rule = quotes or ("text" if unsure and not quoted else "doubled")

    def as_text(cell: str) -> str:
        cell = cell.strip()
        wrapped = rule == "outer" and len(cell) > 1 and cell[0] == cell[-1] == '"'
        return cell[1:-1].strip() if wrapped else cell

    dialect = {"delimiter": delimiter, **_DIALECTS[rule]}
    records = _records(name, chain(top[start - 1 :], stream), start, dialect, unsure and quoted)
    cells = _cells(name, records, headers, as_text)
    if cells.empty:
        raise InputError.at(name, start, _NO_ROWS)
    if unsure and not quoted:
        distinct = pd.concat([column.drop_duplicates() for _, column in cells.items()])
        marked = distinct[distinct.str.contains('"', regex=False)]
        if len(marked) and marked.str.fullmatch('"(?! ).*"').all():
            raise InputError.at(name, marked.index.min(), f"{_TWO_WAYS}; {_SAY_WHICH}")
    return cells


def _records(
    name: str, lines: Iterator[str], start: int, dialect: dict[str, Any], wary: bool
) -> Records:
    written = ""  # the last line that the reader took
    read = ((written := line) for line in lines)
    reader = csv.reader(read, skipinitialspace=True, strict=True, **dialect)
    line = start
    try:
        for cells in reader:
            if wary and '"' in written and _marks_may_be_text(cells, written):
                raise InputError.at(name, line, f"{_TWO_WAYS}; {_SAY_WHICH}")
            yield line, cells
            line = start + reader.line_num
    except csv.Error:
        cause = f"a quotation mark is not closed or not doubled; {_SAY_WHICH}"
        raise InputError.at(name, line, cause) from None


def _marks_may_be_text(cells: list[str], written: str) -> bool:
    """As they may if they take in other rows, or are around a cell that needs none."""
    as_written = written[:-1].split("\t")
    return any(f'"{c}"' in as_written or ("\n" in c and "\t" in c) for c in filter(None, cells))


def _workbook_cells(file: File, headers: Mapping[str, str], needed: Sequence[str]) -> pd.DataFrame:
    """Every sheet with the header is read. Where there are several, a line names its sheet."""
    parts, others = {}, {}
    for sheet, records in read_sheets(file):
        top = list(islice(records, HEADER_WITHIN))
        lacks = [len(_lacking(cells, needed)) for _, cells in top]
        if min(lacks) == 0 or min(lacks) == 1 < len(needed) - 1:  # then it is meant to be read
            name = f"{file}, sheet {sheet}"
            header = top.index(_find_header(name, top, needed))
            parts[sheet] = _cells(name, chain(top[header:], records), headers, _cell_text)
        else:
            others[sheet] = top
    if not parts:
        _find_header(str(file), list(chain(*others.values())), needed)
    if all(part.empty for part in parts.values()):
        raise InputError.at(file, None, _NO_ROWS)
    if others:
        cause = f"sheets without the header are not read: {', '.join(others)}"
        warnings.warn(f"{file}: {cause}", stacklevel=2)
    if len(parts) > 1:
        for sheet, part in parts.items():
            part.index = [f"{line} of sheet {sheet}" for line in part.index]
    return pd.concat(parts.values()).fillna("")


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):  # a spreadsheet turns the word "true" into a value
        return str(cell).lower()
    whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if whole else clean(str(cell)).strip()
