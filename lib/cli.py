"""The `gazenlp` command. Each subcommand imports what it needs, so that --help answers at once."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# What a spreadsheet would run. A number such as -5, and marks alone such as --, are no formula.
_FORMULA = re.compile(r"(?![-+][\d.,]+%?\W*$)[-+=@]\W*\w")


def as_text(cell: object) -> object:
    """An apostrophe before a cell makes a spreadsheet show it and not run it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _print_csv(tables: Iterable[pd.DataFrame]) -> None:
    for number, table in enumerate(tables):
        safe = table.assign(**{name: table[name].map(as_text) for name in ("sentence", "word")})
        safe.to_csv(
            sys.stdout, header=not number, index=False, float_format="%.7g", lineterminator="\n"
        )


def _sentences(options: argparse.Namespace) -> Iterator[list[str]]:
    from lib.reading.lines import name_of, read_lines
    from lib.text import read_sentences

    lines = read_lines(options.file, options.encoding)
    return read_sentences(lines, name_of(options.file), options.lines)


def _simulate(options: argparse.Namespace) -> None:
    from lib.ezreader.api import measure, predicted
    from lib.ezreader.inputs import file_passages
    from lib.ezreader.parameters import Parameters
    from lib.ezreader.simulator import Simulator
    from lib.reading.settings import read_settings

    values = read_settings(options.parameters, Parameters) if options.parameters else Parameters()
    simulator = Simulator(options.readers, options.seed, values, options.reference)
    passages = file_passages(options.file, options.format, options.encoding, options.lines)
    _print_csv(
        measure(simulator, passage, not options.no_regressions, options.threads)
        for passage in predicted(passages, options.language_model)
    )


def _saliency(options: argparse.Namespace) -> None:
    from lib.pretrained.heat_map import with_page
    from lib.pretrained.saliency import saliency_tables

    tables = saliency_tables(_sentences(options), options.model)
    if options.html and options.html.resolve() == options.file.resolve():
        raise InputError.at(options.html, None, "--html would overwrite the text itself")
    _print_csv(with_page(tables, options.html) if options.html else tables)


def _compress(options: argparse.Namespace) -> None:
    from lib.pretrained.rewriting import compressions

    for text in compressions(_sentences(options), options.model):
        print(text)


def _paraphrase(options: argparse.Namespace) -> None:
    from lib.pretrained.rewriting import paraphrases

    for output in paraphrases(_sentences(options), options.model, options.beam):
        print(output.text)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gazenlp", description="Gaze-guided NLP on English text.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add = {}
    for run, summary in (
        (_simulate, "simulate readers with E-Z Reader 10.2; writes a CSV row for each word"),
        (_saliency, "predict reading time and saliency; writes a CSV row for each word"),
        (_compress, "shorten each sentence by deleting words; writes a line for each"),
        (_paraphrase, "reword each question; writes a line for each"),
    ):
        command = commands.add_parser(run.__name__[1:], help=summary, description=summary)
        command.set_defaults(run=run)
        add[run] = option = command.add_argument
        option("file", type=Path, metavar="FILE", help="the text, or - for standard input")
        option("--lines", action="store_true", help="take each line as one sentence")
        option("--encoding", default="utf-8", help="of FILE (default: utf-8)")
        if run is not _simulate:
            option("--model", type=Path, help="a checkpoint to use in place of the shipped one")

    option = add[_simulate]
    option("--readers", type=_positive, default=100, metavar="N", help="default: 100")
    option("--seed", type=int, default=0, metavar="S", help="default: 0")
    option("--parameters", type=Path, metavar="FILE.yaml", help="values such as `alpha1: 104`")
    option("--reference", action="store_true", help="treat sentence ends as Reichle's program does")
    option("--no-regressions", action="store_true", help="discard trials with a regression")
    option("--language-model", metavar="NAME", help="take predictability from this causal model")
    option("--format", choices=("text", "table", "ezreader"), help="default: by name and top lines")
    option("--threads", type=_positive, metavar="N", help="default: one for each core")
    add[_saliency]("--html", type=Path, metavar="OUT", help="also write a heat map to this file")
    add[_paraphrase]("--beam", type=_positive, default=4, metavar="N", help="default: 4")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `gazenlp ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"gazenlp: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
