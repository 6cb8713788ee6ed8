"""How long a student waits for Run All Cells in each notebook."""

import time
from pathlib import Path

import nbformat
import pandas as pd
from nbclient import NotebookClient

from benchmarks.process import ROOT


def run_all() -> pd.DataFrame:
    """Run every notebook, and return one row of seconds with a column for each one's number."""
    row: dict[str, str | int] = {"notebook": "seconds"}
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        number = int(path.stem.split("_")[0])  # 3 for 03_saliency.ipynb
        row[str(number)] = round(_seconds_to_run(path))
    return pd.DataFrame([row])


def _seconds_to_run(path: Path) -> float:
    """Run a notebook without saving it, and return its time, with the start of the kernel."""
    start = time.perf_counter()
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook).execute(cwd=path.parent)
    return time.perf_counter() - start
