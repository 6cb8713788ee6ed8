"""The loss of the text saliency model."""

import pytest
from toys import run_job, toy_row, tsm_job, write_rows


def test_the_relative_loss_is_the_plain_one_times_the_squared_length(tmp_path):
    row = toy_row(["a", "cat", "horse"])
    data = write_rows(tmp_path / "data", [("train", row), ("validation", row)])

    def history(relative_loss):
        job = tsm_job(data, epochs=1)
        job.arguments["relative_loss"] = relative_loss
        result, _ = run_job(job, tmp_path / str(relative_loss))
        return result["history"]

    relative = history(relative_loss=True)
    plain = history(relative_loss=False)
    assert relative[0]["score"] == pytest.approx(9 * plain[0]["score"])
    assert relative[1]["loss"] == pytest.approx(9 * plain[1]["loss"])
