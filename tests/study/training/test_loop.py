import os
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from helpers import ROOT
from toys import do, paper_paraphraser_job, task_job, toy_row, training, tsm_job, vectors

from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.weights.checkpoint import save_checkpoint
from gazenlp.weights.networks import load_tsm
from lib.data.datasets import write_dataset
from lib.metrics.saliency import jsd
from lib.tasks.paraphrase import paraphrase_split
from lib.training.loop import Optimiser, Task, Workspace, fit, one_pass

CPU = torch.device("cpu")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


@pytest.mark.parametrize("device", DEVICES)
def test_the_tsm_learns_that_long_words_take_longer(toy, tmp_path, device):
    _, checkpoint = do(tsm_job(toy, epochs=6), tmp_path, device)
    saliency = token_saliency(load_tsm(checkpoint)[0], Examples(toy["test"], toy.vectors()))
    pairs = list(zip(toy["test"], saliency, strict=True))
    learnt = np.mean([jsd(row["token_ms"], u) for row, u in pairs])
    assert learnt < np.mean([jsd(row["token_ms"], np.ones_like(u)) for row, u in pairs]) / 10


@pytest.mark.parametrize("device", DEVICES)
def test_the_compressor_learns_to_keep_long_words(toy, tmp_path, device):
    result, _ = do(task_job("compression", toy, epochs=4), tmp_path, device)
    assert result["scores"]["f1"] > 98 > result["history"][0]["score"]


@pytest.mark.parametrize(
    ("device", "precision"),
    [
        ("cpu", "bfloat16"),
        *(pytest.param("cuda", p, marks=needs_gpu) for p in ("bfloat16", "float16")),
    ],
)
def test_mixed_precision_learns_too(toy, tmp_path, device, precision):
    job = task_job("compression", toy, epochs=4)
    full, mixed = (do(job, tmp_path / name, device, name)[0] for name in ("float32", precision))
    assert mixed["scores"]["f1"] > 98 and mixed["history"] != full["history"]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("make_job", [partial(task_job, "paraphrase"), paper_paraphraser_job])
def test_the_paraphraser_learns_to_swap_a_word(toy, tmp_path, device, make_job):
    _, checkpoint = do(make_job(toy, epochs=25), tmp_path, device)
    for beam in (1, 3):
        workspace = Workspace(tmp_path, torch.device(device))
        counts = paraphrase_split(workspace, checkpoint, toy, "test", beam)["sentences"]
        assert counts.eval("target_2 == output_2 and target_1 == target_length").mean() > 0.7


@needs_gpu
@pytest.mark.parametrize("task", ["compression", "paraphrase"])
def test_a_step_does_not_wait_for_the_gpu(toy, tmp_path, monkeypatch, task):
    step, calls = Optimiser.step, []

    def watched(*arguments):
        torch.cuda.set_sync_debug_mode("error" if calls else "default")  # the first one sets up
        calls.append(1)
        try:
            return step(*arguments)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(Optimiser, "step", watched)
    do(task_job(task, toy), tmp_path, "cuda")
    assert len(calls) > 10


@pytest.mark.parametrize("task", ["compression", "paraphrase"])
def test_the_same_seed_gives_the_same_model(toy, tmp_path, task):
    first, again, other = (
        do(task_job(task, toy, seed=seed), tmp_path / str(n))[1].read_bytes()
        for n, seed in enumerate([0, 0, 1])
    )
    assert first == again != other


def test_an_epoch_has_each_row_once_in_batches_within_both_limits(toy):
    examples = Examples(toy["train"], toy.vectors())
    steps = one_pass([examples], training(batch_size=8, batch_tokens=24), np.random.default_rng(0))
    assert sorted(np.concatenate([step.numbers for step in steps])) == list(range(200))
    shapes = [step.load(CPU).words.mask.shape for step in steps]
    assert max(size for size, _ in shapes) == 8 and max(a * b for a, b in shapes) == 24
    assert sum(a * b for a, b in shapes) < 1.02 * examples.lengths.sum()


