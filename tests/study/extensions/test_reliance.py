"""Testing a trained compressor with its saliency replaced."""

from toys import hint_follower, run_job

from lib.extensions.reliance import replace_saliency
from lib.training.jobs import Job


def test_a_model_that_follows_its_hint_loses_by_a_shuffled_or_uniform_one(tmp_path):
    checkpoint, data = hint_follower(tmp_path)
    result, _ = run_job(Job(replace_saliency, {"start": checkpoint, "data": data}), tmp_path)
    scores = result["scores"]
    for replacement in ("shuffled", "uniform"):
        assert scores[f"changed_{replacement}"] > 5
        assert scores[f"f1_{replacement}"] < scores["f1"] - 5
