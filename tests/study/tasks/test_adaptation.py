"""What is recorded of a TSM after joint training."""

import shutil

from lib.tasks import adaptation


def test_what_the_notebook_shows_of_an_adapted_tsm_needs_no_checkpoint(pipeline):
    study = pipeline()
    study.store.publishing = True
    weights_by_tsm = [run["weights"] for run in study.run(adaptation.sentence_jobs(study))]
    shutil.rmtree(study.folder / "runs")

    jobs = adaptation.sentence_jobs(study)
    assert not study.store.plan(jobs)
    runs = study.run(jobs)
    assert [run["weights"] for run in runs] == weights_by_tsm
    sentence = jobs[0].arguments["data"]["test"][runs[0]["number"]]
    assert {len(weights) for weights in weights_by_tsm} == {len(sentence["words"])}
    assert len({tuple(weights) for weights in weights_by_tsm}) == 3
