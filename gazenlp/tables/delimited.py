"""CSV and TSV, parsed by polars one piece at a time, with the line that each row starts on.

polars fills up a short row in silence, and names no line for a wrong one. So each piece is first
checked here with regular expressions, and polars only parses rows that are known to be right.
In this module, "marks" are double quotation marks.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import polars as pl

from gazenlp.errors import InputError
from gazenlp.lines import FORMULA, Lines, Pieces, clean
from gazenlp.tables.columns import Quotes
from gazenlp.tables.headers import Header
from gazenlp.tables.table import FILE_CATEGORIES

_LINES_IN_PIECE = 20_000
_QUOTED_CELL = '"(?:[^"]|"")*"'
# Marks around a cell that needs none, or around several rows, may be part of the text.
_PLAIN_CELL_AND_MARK = r'[^"\t\n]+"(\t|$)'
_TAB_AND_LINE_BREAK = r'[^"]*(\t[^"]*\n|\n[^"]*\t)'
_NEEDLESS_MARKS = rf'(^|\t)"({_PLAIN_CELL_AND_MARK}|{_TAB_AND_LINE_BREAK})'
_UNCLEAR_MARKS = "its quotation marks may be text, or may only wrap cells"
_QUOTES_ADVICE = (
    "; say what the marks are with the option quotes: text, doubled (spreadsheets), escaped (R) or "
    "outer (Data Viewer)"
)


@dataclass
class _Dialect:
    """How one file is written."""

    file: str
    header: Header
    quotes: Quotes
    advice: str  # for a fault that another value of `quotes` might explain
    quotes_are_guessed: bool  # True for a TSV file, if neither user nor header settles `quotes`

    @property
    def marks_wrap_cells(self) -> bool:
        """Whether a cell in quotation marks may hold delimiters and line breaks."""
        return self.quotes in ("doubled", "escaped")

    @property
    def delimiter_pattern(self) -> str:
        return re.escape(self.header.delimiter)


def in_pieces(lines: Lines) -> Pieces:
    """Join single lines into the pieces that `find_header` and `read_cells` take."""
    while piece := list(islice(lines, _LINES_IN_PIECE)):
        first_line, _ = piece[0]
        yield first_line, "".join(f"{text}\n" for _, text in piece)


def read_cells(
    file: str,
    header: Header,
    pieces: Pieces,
    indices: list[int],
    quotes: Quotes | None,
    quoted: bool,
) -> pd.DataFrame:
    """Return the columns at these rising indices as categories of strings, indexed by line.

    `quotes` says what a quotation mark is. Without it, marks are `doubled`, except that they are
    `text` in a tab-separated file of a kind that is not usually `quoted`. A tab-separated file that
    also fits the other rule is refused.
    """
    header_has_marks = header.text.lstrip().startswith('"')
    quotes_are_guessed = not quotes and header.delimiter == "\t" and not header_has_marks
    usual_quotes: Quotes = "text" if quotes_are_guessed and not quoted else "doubled"
    advice = "" if quotes else _QUOTES_ADVICE
    dialect = _Dialect(file, header, quotes or usual_quotes, advice, quotes_are_guessed)

    parts = []
    line_numbers = []
    for lines, text in _checked_pieces(pieces, dialect):
        parts.append(_parse(text, dialect, indices))
        line_numbers.append(lines)
    if not parts:
        return pd.DataFrame(columns=indices, dtype=str)
    columns = [_as_categories(column, dialect) for column in pl.concat(parts)]
    cells = pd.DataFrame(
        dict(zip(indices, columns, strict=True)), index=np.concatenate(line_numbers), copy=False
    )
    if quotes_are_guessed and not quoted:
        _refuse_if_marks_only_wrap(cells, file)
    return cells


def _checked_pieces(pieces: Pieces, dialect: _Dialect) -> Iterator[tuple[np.ndarray, str]]:
    """Yield the rows of each piece: the lines that they start on, and their joined text."""
    if dialect.quotes == "escaped":
        pieces = ((line, text.replace('\\"', '""')) for line, text in pieces)
    for first_line, text in pieces:
        if dialect.marks_wrap_cells:
            text = _complete_quoted_cell(text, pieces)
        text = clean(text)
        if _is_tidy(text, dialect):
            end_line = first_line + text.count("\n")
            yield np.arange(first_line, end_line, dtype=np.uint32), text
            continue
        rows = _split_rows(first_line, text, dialect)
        if len(rows):
            _check_rows(rows, dialect)
            yield rows["line"].to_numpy(), rows["text"].str.join("\n").item()


def _complete_quoted_cell(text: str, pieces: Pieces) -> str:
    """If a piece ends inside a quoted cell, extend it with the next pieces until that is closed."""
    if '"' not in text:
        return text
    texts = [text]
    mark_count = text.count('"')
    while mark_count % 2 == 1:
        _, next_text = next(pieces, (0, ""))
        if not next_text:
            break
        texts.append(next_text)
        mark_count += next_text.count('"')
    return "".join(texts)


def _is_tidy(text: str, dialect: _Dialect) -> bool:
    """Tell whether each line is a full row without quotation marks, as in most large files.

    One match for the whole piece is several times faster than a check of each row.
    """
    if '"' in text or dialect.header.text in text:
        return False
    delimiter = dialect.delimiter_pattern
    rest_of_cell = rf"[^{delimiter}\n]*"
    first_cell = rf"[^\s{delimiter}]{rest_of_cell}"  # it is filled, so the row is not blank
    other_cells = f"(?:{delimiter}{rest_of_cell}){{{len(dialect.header.cells) - 1}}}"
    return bool(pl.Series([text]).str.contains(rf"\A(?:{first_cell}{other_cells}\n)+\z").item())


def _split_rows(first_line: int, piece: str, dialect: _Dialect) -> pl.DataFrame:
    """Return each row's `line` and `text`, without blank rows and repeats of the header."""
    lines = pl.Series([piece]).str.split("\n").item()
    rows = pl.DataFrame({"text": lines}).with_row_index("line", first_line)
    text = pl.col("text")
    delimiter = dialect.delimiter_pattern
    if dialect.marks_wrap_cells and '"' in piece:
        rows = _join_lines_of_quoted_cells(rows)
        if f'{dialect.header.delimiter} "' in piece or f'" {dialect.header.delimiter}' in piece:
            padded_cell = f"(^|{delimiter}) *({_QUOTED_CELL}) *"
            rows = rows.with_columns(text.str.replace_all(padded_cell, "$1$2"))
    is_blank = text.str.contains(rf'^(\s|{delimiter}|""({delimiter}|$))*$')
    is_header = text.str.strip_prefix("\ufeff") == dialect.header.text
    is_header &= len(dialect.header.cells) > 1  # in a single column, it may be the word "word"
    return rows.filter(~is_blank & ~is_header).select("line", "text")


