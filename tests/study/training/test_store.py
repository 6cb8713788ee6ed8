"""A finished run is never trained twice, and the store says what it trains and why."""

import shutil
from dataclasses import replace

from helpers import files
from toys import task_job, toy_dataset

from lib.tasks.guidance import Condition


def test_a_record_is_enough_and_a_checkpoint_is_trained_only_when_needed(store, job, capsys):
    (first,) = store.run([job])
    assert "0 of 1 runs are finished. 1 will train" in capsys.readouterr().out
    weights = first.checkpoint.read_bytes()
    committed = files(store.committed)
    assert sorted(path.name for path in committed) == ["no_fixation-0.csv.gz", "no_fixation-0.json"]
    shutil.rmtree(store.cache)

    (again,) = store.run([job])
    assert "nothing trains" in capsys.readouterr().out
    assert not store.cache.exists()
    assert again["history"] == first["history"]
    assert len(again["test"]) == 30

    assert again.checkpoint.read_bytes() == weights  # asking for it trains the run again
    assert files(store.committed) == committed
    output = capsys.readouterr().out
    assert "in about 1 min:\n  1 whose checkpoint is needed" in output
    assert job.name in output


def test_the_time_is_estimated_only_from_runs_on_the_same_data(store, job, toy, rewrite_record):
    (run,) = store.run([job])
    run.record["made"]["cpu_seconds"] = 600
    rewrite_record(run)
    other_data = toy_dataset(store.cache.parent / "other", seed=1)
    jobs = [task_job("compression", toy, "no_fixation", seed=seed) for seed in (1, 2)]
    jobs.append(task_job("compression", other_data, seed=3))
    assert "in about 20 min, and more for 1 that" in store.summary(jobs, store.plan(jobs))


def test_a_changed_run_says_which_part_differs_and_what_it_replaces(store, job, toy, capsys):
    store.run([job])

    (longer,) = store.run([task_job("compression", toy, "no_fixation", epochs=2)])

    output = capsys.readouterr().out
    assert "1 that differ from their record in training.epochs: compression/toy/no_fix" in output
    assert "replaces its record: validation" in output
    assert "(recorded: " in output
    assert longer.path.is_relative_to(store.committed)
    assert len(longer["history"]) == 3


def test_a_users_own_runs_leave_the_records_alone(store, job, toy):
    def favour_early_words(row, random):
        return range(len(row["tokens"]), 0, -1)

    store.run([job])
    files_before = files(store.committed)
    users_store = replace(store, publishing=False)
    users_job = task_job("compression", toy, Condition(rule=favour_early_words), epochs=1)
    users_job = replace(users_job, labels=job.labels)

    (run,) = users_store.run([users_job])

    assert run.path.is_relative_to(store.cache)
    assert files(store.committed) == files_before
    plan = users_store.plan([job, users_job])
    assert [pending.job for pending in plan.values()] == [users_job]  # its rule has no @version


def test_training_anew_puts_the_scores_side_by_side(store, job, rewrite_record, capsys):
    (run,) = store.run([job])
    f1 = run["scores"]["f1"]
    run.record["result"]["scores"]["f1"] = 12.5
    rewrite_record(run)

    (retrained,) = replace(store, cache=store.cache / "anew", anew=True).run([job])

    output = capsys.readouterr().out
    assert "1 anew, as asked" in output
    assert f"f1 {f1:.4g} (recorded: 12.5)" in output
    assert store.committed_record(job)["scores"] == retrained["scores"]
