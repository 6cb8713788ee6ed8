"""The CSV that the commands write."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import polars as pl

from gazenlp.lines import FORMULA
from gazenlp.tables.table import LARGEST_EXACT_FLOAT

SIGNIFICANT_DIGITS = 7
NOT_ROUNDED_FROM = 100_000  # numbers this large are timestamps, whose last digits matter
_CELLS_AT_A_TIME = 4_000_000  # which keeps memory flat
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def as_text(cell: object) -> object:
    """Put an apostrophe before a formula, so that a spreadsheet shows it and does not run it."""
    if isinstance(cell, str) and FORMULA.match(cell):
        return f"'{cell}"
    return cell


def csv_pieces(tables: Iterable[pd.DataFrame]) -> Iterator[str]:
    """Yield the text of one CSV file that has the rows of all these tables, below one header."""
    needs_header = True
    for table in tables:
        rows_at_a_time = _CELLS_AT_A_TIME // len(table.columns)
        for first_row in range(0, max(len(table), 1), rows_at_a_time):
            rows = table.iloc[first_row : first_row + rows_at_a_time]
            columns = {_csv_cell(name): _for_writing(column) for name, column in rows.items()}
            # Text is quoted already, once for each distinct cell and not once for each row.
            yield pl.DataFrame(columns).write_csv(include_header=needs_header, quote_style="never")
            needs_header = False


def _for_writing(column: pd.Series) -> pl.Series:
    """Convert a column for polars, which writes CSV many times faster than pandas."""
    if column.dtype == "category" and column.cat.categories.dtype.kind not in "iuf":
        return _text_column(column.cat.codes.to_numpy(), column.cat.categories)
    if pd.api.types.is_integer_dtype(column) and column.hasnans:  # numpy would make them floats
        return _text_column(*column.factorize())
    values = np.asarray(column)
    if values.dtype.kind in "iu":
        return pl.Series(values)
    if values.dtype.kind == "f":
        return _float_column(values)
    return _text_column(*pd.factorize(values))


def _float_column(values: np.ndarray) -> pl.Series:
    """Round fractions, and write a column of whole numbers without a point."""
    sizes = np.abs(values)
    has_fraction = (np.floor(values) < values).any()
    if not has_fraction and not (sizes > LARGEST_EXACT_FLOAT).any():
        return pl.Series(values).cast(pl.Int64, strict=False)  # NaN becomes an empty cell
    numbers = pl.Series(values, dtype=pl.Float64, nan_to_null=True)
    rounded = numbers.round_sig_figs(SIGNIFICANT_DIGITS)
    return numbers.zip_with(pl.Series(sizes >= NOT_ROUNDED_FROM), rounded)


def _text_column(codes: np.ndarray, distinct_cells: Iterable[object]) -> pl.Series:
    """Escape each distinct cell once. A missing cell has the code -1, and is written empty."""
    texts = [_csv_cell(cell) for cell in np.asarray(distinct_cells, dtype=object)]
    return pl.Series([*texts, ""], dtype=pl.String).gather(codes)


def _csv_cell(cell: object) -> str:
    """Return a cell as CSV has it: in quotation marks if it holds one, a comma or a line break."""
    text = str(as_text(cell))
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text
