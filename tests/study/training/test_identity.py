"""A run's key changes with everything that decides its result, and with nothing else."""

from dataclasses import replace
from functools import cache, partial

from toys import toy_dataset, training, tsm_job

from gazenlp.files import version
from lib.training.jobs import Job
from lib.training.settings import Compute, Training


def test_paths_labels_and_threads_are_not_in_the_key(store, toy, tmp_path):
    job = tsm_job(toy)
    key = store.key(job)
    assert store.key(tsm_job(toy_dataset(tmp_path / "moved"))) == key
    assert store.key(replace(job, labels={"name": "new"}, keep=True)) == key
    assert replace(store, compute=Compute(threads=2)).key(job) == key


def test_data_settings_starting_weights_and_precision_are_in_the_key(store, toy, tmp_path, write):
    jobs = [
        tsm_job(toy),
        tsm_job(toy_dataset(tmp_path / "other", seed=1)),
        tsm_job(toy, seed=1),
        tsm_job(toy, learning_rate=0.5),
        tsm_job(toy, start=write("a", "some weights")),
        tsm_job(toy, start=write("b", "other weights")),
        tsm_job(toy, start=tsm_job(toy, seed=0)),
        tsm_job(toy, start=tsm_job(toy, seed=1)),
    ]
    keys = [store.key(job) for job in jobs]
    keys.append(replace(store, precision="bfloat16").key(jobs[0]))
    assert len(set(keys)) == len(keys)


def test_code_counts_by_its_version_and_a_new_setting_only_once_it_is_changed(store):
    class LaterTraining(Training):
        momentum: float = 0.9

    def key(version_number, function, settings):
        return store.key(Job(version(version_number)(function), {"training": settings}))

    first_key = key(1, lambda workspace: 1, training())
    at_default = LaterTraining(**dict(training()))
    changed = LaterTraining(**dict(training()), momentum=0.5)
    assert key(1, lambda workspace: 2, at_default) == first_key
    assert key(2, lambda workspace: 1, at_default) != first_key
    assert key(1, lambda workspace: 1, changed) != first_key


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
