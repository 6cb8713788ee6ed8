"""Handing a task's TSM on to the other task."""

import shutil

import pytest
import torch

from gazenlp.weights.networks import build_guide, load_compressor
from lib.tasks import adaptation, compression
from lib.tasks.ablation import ablation_jobs


def test_a_swap_starts_from_the_tsm_that_the_other_task_left(pipeline):
    built = pipeline()
    (swap,) = ablation_jobs(built, "paraphrase", ["weight_swap"])
    (adapted,) = built.run(swap.parents)
    assert adapted.job.name.startswith("compression/") and adapted.job.name.endswith("/ours-0")

    settings = load_compressor(adapted.checkpoint)[1]
    begun = build_guide(settings, adapted.checkpoint).tsm.state_dict()
    left = load_compressor(adapted.checkpoint)[0].guide.tsm.state_dict()
    torch.testing.assert_close(begun, left, rtol=0, atol=0)


def test_what_the_notebook_shows_of_an_adapted_tsm_needs_no_checkpoint(pipeline):
    built = pipeline()
    built.store.publishing = True
    before = [run["weights"] for run in built.run(adaptation.sentence_jobs(built))]
    shutil.rmtree(built.folder / "runs")

    jobs = adaptation.sentence_jobs(built)
    assert not built.store.plan(jobs)
    runs = built.run(jobs)
    assert [run["weights"] for run in runs] == before
    row = jobs[0].arguments["data"]["test"][runs[0]["number"]]
    assert {len(weights) for weights in before} == {len(row["words"])}
    assert len({tuple(weights) for weights in before}) == 3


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
