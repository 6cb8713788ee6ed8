"""`gazenlp check`."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from gazenlp.cli.common import command, layout, print_csv, table_options
from gazenlp.errors import InputError

KINDS = "task", "gaze", "compression", "paraphrase", "supertags", "vectors"
SHOWN_ROWS = 5


def check(options: argparse.Namespace) -> None:
    """Say what some files hold, or write their rows as CSV."""
    if options.kind == "task":
        _check_task(options)
    else:
        _check_corpus(options)


def _check_task(options: argparse.Namespace) -> None:
    """Read labelled examples as `gazenlp audit` does."""
    from gazenlp.auditing.examples import open_sources, read_examples
    from gazenlp.auditing.splits import check_same_task
    from gazenlp.auditing.summary import as_table, summarise

    if options.format:
        raise InputError("a task takes no --format, since its file's name gives the format")
    left_out: Counter[str] = Counter()
    rows = []
    for source in open_sources(options.files, layout(options)):
        rows += read_examples(source, layout(options), left_out)
    check_same_task(rows, " and ".join(map(str, options.files)))
    if options.csv:
        _write_rows(as_table(rows), left_out)
    else:
        print(*summarise(rows), sep="\n")
        _print_omissions(left_out)


def _check_corpus(options: argparse.Namespace) -> None:
    """Read a corpus as the pipeline does."""
    from gazenlp.corpora import survey
    from gazenlp.corpora.settings import Origin
    from gazenlp.corpora.sources import CorpusFiles

    default_format, *_ = survey.KINDS[options.kind]
    file_format = options.format or default_format
    files = CorpusFiles(options.files, file_format, options.encoding)
    columns = dict(options.column)
    origin = Origin(columns=columns, quotes=options.quotes, annotator=options.annotator)
    table, counts, left_out = survey.survey(options.kind, files, origin)
    if options.csv:
        _write_rows(table, left_out)
        return
    print(f"format: {file_format}")
    for name, value in counts.items():
        print(f"{name}: {value:,}" if isinstance(value, int) else f"{name}: {value}")
    _print_omissions(left_out)
    print()
    first_rows = table.head(SHOWN_ROWS)
    print(first_rows.to_string(index=False, max_cols=8, na_rep="", float_format="{:.7g}".format))


def _print_omissions(left_out: Counter[str]) -> None:
    from gazenlp.auditing.summary import omissions

    for line in omissions(left_out) or ["left out: nothing"]:
        print(line)


def _write_rows(table: Any, left_out: Counter[str]) -> None:
    """Write a table as CSV, and say on standard error what it leaves out."""
    from gazenlp.auditing.summary import omissions

    print_csv([table])
    for line in omissions(left_out):
        print(f"gazenlp: {line}", file=sys.stderr)


def add_commands(commands: Any) -> None:
    """Add `check` to the command's parser."""
    option = command(commands, check, "read a task or a corpus, and say what is in it")
    option("kind", choices=KINDS, metavar="KIND", help=", ".join(KINDS))
    option("files", type=Path, nargs="+", metavar="FILE")
    option("--format", metavar="F", help="default: table; conll for supertags, glove for vectors")
    table_options(option)
    annotator_help = "whose compressions of the Broadcast corpus to read (default: 1)"
    option("--annotator", type=int, choices=(1, 2, 3), default=1, help=annotator_help)
    option("--csv", action="store_true", help="write every row that was read, as CSV")
