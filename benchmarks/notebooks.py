"""How long a student waits for Run All."""

import time

import nbformat
import pandas as pd
from nbclient import NotebookClient

from benchmarks.process import ROOT


def run_all() -> pd.DataFrame:
    seconds = {}
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        started = time.perf_counter()
        NotebookClient(nbformat.read(path, 4)).execute(cwd=path.parent)
        seconds[path.stem.partition("_")[0].removeprefix("0")] = time.perf_counter() - started
    return pd.DataFrame([seconds], ["seconds"]).round().astype(int).reset_index(names="notebook")
