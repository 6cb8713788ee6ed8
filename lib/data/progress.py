"""Progress bars that show in JupyterLab and in the terminal, and stay out of saved notebooks."""

from __future__ import annotations

import os
import sys
from typing import Any

import tqdm

STAGE = "GAZENLP_STAGE"  # set while a notebook runs as a pipeline stage


def progress_bar(*arguments: Any, **options: Any) -> Any:
    if os.environ.get(STAGE):  # past the notebook's output, to the terminal of `dvc repro`
        terminal = sys.__stderr__
        seconds = 0.5 if terminal and terminal.isatty() else 30
        return tqdm.tqdm(*arguments, file=terminal, mininterval=seconds, leave=False, **options)
    from tqdm.auto import tqdm as fitting

    return fitting(*arguments, leave=False, **options)
