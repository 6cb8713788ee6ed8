"""What is committed: the manual, the notebooks and the package."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from conftest import ROOT
from traitlets.config import Config

from gazenlp.corpora.sources import SOURCES
from lib.params import schema

REFRESH = runpy.run_path(str(ROOT / "docs" / "refresh.py"))
CARDS = list(ROOT.glob("gazenlp/weights/*.md"))
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
NEVER_RUN = set.difference(
    *(
        set(re.findall(r"lib.stage (\w+)", (ROOT / f"dvc.{end}").read_text()))
        for end in ("yaml", "lock")
    )
)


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
    assert ("[has not been run]" in path.read_text(encoding="utf-8")) == (path.stem in NEVER_RUN)
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert str(ROOT) + os.sep not in path.read_text() and path.stat().st_size < 2_000_000


def test_the_wheel_works_without_the_checkout_or_spacy(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "lib", source / "lib", ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    install = "install --quiet --no-deps --no-build-isolation --no-index --target"
    subprocess.run([sys.executable, "-m", "pip", *install.split(), site, source], check=True)
    (site / "spacy.py").write_text("raise ImportError")
    weights = list(site.glob("gazenlp/weights/*.safetensors"))
    assert len(weights) == 6 and all(file.stat().st_size < 10**7 for file in weights)
    assert all(
        file.with_name(f"{file.stem.removesuffix('_large')}.md").exists() for file in weights
    )

    code = "import lib; print(lib.__file__, len(gazenlp.saliency('It works.')))"
    environment = os.environ | {"PYTHONPATH": str(site)}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    file, rows = output.decode().rsplit(maxsplit=1)
    assert Path(file).is_relative_to(site) and rows == "2"


def test_saving_in_jupyterlab_adds_nothing_of_the_machine_to_a_notebook():
    config = Config()
    runpy.run_path(str(ROOT / "notebooks" / "jupyter_config.py"), {"get_config": lambda: config})
    saved = json.loads(NOTEBOOKS[1].read_bytes())
    saved["metadata"]["language_info"]["version"] = "3.99"
    saved["cells"][1]["metadata"] |= {"trusted": True, "collapsed": True}
    model, manager = {"type": "notebook", "content": saved}, SimpleNamespace(root_dir=ROOT)
    config.FileContentsManager.pre_save_hook(model, f"notebooks/{NOTEBOOKS[1].name}", manager)
    assert saved == json.loads(NOTEBOOKS[1].read_bytes())
