"""The command `gazenlp measures`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from gazenlp.cli import common


def measures(options: argparse.Namespace) -> None:
    """Write the measures of each reader on each word, a batch of trials at a time."""
    from gazenlp.reading.cleaning import Cleaning, read_cleaned
    from gazenlp.tables.measures import measure_table

    cleaning = Cleaning(
        options.clean, options.shortest, options.longest, options.exclude, options.most_lost
    )
    recording, report = read_cleaned(options.file, options.words, common.layout(options), cleaning)
    if report:
        print(report, file=sys.stderr)
    if options.predictors or options.language_model:
        from gazenlp.reading.laboratory import with_predictors  # it is slow to import

        has_all_words = options.words is not None and not options.regions
        recording = with_predictors(
            recording, has_all_words, options.language, options.language_model
        )
    if options.regions:
        recording = recording.in_regions()
    batches = recording.with_categories().batches()
    common.print_csv(measure_table(batch) for batch in batches)


def add_gaze_files(option: common.AddOption, about_file: str) -> None:
    """Add the arguments that name a file of eye movements and a file of words."""
    option("file", type=Path, metavar="FILE", help=f"{about_file}; - is standard input")
    option("--words", type=Path, metavar="FILE", help="text, position, word and any other columns")
    common.table_options(option)


def add_commands(commands: Any) -> None:
    """Add `measures` and its options to the parser's subcommands."""
    summary = "compute reading measures from fixations; writes a CSV row for each reader and word"
    option = common.command(commands, measures, summary)
    add_gaze_files(
        option, "reader, text, position and duration, in the order of time; or a Data Viewer report"
    )
    option("--regions", action="store_true", help="measure the word table's regions instead")
    _add_cleaning_options(option)
    option("--predictors", action="store_true", help="add each word's length, frequency and more")
    option("--language-model", metavar="NAME", help="add the predictors and this model's surprisal")
    common.language_option(option)


def _add_cleaning_options(option: common.AddOption) -> None:
    option("--clean", action="store_true", help="merge or remove short fixations, remove long ones")
    option(
        "--shortest",
        type=float,
        default=80,
        metavar="MS",
        help="the shortest fixation that cleaning keeps (default: 80)",
    )
    option(
        "--longest",
        type=float,
        default=800,
        metavar="MS",
        help="the longest fixation that cleaning keeps (default: 800)",
    )
    option(
        "--exclude",
        type=common.pair,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="in cleaning, leave out trials with this value, as correct=0; may be repeated",
    )
    option(
        "--most-lost",
        type=float,
        default=1,
        metavar="SHARE",
        help="in cleaning, leave out trials with over this share of their time removed or off text",
    )
