"""`gazenlp compress` and `gazenlp paraphrase`."""

import argparse
from pathlib import Path
from typing import Any

from gazenlp.cli.common import AddOption, positive, print_csv, text_command, text_of
from gazenlp.errors import extra

SHARED = ("checkpoint", "backbone", "unconstrained")


def compress(options: argparse.Namespace) -> None:
    with extra("vectors"):
        from gazenlp.rewrite.compression import compressions, with_scores

    text = text_of(options, blanks=not options.scores)
    named = {name: getattr(options, name) for name in (*SHARED, "ratio", "max_words")}
    if options.scores:
        print_csv(with_scores(rows, [*compressions(part, **named)]) for part, rows in text.chunks())
    else:
        for one in compressions(text.sentences, **named):
            print(one.text)


def paraphrase(options: argparse.Namespace) -> None:
    with extra("vectors"):
        from gazenlp.rewrite.paraphrase import paraphrases

    named = {name: getattr(options, name) for name in (*SHARED, "beam", "n")}
    for texts in paraphrases(text_of(options, blanks=True).sentences, **named):
        print(*texts, sep="\n", end="\n\n" if options.n > 1 else "\n")


def _shared(commands: Any, run: Any, summary: str) -> AddOption:
    option = text_command(commands, run, summary)
    option("--model", dest="checkpoint", help="a file, or `large`, which downloads a backbone")
    option("--backbone", type=Path, metavar="FOLDER", help="read that backbone from here")
    option("--unconstrained", action="store_true", help="the bare model, with no guarantees")
    return option


def add_commands(commands: Any) -> None:
    summary = "shorten each sentence by deleting words; writes a line for each"
    option = _shared(commands, compress, summary)
    option("--ratio", type=float, metavar="R", help="keep about this share of the words, as 0.7")
    option("--max-words", type=positive, metavar="N", help="keep at most N words, or say why not")
    option("--scores", action="store_true", help="write each word's chance of staying, as CSV")
    option = _shared(commands, paraphrase, "reword each question; writes a line for each")
    option("--beam", type=positive, default=4, metavar="N", help="to start with; default: 4")
    about = "write up to K different ones for each, and a blank line after them"
    option("--n", type=positive, default=1, metavar="K", help=about)
