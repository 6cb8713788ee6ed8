"""`gazenlp compress` and `gazenlp paraphrase`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from .common import positive, sentences, text_command


def compress(options: argparse.Namespace) -> None:
    from ..tools.rewriting import compressions

    for text in compressions(sentences(options, blanks=True), options.model):
        print(text)


def paraphrase(options: argparse.Namespace) -> None:
    from ..tools.rewriting import paraphrases

    for output in paraphrases(sentences(options, blanks=True), options.model, options.beam):
        print(output.text)


def add_commands(commands: Any) -> None:
    for run, summary in (
        (compress, "shorten each sentence by deleting words; writes a line for each"),
        (paraphrase, "reword each question; writes a line for each"),
    ):
        option = text_command(commands, run, summary)
        option("--model", type=Path, help="a checkpoint to use in place of the shipped one")
    option("--beam", type=positive, default=4, metavar="N", help="default: 4")
