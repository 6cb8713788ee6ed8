"""Which of a table's headers are the columns that we ask for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import pandas as pd

from gazenlp.errors import InputError
from gazenlp.lines import File
from gazenlp.tables.table import Table

TableSource: TypeAlias = str | File | pd.DataFrame | Table
Quotes = Literal["text", "doubled", "escaped", "outer"]
Names = Mapping[str, Sequence[str]]  # each of our columns, with the headers that it may have
Picked = dict[str, list[int]]  # each column's index in the header, or several if it joins them

# Data Viewer has 200 columns like these, which describe one fixation and are never carried along.
_OF_ONE_FIXATION = re.compile(r"(CURRENT|NEXT|PREVIOUS)_(FIX|SAC)_")


class Layout(NamedTuple):
    """What the user has said about a table: its headers, encoding and quotation marks."""

    # Each of our columns with its header in the table. A header `item+condition` joins two columns.
    columns: Mapping[str, str] | None = None
    encoding: str = "utf-8"
    quotes: Quotes | None = None

    @property
    def named(self) -> Mapping[str, str]:
        """The header that the user gave for each of our columns, if any."""
        return self.columns or {}


def header_key(header: object) -> str:
    """Return the form in which headers are compared, so that `First pass` is `first_pass`."""
    return re.sub(r"[\s_-]+", "_", str(header).strip().strip('"').lower())


def pick_columns(
    header: Sequence[str], names: Names, user_headers: Mapping[str, str], others: bool, file: str
) -> Picked:
    """Return the columns to read under our names, in the order of the header.

    A header that the user gave wins over those in `names`. With `others`, the remaining columns are
    read too, under their own names.
    """
    unclaimed = {index: cell for index, cell in enumerate(header) if header_key(cell)}
    picked: Picked = {}
    user_columns_first = sorted(names, key=lambda column: column not in user_headers)
    for column in user_columns_first:
        candidates = [user_headers[column]] if user_headers.get(column) else []
        for candidate in [*candidates, *names[column]]:
            indices = _find_columns(unclaimed, candidate, file)
            if not indices:
                continue
            picked[column] = indices
            # A column such as `item` that serves as `text` is also kept under its own name.
            is_kept_too = column == "text" and header_key(candidate) != "text"
            if len(indices) == 1 and not is_kept_too:
                del unclaimed[indices[0]]
            break
    if others:
        _pick_others(picked, unclaimed, names)
    return {column: picked[column] for column in sorted(picked, key=picked.__getitem__)}


def _find_columns(header: Mapping[int, str], name: str, file: str) -> list[int]:
    """Return the index of the header `name`, or of each part of `a+b`; or nothing."""
    parts = [name] if _matching_headers(header, name) else name.split("+")
    matches = [_matching_headers(header, part) for part in parts]
    if not all(matches):
        return []
    if any(len(indices) > 1 for indices in matches):
        raise InputError.at(file, None, f"two columns are named {name}")
    return [indices[0] for indices in matches]


def _matching_headers(header: Mapping[int, str], name: str) -> list[int]:
    """Return the indices of the headers that are exactly `name`, or else of those like it."""
    similar = [index for index, cell in header.items() if header_key(cell) == header_key(name)]
    exact = [index for index in similar if header[index] == name]
    return exact or similar


def _pick_others(picked: Picked, unclaimed: Mapping[int, str], names: Names) -> None:
    """Add the unclaimed columns to `picked`, with `_given` after a name that is taken."""
    for index, name in unclaimed.items():
        if _OF_ONE_FIXATION.match(str(name)):
            continue
        while name in names or name in picked:
            name = f"{name}_given"
        picked[name] = [index]


def check_user_columns(
    layout: Layout, names: Iterable[str], first: Table, second: Table | None
) -> None:
    """Refuse a column that the user named, unless it is in `names` and in one of the tables."""
    tables = [first] if second is None else [first, second]
    for column, user_header in layout.named.items():
        if column not in names:
            cause = f"{column} is not one of our columns, which are {', '.join(names)}"
            raise InputError.at(first.file, None, cause)
        used_headers = [header_key(table.headers.get(column)) for table in tables]
        if header_key(user_header) not in used_headers:
            raise InputError.at(first.file, None, f"no column {user_header}")
