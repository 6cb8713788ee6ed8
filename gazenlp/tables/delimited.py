"""CSV and TSV, parsed by polars one piece at a time, with the line that each row starts on."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import pandas as pd
import polars as pl

from gazenlp.errors import InputError
from gazenlp.lines import FORMULA, Lines, clean
from gazenlp.tables.columns import Quotes, header_key
from gazenlp.tables.table import READ

DELIMITERS = ",\t;|"
HEADER_WITHIN = 30  # lines
_IN_MARKS = '"(?:[^"]|"")*"'
_NOT_CLOSED = "a quotation mark is not closed or not doubled"
_TWO_WAYS = "its quotation marks may be text, or may only wrap cells"
_SAY_WHICH = (
    "; say what the marks are with the option quotes: text, doubled (spreadsheets), escaped (R) or "
    "outer (Data Viewer)"
)
# Marks around a cell that needs none, or around several rows, may be part of the text.
_NEEDLESS = r'(^|\t)"([^"\t\n]+"(\t|$)|[^"]*(\t[^"]*\n|\n[^"]*\t))'


class Header(NamedTuple):
    line: int
    text: str
    delimiter: str
    cells: list[str]


def find_header(pieces: Lines, known: Iterable[str]) -> tuple[Header, Lines]:
    """Of the top lines, the first with the most known headers; and the pieces below it."""
    top = clean(next(pieces, (1, ""))[1]).split("\n", HEADER_WITHIN)
    keys = set(map(header_key, known))
    options = [
        Header(line, text, mark, _split(text, mark))
        for line, text in enumerate(top[:HEADER_WITHIN], start=1)
        for mark in DELIMITERS
        if text.strip()
    ]
    empty = Header(1, "", ",", [])
    header = max(options, key=lambda h: len(keys & set(map(header_key, h.cells))), default=empty)
    return header, chain([(header.line + 1, "\n".join(top[header.line :]))], pieces)


def _split(text: str, delimiter: str) -> list[str]:
    cells = csv.reader([text[: 2**16]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(cells, [])]


def in_pieces(lines: Lines) -> Lines:
    while piece := list(islice(lines, 20_000)):
        yield piece[0][0], "".join(f"{text}\n" for _, text in piece)


def read_cells(
    file: str, header: Header, pieces: Lines, places: list[int], quotes: Quotes | None, quoted: bool
) -> pd.DataFrame:
    """The columns at these places, in rising order, as categories of strings.

    `quotes` says what a quotation mark is. Without it they are `doubled`, but `text` in a
    tab-separated file of a kind that is not `quoted`; and one that also fits the other is refused.
    """
    unsure = not quotes and header.delimiter == "\t" and not header.text.lstrip().startswith('"')
    rule = quotes or ("text" if unsure and not quoted else "doubled")
    marks = rule in ("doubled", "escaped")
    parts = []
    for rows in _rows(pieces, header, rule):
        if unsure and quoted:
            for line, _ in rows.filter(pl.col("text").str.contains(_NEEDLESS)).iter_rows():
                raise InputError.at(file, line, _TWO_WAYS + _SAY_WHICH)
        _check_rows(file, rows, header, marks, "" if quotes else _SAY_WHICH)
        cells = pl.read_csv(
            rows["text"].str.join("\n").item().encode(),
            has_header=False,
            columns=places,
            separator=header.delimiter,
            quote_char='"' if marks else None,
            infer_schema=False,
            truncate_ragged_lines=True,  # they were checked, and end in empty cells
        )
        parts.append(cells.fill_null("").cast(pl.Categorical).with_columns(rows["line"]))
    if not parts:
        return pd.DataFrame(columns=places, dtype=str)
    *columns, lines = pl.concat(parts)
    strings = [_strings(column, rule, header.delimiter) for column in columns]
    table = pd.DataFrame(dict(zip(places, strings, strict=True)), lines.to_numpy(), copy=False)
    if unsure and not quoted:
        distinct = pd.concat([column.drop_duplicates().astype(str) for _, column in table.items()])
        marked = distinct[distinct.str.contains('"', regex=False)]
        if len(marked) and marked.str.fullmatch('"(?! ).*"').all():
            raise InputError.at(file, marked.index.min(), _TWO_WAYS + _SAY_WHICH)
    return table


def _rows(pieces: Lines, header: Header, rule: Quotes) -> Iterator[pl.DataFrame]:
    """Each row's `line` and `text`, without blank rows and repeats of the header."""
    text, mark = pl.col("text"), re.escape(header.delimiter)
    if rule == "escaped":
        pieces = ((first, piece.replace('\\"', '""')) for first, piece in pieces)
    for first, piece in pieces:
        marks = rule in ("doubled", "escaped") and '"' in piece
        parts, inside = [piece], marks and piece.count('"') % 2
        while inside and (more := next(pieces, (0, ""))[1]):  # a cell goes on in the next piece
            parts.append(more)
            inside = (inside + more.count('"')) % 2
        lines = pl.Series("text", [clean("".join(parts))]).str.split("\n").item()
        rows = pl.DataFrame({"text": lines}).with_row_index("line", first)
        if marks:
            count = text.str.count_matches('"', literal=True)
            row = ((count.cum_sum() - count) % 2 == 0).cum_sum().alias("row")
            whole = text.str.join("\n")
            rows = rows.group_by(row, maintain_order=True).agg(pl.first("line"), whole)
            if f'{header.delimiter} "' in piece or f'" {header.delimiter}' in piece:
                padded = f"(^|{mark}) *({_IN_MARKS}) *"
                rows = rows.with_columns(text.str.replace_all(padded, "$1$2"))
        blank = text.str.contains(rf'^(\s|{mark}|""({mark}|$))*$')
        again = text.str.strip_prefix("\ufeff") == header.text
        if len(rows := rows.filter(~blank & ~again).select("line", "text")):
            yield rows


