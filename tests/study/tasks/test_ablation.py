"""Handing a task's TSM on to the other task."""

import torch

from gazenlp.weights.networks import build_guide, load_compressor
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
