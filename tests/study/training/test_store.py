"""A finished run is never trained twice, and no stale run is taken for a fresh one."""

import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache, partial

import pytest
from helpers import ROOT, files
from toys import task_job, toy_dataset, training, tsm_job

from gazenlp import InputError
from gazenlp.files import version
from lib import study
from lib.tasks import compression
from lib.tasks.guidance import Condition
from lib.training.jobs import Job, seeded
from lib.training.records import write_record
from lib.training.settings import Compute, Training
from lib.training.store import Store
from lib.training.verify import tolerances


@pytest.fixture
def store(tmp_path):
    compute = Compute(device="cpu", jobs=1)
    return Store(tmp_path / "runs", tmp_path / "records", compute, publishing=True)


@pytest.fixture
def job(toy):
    return task_job("compression", toy, "no_fixation", epochs=1)


def rewrite(run):
    """As if it had been trained with what its `record` now holds."""
    about = {name: run.record[name] for name in ("key", "identity", "made")}
    write_record(run.path, about, dict(run.record["result"]))


def test_what_is_in_the_key_and_what_is_not(store, toy, tmp_path, write):
    moved, other = toy_dataset(tmp_path / "moved"), toy_dataset(tmp_path / "other", seed=1)
    same = [tsm_job(toy), tsm_job(moved), replace(tsm_job(toy), labels={"name": "new"}, keep=True)]
    changed = [tsm_job(other), tsm_job(toy, seed=1), tsm_job(toy, learning_rate=0.5)]
    changed += [tsm_job(toy, start=write(name, name)) for name in "ab"]
    changed += [tsm_job(toy, start=tsm_job(toy, seed=seed)) for seed in (0, 1)]
    keys = {store.key(job) for job in same}
    assert keys == {replace(store, compute=Compute(threads=2)).key(same[0])}
    keys |= {store.key(job) for job in changed} | {
        replace(store, precision="bfloat16").key(same[0])
    }
    assert len(keys) == 2 + len(changed)


def test_a_declared_version_stands_for_the_code_and_a_new_setting_for_nothing(store):
    class Later(Training):
        momentum: float = 0.9

    def key(number, function, settings):
        return store.key(Job(version(number)(function), {"training": settings}))

    first, later = key(1, lambda workspace: 1, training()), Later(**dict(training()))
    assert first == key(1, lambda workspace: 2, later) != key(2, lambda workspace: 1, later)
    assert first != key(1, lambda workspace: 1, later.model_copy(update={"momentum": 0.5}))


def test_the_run_of_a_function_without_a_version_is_never_reused(store, capsys):
    def score(workspace, *, strength=0):
        return {"scores": {"f1": strength}}

    job = Job(score, {})
    (first,) = store.run([job])
    score.__kwdefaults__["strength"] = 50
    (second,) = store.run([job])
    assert (first["scores"]["f1"], second["scores"]["f1"]) == (0, 50)
    assert "has no @version" in capsys.readouterr().out


def test_two_rules_without_a_version_never_share_a_run(store):
    class Constant:
        def __call__(self):
            return 3

    @version(1)
    def score(workspace, rule):
        return {"scores": {"f1": rule()}}

    rules = [lambda: 1, lambda: 2, Constant(), cache(lambda: 4), partial(lambda n: n, 5)]
    jobs = [Job(score, {"rule": rule}) for rule in rules]
    assert [run["scores"]["f1"] for run in store.run(jobs)] == [1, 2, 3, 4, 5]
    assert len(store.plan(jobs)) == len(jobs)


def test_a_record_is_enough_and_a_checkpoint_is_trained_only_when_needed(store, job, capsys):
    (first,) = store.run([job])
    assert "0 of 1 runs are finished. 1 will train" in capsys.readouterr().out
    weights, committed = first.checkpoint.read_bytes(), files(store.committed)
    assert sorted(path.name for path in committed) == ["no_fixation-0.csv.gz", "no_fixation-0.json"]
    shutil.rmtree(store.cache)

    (again,) = store.run([job])
    assert "nothing trains" in capsys.readouterr().out and not store.cache.exists()
    assert again["history"] == first["history"] and len(again["test"]) == 30
    assert again.checkpoint.read_bytes() == weights and files(store.committed) == committed
    said = capsys.readouterr().out
    assert "in about 1 min:\n  1 whose checkpoint is needed" in said and job.name in said


