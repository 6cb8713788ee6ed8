"""Imports run one way, stages depend on what they use, and the released names stay."""

import os
import subprocess
import sys

import pytest
from imports import ROOT, code_of, imported, used
from ruamel.yaml import YAML

import gazenlp
import lib

LAYERS = """errors data models metrics ezreader corpora training params pipeline preparation tasks
    report tools lesson cli stage study ship""".split()
MODULES = [path for path in (ROOT / "lib").rglob("*.py") if path != ROOT / "lib" / "__init__.py"]
STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]


def layer(path):
    return LAYERS.index(path.relative_to(ROOT / "lib").parts[0].removesuffix(".py"))


def test_imports_run_one_way():
    upwards = [(a, b) for a in MODULES for b in imported(a) if layer(b) > layer(a)]
    assert upwards == [] and any(map(imported, MODULES))
    assert [path for path in MODULES if "from lib" in code_of(path)] == []  # see gazenlp/


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_the_code_that_it_uses_and_on_no_other(name):
    notebook = ROOT / "notebooks" / f"{STAGES[name]['cmd'].split()[-1]}.ipynb"
    code = used(notebook, ROOT / "lib" / "stage.py")
    listed = [ROOT / path for path in STAGES[name]["deps"] if path.startswith(("lib", "notebooks"))]
    assert [file for file in code if not any(map(file.is_relative_to, listed))] == []
    modules = [path for path in listed if path.suffix in ("", ".py")]
    assert [path for path in modules if not any(f.is_relative_to(path) for f in code)] == []
    assert all(path.exists() for path in listed) and ROOT / "lib" not in listed


def test_both_names_give_the_public_interface():
    released = {"InputError", "Parameters", "compress", "paraphrase", "saliency", "scan_paths"}
    assert set(lib.__all__) == set(lib._MODULES) >= released | {"simulate"}
    assert all(getattr(gazenlp, name) is getattr(lib, name) for name in gazenlp.__all__)


def test_gazenlp_works_beside_a_projects_own_lib(write):
    folder = write("lib/__init__.py", "MINE = 1").parents[1]
    code = "import gazenlp, lib; print(len(gazenlp.saliency('It works.')), lib.MINE)"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=environment)
    assert output.split() == [b"2", b"1"]
