"""Every notebook, with its exercises, as a student runs it: in a fresh clone, with no network."""

import ast
import json
import re
import shutil
import subprocess
from itertools import pairwise

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, environment
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from lib.report.wording import example_lines, tidy

NAMES = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
TOUR = "00_tour.ipynb"
IMPORTS_IN_A_CELL = 8
IMPORTS_IN_ALL = 12
WIDGET = "application/vnd.jupyter.widget-view+json"
GROWING_METHODS = {"append", "extend", "insert"}

# Several notebooks bootstrap the same runs, and each cell runs twice, so the kernel keeps them.
REMEMBER_BOOTSTRAPS = """
def remembering(bootstrap):
    from pandas.util import hash_pandas_object
    estimates = {}

    def remembered(counts, scorer, metric, resamples, **options):
        key = hash_pandas_object(counts).sum(), scorer, metric, resamples, *options.items()
        if key not in estimates:
            estimates[key] = bootstrap(counts, scorer, metric, resamples, **options)
        return estimates[key]

    return remembered

from lib.report import findings
findings.bootstrap = remembering(findings.bootstrap)
"""
START = """
%reset -f
import socket, lib, numpy as _np, torch as _torch
socket.socket.connect = socket.getaddrinfo = None
assert lib.__file__.startswith({clone!r})

def _random_states():
    generators = [value for value in globals().values() if isinstance(value, _np.random.Generator)]
    return _torch.get_rng_state(), [(each, each.bit_generator.state) for each in generators]

def _restore(torch_state, numpy_states):
    _torch.set_rng_state(torch_state)
    for generator, state in numpy_states:
        generator.bit_generator.state = state
"""
# Both runs of a cell get the same random numbers, so that chance makes no difference between them.
SAVE_GENERATORS = "_states = _random_states()\n"
RESTORE_GENERATORS = "_restore(*_states)\n"

# The edits that a notebook invites. Each has the replacements to make in one cell, and a pattern
# that the text of the cell's new output must match.
EDITS = {
    TOUR: [({"tokens.index >= boundary  # or try: ": ""}, "marked: long debate\n")],
    "04_compression.ipynb": [
        ({"scores = [3.0, 0.0]": "scores = [-3.0, 0.0]"}, r"0\.35.*\n.*0\.08"),
        ({"return u  #": "return [3 * share for share in u]  #"}, r"rescaled +0\.11 +0\.84"),
        (
            {  # a rule with the name of a control
                "my_rule": "length",
                "[1 for": "[3 if token.isdigit() and int(token) >= 50_000 else 1 for",
            },
            r"(?s)your rule[ .\d]+yes.*word length[ .\d]+no.*keeping every word[ .\d]+no",
        ),
    ],
    "05_paraphrase.ipynb": [
        ({"return question  #": "return ''  #"}, r"your paraphraser +0\.0 +0\.0"),
    ],
    "06_multitask.ipynb": [
        ({"100 * k  #": "200 * k / (1 + k)  #"}, r"Broadcast 1 +\S+ +(\S+) +\1"),
        ({'label_shares("first_pass")': 'label_shares("regression")'}, r"(?m)^0 +0\.9"),
    ],
    "15_adaptation.ipynb": [
        ({"Why do some people find it hard to remember": "Is it so or is it not"}, "or +is"),
    ],
}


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
    """Return a function that runs cells, and leaves their outputs in them.

    All calls share one kernel, so that torch is imported once. Each starts without variables.
    """
    variables = {
        name: value for name, value in environment().items() if not name.startswith("GAZENLP")
    }
    manager = AsyncKernelManager()
    start_kernel = run_sync(manager.start_kernel)
    start_kernel(cwd=clone / "notebooks", env=variables | {"PYTHONPATH": str(clone)})

    def run(cells):
        notebook = nbformat.v4.new_notebook()
        notebook.cells = [new_code_cell(START.format(clone=str(clone))), *cells]
        client = NotebookClient(notebook, manager, coalesce_streams=True)
        try:
            client.execute()
        finally:
            client.kc.stop_channels()

    run([new_code_cell(REMEMBER_BOOTSTRAPS)])
    yield run
    run_sync(manager.shutdown_kernel)(now=True)


