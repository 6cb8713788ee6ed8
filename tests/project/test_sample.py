"""On the demo's sample, the scores fall into clear steps, with the demo's own settings."""

import pytest

from lib.extensions import follow_ups
from lib.lesson import sample_pipeline, try_rules
from lib.preparation import Preparation
from lib.tasks import compression, multitask, paraphrase

CEILING = 99


@pytest.fixture(scope="module")
def sample():
    pipeline = sample_pipeline("gaze", "compression", "paraphrase", "supertags")
    Preparation(pipeline).news()
    return pipeline


def scores_of(pipeline, jobs, *conditions, metric="f1"):
    """Return the test score of every seed of these conditions."""
    runs = pipeline.run(job for job in jobs if job.labels["condition"] in conditions)
    assert {run.labels["condition"] for run in runs} == set(conditions)
    return [run["scores"][metric] for run in runs]


@pytest.mark.parametrize("name", ["compression", "multitask", "large_corpus", "no_bypass"])
def test_every_seed_of_an_ordinary_compressor_lies_between_keeping_all_and_the_oracle(sample, name):
    experiments = follow_ups.experiments(sample)
    experiments["compression"] = compression.experiment(sample)
    experiments["multitask"] = multitask.experiment(sample)
    experiment = experiments[name]
    with_and_without_gaze = experiment.pairs[0]

    (keep_all,) = scores_of(sample, experiment.jobs, "keep_all")
    ordinary = scores_of(sample, experiment.jobs, *with_and_without_gaze)
    oracle = scores_of(sample, compression.jobs(sample), "oracle")
    assert min(ordinary) >= keep_all + 8
    assert min(oracle) >= max(ordinary) + 5
    assert max(oracle) < CEILING


def test_a_rule_that_points_to_the_cue_gains_at_a_weight_of_three_to_one(sample):
    def high_price(row, random):
        return [3 if token.isdigit() and int(token) >= 50_000 else 1 for token in row["tokens"]]

    with_rule = try_rules(sample, compression.training_jobs, high_price)["f1"]
    uniform = scores_of(sample, compression.jobs(sample), "uniform")
    oracle = scores_of(sample, compression.jobs(sample), "oracle")
    assert with_rule.min() > max(uniform)
    assert max(uniform) + 4 < with_rule.mean() < min(oracle)


def test_the_paraphraser_beats_copying_and_is_far_from_perfect(sample):
    jobs = paraphrase.experiment(sample, 1).jobs
    (copy,) = scores_of(sample, jobs, "copy", metric="bleu")
    trained = scores_of(sample, jobs, "no_fixation", "ours", metric="bleu")
    assert min(trained) >= copy + 8
    assert max(trained) < 95
