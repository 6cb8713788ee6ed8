"""The CSV that the commands write."""

import re
from collections import defaultdict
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


def escape_formula(cell: object) -> object:
    """Put an apostrophe before a formula, so that a spreadsheet shows it and does not run it."""
    if isinstance(cell, str) and FORMULA.match(cell):
        return f"'{cell}"
    return cell


def csv_pieces(tables: Iterable[pd.DataFrame]) -> Iterator[str]:
    """Yield the text of one CSV file that has the rows of all these tables, below one header."""
    converters: defaultdict[object, _ColumnConverter] = defaultdict(_ColumnConverter)
    needs_header = True
    for table in tables:
        rows_at_a_time = _CELLS_AT_A_TIME // len(table.columns)
        for first_row in range(0, max(len(table), 1), rows_at_a_time):
            rows = table.iloc[first_row : first_row + rows_at_a_time]
            columns = {
                _csv_cell(name): converters[name].convert(column) for name, column in rows.items()
            }
            # Text is quoted already, once for each distinct cell and not once for each row.
            yield pl.DataFrame(columns).write_csv(include_header=needs_header, quote_style="never")
            needs_header = False


class _ColumnConverter:
    """Converts the pieces of one column for polars, which writes CSV far faster than pandas."""

    def __init__(self) -> None:
        # The pieces of a categorical column share their categories, so these are escaped once.
        self.categories = pd.Index([])
        self.category_texts = _csv_texts([])

    def convert(self, column: pd.Series) -> pl.Series:
        """Return the next piece of the column, ready to be written."""
        if column.dtype == "category" and column.cat.categories.dtype.kind not in "iuf":
            if column.cat.categories is not self.categories:
                self.categories = column.cat.categories
                self.category_texts = _csv_texts(self.categories)
            return self.category_texts.gather(column.cat.codes.to_numpy())
        if pd.api.types.is_integer_dtype(column) and column.hasnans:  # numpy would make floats
            codes, integers = column.factorize()
            return _csv_texts(integers).gather(codes)
        values = np.asarray(column)
        if values.dtype.kind in "iu":
            return pl.Series(values)
        if values.dtype.kind == "f":
            return _float_column(values)
        codes, distinct_cells = pd.factorize(values)
        return _csv_texts(distinct_cells).gather(codes)


def _float_column(values: np.ndarray) -> pl.Series:
    """Round fractions, and write a column of whole numbers without a point."""
    sizes = np.abs(values)
    has_fraction = (np.floor(values) < values).any()
    if not has_fraction and not (sizes > LARGEST_EXACT_FLOAT).any():
        return pl.Series(values).cast(pl.Int64, strict=False)  # NaN becomes an empty cell
    numbers = pl.Series(values, dtype=pl.Float64, nan_to_null=True)
    rounded = numbers.round_sig_figs(SIGNIFICANT_DIGITS)
    return numbers.zip_with(pl.Series(sizes >= NOT_ROUNDED_FROM), rounded)


def _csv_texts(distinct_cells: Iterable[object]) -> pl.Series:
    """Return each cell's CSV text, and then a blank for a missing cell, whose code is -1."""
    texts = [_csv_cell(cell) for cell in np.asarray(distinct_cells, dtype=object)]
    return pl.Series([*texts, ""], dtype=pl.String)


def _csv_cell(cell: object) -> str:
    """Return a cell as CSV has it: in quotation marks if it holds one, a comma or a line break."""
    text = str(escape_formula(cell))
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text
