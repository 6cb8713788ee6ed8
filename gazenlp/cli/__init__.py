"""The `gazenlp` command. Each subcommand imports what it needs, so that --help answers at once."""

import argparse
import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence

from gazenlp import __version__
from gazenlp.arguments import running_command
from gazenlp.cli import audit, check, ezreader, reading_time, rewriting
from gazenlp.errors import InputError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gazenlp", description="Gaze-guided NLP.")
    parser.add_argument("--version", action="version", version=f"gazenlp {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (ezreader, reading_time, rewriting, audit, check):
        module.add_commands(commands)
    return parser


def _show_warning(message: object, *_: object, **__: object) -> None:
    print(f"gazenlp: warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if arguments is None:  # its own process, in which collecting would be a fifth of the start
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with running_command(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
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
