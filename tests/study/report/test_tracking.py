"""The scores and the learning curves that a stage leaves for DVC."""

import json

import pandas as pd
import pytest

from lib.extensions import follow_ups
from lib.report import tracking
from lib.report.findings import Findings
from lib.tasks import compression


def test_a_stage_tracks_each_of_its_experiments_and_every_step_of_their_training(pipeline):
    built = pipeline(seeds=[7, 8], conditions=["no_fixation"])
    built.params.compression.conditions[:] = ["baseline", "length"]
    large = Findings(built, follow_ups.experiment_of(built, "large_corpus"))
    small = Findings(built, compression.experiment(built))
    tracking.track(large)
    assert not built.output().exists()  # it is no stage

    built.stage = "13_large_corpus"
    tracking.track(large)
    tracking.track(large)
    tracking.track(small, conditions=["length"])

    scores = json.loads(built.output("scores", "large_corpus.json").read_text())
    assert list(scores["compression"]["small"]) == ["length"]
    last_passes = [run for run in large.runs if run.job.step == "last_pass"]
    mean_f1 = sum(run["scores"]["f1"] for run in last_passes) / 2
    tracked = scores["large_corpus"]["large"]["no_fixation"]
    assert tracked == {"f1": pytest.approx(mean_f1, abs=0.005)}

    curves = pd.read_csv(built.output("curves", "large_corpus.csv"))
    assert curves["run"].value_counts().to_dict() == {  # two seeds, of one epoch or of three
        "large_corpus/large/no_fixation": 2,
        "large_corpus/large/no_fixation.last_pass": 6,
        "compression/small/length": 2,
    }
    curve = curves.query("run.str.endswith('last_pass') and seed == 7")["validation_score"]
    recorded = [epoch["score"] for epoch in last_passes[0]["history"][1:]]
    assert list(curve) == pytest.approx(recorded, abs=1e-5)


def test_the_summary_names_the_metric_of_each_corpus():
    headline = pd.DataFrame(
        {
            "experiment": "multitask",
            "corpus": ["google", "broadcast_1"],
            "metric": ["f1", "accuracy"],
            "condition": "cascaded",
            "against": "baseline",
            "score": [79.004, 75.5],
            "against_score": [78.126, 75.0],
        }
    )
    assert tracking.summary(headline)["multitask"] == {
        "google": {"baseline": {"f1": 78.13}, "cascaded": {"f1": 79.0}},
        "broadcast_1": {"baseline": {"accuracy": 75.0}, "cascaded": {"accuracy": 75.5}},
    }
