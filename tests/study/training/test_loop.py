"""The training loop: its seeds, batches, early stopping and learning rates."""

import numpy as np
import pytest
import torch
from toys import CPU, run_job, task_job, training

from gazenlp.predict.batches import Examples
from lib.training.loop import Optimiser, Task, Workspace, fit, one_pass


@pytest.mark.parametrize("task", ["compression", "paraphrase"])
def test_the_same_seed_gives_the_same_model(toy, tmp_path, task):
    def trained_bytes(seed, folder):
        _, checkpoint = run_job(task_job(task, toy, seed=seed), tmp_path / folder)
        return checkpoint.read_bytes()

    first = trained_bytes(0, "first")
    assert trained_bytes(0, "again") == first
    assert trained_bytes(1, "other") != first


def test_an_epoch_has_each_row_once_in_batches_within_both_limits(toy):
    examples = Examples(toy["train"], toy.vectors())

    steps = one_pass([examples], training(batch_size=8, batch_tokens=24), np.random.default_rng(0))

    assert sorted(np.concatenate([step.numbers for step in steps])) == list(range(200))
    masks = [step.load(CPU).words.mask for step in steps]
    assert max(len(mask) for mask in masks) == 8
    padded_sizes = [mask.numel() for mask in masks]
    assert max(padded_sizes) == 24
    assert sum(padded_sizes) < 1.02 * examples.lengths.sum()


def test_a_sentence_over_the_token_limit_gets_a_batch_of_its_own(toy):
    batch_size, batch_tokens = 8, 1
    steps = Examples(toy["test"], toy.vectors()).steps(batch_size, batch_tokens)
    assert {len(step.numbers) for step in steps} == {1}


def test_early_stopping_returns_to_the_best_epoch(toy, tmp_path):
    model = torch.nn.Linear(1, 1)
    scores = iter([9, 1, 5, 4, 5, 8])  # epoch 0 is untrained, and so does not count as the best
    weight_by_epoch = []

    def validate():
        weight_by_epoch.append(model.weight.item())
        return {"score": next(scores)}

    steps = Examples(toy["test"], toy.vectors()).steps(8, 99)
    task = Task(
        model, plan=lambda random: steps, loss=lambda batch: model.weight.sum(), validate=validate
    )

    history = fit(task, training(epochs=9, patience=2), 0, Workspace(tmp_path, CPU))

    assert [epoch["score"] for epoch in history] == [9, 1, 5, 4, 5]
    assert model.weight.item() == weight_by_epoch[2]
    assert model.weight.item() != weight_by_epoch[4]


@pytest.mark.parametrize(
    ("schedule", "shares_of_peak"), [("constant", [1, 1, 1, 1]), ("one_cycle", [0.5, 1, 0.5, 0.1])]
)
def test_each_part_moves_at_its_own_learning_rate_times_the_schedule(schedule, shares_of_peak):
    model = torch.nn.ModuleList(torch.nn.Linear(1, 1, bias=False) for _ in range(2))

    def loss(batch):
        """With this constant gradient, Adam moves each weight by exactly its learning rate."""
        return sum(model.parameters()).sum()

    task = Task(model, plan=None, loss=loss, validate=None, part_learning_rate=(model[1], 0.001))
    optimiser = Optimiser(task, training(learning_rate=0.02, schedule=schedule), CPU)
    for progress, share in zip([0.05, 0.1, 0.55, 0.91], shares_of_peak, strict=True):
        before = [part.weight.item() for part in model]
        optimiser.step(None, progress)
        after = [part.weight.item() for part in model]
        assert np.subtract(before, after) == pytest.approx([0.02 * share, 0.001 * share], rel=0.01)