def test_the_time_is_told_only_from_runs_on_the_same_data(store, job, toy, tmp_path):
    (run,) = store.run([job])
    run.record["made"]["cpu_seconds"] = 600
    rewrite(run)
    jobs = [task_job("compression", toy, "no_fixation", seed=seed) for seed in (1, 2)]
    jobs.append(task_job("compression", toy_dataset(tmp_path / "other", seed=1), seed=3))
    assert "in about 20 min, and more for 1 that" in store.summary(jobs, store.plan(jobs))


def test_a_record_has_no_word_of_the_corpus(store, job):
    (run,) = store.run([job])
    text = run.path.read_text() + run.sentences.to_csv()
    assert '"history"' in text and not {"giraffe", "elephant", "rabbit"} & set(text.split('"'))
    assert set(run.record["made"]) == {"commit", "editions", "device", "torch", "cpu_seconds"}


def test_a_changed_run_says_which_part_differs_and_what_it_replaces(store, job, toy, capsys):
    store.run([job])
    (longer,) = store.run([task_job("compression", toy, "no_fixation", epochs=2)])
    said = capsys.readouterr().out
    assert "1 that differ from their record in training.epochs: compression/toy/no_fix" in said
    assert "replaces its record: validation" in said and "(recorded: " in said
    assert longer.path.is_relative_to(store.committed) and len(longer["history"]) == 3


def test_ones_own_runs_leave_the_records_alone(store, job, toy):
    store.run([job])
    before, own = files(store.committed), replace(store, publishing=False)
    early = Condition(rule=lambda row, random: range(len(row["tokens"]), 0, -1))
    mine = replace(task_job("compression", toy, early, epochs=1), labels=job.labels)
    (run,) = own.run([mine])
    assert run.path.is_relative_to(store.cache) and files(store.committed) == before
    assert [pending.job for pending in own.plan([job, mine]).values()] == [mine]  # no @version


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [("*.json", b'{"form'), ("*.json", b'{"format": 2}'), ("*.json", b"\xff"), ("*.csv.gz", b"")],
)
def test_a_damaged_record_is_trained_again(store, job, tmp_path, capsys, pattern, damage):
    history = store.run([job])[0]["history"]
    for path in tmp_path.rglob(pattern):
        path.write_bytes(damage)
    assert store.run([job])[0]["history"] == history and store.committed_record(job).is_whole()
    assert "1 whose record is damaged" in capsys.readouterr().out


def test_a_damaged_checkpoint_or_saved_state_is_trained_again(store, job, capsys):
    (run,) = store.run([job])
    weights = run.checkpoint.read_bytes()
    for name in ("model", "resume"):
        (store.folder(job) / f"{name}.safetensors").write_bytes(weights[:-9])
    assert run.checkpoint.read_bytes() == weights
    assert "is damaged, so that run starts again" in capsys.readouterr().out


def test_a_record_of_a_later_release_is_not_replaced(store, job):
    (run,) = store.run([job])
    run.path.write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade gazenlp"):
        store.run([job])


@pytest.mark.parametrize(
    "edit", [lambda result: result["scores"].update(f1=99), lambda result: result.pop("history")]
)
def test_an_edited_record_is_damaged(store, job, capsys, edit):
    (run,) = store.run([job])
    f1 = run["scores"]["f1"]
    edit(run.record["result"])
    run.path.write_text(json.dumps(run.record))
    shutil.rmtree(store.cache)
    with pytest.raises(InputError, match=r"no_fixation-0\.json: it is damaged"):
        study.verify(store, [job])
    assert store.run([job])[0]["scores"]["f1"] == f1
    assert "1 whose record is damaged" in capsys.readouterr().out


