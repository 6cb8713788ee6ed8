"""A small repository like this one, in which tests run DVC as a user would."""

import shutil
import subprocess

import nbformat
from helpers import ROOT, environment
from nbformat.v4 import new_code_cell, new_notebook
from ruamel.yaml import YAML

DEMO = ROOT / "pipelines" / "demo"
FILES = [
    "dvc.yaml",
    "Makefile",
    ".gitignore",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "pipelines/new_project.py",
]


def make_clone(folder):
    """Copy the code and the pipeline's files into a new Git repository, without any notebook."""
    for name in ("lib", "gazenlp", ".dvc/plots"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    for name in ("notebooks", "pipelines"):
        (folder / name).mkdir()
    for name in FILES:
        shutil.copy(ROOT / name, folder / name)
    shell(folder, "git init -q")


def add_sample(folder, changes):
    """Give a pipeline the demo's data and settings, with changes such as {"compute.jobs": 1}."""
    shutil.copytree(DEMO / "data" / "own", folder / "data" / "own", dirs_exist_ok=True)
    yaml = YAML()
    params = yaml.load(DEMO / "params.yaml")
    for key, value in changes.items():
        *section_names, name = key.split(".")
        section = params
        for section_name in section_names:
            section = section[section_name]
        section[name] = value
    yaml.dump(params, folder / "params.yaml")


def write_notebook(clone, name, code):
    """Write a notebook that runs this code, with its pipeline's folder in the variable `folder`."""
    parameters = new_code_cell('folder = "."', metadata={"tags": ["parameters"]})
    notebook = new_notebook(cells=[parameters, new_code_cell(code)])
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "", "language": "python"}
    nbformat.write(notebook, clone / "notebooks" / f"{name}.ipynb")


def shell(folder, command, status=0):
    """Run shell commands until one fails, check the exit status, and return the output."""
    process = subprocess.run(
        ["bash", "-ec", command], cwd=folder, env=environment(), capture_output=True, text=True
    )
    output = process.stdout + process.stderr
    assert process.returncode == status, output
    return output
