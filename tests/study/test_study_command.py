"""`python -m lib.study`, which trains the study's runs without notebooks."""

import errno
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import ROOT

from lib import study
from lib.tasks import compression


@pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_cannot_be_written_to_gives_one_line(pipeline, monkeypatch, cause):
    def fail(*arguments):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.chdir(pipeline().folder)
    monkeypatch.setattr(os, "fsync", fail)
    assert study.main(["train", "compression/small/length-0"]).endswith(os.strerror(cause))


# Each edit is a file, some text in it, and what replaces that text. The first four change no run.
# The others add a condition and a third seed.
EDITS = [
    ("lib/models/layers.py", "A padded batch", "A batch"),
    ("lib/training/loop.py", "def fit(", "# a comment\ndef fit("),
    ("lib/report/plots.py", '"figure.dpi": 100', '"figure.dpi": 200'),
    ("gazenlp/cli/__init__.py", "def main(", "UNUSED = 1\ndef main("),
    (
        "lib/tasks/guidance.py",
        "CONDITIONS = {",
        'CONDITIONS = {"new": Condition(tsm="random", rule=gaze),',
    ),
    ("params.yaml", "length, oracle]", "length, oracle, new]"),
    ("params.yaml", "  seeds: [0, 1]\n  conditions", "  seeds: [0, 1, 2]\n  conditions"),
]


def test_harmless_edits_to_a_fresh_clone_train_only_what_is_new(pipeline, tmp_path):
    toy_pipeline = pipeline()
    all_jobs = compression.jobs(toy_pipeline)
    jobs = [job for job in all_jobs if job.labels["condition"] in ("ours", "length")]
    replace(toy_pipeline.store, publishing=True).run(jobs)
    shutil.rmtree(tmp_path / "runs")
    for package in ("lib", "gazenlp"):
        shutil.copytree(ROOT / package, tmp_path / package, symlinks=True)
    for name, old, new in EDITS:
        text = (tmp_path / name).read_text()
        assert old in text, name
        (tmp_path / name).write_text(text.replace(old, new))

    patterns = [f"compression/small/{name}-*" for name in ("ours", "length", "new")]
    command = [sys.executable, "-m", "lib.study", "plan", *patterns]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""})

    assert b"4 of 9 runs are finished. 5 will train" in output
    assert b"\n  5 new: " in output


PRINT_THE_IMPORTED_MODULES = """
import sys
from lib.pipeline import Pipeline
from lib.tasks.ablation import ablation_jobs

Pipeline()
print(*sys.modules)
"""


def test_training_needs_none_of_the_pipeline_tools():
    output = subprocess.check_output([sys.executable, "-c", PRINT_THE_IMPORTED_MODULES], text=True)
    modules = set(output.split())
    tools = {"dvc", "papermill", "spacy", "wordfreq", "numba", "scipy", "sklearn", "sacrebleu"}
    assert "torch" in modules
    assert not modules & tools
