"""What the commands share: their input, their options and their CSV output."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gazenlp.tables.lines import FORMULA

if TYPE_CHECKING:
    import pandas as pd

Run = Callable[[argparse.Namespace], None]
AddOption = Callable[..., Any]


def as_text(cell: object) -> object:
    """An apostrophe before a cell makes a spreadsheet show it and not run it."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def print_csv(tables: Iterable[pd.DataFrame]) -> None:
    for number, table in enumerate(tables):
        texts = table.select_dtypes(exclude=["number", "bool"])
        safe = table.assign(**{name: texts[name].map(as_text) for name in texts})
        safe.rename(columns=as_text).to_csv(
            sys.stdout, header=not number, index=False, float_format="%.7g", lineterminator="\n"
        )


def command(commands: Any, run: Run, summary: str) -> AddOption:
    """Add the command that is named like the function `run`."""
    parser = commands.add_parser(
        run.__name__, help=summary, description=summary, conflict_handler="resolve"
    )
    parser.set_defaults(run=run)
    parser.add_argument("--encoding", default="utf-8", help="of FILE (default: utf-8)")
    return parser.add_argument


def text_command(commands: Any, run: Run, summary: str) -> AddOption:
    """A command that reads more formats than these adds its own `--format`."""
    option = command(commands, run, summary)
    option("file", type=Path, metavar="FILE", help="prose or a word table; - is standard input")
    option("--format", choices=("text", "table"), help="default: by its name and top lines")
    option("--lines", action="store_true", help="take each line as one sentence")
    quotes_option(option)
    return option


def column_option(option: AddOption) -> None:
    """`dict(options.column)` is then what the file calls each of our columns."""

    def pair(text: str) -> tuple[str, str]:
        ours, _, theirs = text.partition("=")
        if not (ours and theirs):
            raise argparse.ArgumentTypeError(f"{text!r} is not of the form OURS=THEIRS")
        return ours, theirs

    about = "what the file calls one of our columns; may be given several times"
    option("--column", type=pair, action="append", default=[], metavar="OURS=THEIRS", help=about)


def quotes_option(option: AddOption) -> None:
    about = "what a table's quotation marks are (default: by its format)"
    option("--quotes", choices=("text", "doubled", "escaped", "outer"), help=about)


def sentences(options: argparse.Namespace, blanks: bool = False) -> Iterator[list[str]]:
    """Those of a `text_command`'s file."""
    from gazenlp.text.sentences import file_sentences

    how = options.format, options.encoding, options.lines
    return file_sentences(options.file, *how, blanks, options.quotes)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)
