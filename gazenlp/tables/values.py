"""The one rule for when two cells hold the same value, in a file or in a DataFrame.

It is for ids, labels and conditions. Words are always compared as they are spelt.
"""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

BLANK = ""
_TRUTH_VALUES = {"true": "1", "false": "0"}
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.0*|,0)?")  # 7, 7.0, 7.00 or 7,0
_DECIMAL_COMMA = re.compile(r"-?(?:0,[0-9]+|[1-9][0-9]*,[0-9]{1,2})")  # 1,234 may be thousands
_EXPONENT_FORM = re.compile(r"-?[1-9](?:\.[0-9]+)?[eE][-+][0-9]{2,3}")  # R writes 1e+05
_DECIMAL_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)")


def spelling_of(cell: Any) -> str:
    """Return a cell as a CSV file spells it, without outer spaces. A missing cell is blank."""
    if not isinstance(cell, str) and pd.isna(cell) is True:
        return BLANK
    return unicodedata.normalize("NFC", str(cell)).strip()


def value_of(cell: Any) -> str:
    """Return the standard spelling of a cell's value, which equal cells share.

    `1`, `1.0`, `"1.0"`, `True` and `"TRUE"` all give `"1"`, and a missing cell gives `""`. Whole
    numbers keep every digit. Zeros that no program writes by itself may be part of a code, so
    `"007"` is not `"7"` and `"1.10"` is not `"1.1"`. `"NA"`, `"None"` and `"."` stay text.
    """
    spelling = spelling_of(cell)
    if _EXPONENT_FORM.fullmatch(spelling):
        spelling = format(Decimal(spelling).normalize(), "f")
    if whole_number := _WHOLE_NUMBER.fullmatch(spelling):
        digits = whole_number[1]
        return "0" if digits == "-0" else digits
    if _DECIMAL_COMMA.fullmatch(spelling):
        return spelling.replace(",", ".")
    return _TRUTH_VALUES.get(spelling.lower(), spelling)


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Return a code for each row, and the distinct cells that the codes index.

    Codes are given out in the order of the rows, and a missing cell has one like any other.
    """
    if column.dtype == object:  # it may hold lists, which cannot be hashed
        column = column.map(spelling_of)
    codes, cells = column.factorize(use_na_sentinel=False)
    return codes, list(cells.array)


def factorize_values(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Return a code for each row, and the distinct values that the codes index.

    This is `pandas.factorize` by `value_of`, so `1` and `1.0` get one code.
    """
    cell_codes, cells = distinct_cells(column)
    value_codes, values = pd.Index([value_of(cell) for cell in cells], dtype=str).factorize()
    return value_codes[cell_codes], values


def find_lookalikes(values: Iterable[str]) -> tuple[str, str] | None:
    """Return the first two different values that may be meant as one, or None.

    They differ only in letter case, as `pos` and `Pos`, or in zeros, as `7` and `007` or `1.1` and
    `1.10`. Nothing tells whether they are one label or two, so a caller should refuse them.
    """
    first_by_key: dict[str | Decimal, str] = {}
    for value in values:
        folded = unicodedata.normalize("NFKC", value).casefold()
        key = Decimal(folded) if _DECIMAL_NUMBER.fullmatch(folded) else folded
        first = first_by_key.setdefault(key, value)
        if first != value:
            return first, value
    return None
