"""Finding the header and the delimiter of a CSV or TSV file, which may start with a title."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from gazenlp.lines import Pieces, clean
from gazenlp.tables.columns import header_key

DELIMITERS = ",\t;|"
HEADER_WITHIN = 30  # the header must be among this many top lines
_LONGEST_HEADER = 2**16  # characters, which is within the csv module's limit for a cell
_NUMBER_OR_SENTENCE = re.compile(r"-?\d+(\.\d+)?|(\S+\s+){2,}\S*[.!?]", re.DOTALL)


class Header(NamedTuple):
    """A line of a file, split into cells at one delimiter."""

    line: int
    text: str
    delimiter: str
    cells: list[str]

    def looks_like_data(self) -> bool:
        """Tell whether a cell is a number or a sentence, which the name of a column is not."""
        return any(_NUMBER_OR_SENTENCE.fullmatch(cell) for cell in self.cells)


def find_header(pieces: Pieces, expected: Iterable[str]) -> tuple[Header, Pieces]:
    """Return a file's header, and the pieces of the file below it.

    The header is the first of the top lines that has the most of the `expected` names.
    """
    _, first_piece = next(pieces, (1, ""))
    top_lines = clean(first_piece).split("\n", HEADER_WITHIN)
    candidates = [
        Header(line, text, delimiter, _split_cells(text, delimiter))
        for line, text in enumerate(top_lines[:HEADER_WITHIN], start=1)
        for delimiter in DELIMITERS
        if text.strip()
    ]
    expected_keys = {header_key(name) for name in expected}

    def count_expected(header: Header) -> int:
        return len(expected_keys.intersection(map(header_key, header.cells)))

    header = max(candidates, key=count_expected, default=Header(1, "", ",", []))
    if candidates and count_expected(header) == 0:
        header = _first_row_of_table(candidates)
    rest_of_piece = (header.line + 1, "\n".join(top_lines[header.line :]))
    return header, chain([rest_of_piece], pieces)


def _first_row_of_table(candidates: list[Header]) -> Header:
    """Return the first line that has as many cells as the next.

    It stands in for a header that has none of the expected names, so that the error can say which
    column is absent. Tabs are tried first, since a sentence may well hold commas.
    """
    candidates_below = candidates[len(DELIMITERS) :]
    table_rows = [
        row
        for row, row_below in zip(candidates, candidates_below, strict=False)
        if len(row.cells) == len(row_below.cells) > 1
    ]
    return min(table_rows or candidates, key=lambda row: (row.line, row.delimiter != "\t"))


def _split_cells(text: str, delimiter: str) -> list[str]:
    rows = csv.reader([text[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(rows, [])]
