"""`make sandbox` and `make class`, and the commands of docs/experiments.md."""

import json
import re
import runpy
import shutil

import pandas as pd
import pytest
from clones import add_sample, make_clone, shell, write_notebook
from helpers import ROOT

from lib.pipeline import Pipeline
from lib.study import study_jobs

PAGE = (ROOT / "docs" / "experiments.md").read_text(encoding="utf-8")

# `make demo` runs the real notebooks. Here each is cut down to the line that does its stage's work.
IMPORTS = """
from lib.preparation import Preparation
from lib.report.results import Results
from lib.tasks import compression, saliency
"""
NOTEBOOKS = {
    "01_corpora": "results.prepare(Preparation.corpora)",
    "02_ezreader": "results.prepare(Preparation.news)",
    "03_saliency": "results.pipeline.run(saliency.training_jobs(results.pipeline))",
    "04_compression": "results.findings(compression.experiment(results.pipeline))",
}
SHORT_TRAINING = {
    "compute.jobs": 1,
    "saliency.pretraining.epochs": 1,
    "saliency.finetuning.epochs": 1,
    "compression.seeds": [0],
}


def code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def clone(tmp_path):
    """Return a committed repository, in which `make` takes the environment as built."""
    make_clone(tmp_path)
    add_sample(tmp_path / "pipelines" / "demo", SHORT_TRAINING)
    shutil.copy(ROOT / "params.yaml", tmp_path)
    for name, line in NOTEBOOKS.items():
        write_notebook(
            tmp_path, name, f"{IMPORTS}\nresults = Results(folder, '{name[3:]}')\n{line}"
        )
    shell(tmp_path, "mkdir .conda; touch environment.yml .conda/.built")
    shell(tmp_path, "git add -A; git commit -qm start")
    return tmp_path


def test_the_commands_of_the_manual_compare_a_setting_and_a_new_condition(clone):
    make, change_setting, go_back, try_condition = code_blocks("sh")
    (new_condition,) = code_blocks("python")
    sandbox = clone / "build" / "sandbox"

    def scores():
        path = sandbox / "results" / "scores" / "compression.json"
        return json.loads(path.read_text())["compression"]["sample"]

    fewer_stages = "make sandbox STAGES='corpora ezreader saliency compression'"
    assert "WARNING" not in shell(clone, make.replace("make sandbox", fewer_stages))
    assert shell(sandbox, "git status --short") == ""
    first_scores = scores()

    output = shell(sandbox, change_setting)
    assert re.findall(r"Running stage '(\w+)'", output) == ["compression"]
    assert shell(sandbox, "git diff --numstat HEAD params.yaml").startswith("1\t1\t")
    slow_scores = scores()
    before = first_scores["oracle"]["f1"]
    after = slow_scores["oracle"]["f1"]
    assert re.search(rf"compression.sample.oracle.f1 +{before} +{after}", output)
    plots = (sandbox / "dvc_plots" / "index.html").read_text()
    for text in ('"compression/sample/ours"', '"rev": "HEAD"', '"rev": "workspace"', '"facet"'):
        assert text in plots
    assert "there already" in shell(clone, "make sandbox")
    assert scores() == slow_scores
    assert shell(clone, "git status --short") == ""

    shell(sandbox, go_back)
    assert scores() == first_scores

    with (sandbox / "lib" / "tasks" / "guidance.py").open("a") as guidance:
        guidance.write(new_condition)
    output = shell(sandbox, try_condition)
    assert "1 new: compression/sample/capitals-0" in output
    assert re.search(rf"slow.* {after} ", output)
    assert re.search(rf"capitals.* {scores()['capitals']['f1']} ", output)
    comparisons = pd.read_csv(sandbox / "results" / "compression" / "comparisons.csv")
    assert "capitals" in set(comparisons["condition"])

    shell(sandbox, "dvc exp apply slow")
    assert scores() == slow_scores


def test_a_class_has_the_first_seed_of_two_of_the_studys_compressors(tmp_path):
    script = runpy.run_path(str(ROOT / "pipelines" / "new_project.py"))
    folder = tmp_path / "class"
    script["write_project"](folder, "class", ["corpora", "ezreader", "saliency", "compression"])
    (folder / "results").symlink_to(ROOT / "results")  # in place of the prepared corpora

    pipeline = Pipeline(folder)
    jobs = study_jobs(pipeline, ["compression/*-*"])
    names = [job.name for job in jobs]
    assert names == ["compression/google/no_fixation-0", "compression/google/ours-0"]
    assert all(pipeline.store.finished_records(job) for job in jobs)
    assert "google_200k" not in pipeline.params.corpora.used("compression")
