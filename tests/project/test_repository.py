"""What is committed: the manual, the notebooks and the package."""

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

REFRESH = runpy.run_path(str(ROOT / "docs" / "refresh.py"))
CARDS = list(ROOT.glob("gazenlp/weights/*.md"))
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def name(path):
    return path.name


@pytest.mark.parametrize("page", sorted(REFRESH["PAGES"]), ids=name)
def test_a_page_has_the_present_results(page):
    assert page.read_text(encoding="utf-8") == REFRESH["refreshed"](page), "run `make docs`"


@pytest.mark.parametrize("page", sorted(REFRESH["PAGES"] + CARDS), ids=name)
def test_a_page_has_no_dead_link(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_manual_has_every_setting_and_source():
    schemas = schema().model_json_schema()["$defs"]
    keys = {
        key for title in schemas.keys() - {"Parameters"} for key in schemas[title]["properties"]
    }
    manual = "".join(page.read_text(encoding="utf-8") for page in REFRESH["PAGES"])
    assert [key for key in keys | set(SOURCES) if not re.search(rf"[`.]{key}[`.:]", manual)] == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_a_notebook_is_committed_with_clean_outputs(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert str(ROOT) + os.sep not in path.read_text() and path.stat().st_size < 2_000_000


def test_saving_in_jupyterlab_adds_nothing_of_the_machine_to_a_notebook():
    config = Config()
    runpy.run_path(str(ROOT / "notebooks" / "jupyter_config.py"), {"get_config": lambda: config})
    saved = json.loads(NOTEBOOKS[1].read_bytes())
    saved["metadata"]["language_info"]["version"] = "3.99"
    saved["cells"][1]["metadata"] |= {"trusted": True, "collapsed": True}
    model, manager = {"type": "notebook", "content": saved}, SimpleNamespace(root_dir=ROOT)
    config.FileContentsManager.pre_save_hook(model, f"notebooks/{NOTEBOOKS[1].name}", manager)
    assert saved == json.loads(NOTEBOOKS[1].read_bytes())
