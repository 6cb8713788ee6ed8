"""`gazenlp audit`."""

import argparse
from pathlib import Path
from typing import Any

from gazenlp.cli.common import command, positive, print_csv, table_options
from gazenlp.errors import InputError, extra

PASSED_ON = "test", "way", "encoder", "seeds", "train_size", "device", "encoding", "quotes"
CSV = ["way", "condition", "against", "difference", "low", "high", "verdict"]


def audit(options: argparse.Namespace) -> None:
    figure = options.figure or Path(f"{options.train.name.partition('.')[0]}-audit.png".lstrip("-"))
    if figure.suffix not in (".png", ".pdf", ".svg") or not figure.parent.is_dir():
        raise InputError.at(figure, None, "give a .png, .pdf or .svg file in a folder that exists")
    with extra("audit"):
        import matplotlib  # noqa: F401 (now, and not after the training)

        from gazenlp.auditing import api

    given = {name: value for name in PASSED_ON if (value := getattr(options, name))}
    found = api.audit(options.train, columns=dict(options.column), **given)
    if options.csv:
        print_csv([found.table[CSV].round(3)])
    else:
        print(found, f"The figure, with every control, is {figure}.", sep="\n")
    if options.figure or not options.csv:
        found.plot().savefig(figure, dpi=150)


def add_commands(commands: Any) -> None:
    option = command(commands, audit, "test whether gaze helps your own task")
    about = "a table with text,label or tokens,labels; or a CoNLL or CoNLL-U file"
    option("train", type=Path, metavar="TRAIN", help=about)
    option("--test", type=Path, metavar="FILE", help="default: a fifth of TRAIN is held out")
    ways = "attention", "feature", "order"
    option("--way", choices=ways, action="append", help="how gaze enters; default: all three")
    option("--encoder", metavar="NAME|FOLDER", help="default: all-MiniLM-L6-v2")
    option("--seeds", type=positive, metavar="N", help="runs of each condition; default: 6")
    option("--train-size", type=positive, metavar="N", help="sentences in a run; default: 500")
    option("--device", help="cuda for a GPU")
    option("--csv", action="store_true", help="write every comparison as CSV")
    option("--figure", type=Path, metavar="FILE", help="default: TRAIN-audit.png, in this folder")
    table_options(option)
