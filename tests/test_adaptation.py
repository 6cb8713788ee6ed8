"""Handing a task's TSM on to the other task."""

import shutil

import pytest
import torch

from lib.tasks import adaptation, compression
from lib.tasks.ablation import ablation_jobs
from lib.tasks.saliency import load_tsm


def test_a_swap_needs_only_the_committed_tsm_of_the_other_task(pipeline):
    built = pipeline()
    built.store.publishing = True
    adapted = adaptation.adapted_tsm(built, "compression")
    trained, _ = built.run([adapted.arguments["start"], adapted])
    expected = load_tsm(trained.checkpoint).state_dict()
    shutil.rmtree(built.folder / "runs")

    (swap,) = ablation_jobs(built, "paraphrase", ["weight_swap"])
    assert [job for job, _ in built.store.plan([swap]).values()] == [swap]
    (start,) = built.store.checkpoints(swap.parents)
    torch.testing.assert_close(load_tsm(start).state_dict(), expected, rtol=0, atol=0)


def test_only_a_trained_tsm_has_a_rate_and_one_rate_is_the_tasks(pipeline):
    jobs = compression.training_jobs(pipeline(), ["ours", "ours_one_rate", "frozen", "no_fixation"])
    rates = [job.arguments["guidance"].tsm_rate for job in jobs if job.labels["seed"] == 0]
    assert rates == [0.001, 0.02, None, None]


@pytest.mark.parametrize(
    ("name", "cause"), [("weight_swap", "needs another task"), ("our", "none of the conditions")]
)
def test_a_condition_that_cannot_be_listed_is_refused(pipeline, name, cause):
    with pytest.raises(ValueError, match=cause):
        compression.training_jobs(pipeline(), [name])
