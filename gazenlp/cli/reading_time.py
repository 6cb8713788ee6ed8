"""`gazenlp saliency` and `gazenlp predictors`."""

import argparse
from pathlib import Path
from typing import Any

from gazenlp.cli.common import AddOption, language_option, print_csv, text_command, text_of
from gazenlp.errors import InputError


def saliency(options: argparse.Namespace) -> None:
    from gazenlp.predict.heat_map import paragraph_starts, write_page
    from gazenlp.predict.reading_time import GazePredictor

    if options.html and options.html.resolve() == options.file.resolve():
        raise InputError.at(options.html, None, "--html would overwrite the text itself")
    predictor = GazePredictor(
        options.model, options.measures, options.language_model, options.device, options.language
    )
    text = text_of(options)
    if not options.html:
        return print_csv(rows.assign(**predictor.values(chunk)) for chunk, rows in text.chunks())
    table = predictor.table(text)
    write_page(table, options.html, paragraph_starts(text.line_lengths))
    print_csv([table])


def predictors(options: argparse.Namespace) -> None:
    from gazenlp.predict.predictors import predictor_table

    text = text_of(options)
    print_csv([predictor_table(text, options.language_model, options.context, options.device)])


def add_commands(commands: Any) -> None:
    summary = "predict reading time and saliency; writes a CSV row for each word"
    option = text_command(commands, saliency, summary)
    more = "all, or some of first_pass,ffd,p_fix,n_fix"
    option("--measures", default="", metavar="LIST", help=f"more columns: {more}")
    option("--model", help="tsm for the paper's model, or a checkpoint in place of the shipped one")
    option("--html", type=Path, metavar="OUT", help="also write a heat map to this file")
    _model_options(option)
    summary = "length, frequency and surprisal; writes a CSV row for each word"
    option = text_command(commands, predictors, summary)
    about = "how far back the words before a word reach (default: text)"
    option("--context", choices=("text", "sentence"), default="text", help=about)
    _model_options(option)


def _model_options(option: AddOption) -> None:
    language_option(option)
    option("--language-model", metavar="NAME", help="also use the surprisal of this causal model")
    option("--device", default="cpu", help="cuda for a GPU (default: cpu)")
