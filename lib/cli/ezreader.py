"""`gazenlp simulate`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from .common import positive, print_csv, text_command


def simulate(options: argparse.Namespace) -> None:
    from ..data.settings import read_settings
    from ..ezreader.api import measure, predicted
    from ..ezreader.inputs import file_passages
    from ..ezreader.parameters import Parameters
    from ..ezreader.simulator import Simulator

    values = read_settings(options.parameters, Parameters) if options.parameters else Parameters()
    simulator = Simulator(options.readers, options.seed, values, options.reference)
    passages = file_passages(options.file, options.format, options.encoding, options.lines)
    print_csv(
        measure(simulator, passage, not options.no_regressions, options.threads)
        for passage in predicted(passages, options.language_model)
    )


def add_commands(commands: Any) -> None:
    summary = "simulate readers with E-Z Reader 10.2; writes a CSV row for each word"
    option = text_command(commands, simulate, summary)
    option("--readers", type=positive, default=100, metavar="N", help="default: 100")
    option("--seed", type=int, default=0, metavar="S", help="default: 0")
    option("--parameters", type=Path, metavar="FILE.yaml", help="values such as `alpha1: 104`")
    option("--reference", action="store_true", help="treat sentence ends as Reichle's program does")
    option("--no-regressions", action="store_true", help="discard trials with a regression")
    option("--language-model", metavar="NAME", help="take predictability from this causal model")
    option("--format", choices=("text", "table", "ezreader"), help="default: by name and top lines")
    option("--threads", type=positive, metavar="N", help="default: one for each core")
