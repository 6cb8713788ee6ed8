"""Handing a task's TSM on to the stage `adaptation`."""

import shutil

import pytest
import torch

from lib import InputError
from lib.tasks.ablation import ablation_jobs, adapted_tsms, keep_adapted_tsms, tsm_start
from lib.tasks.saliency import load_tsm


def test_the_adapted_tsms_outlive_the_task_models(pipeline):
    built = pipeline()
    runs = built.run(ablation_jobs(built, "compression", ["ours", "random_init"]))
    built.keep_best("compression", runs)
    keep_adapted_tsms(built, "compression")
    shutil.rmtree(built.folder / "models" / "compression")

    kept = adapted_tsms(built, "compression")
    assert list(kept) == ["ours", "random_init"]
    assert tsm_start(built, "paraphrase", "weight_swap") == kept["ours"]
    for condition, path in kept.items():
        own = [run for run in runs if run.labels["condition"] == condition]
        best = max(own, key=lambda run: run.validation_score)
        found, trained = (load_tsm(file).state_dict() for file in (path, best.checkpoint))
        torch.testing.assert_close(found, trained, rtol=0, atol=0)


def test_a_swap_before_the_other_task_names_its_stage(pipeline):
    with pytest.raises(InputError, match="repro paraphrase` makes it"):
        tsm_start(pipeline(), "compression", "weight_swap")
