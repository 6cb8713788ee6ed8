"""Progress bars and notes on long work, and ending a worker whose parent has gone.

The bars and notes stay out of the notebooks that a pipeline saves.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import tqdm

STAGE = "GAZENLP_STAGE"  # set while a notebook runs as a pipeline stage


def progress_bar(*arguments: Any, **options: Any) -> Any:
    """Return a tqdm bar, with these arguments, that suits a terminal, a log or a notebook."""
    in_stage = bool(os.environ.get(STAGE))
    if "ipykernel" in sys.modules and not in_stage:
        from tqdm.auto import tqdm as notebook_bar

        return notebook_bar(*arguments, leave=False, **options)

    # In a stage, sys.stderr is the notebook's output, and sys.__stderr__ is `dvc repro`'s terminal.
    stream = sys.__stderr__ if in_stage else sys.stderr
    is_terminal = stream is not None and stream.isatty()
    seconds_between_updates = 0.5 if is_terminal else 30
    return tqdm.tqdm(
        *arguments, file=stream, mininterval=seconds_between_updates, leave=False, **options
    )


def say(text: str) -> None:
    """Print a note that depends on the machine, and so does not belong in a saved notebook."""
    stream = sys.__stderr__ if os.environ.get(STAGE) else sys.stdout
    with tqdm.tqdm.external_write_mode(stream):  # on a line of its own, above any bar
        print(text, file=stream, flush=True)


def leave_with_parent(ancestor_runs: Callable[[], bool] | None = None) -> None:
    """End this process once the process that started it has ended, even if that was killed.

    Args:
        ancestor_runs: A function that tells whether another process, such as the parent's parent,
            still runs. This process also ends once it returns False.
    """
    parent = os.getppid()

    def is_wanted() -> bool:
        if os.getppid() != parent:  # an orphan is given a new parent
            return False
        return ancestor_runs is None or ancestor_runs()

    def watch() -> None:
        while is_wanted():
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
