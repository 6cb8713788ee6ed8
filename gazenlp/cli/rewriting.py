"""The commands `gazenlp compress` and `gazenlp paraphrase`."""

import argparse
from pathlib import Path
from typing import Any

from gazenlp.cli.common import AddOption, positive, print_csv, text_command, text_of
from gazenlp.errors import extra

MODEL_OPTIONS = ("checkpoint", "backbone", "unconstrained")


def compress(options: argparse.Namespace) -> None:
    """Print each sentence's compression on a line, or with `--scores` a table of its words."""
    with extra("vectors"):
        from gazenlp.rewrite.compression import compressions, with_scores

    text = text_of(options, blanks=not options.scores)
    arguments = {name: getattr(options, name) for name in (*MODEL_OPTIONS, "ratio", "max_words")}
    if options.scores:
        tables = (
            with_scores(word_table, list(compressions(sentences, **arguments)))
            for sentences, word_table in text.chunks()
        )
        print_csv(tables)
    else:
        for compression in compressions(text.sentences, **arguments):
            print(compression.text)


def paraphrase(options: argparse.Namespace) -> None:
    """Print each paraphrase on a line. With `--n`, a blank line follows those of each sentence."""
    with extra("vectors"):
        from gazenlp.rewrite.paraphrase import paraphrases

    text = text_of(options, blanks=True)
    arguments = {name: getattr(options, name) for name in (*MODEL_OPTIONS, "beam", "n")}
    for outputs in paraphrases(text.sentences, **arguments):
        print("\n".join(outputs))
        if options.n > 1:
            print()


def add_commands(commands: Any) -> None:
    """Add both commands to argparse's subparsers."""
    summary = "shorten each sentence by deleting words; writes a line for each"
    option = _add_command(commands, compress, summary)
    option("--ratio", type=float, metavar="R", help="keep about this share of the words, as 0.7")
    option("--max-words", type=positive, metavar="N", help="keep at most N words, or warn")
    option("--scores", action="store_true", help="write each word's chance of staying, as CSV")

    summary = "reword each question; writes a line for each"
    option = _add_command(commands, paraphrase, summary)
    option("--beam", type=positive, default=4, metavar="N", help="starting beam width; default: 4")
    option(
        "--n",
        type=positive,
        default=1,
        metavar="K",
        help="write up to K different ones for each, and a blank line after them",
    )


def _add_command(commands: Any, run: Any, summary: str) -> AddOption:
    """Add a command with the options that choose a model. Return a function that adds more."""
    option = text_command(commands, run, summary)
    option("--model", dest="checkpoint", help="a file, or `large`, which downloads a backbone")
    option("--backbone", type=Path, metavar="FOLDER", help="read that backbone from here")
    option("--unconstrained", action="store_true", help="do not check grammar or meaning")
    return option
