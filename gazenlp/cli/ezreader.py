"""The commands `gazenlp simulate` and `gazenlp fit`."""

import argparse
import sys
from typing import Any

from gazenlp.cli import common
from gazenlp.cli.common import AddOption, layout, positive, print_csv
from gazenlp.cli.measures import add_gaze_files
from gazenlp.errors import InputError


def simulate(options: argparse.Namespace) -> None:
    """Simulate readers of a text, and write their mean measures, trials or fixations."""
    from gazenlp.reading import api
    from gazenlp.reading.inputs import file_passages

    if options.fixations and (options.trials or options.regions):
        raise InputError("--fixations writes other rows than --trials and --regions; choose one")
    simulator = api.simulator_of(
        model=options.model,
        readers=options.readers,
        seed=options.seed,
        parameters=options.parameters,
        reference=options.reference,
        regressions=not options.no_regressions,
        variation=options.variation,
    )
    passages = file_passages(
        options.file, options.format, layout(options), options.lines, options.language
    )
    passages = api.with_predictability(passages, options.language_model, options.model)
    if options.fixations:
        print_csv(api.fixation_tables(simulator, passages, carry=True))
    elif options.trials or options.regions:
        print_csv(api.trial_tables(simulator, passages, options.regions))
    else:
        print_csv(api.mean_tables(simulator, passages, options.threads))


def fit(options: argparse.Namespace) -> None:
    """Fit E-Z Reader to recorded readers, and write its parameters as YAML."""
    from gazenlp.reading import laboratory

    result = laboratory.fit(
        options.file,
        options.words,
        free=options.free,
        parameters=options.parameters,
        intervals=options.intervals,
        hold_out=options.hold_out,
        language=options.language,
        language_model=options.language_model,
        seed=options.seed,
        threads=options.threads,
        **layout(options)._asdict(),  # columns, encoding and quotes
    )
    print(result, end="")
    if not sys.stdout.isatty():  # on a terminal, the YAML's comments have just shown the report
        print(result.report(), end="", file=sys.stderr)


def add_commands(commands: Any) -> None:
    """Add `simulate` and `fit` to the parser's subcommands."""
    _add_simulate(commands)
    _add_fit(commands)


def _add_simulate(commands: Any) -> None:
    summary = "simulate readers with E-Z Reader 10.2; writes a CSV row for each word"
    option = common.text_command(commands, simulate, summary)
    option(
        "--model",
        choices=("ezreader", "learned"),
        default="ezreader",
        help="learned is a model that was trained on people's scan paths (default: ezreader)",
    )
    option("--readers", type=positive, default=100, metavar="N", help="default: 100")
    option("--trials", action="store_true", help="write a row for each reader and word")
    option("--regions", action="store_true", help="write a row for each reader and region")
    option("--fixations", action="store_true", help="write a row for each fixation")
    option(
        "--variation",
        type=float,
        nargs="?",
        const=True,  # without a number, this is `variation=True` of `gazenlp.simulate`
        default=0.0,
        metavar="SD",
        help="let readers differ in speed. SD is the standard deviation of their log time to "
        "recognise a word (default: as in the Provo corpus)",
    )
    option("--reference", action="store_true", help="do as Reichle's program does in every detail")
    option("--no-regressions", action="store_true", help="discard trials with a regression")
    format_help = "default: the file's name and first lines decide"
    option("--format", choices=("text", "table", "ezreader"), help=format_help)
    _add_model_options(option)


def _add_fit(commands: Any) -> None:
    summary = "fit E-Z Reader to your own readers; writes YAML for simulate --parameters"
    option = common.command(commands, fit, summary)
    add_gaze_files(option, "a gaze table, or fixations")
    option(
        "--free",
        type=_names,
        metavar="NAMES",
        help="the parameters to fit, such as alpha1,M1 (default: alpha1,alpha2,M1,psi,lambda)",
    )
    option("--intervals", action="store_true", help="give each estimate a 95%% interval")
    option(
        "--hold-out",
        type=positive,
        default=5,
        metavar="N",
        help="score every Nth text, and fit the rest (default: 5)",
    )
    _add_model_options(option)


def _add_model_options(option: AddOption) -> None:
    option("--seed", type=int, default=0, metavar="S", help="default: 0")
    option("--parameters", metavar="FILE.yaml", help="values such as `alpha1: 104`; or provo, geco")
    common.language_option(option)
    option("--language-model", metavar="NAME", help="take predictability from this causal model")
    option("--threads", type=positive, metavar="N", help="default: one for each core")


def _names(text: str) -> list[str]:
    """Split a list of names at its commas and spaces."""
    return text.replace(",", " ").split()