def _join_lines_of_quoted_cells(lines: pl.DataFrame) -> pl.DataFrame:
    """Join lines into rows. A line starts a row if an even number of marks stands above it."""
    mark_count = pl.col("text").str.count_matches('"', literal=True)
    marks_above = mark_count.cum_sum() - mark_count
    row_number = (marks_above % 2 == 0).cum_sum().alias("row")
    rows = lines.group_by(row_number, maintain_order=True)
    return rows.agg(pl.first("line"), pl.col("text").str.join("\n"))


def _check_rows(rows: pl.DataFrame, dialect: _Dialect) -> None:
    """Refuse the first row with wrong quotation marks, or with too few or too many cells."""
    text = pl.col("text")
    if dialect.quotes_are_guessed and dialect.marks_wrap_cells:
        unclear_rows = rows.filter(text.str.contains(_NEEDLESS_MARKS))
        if len(unclear_rows):
            line, _ = unclear_rows.row(0)
            raise InputError.at(dialect.file, line, _UNCLEAR_MARKS + dialect.advice)

    # A row must reach the last named column. Any cells past the header must be empty.
    delimiter = dialect.delimiter_pattern
    cell = _cell_pattern(dialect)
    fewest_cells = _named_width(dialect.header)
    most_cells = len(dialect.header.cells)
    other_cells = f"(?:{delimiter}{cell}){{{fewest_cells - 1},{most_cells - 1}}}"
    is_right = text.str.contains(f"^{cell}{other_cells}(?:{delimiter} *)*$")
    if dialect.marks_wrap_cells:
        is_right &= text.str.count_matches('"', literal=True) % 2 == 0
    wrong_rows = rows.filter(~is_right)
    if len(wrong_rows):
        line, row = wrong_rows.row(0)
        raise InputError.at(dialect.file, line, _fault_of_row(row, dialect))


