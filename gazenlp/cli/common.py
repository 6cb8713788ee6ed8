"""What the commands share: their input, their options and their CSV output."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gazenlp.lines import FORMULA

if TYPE_CHECKING:
    import pandas as pd

    from gazenlp.tables.columns import Layout
    from gazenlp.tables.texts import Text

Action = Callable[[argparse.Namespace], None]
AddOption = Callable[..., Any]


def as_text(cell: object) -> object:
    """An apostrophe before a cell makes a spreadsheet show it and not run it."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def print_csv(tables: Iterable[pd.DataFrame]) -> None:
    """Fractions get seven digits, and whole numbers no point."""
    import numpy as np
    import pandas as pd
    import polars as pl

    def written(column: pd.Series) -> pl.Series:
        values = np.asarray(column)
        if values.dtype.kind in "iu":
            return pl.Series(values)
        if values.dtype.kind == "f":
            numbers = pl.Series(values, dtype=pl.Float64, nan_to_null=True)
            whole = not ((np.floor(values) < values) | (np.abs(values) > 2**53)).any()
            return numbers.cast(pl.Int64) if whole else numbers.round_sig_figs(7)
        codes, cells = pd.factorize(values)  # a missing cell has -1, and so takes the last text
        texts = [str(as_text(cell)) or None for cell in cells]
        return pl.Series([*texts, None], dtype=pl.String).gather(codes)

    header = True
    for table in tables:
        step = 4_000_000 // len(table.columns)  # rows at a time, which spares memory
        for first in range(0, max(len(table), 1), step):
            part = table.iloc[first : first + step]
            columns = {str(as_text(name)): written(column) for name, column in part.items()}
            sys.stdout.write(pl.DataFrame(columns).write_csv(include_header=header))
            header = False


def command(commands: Any, run: Action, summary: str) -> AddOption:
    """Add the command that is named like the function `run`."""
    parser = commands.add_parser(
        run.__name__, help=summary, description=summary, conflict_handler="resolve"
    )
    parser.set_defaults(run=run)
    parser.add_argument("--encoding", default="utf-8", help="of FILE (default: utf-8)")
    return parser.add_argument


def text_command(commands: Any, run: Action, summary: str) -> AddOption:
    """A command that reads more formats than these adds its own `--format`."""
    option = command(commands, run, summary)
    option("file", type=Path, metavar="FILE", help="prose or a word table; - is standard input")
    option("--format", choices=("text", "table"), help="default: by its name and top lines")
    option("--lines", action="store_true", help="take each line as one sentence")
    table_options(option)
    return option


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name and value):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, value


def language_option(option: AddOption) -> None:
    option("--language", default="en", metavar="CODE", help="of the text, as de (default: en)")


def table_options(option: AddOption) -> None:
    about = "what the file calls one of our columns, such as text=item+condition; may be repeated"
    option("--column", type=pair, action="append", default=[], metavar="OURS=THEIRS", help=about)
    about = "what a table's quotation marks are (default: by its format)"
    option("--quotes", choices=("text", "doubled", "escaped", "outer"), help=about)


def layout(options: argparse.Namespace) -> Layout:
    from gazenlp.tables.columns import Layout

    return Layout(dict(options.column), options.encoding, options.quotes)


def text_of(options: argparse.Namespace, blanks: bool = False) -> Text:
    """That of a `text_command`'s file."""
    from gazenlp.tables.texts import read_text

    return read_text(
        options.file,
        lines=options.lines,
        blanks=blanks,
        kind=options.format,
        layout=layout(options),
        language=getattr(options, "language", "en"),
    )


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)
