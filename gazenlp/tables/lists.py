"""Cells that hold a list, such as a sentence's tokens or their labels."""

import ast
import json
import re
from typing import Any

import pandas as pd

from gazenlp.tables.values import BLANK, spelling_of

# An item as Python, numpy or JSON prints it: 'a', "it's", 7, None, or one of those in np.str_(...).
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMBER = r"[-+]?\d[\d.]*+(?:[eE][-+]?\d+)?"
_MISSING = ("None", "null", "nan", "NaN")
_CUT = "..."  # numpy prints this in place of the middle of over 1,000 items
_KEYWORD = "|".join([*_MISSING, "[Tt]rue", "[Ff]alse", re.escape(_CUT)])
_ITEM = rf"(?:np\.\w+\()?({_STRING}|{_NUMBER}|{_KEYWORD})\)?"
_PRINTED_ITEM = re.compile(_ITEM)
_PRINTED_LIST = re.compile(rf"\[\s*+(?:{_ITEM}(?:[,\s]++|(?=\])))*+\]")


def has_printed_lists(column: pd.Series) -> bool:
    """Tell whether most filled cells are lists that were printed into a CSV file."""
    texts = [cell.strip() for cell in column if isinstance(cell, str) and cell.strip()]
    list_count = sum(_PRINTED_LIST.fullmatch(text) is not None for text in texts)
    return 2 * list_count > len(texts)


def items_of(cell: Any, is_printed: bool) -> list[str] | None:
    """Return the items of a cell as strings, or None for a printed list that is not whole.

    The cell is a list; or if `is_printed`, text such as `['a', 'b']` or numpy's `['a' 'b']`; or
    else text with spaces between its items.
    """
    if pd.api.types.is_list_like(cell):
        return [spelling_of(item) for item in cell]
    text = spelling_of(cell)
    if not (is_printed and text):
        return text.split()
    if not _PRINTED_LIST.fullmatch(text):
        return None
    printed_items = _PRINTED_ITEM.findall(text)
    if _CUT in printed_items:
        return None
    try:
        return [_parse_item(item) for item in printed_items]
    except (ValueError, SyntaxError):
        return None


def _parse_item(printed: str) -> str:
    """Return one printed item without its quotation marks and escapes."""
    if printed in _MISSING:
        return BLANK
    if printed[0] not in "'\"":
        return printed
    if "\\" not in printed:
        return spelling_of(printed[1:-1])
    try:
        item = json.loads(printed)
    except ValueError:
        item = ast.literal_eval(printed)
    item.encode()  # raises a ValueError for a lone surrogate, which no text file can hold
    return spelling_of(item)
