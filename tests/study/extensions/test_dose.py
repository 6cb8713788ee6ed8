"""The oracles of known strength, which the dose experiment gives to a compressor."""

import pytest
from toys import dose_job, run_job


@pytest.mark.parametrize(("flipped", "auc"), [(0, 1), (0.2, 0.8), (0.5, 0.5)])
def test_a_dose_knows_as_much_as_it_says(random_labels, tmp_path, flipped, auc):
    result, _ = run_job(dose_job(random_labels, "queries", flipped, epochs=1), tmp_path)
    assert result["scores"]["auc"] == pytest.approx(auc, abs=0.09)
