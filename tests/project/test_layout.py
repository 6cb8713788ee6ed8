"""Imports run one way: the study uses the toolkit, and never the other way round."""

import ast
from collections import Counter
from pathlib import Path

import gazenlp

ROOT = Path(__file__).resolve().parents[2]


def imported(*folders):
    """The modules that their files import, lazily too. Those of the same folder are left out."""
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    names = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level != 1:
            names.add("." * node.level + (node.module or ""))
    return {name.split(".")[0] or name for name in names}


def test_the_toolkit_never_imports_the_study():
    assert "lib" not in imported("gazenlp") and "gazenlp" in imported("lib")


def test_models_and_metrics_import_nothing_else_of_the_project():
    names = imported("lib/models", "lib/metrics")
    assert "torch" in names
    assert not [name for name in names if name in ("lib", "gazenlp") or name.startswith(".")]


def test_the_released_names_stay():
    released = """TSM GuidedAttention InputError Parameters compress fit measures paraphrase
        piece_features plot_scan_path saliency scan_paths score_gaze simulate trials""".split()
    assert set(released) <= set(gazenlp.__all__)
    assert all(getattr(gazenlp, name).__name__ == name for name in gazenlp.__all__)


def test_one_name_names_one_type():
    """But for a task's `Section`, which is found by that name."""
    files = [file for package in ("lib", "gazenlp") for file in (ROOT / package).rglob("*.py")]
    names = Counter()
    for node in (node for file in files for node in ast.parse(file.read_bytes()).body):
        if isinstance(node, ast.ClassDef):
            names[node.name] += 1
        elif isinstance(node, ast.Assign) and isinstance(alias := node.targets[0], ast.Name):
            names[alias.id] += not alias.id.isupper() and alias.id[0].isupper()
    assert [name for name, count in names.items() if count > 1] == ["Section"]
