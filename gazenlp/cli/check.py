"""`gazenlp check`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from gazenlp.cli.common import command, print_csv, table_options

SHOWN = 5  # rows


def check(options: argparse.Namespace) -> None:
    from gazenlp.corpora.settings import Origin
    from gazenlp.corpora.sources import Found
    from gazenlp.corpora.survey import KINDS, survey

    found = Found(options.files, options.format or KINDS[options.kind][0], options.encoding)
    origin = Origin(
        columns=dict(options.column), quotes=options.quotes, annotator=options.annotator
    )
    table, counts, left_out = survey(options.kind, found, origin)
    omissions = [f"left out, {why}: {count:,}" for why, count in left_out.items()]
    if options.csv:
        print_csv([table])
        sys.stderr.writelines(f"gazenlp: {line}\n" for line in omissions)
        return
    for name, value in {"format": found.format, **counts}.items():
        print(f"{name}: {value:,}" if isinstance(value, int) else f"{name}: {value}")
    print(*omissions or ["left out: nothing"], "", sep="\n")
    first = table.head(SHOWN)
    print(first.to_string(index=False, max_cols=8, na_rep="", float_format="{:.7g}".format))


def add_commands(commands: Any) -> None:
    option = command(commands, check, "read a corpus as the pipeline would; says what is in it")
    kinds = ("gaze", "compression", "paraphrase", "supertags", "vectors")
    option("kind", choices=kinds, metavar="KIND", help=", ".join(kinds))
    option("files", type=Path, nargs="+", metavar="FILE")
    option("--format", metavar="F", help="default: table; conll for supertags, glove for vectors")
    table_options(option)
    option("--annotator", type=int, choices=(1, 2, 3), default=1, help="of Broadcast (default: 1)")
    option("--csv", action="store_true", help="write every row, in the plain format of its kind")
