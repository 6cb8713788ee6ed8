"""The committed manual is up to date and complete, and the committed notebooks are clean."""

import json
import os
import re
import runpy
from types import SimpleNamespace

import nbformat
import pytest
from helpers import ROOT
from traitlets.config import Config

from gazenlp.corpora.sources import SOURCES
from lib.params import schema

REFRESH_SCRIPT = runpy.run_path(str(ROOT / "docs" / "refresh.py"))
PAGES = sorted(REFRESH_SCRIPT["PAGES"])
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
MAX_NOTEBOOK_BYTES = 2_000_000


def file_name(path):
    return path.name


@pytest.mark.parametrize("page", PAGES, ids=file_name)
def test_a_page_has_the_present_results(page):
    refreshed = REFRESH_SCRIPT["refreshed"](page)
    assert page.read_text(encoding="utf-8") == refreshed, "run `make docs`"


def test_the_manual_has_every_setting_and_source():
    names = set(SOURCES)
    for title, section in schema().model_json_schema()["$defs"].items():
        if title != "Parameters":  # E-Z Reader's, which are not the pipeline's own settings
            names.update(section["properties"])
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    missing = [name for name in names if not re.search(rf"[`.]{name}[`.:]", manual)]
    assert missing == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=file_name)
def test_a_notebook_is_committed_with_clean_outputs(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert [output for output in outputs if output.output_type == "error"] == []
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert str(ROOT) + os.sep not in path.read_text()
    assert path.stat().st_size < MAX_NOTEBOOK_BYTES


def test_saving_in_jupyterlab_adds_nothing_of_the_machine_to_a_notebook():
    config = Config()
    runpy.run_path(str(ROOT / "notebooks" / "jupyter_config.py"), {"get_config": lambda: config})
    path = NOTEBOOKS[1]
    notebook = json.loads(path.read_bytes())
    notebook["metadata"]["language_info"]["version"] = "3.99"
    notebook["cells"][1]["metadata"] |= {"trusted": True, "collapsed": True}

    model = {"type": "notebook", "content": notebook}
    contents_manager = SimpleNamespace(root_dir=ROOT)
    config.FileContentsManager.pre_save_hook(model, f"notebooks/{path.name}", contents_manager)
    assert notebook == json.loads(path.read_bytes())
