"""Adapters on pretrained backbones. Tiny ones in folders stand in for those of the hub."""

import os
import shutil
import socket
import subprocess
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from toys import adapter_job, run_job, toy_backbone

import gazenlp
from gazenlp.cli import main
from gazenlp.predict.batches import Examples
from gazenlp.predict.rules import guided
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint
from gazenlp.weights.networks import KINDS, build_adapted, load_adapted
from lib.extensions import backbones
from lib.tasks.compression import predict_keep


class Trained(NamedTuple):
    result: dict
    checkpoint: Path
    backbone: Path


@pytest.fixture(scope="module")
def trained(toy, tmp_path_factory):
    """Return an adapter for each task, trained on the toy corpus."""
    folder = tmp_path_factory.mktemp("adapters")
    adapters = {}
    for task in KINDS:
        backbone = toy_backbone(folder / f"{task} backbone", task)
        result, checkpoint = run_job(adapter_job(task, toy, backbone, epochs=5), folder / task)
        adapters[task] = Trained(result, checkpoint, backbone)
    return adapters


@pytest.mark.parametrize("condition", ["baseline", "one_layer", "weight_swap", "oracle"])
def test_a_condition_that_cannot_follow_the_trunk_is_refused(condition):
    with pytest.raises(ValueError, match=f"a backbone cannot have the condition {condition}"):
        backbones.Section(seed=0, conditions=["ours", condition])


def one_batch(examples):
    (step,) = examples.steps(2, 9999)
    return step.load(torch.device("cpu"))


def test_a_compressors_adapter_learns_the_toy_task(trained, toy):
    result, checkpoint, _ = trained["compression"]
    assert result["scores"]["f1"] > 99
    model, settings = load_adapted(checkpoint, "compression")
    examples = guided(toy["test"], toy.vectors(), model.guide, settings)
    assert predict_keep(model, examples) == [row["keep"] for row in toy["test"]]


def test_a_paraphrasers_adapter_learns_and_holds_no_weight_of_the_backbone(trained):
    result, checkpoint, _ = trained["paraphrase"]
    losses = [-epoch["score"] for epoch in result["history"]]
    assert losses[-1] < losses[0] / 2
    weights, _ = load_checkpoint(checkpoint, "paraphraser adapter")
    assert all("lora_" in name for name in weights)


def test_a_last_pass_starts_where_the_trunk_ended(trained, toy, tmp_path):
    trunk = trained["paraphrase"]
    job = adapter_job("paraphrase", toy, trunk.backbone, trunk=trunk.checkpoint, epochs=1)
    last_pass, _ = run_job(job, tmp_path)
    best_score = max(epoch["score"] for epoch in trunk.result["history"])
    assert last_pass["history"][0]["score"] == pytest.approx(best_score)


def test_the_task_trains_a_tsm_through_t5(trained, toy, tmp_path):
    job = adapter_job("paraphrase", toy, trained["paraphrase"].backbone, "random_init", epochs=1)
    _, checkpoint = run_job(job, tmp_path)
    weights, settings = load_checkpoint(checkpoint, "paraphraser adapter")
    untrained = build_adapted(settings).state_dict()
    assert not torch.equal(weights["guide.tsm.output.weight"], untrained["guide.tsm.output.weight"])


def test_each_piece_has_the_u_of_its_token(trained, toy):
    model, _ = load_adapted(trained["paraphrase"].checkpoint, "paraphrase")
    rows = [{"tokens": ["a", "giraffe", ",", "cat"]}, {"tokens": ["dog"]}]
    examples = Examples(rows, toy.vectors(), saliency=[[0.1, 0.2, 0.3, 0.4], [1.0]])
    words = one_batch(examples).words
    key_layer = model.backbone.decoder.block[0].layer[1].EncDecAttention.k
    states = torch.ones(4, 6, 32)  # two beams for each row, and six pieces

    with model._guided_inputs(words, ["a giraffe, cat", "dog"]):
        guided_keys = key_layer(states)

    saliency = (guided_keys / key_layer(states))[..., 0]
    assert saliency[1].tolist() == pytest.approx([0.4, 0.8, 0.8, 1.2, 1.6, 1])
    assert saliency[2].eq(1).all()


@torch.no_grad()
def test_a_long_sentence_is_read_in_windows(trained, toy):
    model, _ = load_adapted(trained["compression"].checkpoint, "compression")
    tokens = ["cat", "giraffe", "dog", "a"] * 250  # 1,250 pieces

    def states(*sentences):
        examples = Examples([{"tokens": sentence} for sentence in sentences], toy.vectors())
        return model.eval().embed(one_batch(examples).words)

    long, short = states(tokens, tokens[:8])
    assert torch.allclose(short[:8], states(tokens[:8])[0], atol=1e-5)
    nearest = torch.cdist(long, short[:4]).argmin(1)
    assert nearest.tolist() == [0, 1, 2, 3] * 250  # each token has the state of its own word


def with_real_vectors(checkpoint, task, target, backbone):
    """Copy an adapter to `target`, with word vectors that the commands can look up."""
    weights, settings = load_checkpoint(checkpoint, KINDS[task])
    settings["vectors"] = {"format": "spacy", "dimensions": 300, "length": 8}
    settings["model"]["backbone"] = str(backbone)
    save_checkpoint(target, KINDS[task], weights, settings)
    return target


def test_the_commands_read_a_backbone_from_a_folder(trained, tmp_path, write, capsys):
    _, checkpoint, backbone = trained["compression"]
    adapter = with_real_vectors(checkpoint, "compression", tmp_path / "adapter", tmp_path / "gone")
    command = ["compress", str(write("a.txt", "the giraffe to a horse")), "--unconstrained"]
    assert main([*command, "--model", str(adapter)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "gone cannot be loaded" in line
    assert "name a folder" in line

    moved = shutil.copytree(backbone, tmp_path / "moved")
    assert main([*command, "--model", str(adapter), "--backbone", str(moved)]) == 0
    assert capsys.readouterr().out == "Giraffe horse\n"
    with pytest.raises(gazenlp.InputError, match="does not fit the backbone"):
        gazenlp.compress("A cat.", model="large", backbone=moved)
    with pytest.raises(gazenlp.InputError, match="only the large model has a backbone"):
        gazenlp.compress("A cat.", backbone=moved)


def test_an_adapted_paraphraser_gives_several_candidates(trained, tmp_path):
    _, checkpoint, backbone = trained["paraphrase"]
    adapter = with_real_vectors(checkpoint, "paraphrase", tmp_path / "other", backbone)
    with warnings.catch_warnings(action="error"):
        (texts,) = gazenlp.paraphrase("the cat bird", model=adapter, n=3, unconstrained=True)
    assert len(set(texts)) == 3
    assert "dog" in texts[0]


def test_a_failed_download_gives_one_line(write, tmp_path):
    # The hub's client sleeps between its attempts, so take the sleeping out.
    code = "import time, gazenlp.cli; time.sleep = lambda _: None; exit(gazenlp.cli.main())"
    command = [sys.executable, "-c", code, "paraphrase", write("a.txt", "Why?"), "--model", "large"]
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        hub = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "no_proxy": "127.0.0.1"}
        process = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    (line,) = process.stderr.splitlines()
    assert process.returncode == 1
    assert "flan-t5-small cannot be loaded; check the name" in line
