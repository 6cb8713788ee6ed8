"""Every notebook, with its exercises, as a student runs it: a fresh clone and no network."""

import json
import re
import shutil
import subprocess

import nbformat
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from test_stages import environment

from lib.metrics.comparisons import Experiment
from lib.pipeline import Pipeline
from lib.report.study import Study
from lib.report.wording import differences, example_lines, tidy

NAMES = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
KINDS = "html", "markdown"
START = """
%reset -f
import socket, lib
socket.socket.connect = socket.getaddrinfo = None
assert lib.__file__.startswith({clone!r})
"""


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    kept = (path for path in found if not {"__pycache__", "executed"} & set(path.parts))
    return {path: path.stat().st_mtime_ns for path in kept}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    listing = "git ls-files --cached --others --exclude-standard"
    for name in subprocess.check_output(listing.split(), cwd=ROOT, text=True).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def kernel(clone):
    """One for all, so that torch is imported once. Each notebook starts without variables."""
    variables = {k: v for k, v in environment().items() if not k.startswith("GAZENLP")}
    manager = AsyncKernelManager()
    start = run_sync(manager.start_kernel)
    start(cwd=clone / "notebooks", env=variables | {"PYTHONPATH": str(clone)})
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


def solutions(notebook):
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    hidden = "".join(re.findall(r"<details>.*?</details>", text, re.DOTALL))
    assert "```sh" not in hidden
    return re.findall(r"```python\n(.*?)```", hidden, re.DOTALL)


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_and_its_solutions_run_on_a_fresh_clone(clone, kernel, name):
    notebook, before = nbformat.read(clone / "notebooks" / name, 4), files(clone)
    assert re.match(r"# .*\n\n\*\*.*\?\*\*\n", notebook.cells[0].source)
    added = [START.format(clone=str(clone)), *solutions(notebook)]
    first, *last = map(new_code_cell, added)
    notebook.cells = [first, *notebook.cells, *last]
    client = NotebookClient(notebook, kernel)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = json.dumps([o.get("data", {}).get(f"text/{k}") for o in outputs for k in KINDS])
    shown = re.sub(r"```python.*?```", "", shown)  # code may speak of NaN
    assert re.findall(r"\b(?:NaN|nan|<NA>)\b|-0\.0+\b|\d{7}\.0\b", shown) == []
    assert all(cell.outputs for cell in last) and files(clone) == before

    sources = [cell.source for cell in notebook.cells]
    heading = next(n for n, s in enumerate(sources) if re.search("# (What we found|The answer)", s))
    assert "text/markdown" in notebook.cells[heading + 1].outputs[-1].data


def test_tables_are_shown_without_nan_a_signed_zero_or_seven_zeros():
    table = pd.DataFrame({"gain": [-0.001, np.nan], "size": [45e6, 1.25e6], "seeds": [3.0, np.nan]})
    shown = tidy(table.set_axis(["oracle", "ours"]))
    assert shown.loc["oracle (positive control)"].tolist() == ["0.00", "45 M", "3"]
    assert shown.loc["ours"].tolist() == ["–", "1.25 M", "–"]


def test_a_difference_is_worded_over_the_seeds_that_both_conditions_have():
    runs = [("a", 0, 10), ("a", 1, 20), ("a", 2, 90), ("b", 0, 9), ("b", 1, 19)]
    counts = pd.DataFrame(runs, columns=["condition", "seed", "right"]).assign(corpus="c")
    experiment = Experiment("made up", dict, {"right": "words"}, "b", [("a", "b")])
    assert "`a` **beats** `b`: 15.00 against 14.00" in differences(counts, experiment, "a", "b")[0]
    assert "`a`: 14.00 against 15.00" in differences(counts, experiment, "b", "a")[0]


def test_an_example_shows_what_each_model_keeps_from_labels_or_their_digits():
    row = {"tokens": ["Ann", "ran", "home"], "keep": [1, 1, 0]}
    assert example_lines(row, {"a": [0, 1, 1], "b": "100"}) == [
        "source     Ann ran home",
        "reference  Ann ran",
        "a          ran home",
        "b          Ann",
    ]


def test_a_readers_rerun_shows_its_own_tables_and_leaves_the_studys(write):
    pipeline = Pipeline(write("params.yaml", (ROOT / "params.yaml").read_text()).parent)
    write("results/dose/a.csv", "n\n1\n")
    own = Study(pipeline, "dose", rerun=True)
    own.keep("a.csv", pd.DataFrame({"n": [2]}))
    assert own.running and own.table("a.csv")["n"].item() == 2
    for study in (Study(pipeline, "dose", rerun=False), Study(pipeline, "dose")):
        assert not study.running and study.table("a.csv")["n"].item() == 1
        assert not study.has("b.csv")
