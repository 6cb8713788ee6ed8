"""Each model learns its toy task, on every device and in every precision."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from helpers import ROOT
from toys import paper_paraphraser_job, run_job, task_job, tsm_job

from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.weights.networks import load_tsm
from lib.metrics.saliency import jsd
from lib.tasks.paraphrase import paraphrase_split
from lib.training.loop import Optimiser, Workspace

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


@pytest.mark.parametrize("device", DEVICES)
def test_the_tsm_learns_that_long_words_take_longer(toy, tmp_path, device):
    _, checkpoint = run_job(tsm_job(toy, epochs=6), tmp_path, device)
    model, _ = load_tsm(checkpoint)
    saliencies = token_saliency(model, Examples(toy["test"], toy.vectors()))

    model_divergences = []
    uniform_divergences = []
    for row, saliency in zip(toy["test"], saliencies, strict=True):
        model_divergences.append(jsd(row["token_ms"], saliency))
        uniform_divergences.append(jsd(row["token_ms"], np.ones_like(saliency)))
    assert np.mean(model_divergences) < np.mean(uniform_divergences) / 10


@pytest.mark.parametrize("device", DEVICES)
def test_the_compressor_learns_to_keep_long_words(toy, tmp_path, device):
    result, _ = run_job(task_job("compression", toy, epochs=4), tmp_path, device)
    untrained_f1 = result["history"][0]["score"]
    assert untrained_f1 < 98 < result["scores"]["f1"]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("make_job", [partial(task_job, "paraphrase"), paper_paraphraser_job])
def test_the_paraphraser_learns_to_swap_a_word(toy, tmp_path, device, make_job):
    _, checkpoint = run_job(make_job(toy, epochs=25), tmp_path, device)
    workspace = Workspace(tmp_path, torch.device(device))
    for beam in (1, 3):
        counts = paraphrase_split(workspace, checkpoint, toy, "test", beam)["sentences"]
        has_only_true_bigrams = counts["target_2"] == counts["output_2"]
        has_every_word = counts["target_1"] == counts["target_length"]
        assert (has_only_true_bigrams & has_every_word).mean() > 0.7


@pytest.mark.parametrize(
    ("device", "precision"),
    [
        ("cpu", "bfloat16"),
        pytest.param("cuda", "bfloat16", marks=needs_gpu),
        pytest.param("cuda", "float16", marks=needs_gpu),
    ],
)
def test_mixed_precision_learns_too(toy, tmp_path, device, precision):
    job = task_job("compression", toy, epochs=4)
    in_32_bits, _ = run_job(job, tmp_path / "float32", device)
    in_16_bits, _ = run_job(job, tmp_path / precision, device, precision)
    assert in_16_bits["scores"]["f1"] > 98
    assert in_16_bits["history"] != in_32_bits["history"]


PRINT_A_BFLOAT16_LOSS = """
import sys
from pathlib import Path
import toys

folder = Path(sys.argv[1])
job = toys.task_job("compression", toys.toy_dataset(folder, train=32), epochs=1)
result, _ = toys.run_job(job, folder, precision="bfloat16")
print(result["history"][1]["loss"])
"""


def test_bfloat16_trains_on_a_processor_without_it(tmp_path):
    older_processor = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", PRINT_A_BFLOAT16_LOSS, tmp_path]
    loss = float(subprocess.check_output(command, cwd=ROOT / "tests", env=older_processor))
    assert 0 < loss < 1


@needs_gpu
@pytest.mark.parametrize("task", ["compression", "paraphrase"])
def test_a_step_does_not_wait_for_the_gpu(toy, tmp_path, monkeypatch, task):
    step = Optimiser.step
    step_count = 0

    def step_that_must_not_wait(*arguments):
        nonlocal step_count
        step_count += 1
        if step_count > 1:  # the first step has to set things up
            torch.cuda.set_sync_debug_mode("error")
        try:
            return step(*arguments)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(Optimiser, "step", step_that_must_not_wait)
    run_job(task_job(task, toy), tmp_path, "cuda")
    assert step_count > 10
