"""The study's runs, without notebooks: `python -m lib.study`, in the pipeline's folder."""

import argparse
import random
import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from gazenlp.errors import InputError
from gazenlp.progress import say
from lib.extensions import follow_ups
from lib.params import modules_defining
from lib.pipeline import Pipeline
from lib.training.jobs import Job
from lib.training.records import Record
from lib.training.store import Store, missing_data
from lib.training.verify import trained_again


def study_jobs(pipeline: Pipeline, patterns: Sequence[str]) -> list[Job]:
    """Return the jobs whose names match, in the order of the patterns; without patterns, all.

    A follow-up with `skip: true` is included only if a pattern starts with its name.
    """
    jobs = []
    for name, module in modules_defining(pipeline.params, "jobs").items():
        try:
            jobs += module.jobs(pipeline)
        except InputError as error:
            say(f"The runs of {name} are left out: {error}")
    for name in follow_ups.skipped_names(pipeline):
        if any(pattern.startswith(f"{name}/") for pattern in patterns):
            jobs += follow_ups.jobs_of(pipeline, name)

    jobs_by_name: dict[str, Job] = {}
    for pattern in patterns or ["*"]:
        matches = {job.name: job for job in jobs if fnmatch(job.name, pattern)}
        if not matches:
            raise InputError(f"no run is named {pattern}; results/runs/ shows what names are like")
        jobs_by_name |= matches
    return pipeline.store.possible(jobs_by_name.values())


def plan(store: Store, jobs: list[Job]) -> None:
    """Say what is finished, and what would train and why."""
    print(store.summary(jobs, store.plan(jobs)))


def train(store: Store, jobs: list[Job]) -> None:
    """Train what is not finished, and put each record into results/runs/."""
    replace(store, publishing=True).run(jobs)


def checkpoint(store: Store, jobs: list[Job]) -> None:
    """Print the path of each run's checkpoint; a missing one is trained again."""
    print(*store.checkpoints(jobs), sep="\n")


def verify(store: Store, jobs: list[Job]) -> None:
    """Train one committed run again, at random among those named, and compare every score."""
    (run,) = store.run([_job_to_verify(store, jobs)])
    name = run.job.name
    minutes = run.record["made"]["cpu_seconds"] / 60
    print(f"Training {name} again. It took {minutes:.1f} CPU-minutes.", flush=True)

    table = trained_again(run)
    print(table.to_string(float_format="{:.4g}".format))
    differing_scores = ", ".join(table.index[~table["agrees"]])
    if differing_scores:
        raise InputError(f"{name} does NOT agree with its record in {differing_scores}.")
    print(f"{name} agrees with its record in every score. The record is unchanged.")


def _job_to_verify(store: Store, jobs: list[Job]) -> Job:
    """Draw a job with committed scores. Prefer one that has its data here and trains a model."""
    records: dict[Job, Record] = {}
    for job in jobs:
        record = store.committed_record(job)
        if record is None or not record.path.exists():
            continue
        if not record.is_undamaged():
            raise InputError.at(record.path, None, "it is damaged: it is not as it was written")
        if record in store.finished_records(job) and record.scores():
            records[job] = record
    if not records:
        raise InputError("none of these runs has committed scores for this data and these settings")

    with_data = [job for job in records if not missing_data(job)]
    candidates = with_data or list(records)
    training_jobs = [job for job in candidates if "history" in records[job].record["result"]]
    return random.choice(training_jobs or candidates)


ACTIONS = {action.__name__: action for action in (plan, train, checkpoint, verify)}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m lib.study",
        description="\n".join(f"{name:11} {action.__doc__}" for name, action in ACTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("action", choices=ACTIONS)
    parser.add_argument(
        "names", nargs="*", help="such as 'compression/google/ours-*'; default: all"
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> str | None:
    """Run the command, and return an error message, or None if it succeeded."""
    options = _parser().parse_args(arguments)
    try:
        pipeline = Pipeline(Path.cwd())
        jobs = study_jobs(pipeline, options.names)
        ACTIONS[options.action](pipeline.store, jobs)
    except (InputError, OSError) as error:
        return str(error)
    except KeyboardInterrupt:
        return "Stopped. Run it again to go on from there."
    return None


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    sys.exit(main())
