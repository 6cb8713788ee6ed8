"""The settings and the DVC pipelines, as a user meets them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from conftest import ROOT
from toys import toy_row, vectors

from lib import InputError
from lib.data.datasets import Dataset, Vectors, write_dataset
from lib.params import Guidance
from lib.pipeline import Pipeline
from lib.tasks.compression import train_compressor
from lib.tasks.multitask import train_tagger
from lib.tasks.paraphrase import train_paraphraser
from lib.tasks.saliency import train_tsm
from lib.training.loop import Workspace

DEMO = ROOT / "pipelines" / "demo"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("  readers: 10", "  raeders: 10", "ezreader.raeders: there is no such setting"),
        ("  readers: 10", "  readers: 0", "ezreader.readers: Input should be greater than 0"),
        ("  mean_one: false", "  mean_one: no", "joint.mean_one: .* not 'no'"),
        ("  beams: [1, 4]", "  beams: [4, 4]", "paraphrase.beams: .* each only once"),
        ("    geco: {source: geco}", "    geco: {source: gecko}", "should be one of provo"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(write, old, new, cause):
    lines = (ROOT / "params.yaml").read_text().splitlines()
    number = next(n for n, line in enumerate(lines) if line.startswith(old.split(":")[0] + ":"))
    lines[number] = new
    with pytest.raises(InputError, match=rf"params\.yaml, line {number + 1}: .*{cause}"):
        Pipeline(write("params.yaml", "\n".join(lines)).parent)


def test_a_missing_input_names_the_stage_that_makes_it(tmp_path):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    pipeline = Pipeline(tmp_path)
    with pytest.raises(InputError, match="repro corpora` makes it"):
        pipeline.datasets("gaze")
    with pytest.raises(InputError, match="repro saliency` makes it"):
        pipeline.model("saliency", "hybrid")


@pytest.mark.parametrize("model", ["tsm", "compressor", "paraphraser", "tagger"])
def test_each_model_trains_at_the_papers_size(tmp_path, model):
    params = Pipeline("pipelines/paper").params

    def widened(width):
        return lambda words: Vectors(words, vectors(words)[words].repeat(20, 1)[:, :width], {})

    rows = [(split, toy_row(["the", "cat", "horse"])) for split in ("train", "validation", "test")]
    widths = {name: widened(origin.dimensions) for name, origin in params.vectors}
    data = write_dataset(tmp_path / "data", rows, widths, {})
    narrow, tsm = Dataset(data.folder, "narrow"), params.saliency.model
    guidance = Guidance(**dict(params.joint), condition="random_init", tsm_size=tsm)
    train, arguments, training = {
        "tsm": (train_tsm, [[(data, 1)], None, tsm, False], params.saliency.pretraining),
        "compressor": (
            train_compressor,
            [data, params.compression.model, guidance],
            params.compression.training,
        ),
        "paraphraser": (
            train_paraphraser,
            [data, params.paraphrase.model, guidance],
            params.paraphrase.training,
        ),
        "tagger": (
            train_tagger,
            [narrow, narrow, [narrow], "cascaded_first_pass", params.multitask.model],
            params.multitask.training,
        ),
    }[model]
    workspace = Workspace(tmp_path, torch.device("cpu"))
    history = train(workspace, *arguments, training.model_copy(update={"epochs": 2}), 0)["history"]
    assert 0 < history[1]["loss"] != history[2]["loss"] > 0
    for file in tmp_path.glob("*.safetensors"):  # about a gigabyte
        file.unlink()


def shell(folder, command, status=0):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.org"}
    environment.pop("PYTHONPATH", None)
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def clone(tmp_path):
    """A repository like this one, with the sample as its data."""
    folder = tmp_path / "first"
    unwanted = shutil.ignore_patterns("__pycache__", "*.safetensors")
    for name in ("lib", "notebooks"):
        shutil.copytree(ROOT / name, folder / name, ignore=unwanted)
    shutil.copytree(DEMO / "data" / "own", folder / "data" / "own")
    for file in (ROOT / "dvc.yaml", ROOT / ".dvcignore", ROOT / ".gitignore", DEMO / "params.yaml"):
        shutil.copy(file, folder)
    shell(folder, "git init -q")
    (folder / ".dvc").mkdir()
    for name in ("config", ".gitignore"):
        shutil.copy(ROOT / ".dvc" / name, folder / ".dvc")
    shell(folder, "git add -A && git add -f data/own && git commit -qm start")
    return folder


def test_an_experiment_can_be_pushed_and_pulled_into_a_second_clone(clone, tmp_path):
    shell(clone, "dvc exp run -S ezreader.validation_every=4 ezreader")
    made = Dataset(clone / "data" / "prepared" / "ezreader")
    assert made.manifest["rows"] == {"train": 150, "validation": 50, "test": 0}
    shell(clone, f"dvc remote add -d store {tmp_path / 'store'} && dvc push ezreader")
    shell(clone, "git add -A && git commit -qm run && git clone -q . ../second")

    second = tmp_path / "second"
    assert not (second / "data" / "prepared").exists()
    assert "up to date" in shell(second, "dvc pull ezreader && dvc status ezreader")
    assert Dataset(second / "data" / "prepared" / "ezreader").checksums() == made.checksums()


def test_a_missing_corpus_stops_its_stage_with_one_line(clone):
    params = clone / "params.yaml"
    params.write_text(
        params.read_text().replace("{files: [data/own/news.txt]}", "{source: cnn_1000}")
    )
    before = (clone / "notebooks" / "02_ezreader.ipynb").read_bytes()
    output = shell(clone, "GAZENLP_CORPORA=nowhere python -m lib.stage 02_ezreader", status=1)
    assert output.count("\n") == 1 and "it is missing. Get CNN/Daily Mail" in output
    assert "https://" in output and str(clone / "nowhere" / "news") in output
    assert (clone / "notebooks" / "02_ezreader.ipynb").read_bytes() == before
