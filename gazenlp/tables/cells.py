"""The one table reader: it returns the columns that a caller asks for, under our names.

The table is a DataFrame, or a file of CSV, TSV, xlsx, JSON lines or Parquet.
"""

import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.lines import File, Lines, Pieces, name_of, read_pieces
from gazenlp.tables.columns import Layout, Names, Picked, Quotes, TableSource, pick_columns
from gazenlp.tables.delimited import in_pieces, read_cells
from gazenlp.tables.headers import Header, find_header
from gazenlp.tables.records import from_polars, read_json_lines, read_parquet
from gazenlp.tables.table import Table, first_rows, joined
from gazenlp.tables.workbooks import read_sheets

_DELIMITED = re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE)
_JSON_LINES = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)
_PARQUET = re.compile(r"\.parquet$", re.IGNORECASE)
_WORKBOOK = re.compile(r"\.xlsx$", re.IGNORECASE)


def is_frame(source: object) -> bool:
    """Tell whether this is a DataFrame of pandas or of polars."""
    return isinstance(source, pd.DataFrame | pl.DataFrame)


def is_table_file(file: File) -> bool:
    """Tell whether a file is named like a table that we read. Standard input counts as one."""
    return str(file) == "-" or bool(_DELIMITED.search(file.name)) or is_never_prose(file)


def is_never_prose(file: File) -> bool:
    """Tell whether a file is named like a workbook, JSON lines or Parquet: always a table."""
    return any(ending.search(file.name) for ending in (_WORKBOOK, _JSON_LINES, _PARQUET))


def read_table(
    file: File, columns: Sequence[str], *, encoding: str = "utf-8", quoted: bool = False
) -> Table:
    """Read these columns from a file whose headers have the same names."""
    names = {column: [column] for column in columns}
    return read_columns(file, "", names, columns, Layout(encoding=encoding), quoted=quoted)


