"""`gazenlp saliency`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from ..errors import InputError
from .common import print_csv, sentences, text_command


def saliency(options: argparse.Namespace) -> None:
    from ..tools.heat_map import with_page
    from ..tools.reading_time import saliency_tables

    tables = saliency_tables(sentences(options), options.model)
    if options.html and options.html.resolve() == options.file.resolve():
        raise InputError.at(options.html, None, "--html would overwrite the text itself")
    print_csv(with_page(tables, options.html) if options.html else tables)


def add_commands(commands: Any) -> None:
    summary = "predict reading time and saliency; writes a CSV row for each word"
    option = text_command(commands, saliency, summary)
    option("--model", type=Path, help="a checkpoint to use in place of the shipped one")
    option("--html", type=Path, metavar="OUT", help="also write a heat map to this file")
