"""JSON lines and Parquet, whose cells become the strings that a CSV file would have.

A cell that holds a list stays a list.
"""

import json
from typing import Any

import pandas as pd
import polars as pl

from gazenlp.errors import InputError
from gazenlp.lines import File, filled_lines
from gazenlp.tables.values import spelling_of


def read_json_lines(file: File, encoding: str) -> pd.DataFrame:
    """Return a row for each line's JSON object, indexed by line. An absent key is a blank cell."""
    records = {}
    for line, text in filled_lines(file, encoding):
        try:
            # Numbers keep their spelling, so that no id loses digits.
            record = json.loads(text, parse_int=str, parse_float=str, parse_constant=_no_number)
            # An escape such as \ud83d is a lone surrogate, which no text file can hold.
            if "\\ud" in text.lower():
                json.dumps(record, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            cause = 'it is not one whole JSON object, such as {"text": "Go on.", "label": 1}'
            raise InputError.at(file, line, f"{cause}; JSON lines has one on each line")
        records[line] = record
    keys = dict.fromkeys(key for record in records.values() for key in record)
    columns = {key: _text_column([record.get(key) for record in records.values()]) for key in keys}
    return pd.DataFrame(columns, range(len(records))).set_axis(list(records))


def _no_number(_: str) -> None:
    """Read NaN and Infinity, which Python writes into JSON, as missing."""


def read_parquet(file: File) -> pd.DataFrame:
    """Return the rows of a Parquet file, indexed from 1."""
    try:
        with file.open("rb") as stream:
            frame = pl.read_parquet(stream.read())
    except OSError as error:
        raise InputError.at(file, None, f"it cannot be read ({error.strerror})") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError.at(file, None, f"it cannot be read as Parquet ({reason})") from None
    columns = {column.name: _parquet_cells(column) for column in frame}
    return pd.DataFrame(columns).set_axis(range(1, len(frame) + 1))


def _parquet_cells(column: pl.Series) -> pd.Series:
    """Return a column as text. Numbers are converted by polars, which is many times faster."""
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype.is_numeric():
        return pd.Series(column.cast(pl.String).fill_null("").to_list(), dtype=str)
    return _text_column(column.to_list())


def from_polars(frame: pl.DataFrame) -> pd.DataFrame:
    """Convert a polars DataFrame without pyarrow. Its cells keep their types."""
    columns: dict[str, Any] = {}
    for column in frame:
        if column.dtype.is_nested():
            columns[column.name] = pd.Series(column.to_list(), dtype=object)
        elif column.dtype.is_integer() and column.null_count():  # numpy would make them floats
            columns[column.name] = pd.array(column.to_list())
        else:
            columns[column.name] = column.to_numpy()
    return pd.DataFrame(columns)


def _text_column(cells: list[Any]) -> pd.Series:
    """Return cells as strings, except for those that are lists."""
    texts = [cell if isinstance(cell, list) else spelling_of(cell) for cell in cells]
    has_lists = any(isinstance(text, list) for text in texts)
    return pd.Series(texts, dtype=object if has_lists else str)