def modification_times(folder):
    """Return the time of each file in a folder, but for scratch files."""
    times = {}
    for path in folder.rglob("*"):
        is_scratch = "__pycache__" in path.parts or "executed" in path.parts
        if path.is_file() and not is_scratch:
            times[path] = path.stat().st_mtime_ns
    return times


def cells_of(name):
    return nbformat.read(ROOT / "notebooks" / name, 4).cells


def code_cells(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def is_starter(cell):
    return "starter" in cell.metadata.get("tags", [])


def solution_code(cell):
    """Return the code of a folded solution, or an empty string for any other cell."""
    if cell.cell_type != "markdown" or "<summary>Solution" not in cell.source:
        return ""
    return "".join(re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL))


def count_statements(code, *kinds):
    return sum(isinstance(node, kinds) for node in ast.walk(ast.parse(code)))


def shows(cell, media_type):
    return any(media_type in output.get("data", {}) for output in cell.get("outputs", []))


def answer_cell(cells):
    """Return the cell that puts into words what was found."""
    heading = re.compile("# (What we found|The answer)")
    return next(following for cell, following in pairwise(cells) if heading.search(cell.source))


def visible_outputs(cell):
    """Return each output of a cell as text, without widgets and the addresses of objects."""
    texts = []
    for output in cell.outputs:
        data = output.get("data", {})
        if WIDGET not in data:
            text = data.get("image/png") or data.get("text/markdown") or data.get("text/plain")
            texts.append(re.sub(r" at 0x\w+", "", text or output.get("text", "")))
    return texts


def edited_cell(cells, replacements):
    """Return a copy of the one code cell that has all these texts, with each of them replaced."""
    sources = [cell.source for cell in code_cells(cells)]
    (source,) = [source for source in sources if all(old in source for old in replacements)]
    for old, new in replacements.items():
        source = source.replace(old, new)
    return new_code_cell(source)


def assert_outputs_are_clean(cells):
    """There is no warning, and no table or sentence has a NaN, a -0.00 or a 45000000.0."""
    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    texts = []
    for output in outputs:
        data = output.get("data", {})
        texts += [data.get("text/html"), data.get("text/markdown")]
    without_code = re.sub(r"```python.*?```", "", json.dumps(texts))  # code may speak of NaN
    assert re.findall(r"\b(?:NaN|nan|<NA>)\b|-0\.0+\b|\d{7}\.0\b", without_code) == []


def assert_figures_are_explained(cells):
    for cell, following in pairwise([*cells, new_code_cell()]):
        if shows(cell, "image/png") and not is_starter(cell):
            is_explained = following.cell_type == "markdown" and following.source[0] != "#"
            assert is_explained, f"no sentence says what to see in the figure of:\n{cell.source}"


@pytest.mark.parametrize("name", NAMES)
def test_each_cell_runs_twice_alike_and_the_solutions_and_edits_work(clone, run, name):
    """All this is one test, since running the notebook is what takes the time."""
    cells = cells_of(name)
    edits = [(edited_cell(cells, changes), pattern) for changes, pattern in EDITS.get(name, [])]
    session = []
    repeats = []
    solutions = []
    for cell in cells:
        if cell.cell_type == "code":
            repeat = new_code_cell(RESTORE_GENERATORS + cell.source)
            cell.source = SAVE_GENERATORS + cell.source
            session += [cell, repeat]
            repeats.append((cell, repeat))
        elif solution_code(cell):
            solutions.append(new_code_cell(solution_code(cell)))
            session.append(solutions[-1])
    session += [cell for cell, _ in edits]
    if edits:  # a solution must still run once the reader has made an edit
        session += [new_code_cell(solution.source) for solution in solutions]

    files_before = modification_times(clone)
    run(session)

    assert modification_times(clone) == files_before
    assert_outputs_are_clean(session)
    assert_figures_are_explained(cells)
    assert "text/markdown" in answer_cell(cells).outputs[-1].data
    assert all(solution.outputs for solution in solutions)
    changed = [
        cell.source for cell, repeat in repeats if visible_outputs(cell) != visible_outputs(repeat)
    ]
    assert not changed, "a second run shows something else:\n" + "\n\n".join(changed)
    for cell, pattern in edits:
        assert re.search(pattern, "".join(visible_outputs(cell)))