def read_columns(
    source: TableSource,
    what: str,
    names: Names,
    required: Sequence[str],
    layout: Layout,
    *,
    others: bool = False,
    quoted: bool = False,
    compact: bool = False,
    lines: Lines | None = None,
    prose: Collection[str] = (),
    can_rename: bool = True,
) -> Table:
    """Read a table, and give its columns our names.

    Args:
        source: A file, a DataFrame, or a `Table`, which is returned as it is.
        what: What messages call a DataFrame, such as "the word table".
        names: For each of our columns, the headers that it may have.
        required: Those of our columns without which the table is refused.
        layout: What the user has said about the table.
        others: Whether to keep the columns that are not ours.
        quoted: Whether a TSV file of this kind usually wraps cells in quotation marks, as CSV does.
            It counts only if the user has not set `layout.quotes`.
        compact: Whether a CSV file's cells stay categories, which spares time and memory.
        lines: The lines of the file, if it has been opened already.
        prose: The columns that hold running text. If the user names several headers for one, as
            in `first+second`, the cells are joined by a space. Ids are joined by an underscore.
        can_rename: Whether the call takes `columns`, so that a message may advise it.

    Returns:
        A table with at least one row.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, str):
        source = Path(source)
    if isinstance(source, pl.DataFrame):
        source = from_polars(source)
    request = _Request(names, required, layout, others, prose, can_rename)

    if isinstance(source, pd.DataFrame):
        table = _read_frame(source.set_axis(range(1, len(source) + 1)), what, request)
    elif not isinstance(source, File):
        raise InputError(f"{what} must be a DataFrame or a file, not {type(source).__name__}")
    elif _JSON_LINES.search(source.name):
        table = _read_frame(read_json_lines(source, layout.encoding), str(source), request)
    elif _PARQUET.search(source.name):
        table = _read_frame(read_parquet(source), str(source), request)
    elif _WORKBOOK.search(source.name):
        table = _read_workbook(source, request)
    else:
        pieces = in_pieces(lines) if lines else read_pieces(source, layout.encoding)
        table = _read_delimited(name_of(source), pieces, request, quoted)

    if len(table.cells) == 0:
        raise InputError.at(table.file, None, "it is empty: there are no rows below a header")
    return table if compact else table.plain()


@dataclass
class _Request:
    """What the caller of `read_columns` wants from a table, whatever its format."""

    names: Names
    required: Sequence[str]
    layout: Layout
    others: bool
    prose: Collection[str]
    can_rename: bool

    def expected_headers(self) -> list[str]:
        """Return every header that would be one of our columns, or a part of one."""
        headers = chain(self.layout.named.values(), *self.names.values())
        return [part for header in headers for part in header.split("+")]

    def our_columns(self, file: str, header: list[Any]) -> list[str]:
        """Return those of our columns that a header has."""
        picked = pick_columns(header, self.names, self.layout.named, others=False, file=file)
        return list(picked)

    def pick(
        self, file: str, line: int | None, header: list[Any], also_required: Sequence[str] = ()
    ) -> Picked:
        """Return the columns to read, and refuse a header that lacks a required one."""
        if not header:
            raise InputError.at(file, None, "it is empty")
        picked = pick_columns(header, self.names, self.layout.named, self.others, file)
        for column in [*self.required, *also_required]:
            if column not in picked:
                raise InputError.at(file, line, self._describe_absent(column))
        return picked

    def _describe_absent(self, column: str) -> str:
        if column in self.layout.named:
            return f"no column {self.layout.named[column]}"
        if not self.can_rename:
            return f"no column {column}"
        advice = f"if it has another name, give {argument('columns', {column: 'NAME'})}"
        return f"no column {column}; {advice}"


def _read_frame(frame: pd.DataFrame, name: str, request: _Request) -> Table:
    """Pick the columns of a DataFrame whose index gives the lines for messages."""
    header = list(frame.columns)
    picked = request.pick(name, None, header)
    cells = frame.set_axis(range(len(header)), axis=1)
    return _with_our_names(name, header, cells, picked, request)


def _read_delimited(name: str, pieces: Pieces, request: _Request, quoted: bool) -> Table:
    """Read a CSV or TSV file."""
    header, rows = find_header(pieces, request.expected_headers())
    return _read_rows(name, header, rows, request, request.layout.quotes, quoted)


def _read_workbook(file: File, request: _Request) -> Table:
    """Read every sheet that has the header, and warn of each other sheet."""
    sheets = {}
    for title, lines in read_sheets(file).items():
        sheets[f"{file}, sheet {title}"] = find_header(in_pieces(lines), request.expected_headers())
    if not sheets:
        return Table(str(file), pd.DataFrame(), {})
    columns = {
        name: request.our_columns(name, header.cells) for name, (header, _) in sheets.items()
    }
    full_columns = max(columns.values(), key=len)
    # A sheet that lacks just one of several columns surely holds data, and skipping it would lose
    # that. So it goes on to `_read_rows`, which refuses it and names the column.
    lacking_limit = 1 if len(full_columns) > 2 else 0

    tables = []
    for name, (header, rows) in sheets.items():
        lacking = set(full_columns) - set(columns[name])
        if len(lacking) > lacking_limit:
            warnings.warn(f"{name}: it is not read, as it lacks the header", stacklevel=3)
            continue
        table = _read_rows(
            name, header, rows, request, quotes="text", quoted=False, also_required=full_columns
        )
        tables.append(table.plain())
    return joined(tables)


def _read_rows(
    name: str,
    header: Header,
    rows: Pieces,
    request: _Request,
    quotes: Quotes | None,
    quoted: bool,
    also_required: Sequence[str] = (),
) -> Table:
    """Read the rows below the header of a file or a sheet."""
    if header.looks_like_data() and not request.our_columns(name, header.cells):
        example = ", ".join(request.required or list(request.names)[:2])
        advice = f"add a first line that names the columns, such as {example}"
        raise InputError.at(name, header.line, f"it has no header; {advice}")
    picked = request.pick(name, header.line, header.cells, also_required)
    indices = sorted(set(chain(*picked.values())))
    if not indices:
        indices = [0]  # one column is read anyway, so that the rows are counted and checked
    cells = read_cells(name, header, rows, indices, quotes, quoted)
    return _with_our_names(name, header.cells, cells, picked, request)


def _with_our_names(
    file: str, header: list[Any], cells: pd.DataFrame, picked: Picked, request: _Request
) -> Table:
    """Build the table of the picked columns, from cells whose columns are named by index."""
    by_index = Table(file, cells, dict(enumerate(header)))  # type: ignore[arg-type]
    columns = {}
    for column, indices in picked.items():
        if len(indices) == 1:
            columns[column] = cells[indices[0]]
        elif column in request.prose:
            columns[column] = _join_prose(by_index, indices)
        else:
            columns[column] = _join_ids(by_index, indices)
    headers = {
        column: "+".join(str(header[index]) for index in picked[column])
        for column in request.names
        if column in picked
    }
    unused = [str(cell) for cell in header if str(cell) not in headers.values()]
    return Table(file, pd.DataFrame(columns, cells.index, copy=False), headers, unused)


def _join_prose(table: Table, columns: list[Any]) -> pd.Series:
    """Join the texts of each row with a space, and pass over blank ones."""
    rows = zip(*(table.text(column) for column in columns), strict=True)
    texts = [" ".join(filter(None, row)) for row in rows]
    return pd.Series(texts, table.cells.index, dtype=str)


def _join_ids(table: Table, columns: list[Any]) -> pd.Series:
    """Join the ids of each row into one, such as `7_easy` for an item and its condition."""
    id_numbers = [table.id_numbers(column) for column in columns]
    combination = table.cells.groupby(id_numbers, sort=False).ngroup().to_numpy()
    examples = table.where(first_rows(combination))
    parts = zip(*(examples.values(column) for column in columns), strict=True)
    ids = pd.Series(["_".join(part) for part in parts], examples.cells.index, dtype=str)
    examples.assign(id=ids).refuse(ids.duplicated(), "two different texts would both be {id}")
    return pd.Series(ids.array.take(combination), table.cells.index)
