"""`dvc exp run -S KEY=VALUE` changes that key alone, and some stage notices the change."""

import shutil

import pytest
from dvc.utils.flatten import flatten
from dvc.utils.hydra import apply_overrides
from dvc.utils.serialize import load_yaml
from helpers import ROOT

from gazenlp import InputError
from lib.pipeline import Pipeline

PIPELINES = [".", "pipelines/demo", "pipelines/paper"]
STAGES = load_yaml(ROOT / "dvc.yaml")["stages"]
PRECISION = "saliency.pretraining.precision"


def settings(path):
    """Return the values in a params.yaml by their dotted keys."""
    return flatten(load_yaml(path))


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_every_key_is_overridden_alone(tmp_path, pipeline):
    """One override for each key would take minutes, so each round overrides half of the keys.

    Round n takes the keys whose number has bit n set, and then the others. For any two keys, there
    is thus an override of the first that must leave the second as it was.
    """
    original = ROOT / pipeline / "params.yaml"
    before = settings(original)
    for bit in range(len(before).bit_length()):
        for is_set in (0, 1):
            changes = {
                key: f"changed_{number}"
                for number, key in enumerate(before)
                if (number >> bit) & 1 == is_set
            }
            path = shutil.copy(original, tmp_path)
            apply_overrides(path, [f"{key}={value}" for key, value in changes.items()])
            assert settings(path) == before | changes


def test_every_setting_makes_a_stage_before_the_report_run_again():
    watched = [key for stage in STAGES.values() for key in stage.get("params", [])]
    unwatched_sections = {
        key.split(".")[0]
        for key in settings(ROOT / "params.yaml")
        if not any(f"{key}.".startswith(f"{prefix}.") for prefix in watched)
    }
    assert unwatched_sections == {"format", "compute", "follow_ups"}  # the first two change no run
    assert "params.yaml" in STAGES["large_corpus"]["deps"]  # it trains the follow-ups


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_one_override_sets_the_precision_of_the_whole_study(tmp_path, pipeline):
    path = shutil.copy(ROOT / pipeline / "params.yaml", tmp_path)
    apply_overrides(path, [f"{PRECISION}=bfloat16"])
    assert Pipeline(tmp_path).store.precision == "bfloat16"

    apply_overrides(path, ["+compression.training.precision=float16"])
    with pytest.raises(InputError, match="one precision, not bfloat16 and float16"):
        Pipeline(tmp_path)


def test_every_stage_that_trains_notices_the_precision():
    for name, stage in STAGES.items():
        inputs = {*stage["deps"], *stage.get("params", [])}
        if f"results/runs/{name}" in str(stage["outs"]):
            assert inputs & {PRECISION, "saliency", "params.yaml", "results/runs/saliency"}, name
