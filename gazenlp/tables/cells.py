"""The columns that a caller asks for, from a CSV, TSV or xlsx file or from a DataFrame."""

import warnings
from collections.abc import Sequence
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

from gazenlp.errors import InputError
from gazenlp.lines import File, Lines, name_of, read_pieces
from gazenlp.tables.columns import Layout, Names, TableSource, pick_columns
from gazenlp.tables.delimited import find_header, in_pieces, read_cells
from gazenlp.tables.table import Table, joined
from gazenlp.tables.workbooks import read_sheets


def is_frame(source: object) -> bool:
    return isinstance(source, pd.DataFrame | pl.DataFrame)


def read_table(
    file: File, columns: Sequence[str], *, encoding: str = "utf-8", quoted: bool = False
) -> Table:
    """A file that has these very headers."""
    names = {column: [column] for column in columns}
    return read_columns(file, "", names, columns, Layout(encoding=encoding), quoted=quoted)


def read_columns(
    source: TableSource,
    what: str,  # a DataFrame is called this
    names: Names,
    required: Sequence[str],
    layout: Layout,
    *,
    others: bool = False,  # whether to keep the columns that are not ours
    quoted: bool = False,  # whether this kind of file has cells in marks even between tabs
    compact: bool = False,  # whether a file's cells stay categories, which spares time and memory
    lines: Lines | None = None,  # the file's, where it has been opened already
) -> Table:
    """Our columns get our names. A `Table` has them already."""
    if isinstance(source, Table):
        return source
    if isinstance(source, pl.DataFrame):
        source = pd.DataFrame({column.name: column.to_numpy() for column in source})
    if isinstance(source, pd.DataFrame):
        header = list(source.columns)
        picked = pick_columns(header, names, layout.named, others, what)
        _check_header(what, None, header, picked, required, layout)
        cells = source.set_axis(range(len(header)), axis=1).set_axis(range(1, len(source) + 1))
        return _with_rows(_named(what, header, cells, picked, names))
    if not isinstance(source, str | File):
        raise InputError(f"{what} must be a DataFrame or a file, not {type(source).__name__}")

    file = Path(source) if isinstance(source, str) else source
    if file.name.lower().endswith(".xlsx"):
        sheets = {f"{file}, sheet {name}": in_pieces(s) for name, s in read_sheets(file).items()}
        layout = layout._replace(quotes="text")
    else:
        sheets = {name_of(file): in_pieces(lines) if lines else read_pieces(file, layout.encoding)}
    known = "+".join(chain(layout.named.values(), *names.values())).split("+")
    tops = {name: find_header(pieces, known) for name, pieces in sheets.items()}
    ours = {n: pick_columns(top[0].cells, names, layout.named, False, n) for n, top in tops.items()}
    most = list(max(ours.values(), key=len, default=[]))
    tables = []
    for name, (top, pieces) in tops.items():
        lacking = len(set(most) - set(ours[name]))
        if lacking > (len(most) > 2):  # a sheet that lacks only one of several is meant to be read
            warnings.warn(f"{name}: it is not read, as it lacks the header", stacklevel=2)
            continue
        picked = pick_columns(top.cells, names, layout.named, others, name)
        _check_header(name, top.line, top.cells, picked, [*required, *most], layout)
        places = sorted({place for places in picked.values() for place in places})
        cells = read_cells(name, top, pieces, places or [0], layout.quotes, quoted)
        table = _named(name, top.cells, cells, picked, names)
        tables.append(table if compact else table.plain())
    return _with_rows(joined(tables or [Table(str(file), pd.DataFrame(), {})]))


def _check_header(
    file: str, line: int | None, header: list, picked: dict, required: Sequence[str], layout: Layout
) -> None:
    if not header:
        raise InputError.at(file, None, "it is empty")
    if absent := [ours for ours in required if ours not in picked]:
        advice = f"; if it has another name, give --column {absent[0]}=NAME"
        cause = layout.named.get(absent[0], absent[0] + advice)
        raise InputError.at(file, line, f"no column {cause}")


def _named(
    file: str, header: list, cells: pd.DataFrame, picked: dict[str, list[int]], names: Names
) -> Table:
    """`cells` has the columns by their places in the header."""
    numbered = Table(file, cells, dict(enumerate(header)))  # type: ignore[arg-type]
    columns = {
        name: cells[places[0]] if len(places) == 1 else _joined_ids(numbered, places)
        for name, places in picked.items()
    }
    headers = {n: "+".join(str(header[p]) for p in picked[n]) for n in names if n in picked}
    unused = [str(cell) for cell in header if str(cell) not in headers.values()]
    return Table(file, pd.DataFrame(columns, cells.index, copy=False), headers, unused)


def _joined_ids(table: Table, places: list[Any]) -> pd.Series:
    """Such as `7_easy`, of an item and its condition."""
    groups = table.cells.groupby([table.id_numbers(place) for place in places], sort=False)
    firsts = table.where(groups.cumcount() == 0)
    ids = reduce(lambda left, right: left + "_" + right, map(firsts.text, places))
    firsts.assign(id=ids).refuse(ids.duplicated(), "two different texts would both be {id}")
    return pd.Series(ids.array.take(groups.ngroup()), table.cells.index)


def _with_rows(table: Table) -> Table:
    if not len(table.cells):
        raise InputError.at(table.file, None, "it is empty: there are no rows below a header")
    return table
