"""Every notebook, with its exercises, as a student runs it: a fresh clone and no network."""

import ast
import json
import re
import shutil
import subprocess

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, environment
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from gazenlp.predict.rules import oracle, uniform
from lib.lesson import sample_pipeline, try_rules
from lib.report.wording import example_lines, tidy
from lib.tasks import compression

NAMES = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
TOUR = "00_tour.ipynb"
IMPORTS_IN_A_CELL, IMPORTS_IN_ALL = 8, 12
START = """
%reset -f
import socket, lib
socket.socket.connect = socket.getaddrinfo = None
assert lib.__file__.startswith({clone!r})
"""
TYPED = {  # into the tour's text box: what the answer has, and whether that is a note
    "?": ("need some English words", True),
    "a" * 520: ("more than 500 characters", True),
    "Der Hund jagte die Katze durch den ganzen Garten.": ("not English", True),
    "The α level was set to 0.05 in this study.": ("Compressed", False),
    "How can I learn to cook?": ("Reworded", False),
    "It is <b>bold</b> here.": ("&lt;b&gt;bold", False),
}


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    kept = (path for path in found if not {"__pycache__", "executed"} & set(path.parts))
    return {path: path.stat().st_mtime_ns for path in kept}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    listing = "git ls-files --cached --others --exclude-standard"
    for name in subprocess.check_output(listing.split(), cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    return folder


@pytest.fixture(scope="module")
def run(clone):
    """In one kernel for all, so that torch is imported once. Each run starts without variables."""
    variables = {k: v for k, v in environment().items() if not k.startswith("GAZENLP")}
    manager = AsyncKernelManager()
    start = run_sync(manager.start_kernel)
    start(cwd=clone / "notebooks", env=variables | {"PYTHONPATH": str(clone)})

    def run(cells):
        notebook = nbformat.v4.new_notebook()
        notebook.cells = [new_code_cell(START.format(clone=str(clone))), *cells]
        client = NotebookClient(notebook, manager)
        try:
            client.execute()
        finally:
            client.kc.stop_channels()

    yield run
    run_sync(manager.shutdown_kernel)(now=True)


def cells_of(name):
    return nbformat.read(ROOT / "notebooks" / name, 4).cells


def is_starter(cell):
    return "starter" in cell.metadata.get("tags", [])


def solution(cell):
    """The code of a folded solution, or else nothing."""
    folded = cell.cell_type == "markdown" and "<summary>Solution" in cell.source
    return "".join(re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)) if folded else ""


def count(code, *kinds):
    return sum(isinstance(node, kinds) for node in ast.walk(ast.parse(code)))


def shows(cell, kind):
    return any(kind in output.get("data", {}) for output in cell.get("outputs", []))


def answer(cells):
    """The cell that words what was found."""
    heading = re.compile("# (What we found|The answer)")
    return next(cells[n + 1] for n, cell in enumerate(cells) if heading.search(cell.source))


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_and_its_solutions_run_on_a_fresh_clone(clone, run, name):
    cells, before = cells_of(name), files(clone)
    solved = [new_code_cell(solution(cell)) if solution(cell) else cell for cell in cells]
    run(solved)

    outputs = [output for cell in solved for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    texts = [
        o.get("data", {}).get(f"text/{kind}") for o in outputs for kind in ("html", "markdown")
    ]
    shown = re.sub(r"```python.*?```", "", json.dumps(texts))  # code may speak of NaN
    assert re.findall(r"\b(?:NaN|nan|<NA>)\b|-0\.0+\b|\d{7}\.0\b", shown) == []
    assert all(own.outputs for own, cell in zip(solved, cells, strict=True) if solution(cell))
    assert "text/markdown" in answer(cells).outputs[-1].data and files(clone) == before

    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        if shows(cell, "image/png") and not is_starter(cell):
            says = following and following.cell_type == "markdown" and following.source[0] != "#"
            assert says, f"no sentence says what to see in the figure of:\n{cell.source}"


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_asks_a_question_and_has_few_imports_and_at_most_one_guard(name):
    cells = cells_of(name)
    assert re.match(rf"# {int(name[:2])}\. .*\n\n\*\*.*\?\*\*\n", cells[0].source)
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    imports = [count(source, ast.Import, ast.ImportFrom) for source in code]
    assert max(imports) <= IMPORTS_IN_A_CELL and sum(imports) <= IMPORTS_IN_ALL
    assert "".join(code).count(".has_text(") <= 1
    assert shows(answer(cells), "text/markdown"), "it is saved without its outputs"


@pytest.mark.parametrize("name", [name for name in NAMES if name != TOUR])
def test_each_exercise_has_a_starter_and_a_solution_that_checks_itself(name):
    cells = cells_of(name)
    start = next(n for n, cell in enumerate(cells) if "## Exercise" in cell.source)
    asks = [n for n in range(start, len(cells)) if re.search(r"(?m)^\*\*\d+\.", cells[n].source)]
    assert asks and [n + 1 for n in asks] == [n for n, c in enumerate(cells) if is_starter(c)]
    for number in asks:
        code = solution(cells[number + 2])
        assert count(code, ast.Assert) and not count(code, ast.Import, ast.ImportFrom)


def test_the_table_of_notebooks_lists_each_once_in_order():
    table = (ROOT / "notebooks" / "README.md").read_text()
    assert re.findall(r"(?m)^\| \[.*?\]\((\w+\.ipynb)\)", table) == NAMES


def test_the_tour_answers_for_the_readers_own_sentences(run):
    cells = cells_of(TOUR)
    first = next(cell for cell in cells if cell.cell_type == "code")
    first.source += "\nsentence = 'The dog chased the cat.'"
    typing = [new_code_cell(f"box.value = {text!r}\nprint(answer.value)") for text in TYPED]
    run(cells + typing)

    assert "nothing to delete" in answer(cells).outputs[-1].data["text/markdown"]
    for cell, (expected, is_note) in zip(typing, TYPED.values(), strict=True):
        page = "".join(output.text for output in cell.outputs)
        assert expected in page and ("Note:" in page) == is_note
        assert is_note or "<img" in page


def test_on_the_sample_a_rule_that_knows_something_gains_and_none_is_perfect():
    def high_price(row, random):
        return [10 if token.isdigit() and int(token) >= 50_000 else 1 for token in row["tokens"]]

    sample = sample_pipeline("compression")
    f1 = try_rules(sample, compression.training_jobs, uniform, high_price, oracle)["f1"]
    assert f1["uniform"].mean() + 4 < f1["high_price"].mean() < f1["oracle"].mean()
    assert f1["uniform"].max() + 8 < f1["oracle"].min() and f1["oracle"].max() < 99


def test_tables_are_shown_without_nan_a_signed_zero_or_seven_zeros():
    table = pd.DataFrame({"gain": [-0.001, np.nan], "size": [45e6, 1.25e6], "seeds": [3.0, np.nan]})
    shown = tidy(table.set_axis(["oracle", "ours"]))
    assert shown.loc["oracle (positive control)"].tolist() == ["0.00", "45 M", "3"]
    assert shown.loc["ours"].tolist() == ["–", "1.25 M", "–"]


def test_an_example_shows_what_each_model_keeps_from_labels_or_their_digits():
    row = {"tokens": ["Ann", "ran", "home"], "keep": [1, 1, 0]}
    assert example_lines(row, {"a": [0, 1, 1], "b": "100"}) == [
        "source     Ann ran home",
        "reference  Ann ran",
        "a          ran home",
        "b          Ann",
    ]
