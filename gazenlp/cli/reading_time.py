"""The commands `gazenlp saliency` and `gazenlp predictors`."""

import argparse
from pathlib import Path
from typing import Any

from gazenlp.cli.common import AddOption, language_option, print_csv, text_command, text_of
from gazenlp.errors import InputError


def saliency(options: argparse.Namespace) -> None:
    """Print each word's predicted reading time as CSV, and write a heat map if one is asked for."""
    from gazenlp.predict.heat_map import paragraph_starts, write_page
    from gazenlp.predict.reading_time import GazePredictor

    if options.html and options.html.resolve() == options.file.resolve():
        raise InputError.at(options.html, None, "--html would overwrite the text itself")
    predictor = GazePredictor(
        options.model, options.measures, options.language_model, options.device, options.language
    )
    text = text_of(options)
    if options.html:
        # The page is written first, so that it is whole even if the CSV's reader stops early.
        table = predictor.table(text)
        write_page(table, options.html, paragraph_starts(text.line_lengths))
        print_csv([table])
    else:
        # One chunk at a time keeps memory flat on any length of text.
        tables = (rows.assign(**predictor.values(sentences)) for sentences, rows in text.chunks())
        print_csv(tables)


def predictors(options: argparse.Namespace) -> None:
    """Print each word's length, frequency and surprisal as CSV."""
    from gazenlp.predict.predictors import predictor_table

    text = text_of(options)
    table = predictor_table(text, options.language_model, options.context, options.device)
    print_csv([table])


def add_commands(commands: Any) -> None:
    """Add both commands to argparse's subparsers."""
    _add_saliency(commands)
    _add_predictors(commands)


def _add_saliency(commands: Any) -> None:
    summary = "predict reading time and saliency; writes a CSV row for each word"
    option = text_command(commands, saliency, summary)
    option(
        "--measures",
        default="",
        metavar="LIST",
        help="more columns: all, or some of first_pass,ffd,p_fix,n_fix",
    )
    option("--model", help="tsm for the paper's model, or a checkpoint in place of the shipped one")
    option("--html", type=Path, metavar="OUT", help="also write a heat map to this file")
    _add_model_options(option)


def _add_predictors(commands: Any) -> None:
    summary = "length, frequency and surprisal; writes a CSV row for each word"
    option = text_command(commands, predictors, summary)
    option(
        "--context",
        choices=("text", "sentence"),
        default="text",
        help="how far back the words before a word reach (default: text)",
    )
    _add_model_options(option)


def _add_model_options(option: AddOption) -> None:
    language_option(option)
    option("--language-model", metavar="NAME", help="also use the surprisal of this causal model")
    option("--device", default="cpu", help="cuda for a GPU (default: cpu)")
