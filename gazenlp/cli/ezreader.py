"""`gazenlp simulate`, `measures` and `fit`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from gazenlp.cli import common
from gazenlp.cli.common import AddOption, layout, pair, positive, print_csv
from gazenlp.errors import InputError


def simulate(options: argparse.Namespace) -> None:
    from gazenlp.reading import api
    from gazenlp.reading.inputs import file_passages

    if options.fixations and (options.trials or options.regions):
        raise InputError("--fixations writes other rows than --trials and --regions; choose one")
    settings = _settings(options, "model readers seed parameters reference variation")
    simulator = api.simulator_of(**settings, regressions=not options.no_regressions)
    file, language = options.file, options.language
    read = file_passages(file, options.format, layout(options), options.lines, language)
    passages = api.predicted(read, options.language_model, options.model)
    if options.fixations:
        print_csv(api.fixation_tables(simulator, passages, carry=True))
    elif options.trials or options.regions:
        print_csv(api.trial_tables(simulator, passages, options.regions))
    else:
        print_csv(api.mean_tables(simulator, passages, options.threads))


def measures(options: argparse.Namespace) -> None:
    from gazenlp.reading.laboratory import Cleaning, add_predictors, read_cleaned
    from gazenlp.tables.measures import measure_table

    cleaning = Cleaning(**_settings(options, "clean shortest longest exclude most_lost"))
    recording, report = read_cleaned(options.file, options.words, layout(options), cleaning)
    if report:
        print(report, file=sys.stderr)
    if options.predictors or options.language_model:
        all_words = options.words and not options.regions
        add_predictors(recording, all_words, options.language, options.language_model)
    recording = recording.in_regions() if options.regions else recording
    print_csv(measure_table(batch) for batch in recording.batches())


def fit(options: argparse.Namespace) -> None:
    from gazenlp.reading import laboratory

    names = "free parameters intervals hold_out language language_model seed threads"
    settings = _settings(options, names) | layout(options)._asdict()
    result = laboratory.fit(options.file, options.words, **settings)
    print(result, end="")
    if not sys.stdout.isatty():  # else the comments have just shown it
        print(result.report(), end="", file=sys.stderr)


def _settings(options: argparse.Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names.split()}


def _model_options(option: AddOption) -> None:
    option("--seed", type=int, default=0, metavar="S", help="default: 0")
    option("--parameters", metavar="FILE.yaml", help="values such as `alpha1: 104`; or provo, geco")
    common.language_option(option)
    option("--language-model", metavar="NAME", help="take predictability from this causal model")
    option("--threads", type=positive, metavar="N", help="default: one for each core")


def _gaze_command(commands: Any, run: Any, summary: str, file: str) -> AddOption:
    option = common.command(commands, run, summary)
    option("file", type=Path, metavar="FILE", help=f"{file}; - is standard input")
    option("--words", type=Path, metavar="FILE", help="text, position, word and any other columns")
    common.table_options(option)
    return option


def add_commands(commands: Any) -> None:
    summary = "simulate readers with E-Z Reader 10.2; writes a CSV row for each word"
    option = common.text_command(commands, simulate, summary)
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
    common.language_option(option)

    summary = "fit E-Z Reader to your own readers; writes YAML for simulate --parameters"
    option = _gaze_command(commands, fit, summary, "a gaze table, or fixations")
    about = "the parameters to fit, such as alpha1,M1 (default: those that can be recovered)"
    option("--free", type=lambda text: text.replace(",", " ").split(), metavar="NAMES", help=about)
    option("--intervals", action="store_true", help="give each estimate a 95%% interval")
    about = "score every Nth text, and fit the rest (default: 5)"
    option("--hold-out", type=positive, default=5, metavar="N", help=about)
    _model_options(option)
