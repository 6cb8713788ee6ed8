"""Stages as DVC runs them, in a repository of their own."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import nbformat
import psutil
import pytest
from helpers import ROOT, environment, wait_for
from nbformat.v4 import new_code_cell, new_notebook

from lib.data.datasets import Dataset

DEMO = ROOT / "pipelines" / "demo"
START = "from lib.pipeline import Pipeline\npipeline = Pipeline()"


def shell(folder, command, status=0):
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment(), capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def clone(tmp_path):
    """A repository like this one, with the sample as its data."""
    folder = tmp_path / "first"
    for name in ("lib", "gazenlp", "notebooks"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    shutil.copytree(DEMO / "data" / "own", folder / "data" / "own")
    for file in (ROOT / "dvc.yaml", ROOT / ".dvcignore", ROOT / ".gitignore", DEMO / "params.yaml"):
        shutil.copy(file, folder)
    shell(folder, "git init -q")
    (folder / ".dvc").mkdir()
    for name in ("config", ".gitignore"):
        shutil.copy(ROOT / ".dvc" / name, folder / ".dvc")
    shell(folder, "git add -A && git add -f data/own && git commit -qm start")
    return folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def own_stage(clone, *cells):
    """In the place of the stage `corpora`, with its entry in dvc.yaml."""
    notebook = new_notebook(cells=[new_code_cell(cell) for cell in (START, *cells)])
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "", "language": "python"}
    nbformat.write(notebook, clone / "notebooks" / "01_corpora.ipynb")


def test_data_is_shared_through_a_remote_and_a_changed_file_is_noticed(clone, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    news = Path(shutil.move(clone / "data" / "own" / "news.txt", tmp_path / "elsewhere"))
    (clone / "data" / "own" / "linked").symlink_to(news.parent)
    edit(clone / "params.yaml", "own/news.txt", "own/linked/news.txt")
    shell(clone, "dvc exp run -S ezreader.validation_every=4 ezreader")
    made = Dataset(clone / "data" / "prepared" / "ezreader")
    assert made.manifest["rows"] == {"train": 150, "validation": 50, "test": 0}
    shell(clone, f"dvc remote add -d store {tmp_path / 'store'} && dvc push ezreader")
    shell(clone, "git add -A && git commit -qm run && git clone -q . ../second")

    second = tmp_path / "second"
    assert not (second / "data" / "prepared").exists()
    shell(second, "dvc pull ezreader")
    assert Dataset(second / "data" / "prepared" / "ezreader").digest() == made.digest()

    assert "up to date" in shell(clone, "dvc status ezreader")
    edit(news, "the", "a")
    assert "modified" in shell(clone, "dvc status ezreader")


def test_a_stage_that_fails_says_one_line_and_leaves_the_last_results(clone):
    edit(clone / "params.yaml", "{files: [data/own/news.txt]}", "{source: cnn_1000}")
    old = clone / "results" / "ezreader" / "scan_path.png"
    old.parent.mkdir(parents=True)
    old.write_text("the last good one")
    before = (clone / "notebooks" / "02_ezreader.ipynb").read_bytes()
    output = shell(clone, "GAZENLP_CORPORA=nowhere dvc repro -q ezreader", status=255)
    (line,) = [line for line in output.splitlines() if line and not line.startswith("ERROR")]
    assert "it is missing. Get CNN/Daily Mail" in line and "https://" in line
    assert str(clone / "nowhere" / "news") in line
    assert (clone / "notebooks" / "02_ezreader.ipynb").read_bytes() == before
    assert list(old.parent.iterdir()) == [old] and old.read_text() == "the last good one"


def test_a_full_disk_gives_one_line(clone):
    own_stage(clone, "import errno, os\nraise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))")
    said = shell(clone, "python -m lib.stage 01_corpora", status=1)
    assert said == "01_corpora: [Errno 28] No space left on device\n"


SLEEPERS = """
import os, time
from lib.training.jobs import Job
def sleep(workspace, number):
    (workspace.folder / f"{os.getpid()}.pid").touch()
    time.sleep(600)
pipeline.run(Job(sleep, {"number": n}) for n in range(2))
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM"])
def test_one_signal_ends_the_kernel_and_the_workers(clone, how):
    edit(clone / "params.yaml", "jobs: null", "jobs: 2")
    own_stage(clone, SLEEPERS)
    variables = environment() | {"SHELL": "/bin/sh"}  # which may stay between DVC and the stage
    options = {"env": variables, "start_new_session": True, "stderr": subprocess.PIPE}
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # as in a terminal
    with subprocess.Popen(["dvc", "repro", "-q", "corpora"], cwd=clone, **options) as dvc:
        wait_for(lambda: len(list(clone.glob("runs/*/*.pid"))) == 2 or dvc.poll())
        family = psutil.Process(dvc.pid).children(recursive=True)
        assert {int(path.stem) for path in clone.glob("runs/*/*.pid")} < {p.pid for p in family}
        os.killpg(dvc.pid, signal.SIGINT) if how == "Ctrl-C" else dvc.terminate()
        wait_for(lambda: all(map(has_ended, family)))
        said = dvc.stderr.read().decode()
    assert "01_corpora was stopped" in said and "Traceback" not in said
