"""Listing the jobs of the compressor's and the paraphraser's conditions."""

import pytest
from toys import training

from lib.tasks import compression, joint
from lib.tasks.guidance import CONDITIONS


def test_a_tsm_gets_its_own_learning_rate_unless_the_condition_shares_the_tasks(pipeline):
    toy_pipeline = pipeline()
    expected = {"ours": 0.001, "random_init": 0.001, "ours_one_rate": 0.5, "frozen": None}
    for name, learning_rate in expected.items():
        arguments = joint.guidance_arguments(
            toy_pipeline, CONDITIONS[name], training(learning_rate=0.5)
        )
        assert arguments["guidance"].tsm_learning_rate == learning_rate, name


def test_a_job_has_a_learning_rate_for_its_tsm_only_if_it_trains_one(pipeline):
    expected = {"ours": 0.001, "ours_one_rate": 0.02, "frozen": None, "no_fixation": None}
    jobs = compression.training_jobs(pipeline(), list(expected))
    for name, learning_rate in expected.items():
        assert joint.first_job(jobs, name).arguments["guidance"].tsm_learning_rate == learning_rate


@pytest.mark.parametrize(
    ("name", "cause"), [("weight_swap", "needs another task"), ("our", "none of the conditions")]
)
def test_a_condition_that_cannot_be_listed_is_refused(pipeline, name, cause):
    with pytest.raises(ValueError, match=cause):
        compression.training_jobs(pipeline(), [name])
