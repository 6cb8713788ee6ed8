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
from gazenlp.cli import audit, check, ezreader, measures, reading_time, rewriting
from gazenlp.errors import InputError

# A shell reports a process that was ended by a signal as 128 plus the signal's number.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or those of the process, and return its exit status.

    A warning or a fault in the input is shown as one line on standard error.
    """
    options = _parser().parse_args(arguments)
    if arguments is None:
        _collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with running_command(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `gazenlp ... | head`
        _discard_further_output()
        return _PIPE_CLOSED
    except (InputError, OSError) as error:
        print(f"gazenlp: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gazenlp", description="Gaze-guided NLP.")
    parser.add_argument("--version", action="version", version=f"gazenlp {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (measures, ezreader, reading_time, rewriting, audit, check):
        module.add_commands(commands)
    return parser


def _collect_garbage_rarely() -> None:
    """Run Python's garbage collector rarely, since it would take a fifth of the start-up time.

    This is only for the command's own process, and not for a program that calls `main`.
    """
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def _show_warning(message: object, *_: object, **__: object) -> None:
    print(f"gazenlp: warning: {message}", file=sys.stderr)


def _discard_further_output() -> None:
    """Point standard output at nothing, so that Python's last flush does not fail too."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, sys.stdout.fileno())