def _cell_pattern(dialect: _Dialect) -> str:
    """Return the regular expression for one cell."""
    delimiter = dialect.delimiter_pattern
    if not dialect.marks_wrap_cells:
        return f"[^{delimiter}]*"
    bare_cell = f'(?:[^"{delimiter}\n][^{delimiter}\n]*)?'
    return f"(?:{_QUOTED_CELL}|{bare_cell})"


def _named_width(header: Header) -> int:
    """Count the header's cells up to the last one that has a name."""
    return max((number for number, cell in enumerate(header.cells, start=1) if cell), default=1)


def _fault_of_row(row: str, dialect: _Dialect) -> str:
    """Say what is wrong with a row that failed the check."""
    advice = dialect.advice if '"' in row else ""
    if dialect.marks_wrap_cells:
        cell = _cell_pattern(dialect)
        any_cells = f"{cell}(?:{dialect.delimiter_pattern}{cell})*"
        if row.count('"') % 2 == 1 or not re.fullmatch(any_cells, row):
            return f"a quotation mark is not closed or not doubled{advice}"
        row = re.sub(_QUOTED_CELL, "", row)
    cell_count = row.count(dialect.header.delimiter) + 1
    return f"it has {cell_count} cells and the header has {_named_width(dialect.header)}{advice}"


def _parse(text: str, dialect: _Dialect, indices: list[int]) -> pl.DataFrame:
    """Parse checked rows, and return the columns at these indices as polars' categories."""
    # polars mistakes data that starts with the characters x^ for a zlib archive, as those are its
    # first two bytes. So a header of our own comes first.
    delimiter = dialect.header.delimiter
    numbered_header = delimiter.join(str(index) for index in range(len(dialect.header.cells)))
    cells = pl.read_csv(
        f"{numbered_header}\n{text}".encode(),
        columns=indices,
        separator=delimiter,
        quote_char='"' if dialect.marks_wrap_cells and '"' in text else None,
        infer_schema=False,
        truncate_ragged_lines=True,  # the check has shown that they end in empty cells
    )
    return cells.fill_null("").cast(pl.Categorical)


def _as_categories(column: pl.Series, dialect: _Dialect) -> pd.Categorical:
    """Return a parsed column for pandas, with each distinct cell cleaned and held only once."""
    distinct = column.unique(maintain_order=True)
    cells = distinct.cast(pl.String).str.strip_chars()
    if dialect.quotes == "outer":
        cells = cells.str.replace(r'^"\s*(.*?)\s*"$', "$1")
    texts = cells.to_list()
    if dialect.header.delimiter == ",":
        texts = [_without_formula_escape(text) for text in texts]
    text_codes, categories = pd.Index(texts, dtype=str).factorize()

    # Translate polars' own codes, which have gaps, into those of the cleaned texts.
    polars_codes = distinct.to_physical().to_numpy()
    code_type = np.min_scalar_type(-len(categories))  # the minus gives a signed type, for pandas
    translation = np.zeros(polars_codes.max() + 1, code_type)
    translation[polars_codes] = text_codes
    codes = translation.take(column.to_physical().to_numpy())
    return pd.Categorical.from_codes(codes, categories.rename(FILE_CATEGORIES), validate=False)


def _without_formula_escape(cell: str) -> str:
    """Take off the apostrophe that our own CSV output puts before a formula."""
    if cell.startswith("'") and FORMULA.match(cell, 1):
        return cell[1:]
    return cell


def _refuse_if_marks_only_wrap(cells: pd.DataFrame, file: str) -> None:
    """Refuse a table whose marks were read as text, if every cell that has one is wrapped."""
    distinct = pd.concat([column.drop_duplicates().astype(str) for _, column in cells.items()])
    with_marks = distinct[distinct.str.contains('"', regex=False)]
    if len(with_marks) and with_marks.str.fullmatch('"(?! ).*"').all():
        raise InputError.at(file, with_marks.index.min(), _UNCLEAR_MARKS + _QUOTES_ADVICE)
