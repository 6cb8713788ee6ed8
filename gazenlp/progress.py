"""Long work as its user meets it. Its progress shows, and stays out of saved notebooks."""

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
    stage = os.environ.get(STAGE)  # then past the notebook's output, to that of `dvc repro`
    if stage or "ipykernel" not in sys.modules:
        terminal = sys.__stderr__ if stage else sys.stderr
        seconds = 0.5 if terminal and terminal.isatty() else 30
        return tqdm.tqdm(*arguments, file=terminal, mininterval=seconds, leave=False, **options)
    from tqdm.auto import tqdm as fitting

    return fitting(*arguments, leave=False, **options)


def say(text: str) -> None:
    """Tell of something that depends on this machine, and so is no result."""
    file = sys.__stderr__ if os.environ.get(STAGE) else sys.stdout
    with tqdm.tqdm.external_write_mode(file):  # on a line of its own, above any bar
        print(text, file=file, flush=True)


def leave_with_parent(is_there: Callable[[], bool] | None = None) -> None:
    """End this process once the one that started it has ended, however it did."""

    def watch(parent: int) -> None:
        while os.getppid() == parent and (is_there is None or is_there()):
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()