def _check_rows(file: str, rows: pl.DataFrame, header: Header, marks: bool, advice: str) -> None:
    """polars would fill up a short row in silence, and names no line for a wrong one."""
    text, mark = pl.col("text"), re.escape(header.delimiter)
    width = max(place for place, cell in enumerate(header.cells, start=1) if cell)
    cell = f'(?:{_IN_MARKS}|(?:[^"{mark}\n][^{mark}\n]*)?)' if marks else f"[^{mark}]*"
    others = f"(?:{mark}{cell}){{{width - 1},{len(header.cells) - 1}}}"
    right = text.str.contains(f"^{cell}{others}(?:{mark} *)*$")
    if marks:
        right &= text.str.count_matches('"', literal=True) % 2 == 0
    for line, row in rows.filter(~right).iter_rows():
        if marks and (row.count('"') % 2 or not re.fullmatch(f"{cell}(?:{mark}{cell})*", row)):
            raise InputError.at(file, line, _NOT_CLOSED + advice)
        count = (re.sub(_IN_MARKS, "", row) if marks else row).count(header.delimiter) + 1
        cause = f"it has {count} cells and the header has {width}"
        raise InputError.at(file, line, cause + (advice if '"' in row else ""))


def _strings(column: pl.Series, rule: Quotes, delimiter: str) -> pd.Categorical:
    """Each spelling is held once. The apostrophe that we write before a formula is taken off."""
    cells = column.unique(maintain_order=True).cast(pl.String).str.strip_chars()
    if rule == "outer":
        cells = cells.str.replace(r'^"\s*(.*?)\s*"$', "$1")
    escaped = delimiter == ","
    plain = [
        c[1:] if escaped and c[:1] == "'" and FORMULA.match(c, 1) else c for c in cells.to_list()
    ]
    codes, categories = pd.Index(plain, dtype=str).factorize()
    rows = pd.factorize(column.to_physical().to_numpy())[0]
    return pd.Categorical.from_codes(codes[rows], categories.rename(READ))
