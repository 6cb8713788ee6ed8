"""Training a recorded run again, and how far its scores may then differ."""

from dataclasses import replace

import pytest
from helpers import files

from gazenlp import InputError
from gazenlp.files import version
from lib import study
from lib.training.jobs import Job, seeded
from lib.training.verify import tolerances


def test_verifying_compares_every_score_and_can_fail(store, job, rewrite_record, capsys):
    (run,) = store.run([job])
    study.verify(store, [job])
    output = capsys.readouterr().out
    assert "agrees with its record" in output
    assert all(f"\n{name} " in output for name in run.scores())

    run.record["result"]["scores"]["compression_ratio"] += 0.1  # which is not the first score
    rewrite_record(run)
    files_before = files(store.committed)
    with pytest.raises(InputError, match=r"NOT agree with its record in compression_ratio\.$"):
        study.verify(store, [job])
    assert files(store.committed) == files_before
    with pytest.raises(InputError, match="none of these runs has committed scores"):
        study.verify(store, [replace(job, experiment="other")])


@pytest.mark.parametrize("step", ["", "last_pass"])
@pytest.mark.parametrize("name", ["spread_{}", "spread_{}.5", "spread-{}"])
def test_the_tolerance_follows_the_spread_of_the_seeds(store, name, step):
    @version(1)
    def score(workspace, seed, spread):
        return {"scores": {"f1": 80 + spread * seed, "size": 50}}

    def first_run_with(spread, step):
        job = Job(score, {"spread": spread}, {"condition": name.format(spread)}, "made_up", step)
        return store.run(seeded(job, range(3)))[0]

    narrow = first_run_with(1, step)
    wide = first_run_with(7, step)
    first_run_with(99, "another_step")

    four_deviations_of_a_difference = 4 * 2**0.5
    pooled_spread = 5  # the root of the mean of the variances 1 and 49
    assert tolerances(narrow)["f1"] == pytest.approx(
        four_deviations_of_a_difference * pooled_spread
    )
    assert tolerances(wide)["f1"] == pytest.approx(four_deviations_of_a_difference * 7)
    assert tolerances(wide)["size"] == 1  # 2% of a score that no seed changes
