"""The params.yaml of an earlier release still means what it meant."""

from helpers import ROOT

from lib.extensions import follow_ups
from lib.pipeline import Pipeline

RELEASED_PIPELINE = ROOT / "tests" / "formats" / "1" / "follow_ups"


def test_the_released_settings_give_the_same_follow_ups():
    released = follow_ups.settings_by_name(Pipeline(RELEASED_PIPELINE))
    current = follow_ups.settings_by_name(Pipeline())
    assert list(released) == list(current)[:6]
    assert released["no_bypass"].model == {"bypass": False}
    assert released["large_corpus"].pairs == current["large_corpus"].pairs


def test_the_released_settings_find_all_their_records(tmp_path):
    (tmp_path / "params.yaml").write_bytes((RELEASED_PIPELINE / "params.yaml").read_bytes())
    (tmp_path / "results").symlink_to(ROOT / "results")
    pipeline = Pipeline(tmp_path)
    jobs = follow_ups.jobs(pipeline)
    assert "large_corpus/google_200k/ours-5.last_pass" in [job.name for job in jobs]
    assert pipeline.store.plan(jobs) == {}