def grown_variables(code):
    """Return the variables that the code adds to, as by `append` or `+=`, but does not make."""
    grown = set()
    made = set()
    augmented_targets = []
    for node in ast.walk(ast.parse(code)):  # it reaches a statement before the names in it
        match node:
            case ast.AugAssign(target=ast.Name(id=variable), op=operator):
                augmented_targets.append(node.target)
                if not isinstance(operator, ast.BitOr):  # a second union changes nothing
                    grown.add(variable)
            case ast.Attribute(value=ast.Name(id=variable), attr=method):
                if method in GROWING_METHODS:
                    grown.add(variable)
            case ast.Name(id=variable, ctx=ast.Store()) if node not in augmented_targets:
                made.add(variable)
            case ast.arg(arg=variable):
                made.add(variable)
    return grown - made - {"np"}  # NumPy's functions of these names return a copy


def test_a_variable_that_grows_is_recognised():
    code = "total += 1\nlines.append(1)\nwords = []\nwords.append(1)\nnp.append(words, 1)"
    assert grown_variables(code) == {"total", "lines"}


@pytest.mark.parametrize("name", NAMES)
def test_no_cell_adds_to_a_variable_of_an_earlier_cell(name):
    """A second run of such a cell would show no change itself, and spoil a later cell."""
    for cell in code_cells(cells_of(name)):
        assert grown_variables(cell.source) == set(), cell.source


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_asks_a_question_and_has_few_imports_and_at_most_one_guard(name):
    cells = cells_of(name)
    assert re.match(rf"# {int(name[:2])}\. .*\n\n\*\*.*\?\*\*\n", cells[0].source)
    sources = [cell.source for cell in code_cells(cells)]
    import_counts = [count_statements(source, ast.Import, ast.ImportFrom) for source in sources]
    assert max(import_counts) <= IMPORTS_IN_A_CELL
    assert sum(import_counts) <= IMPORTS_IN_ALL
    assert "".join(sources).count(".has_text(") <= 1
    assert shows(answer_cell(cells), "text/markdown"), "it is saved without its outputs"


@pytest.mark.parametrize("name", [name for name in NAMES if name != TOUR])
def test_each_exercise_has_a_starter_and_a_solution_that_checks_itself(name):
    cells = cells_of(name)
    heading = next(number for number, cell in enumerate(cells) if "## Exercise" in cell.source)
    questions = [
        number
        for number in range(heading, len(cells))
        if re.search(r"(?m)^\*\*\d+\.", cells[number].source)
    ]
    starters = [number for number, cell in enumerate(cells) if is_starter(cell)]
    assert questions
    assert starters == [number + 1 for number in questions]
    for number in questions:
        code = solution_code(cells[number + 2])
        assert count_statements(code, ast.Assert)
        assert not count_statements(code, ast.Import, ast.ImportFrom)


def test_the_table_of_notebooks_lists_each_once_in_order():
    table = (ROOT / "notebooks" / "README.md").read_text()
    assert re.findall(r"(?m)^\| \[.*?\]\((\w+\.ipynb)\)", table) == NAMES


def test_the_tour_answers_for_the_readers_own_sentence(run):
    cells = cells_of(TOUR)
    code_cells(cells)[0].source += "\nsentence = 'The dog chased the cat.'"
    run(cells)
    assert "nothing to delete" in answer_cell(cells).outputs[-1].data["text/markdown"]


def test_the_tour_shows_every_word_of_a_long_sentence_and_an_answer_that_fits(run):
    sentence = (
        "The prime minister, who has faced growing pressure from her own party, announced on "
        "Monday that she would not resign before the country had voted on the controversial new "
        "constitution."
    )
    cells = cells_of(TOUR)
    code_cells(cells)[0].source += f"\nsentence = {sentence!r}"
    run(cells)

    (times,) = [cell for cell in code_cells(cells) if "timed_words" in cell.source]
    printed = "".join(visible_outputs(times))
    assert re.findall(r"(\S+)\s\(\d+\)", printed) == sentence.split()
    assert "even a long sentence" in answer_cell(cells).outputs[-1].data["text/markdown"]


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
