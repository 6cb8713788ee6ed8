"""What the commands share: their options, their input and their CSV output.

pandas and the readers are imported inside the functions, so that --help answers at once.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from gazenlp.tables.columns import Layout
    from gazenlp.tables.texts import Text

Action = Callable[[argparse.Namespace], None]  # the function that runs a command
AddOption = Callable[..., Any]  # the `add_argument` of a command's parser


def command(commands: Any, run: Action, summary: str) -> AddOption:
    """Add a command that is named after the function `run`, and return its `add_argument`."""
    parser = commands.add_parser(
        run.__name__, help=summary, description=summary, conflict_handler="resolve"
    )
    parser.set_defaults(run=run)
    parser.add_argument("--encoding", default="utf-8", help="the encoding of FILE (default: utf-8)")
    return parser.add_argument


def text_command(commands: Any, run: Action, summary: str) -> AddOption:
    """Add a command that reads prose or a word table, and return its `add_argument`.

    A command that reads more formats than these two adds its own `--format` afterwards.
    """
    option = command(commands, run, summary)
    option("file", type=Path, metavar="FILE", help="prose or a word table; - is standard input")
    option("--format", choices=("text", "table"), help="default: by its name and top lines")
    option("--lines", action="store_true", help="take each line as one sentence")
    table_options(option)
    return option


def language_option(option: AddOption) -> None:
    """Add `--language` to a command."""
    option(
        "--language",
        default="en",
        metavar="CODE",
        help="the text's language, such as de (default: en)",
    )


def table_options(option: AddOption) -> None:
    """Add `--column` and `--quotes` to a command that reads a table."""
    option(
        "--column",
        type=pair,
        action="append",
        default=[],
        metavar="OURS=THEIRS",
        help="what the file calls one of our columns, such as text=item+condition; may be repeated",
    )
    option(
        "--quotes",
        choices=("text", "doubled", "escaped", "outer"),
        help="what a table's quotation marks are (default: by its format)",
    )


def pair(text: str) -> tuple[str, str]:
    """Parse an option's value of the form NAME=VALUE."""
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, value


def positive(text: str) -> int:
    """Parse an option's value that must be a whole number from 1."""
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def layout(options: argparse.Namespace) -> Layout:
    """Return what the options `--column`, `--encoding` and `--quotes` say about a table."""
    from gazenlp.tables.columns import Layout

    return Layout(dict(options.column), options.encoding, options.quotes)


def text_of(options: argparse.Namespace, blanks: bool = False) -> Text:
    """Read the file of a `text_command`. With `blanks`, a blank line is a sentence of no words."""
    from gazenlp.tables.texts import read_text

    return read_text(
        options.file,
        lines=options.lines,
        blanks=blanks,
        kind=options.format,
        layout=layout(options),
        language=getattr(options, "language", "en"),
    )


def print_csv(tables: Iterable[pd.DataFrame]) -> None:
    """Write the rows of these tables to standard output, as one CSV file."""
    from gazenlp.tables.output import csv_pieces

    for piece in csv_pieces(tables):
        sys.stdout.write(piece)