def test_a_sentence_over_the_token_limit_gets_a_batch_of_its_own(toy):
    assert {len(step.numbers) for step in Examples(toy["test"], toy.vectors()).steps(8, 1)} == {1}


def test_early_stopping_returns_to_the_best_epoch(toy, tmp_path):
    model, scores, weights = torch.nn.Linear(1, 1), iter([9, 1, 5, 4, 5, 8]), []

    def validate():
        weights.append(model.weight.item())
        return {"score": next(scores)}

    steps = Examples(toy["test"], toy.vectors()).steps(8, 99)
    task = Task(model, lambda _: steps, lambda _: model.weight.sum(), validate)
    history = fit(task, training(epochs=9, patience=2), 0, Workspace(tmp_path, CPU))
    assert [epoch["score"] for epoch in history] == [9, 1, 5, 4, 5]
    assert model.weight.item() == weights[2] != weights[4]


@pytest.mark.parametrize(
    ("schedule", "shares"), [("constant", [1, 1, 1, 1]), ("one_cycle", [0.5, 1, 0.5, 0.1])]
)
def test_each_part_moves_at_its_own_rate_times_the_schedule(schedule, shares):
    model = torch.nn.ModuleList(torch.nn.Linear(1, 1, bias=False) for _ in range(2))
    task = Task(model, None, lambda _: sum(model.parameters()).sum(), None, (model[1], 0.001))
    optimiser = Optimiser(task, training(schedule=schedule), CPU)
    for progress, share in zip([0.05, 0.1, 0.55, 0.91], shares, strict=True):
        before = [part.weight.item() for part in model]
        optimiser.step(None, progress)  # with a constant gradient, Adam moves by its rate
        moved = np.subtract(before, [part.weight.item() for part in model])
        assert moved == pytest.approx([0.02 * share, 0.001 * share], rel=0.01)


def test_the_relative_loss_is_in_units_of_the_even_share(tmp_path):
    rows = [(split, toy_row(["a", "cat", "horse"])) for split in ("train", "validation")]
    job = tsm_job(write_dataset(tmp_path / "data", rows, {"wide": vectors}, {}), epochs=1)
    plain = replace(job, arguments=job.arguments | {"relative_loss": False})
    first, second = (do(j, tmp_path / str(n))[0]["history"] for n, j in enumerate([job, plain]))
    assert first[0]["score"] == pytest.approx(9 * second[0]["score"])
    assert first[1]["loss"] == pytest.approx(9 * second[1]["loss"])


def test_training_needs_none_of_the_pipeline_tools():
    code = "from lib.pipeline import Pipeline; from lib.tasks.ablation import ablation_jobs; "
    code += "import sys; Pipeline(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    tools = {"dvc", "papermill", "spacy", "wordfreq", "numba", "scipy", "sklearn", "sacrebleu"}
    assert "torch" in loaded and not loaded & tools


def test_a_checkpoint_is_as_readable_as_any_other_file(tmp_path):
    save_checkpoint(tmp_path / "model.safetensors", "tsm", {"weight": torch.ones(1)}, {})
    (tmp_path / "other").touch()
    assert (tmp_path / "model.safetensors").stat().st_mode == (tmp_path / "other").stat().st_mode


def test_bfloat16_trains_on_a_processor_without_it(tmp_path):
    code = "import sys, toys; from pathlib import Path; folder = Path(sys.argv[1]); "
    code += "job = toys.task_job('compression', toys.toy_dataset(folder, train=32), epochs=1); "
    code += "print(toys.do(job, folder, precision='bfloat16')[0]['history'][1]['loss'])"
    variables = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "PYTHONPATH": str(ROOT)}
    command = sys.executable, "-c", code, tmp_path
    assert 0 < float(subprocess.check_output(command, cwd=ROOT / "tests", env=variables)) < 1
