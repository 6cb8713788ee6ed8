"""Which of a table's headers are our columns."""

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

_OF_ONE_FIXATION = re.compile(r"(CURRENT|NEXT|PREVIOUS)_(FIX|SAC)_")  # Data Viewer has 200 of these


class Layout(NamedTuple):
    """What the user says of a table."""

    columns: Mapping[str, str] | None = None  # its headers for ours; `item+condition` joins two
    encoding: str = "utf-8"
    quotes: Quotes | None = None

    @property
    def named(self) -> Mapping[str, str]:
        return self.columns or {}


def header_key(header: object) -> str:
    return re.sub(r"[\s_-]+", "_", str(header).strip().strip('"').lower())


def _places(header: Mapping[int, str], name: str) -> list[int]:
    alike = [place for place, cell in header.items() if header_key(cell) == header_key(name)]
    return [place for place in alike if header[place] == name] or alike  # exact case wins


def pick_columns(
    header: Sequence[str], names: Names, given: Mapping[str, str], others: bool, file: str
) -> dict[str, list[int]]:
    """The place of each column to read, or its places where it joins several.

    With `others`, the rest keep their own names, with `_given` after one that is taken.
    """
    free = {place: cell for place, cell in enumerate(header) if header_key(cell)}
    picked: dict[str, list[int]] = {}
    for ours in sorted(names, key=lambda ours: ours not in given):
        for theirs in filter(None, [given.get(ours), *names[ours]]):
            parts = [theirs] if _places(free, theirs) else theirs.split("+")
            found = [_places(free, part) for part in parts]
            if all(found):
                if max(map(len, found)) > 1:
                    raise InputError.at(file, None, f"two columns are named {theirs}")
                picked[ours] = [places[0] for places in found]
                # The header of the text, such as `item`, stays in the results beside ours.
                if len(parts) == 1 and (ours != "text" or header_key(theirs) == "text"):
                    del free[picked[ours][0]]
                break
    for place, name in free.items():
        if others and not _OF_ONE_FIXATION.match(str(name)):
            while name in names or name in picked:
                name = f"{name}_given"
            picked[name] = [place]
    return dict(sorted(picked.items(), key=lambda pair: pair[1]))


def check_given(layout: Layout, known: Iterable[str], first: Table, second: Table | None) -> None:
    """Each column that the user names must be one of ours, and be in one of the tables."""
    for ours, theirs in layout.named.items():
        if ours not in known:
            cause = f"{ours} is not one of our columns, which are {', '.join(known)}"
            raise InputError.at(first.file, None, cause)
        found = [table.headers.get(ours) for table in (first, second) if table]
        if header_key(theirs) not in map(header_key, found):
            raise InputError.at(first.file, None, f"no column {theirs}")
