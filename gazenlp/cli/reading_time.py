"""`gazenlp saliency`."""

import argparse
import io
import sys
from collections import deque
from pathlib import Path
from typing import Any

from gazenlp.cli.common import print_csv, sentences, text_command
from gazenlp.errors import InputError


def saliency(options: argparse.Namespace) -> None:
    from gazenlp.predict.heat_map import with_page
    from gazenlp.predict.reading_time import Predictor

    if options.html and options.html.resolve() == options.file.resolve():
        raise InputError.at(options.html, None, "--html would overwrite the text itself")
    predictor = Predictor(options.model, options.measures, options.language_model, options.device)
    if not options.html:
        return print_csv(predictor.tables(sentences(options)))
    starts = _paragraph_starts(options)
    tables = with_page(predictor.tables(sentences(options)), options.html, starts)
    try:
        print_csv(tables)
    except BrokenPipeError:  # `| head` has seen enough, but the page is still wanted
        deque(tables, maxlen=0)
        raise


def _paragraph_starts(options: argparse.Namespace) -> set[int] | None:
    """From a reading of its own, for which standard input has to be kept."""
    from gazenlp.predict.heat_map import paragraph_starts
    from gazenlp.tables.lines import decode, name_of, read_lines

    file = options.file
    if options.lines or options.format == "table":
        return None
    if str(file) != "-":
        return (
            paragraph_starts(file, read_lines(file, options.encoding)) if file.is_file() else None
        )
    content = sys.stdin.buffer.read()
    sys.stdin = io.TextIOWrapper(io.BytesIO(content))
    return paragraph_starts(file, decode(io.BytesIO(content), name_of(file), options.encoding))


def add_commands(commands: Any) -> None:
    summary = "predict reading time and saliency; writes a CSV row for each word"
    option = text_command(commands, saliency, summary)
    more = "all, or some of first_pass,ffd,p_fix,n_fix"
    option("--measures", default="", metavar="LIST", help=f"more columns: {more}")
    option("--model", help="tsm for the paper's model, or a checkpoint in place of the shipped one")
    option("--language-model", metavar="NAME", help="also use the surprisal of this causal model")
    option("--device", default="cpu", help="cuda for a GPU (default: cpu)")
    option("--html", type=Path, metavar="OUT", help="also write a heat map to this file")
