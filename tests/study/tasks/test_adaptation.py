"""Handing a task's TSM on to the other task."""

import shutil

import pytest
import torch

from gazenlp.weights.networks import build_guide, load_compressor
from lib.tasks import adaptation, compression
from lib.tasks.ablation import ablation_jobs


def test_a_swap_starts_from_the_tsm_that_the_other_task_left(pipeline):
    study = pipeline()
    (swap,) = ablation_jobs(study, "paraphrase", ["weight_swap"])
    (adapted,) = study.run(swap.parents)
    assert adapted.job.name.startswith("compression/")
    assert adapted.job.name.endswith("/ours-0")

    compressor, settings = load_compressor(adapted.checkpoint)
    starting_weights = build_guide(settings, adapted.checkpoint).tsm.state_dict()
    adapted_weights = compressor.guide.tsm.state_dict()
    torch.testing.assert_close(starting_weights, adapted_weights, rtol=0, atol=0)


def test_what_the_notebook_shows_of_an_adapted_tsm_needs_no_checkpoint(pipeline):
    study = pipeline()
    study.store.publishing = True
    weights_by_tsm = [run["weights"] for run in study.run(adaptation.sentence_jobs(study))]
    shutil.rmtree(study.folder / "runs")

    jobs = adaptation.sentence_jobs(study)
    assert not study.store.plan(jobs)
    runs = study.run(jobs)
    assert [run["weights"] for run in runs] == weights_by_tsm
    sentence = jobs[0].arguments["data"]["test"][runs[0]["number"]]
    assert {len(weights) for weights in weights_by_tsm} == {len(sentence["words"])}
    assert len({tuple(weights) for weights in weights_by_tsm}) == 3


def test_only_a_trained_tsm_has_a_rate_and_one_rate_is_the_tasks(pipeline):
    jobs = compression.training_jobs(pipeline(), ["ours", "ours_one_rate", "frozen", "no_fixation"])
    rates = [job.arguments["guidance"].tsm_learning_rate for job in jobs if job.labels["seed"] == 0]
    assert rates == [0.001, 0.02, None, None]


@pytest.mark.parametrize(
    ("name", "cause"), [("weight_swap", "needs another task"), ("our", "none of the conditions")]
)
def test_a_condition_that_cannot_be_listed_is_refused(pipeline, name, cause):
    with pytest.raises(ValueError, match=cause):
        compression.training_jobs(pipeline(), [name])
