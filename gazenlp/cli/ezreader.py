"""`gazenlp simulate`, `measures` and `fit`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from gazenlp.cli.common import (
    AddOption,
    command,
    language_option,
    layout,
    pair,
    positive,
    print_csv,
    table_options,
    text_command,
)
from gazenlp.errors import InputError


def simulate(options: argparse.Namespace) -> None:
    from gazenlp.reading import api
    from gazenlp.reading.inputs import file_passages

    if options.fixations and (options.trials or options.regions):
        raise InputError("--fixations writes other rows than --trials and --regions; choose one")
    simulator = api.simulator_of(
        options.model,
        options.readers,
        options.seed,
        options.parameters,
        options.language_model,
        options.reference,
        not options.no_regressions,
        options.variation,
    )
    read = file_passages(
        options.file, options.format, layout(options), options.lines, options.language
    )
    passages = api.predicted(read, options.language_model)
    if options.fixations:
        print_csv(api.fixation_tables(simulator, passages, carry=True))
    elif options.trials or options.regions:
        print_csv(api.trial_tables(simulator, passages, options.regions))
    else:
        print_csv(api.mean_tables(simulator, passages, options.threads))


def measures(options: argparse.Namespace) -> None:
    from gazenlp.reading import laboratory
    from gazenlp.reading.cleaning import Cleaning

    exclude: dict[str, list[str]] = {}
    for column, value in options.exclude:
        exclude.setdefault(column, []).append(value)
    cleaning = Cleaning(
        options.clean, options.shortest, options.longest, exclude, options.most_lost
    )
    wanted = laboratory.Predictors(options.predictors, options.language, options.language_model)
    recording, report = laboratory.prepared(
        options.file, options.words, layout(options), options.regions, cleaning, wanted
    )
    if report:
        print(report, file=sys.stderr)
    print_csv(part.measures() for part in recording.parts())


def fit(options: argparse.Namespace) -> None:
    from gazenlp.reading import laboratory

    names = "free parameters intervals hold_out language language_model seed threads".split()
    settings = {name: getattr(options, name) for name in names} | layout(options)._asdict()
    result = laboratory.fit(options.file, options.words, **settings)
    print(result, end="")
    if not sys.stdout.isatty():  # else the comments have just shown it
        print(result.report(), end="", file=sys.stderr)


def _model_options(option: AddOption) -> None:
    option("--seed", type=int, default=0, metavar="S", help="default: 0")
    option("--parameters", metavar="FILE.yaml", help="values such as `alpha1: 104`; or provo, geco")
    language_option(option)
    option("--language-model", metavar="NAME", help="take predictability from this causal model")
    option("--threads", type=positive, metavar="N", help="default: one for each core")


def _gaze_command(commands: Any, run: Any, summary: str, file: str) -> AddOption:
    option = command(commands, run, summary)
    option("file", type=Path, metavar="FILE", help=f"{file}; - is standard input")
    option("--words", type=Path, metavar="FILE", help="text, position, word and any other columns")
    table_options(option)
    return option


def add_commands(commands: Any) -> None:
    summary = "simulate readers with E-Z Reader 10.2; writes a CSV row for each word"
    option = text_command(commands, simulate, summary)
    about = "or learned, a reader learnt from people's scan paths (default: ezreader)"
    option("--model", choices=("ezreader", "learned"), default="ezreader", help=about)
    option("--readers", type=positive, default=100, metavar="N", help="default: 100")
    option("--trials", action="store_true", help="write a row for each reader and word")
    option("--regions", action="store_true", help="write a row for each reader and region")
    option("--fixations", action="store_true", help="write a row for each fixation")
    about = "let readers differ in speed: as Provo's do, or by this SD of the logarithm"
    option("--variation", type=float, nargs="?", const=True, default=0.0, metavar="SD", help=about)
    option("--reference", action="store_true", help="do as Reichle's program does in every detail")
    option("--no-regressions", action="store_true", help="discard trials with a regression")
    option("--format", choices=("text", "table", "ezreader"), help="default: by name and top lines")
    _model_options(option)

    summary = "compute reading measures from fixations; writes a CSV row for each reader and word"
    file = "reader, text, position and duration, in the order of time; or a Data Viewer report"
    option = _gaze_command(commands, measures, summary, file)
    option("--regions", action="store_true", help="measure the word table's regions instead")
    option("--clean", action="store_true", help="merge or remove short fixations, remove long ones")
    option("--shortest", type=float, default=80, metavar="MS", help="default: 80")
    option("--longest", type=float, default=800, metavar="MS", help="default: 800")
    about = "in cleaning, leave out trials with this value, as correct=0; may be repeated"
    option("--exclude", type=pair, action="append", default=[], metavar="COLUMN=VALUE", help=about)
    about = "and those with more than this share of their time removed or off the text"
    option("--most-lost", type=float, default=1, metavar="SHARE", help=about)
    option("--predictors", action="store_true", help="add each word's length, frequency and more")
    option("--language-model", metavar="NAME", help="add this causal model's surprisal to those")
    language_option(option)

    summary = "fit E-Z Reader to your own readers; writes YAML for simulate --parameters"
    option = _gaze_command(commands, fit, summary, "a gaze table, or fixations")
    about = "the parameters to fit, such as alpha1,M1 (default: those that can be recovered)"
    option("--free", type=lambda text: text.replace(",", " ").split(), metavar="NAMES", help=about)
    option("--intervals", action="store_true", help="give each estimate a 95%% interval")
    about = "score every Nth text, and fit the rest (default: 5)"
    option("--hold-out", type=positive, default=5, metavar="N", help=about)
    _model_options(option)