def test_verifying_compares_every_score_and_can_fail(store, job, capsys):
    (run,) = store.run([job])
    study.verify(store, [job])
    said = capsys.readouterr().out
    assert "agrees with its record" in said and all(f"\n{name} " in said for name in run.scores())

    run.record["result"]["scores"]["compression_ratio"] += 0.1  # which is not among the first
    rewrite(run)
    before = files(store.committed)
    with pytest.raises(InputError, match=r"NOT agree with its record in compression_ratio\.$"):
        study.verify(store, [job])
    assert files(store.committed) == before
    with pytest.raises(InputError, match="none of these runs has committed scores"):
        study.verify(store, [replace(job, experiment="other")])


def test_the_tolerance_follows_the_spread_of_the_seeds(store):
    @version(1)
    def score(workspace, seed, spread):
        return {"scores": {"f1": 80 + spread * seed, "size": 50}}

    cells = [Job(score, {"spread": n}, {"condition": f"c{n}"}, "made_up") for n in (1, 7)]
    runs = store.run(job for cell in cells for job in seeded(cell, range(3)))
    narrow, wide = tolerances(runs[0]), tolerances(runs[-1])
    assert narrow["f1"] == pytest.approx(4 * 2**0.5 * 5)  # the mean of the variances 1 and 49
    assert wide["f1"] == pytest.approx(4 * 2**0.5 * 7) and wide["size"] == 1


def test_training_anew_puts_the_scores_side_by_side(store, job, capsys):
    (run,) = store.run([job])
    f1 = run["scores"]["f1"]
    run.record["result"]["scores"]["f1"] = 12.5
    rewrite(run)
    (anew,) = replace(store, cache=store.cache / "anew", anew=True).run([job])
    said = capsys.readouterr().out
    assert "1 anew, as asked" in said and f"f1 {f1:.4g} (recorded: 12.5)" in said
    assert store.committed_record(job)["scores"] == anew["scores"]


@pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_cannot_be_written_to_gives_one_line(pipeline, monkeypatch, cause):
    def fail(*arguments):
        raise OSError(cause, os.strerror(cause))

    monkeypatch.chdir(pipeline().folder)
    monkeypatch.setattr(os, "fsync", fail)
    assert study.main(["train", "compression/small/length-0"]).endswith(os.strerror(cause))


EDITS = [
    ("lib/models/layers.py", "A padded batch", "A batch"),
    ("lib/training/loop.py", "def fit(", "# a comment\ndef fit("),
    ("lib/report/plots.py", '"figure.dpi": 100', '"figure.dpi": 200'),
    ("gazenlp/cli/__init__.py", "def main(", "UNUSED = 1\ndef main("),
    (
        "lib/tasks/guidance.py",
        "CONDITIONS = {",
        'CONDITIONS = {"new": Condition(tsm="random", rule=gaze),',
    ),
    ("params.yaml", "length, oracle]", "length, oracle, new]"),
    ("params.yaml", "  seeds: [0, 1]\n  conditions", "  seeds: [0, 1, 2]\n  conditions"),
]


def test_harmless_edits_to_a_fresh_clone_train_only_what_is_new(pipeline, tmp_path):
    built = pipeline()
    kept = [job for job in compression.jobs(built) if job.labels["condition"] in ("ours", "length")]
    replace(built.store, publishing=True).run(kept)
    shutil.rmtree(tmp_path / "runs")
    for name in ("lib", "gazenlp"):
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True)
    for name, old, new in EDITS:
        text = (tmp_path / name).read_text()
        assert old in text, name
        (tmp_path / name).write_text(text.replace(old, new))

    names = (f"compression/small/{name}-*" for name in ("ours", "length", "new"))
    command = sys.executable, "-m", "lib.study", "plan", *names
    said = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""})
    assert b"4 of 9 runs are finished. 5 will train" in said and b"\n  5 new: " in said
