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
from lib.params import wanted_tasks
from lib.pipeline import Pipeline
from lib.training.jobs import Job
from lib.training.store import Store, lacking
from lib.training.verify import trained_again


def study_jobs(pipeline: Pipeline, patterns: Sequence[str]) -> list[Job]:
    """Those whose names match, in the order of the patterns. Each task lists its own."""
    jobs = []
    for name, module in wanted_tasks(pipeline.params, "jobs").items():
        try:
            jobs += module.jobs(pipeline)
        except InputError as error:
            say(f"The runs of {name} are left out: {error}")
    for name in follow_ups.skipped_names(pipeline):
        if any(pattern.startswith(f"{name}/") for pattern in patterns):
            jobs += follow_ups.jobs_of(pipeline, name)
    chosen = []
    for pattern in patterns or ["*"]:
        if not (found := [job for job in jobs if fnmatch(job.name, pattern)]):
            raise InputError(f"no run is named {pattern}; results/runs/ shows what names are like")
        chosen += found
    return pipeline.store.possible({job.name: job for job in chosen}.values())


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
    records = {job: record for job in jobs if (record := store.named(job))}
    for record in records.values():
        if record.path.exists() and not record.is_whole():
            raise InputError.at(record.path, None, "it is damaged: it is not as it was written")
    current = [job for job, r in records.items() if r in store.found(job) and r.scores()]
    if not current:
        raise InputError("none of these runs has committed scores for this data and these settings")
    possible = [job for job in current if not lacking(job)] or current
    trained = [job for job in possible if "history" in records[job].record["result"]]
    (run,) = store.run([random.choice(trained or possible)])
    minutes = run.record["made"]["cpu_seconds"] / 60
    print(f"Training {run.job.name} again. It took {minutes:.1f} CPU-minutes.", flush=True)
    table = trained_again(run)
    print(table.to_string(float_format="{:.4g}".format))
    if differing := ", ".join(table.index[~table["agrees"]]):
        raise InputError(f"{run.job.name} does NOT agree with its record in {differing}.")
    print(f"{run.job.name} agrees with its record in every score. The record is unchanged.")


def main(arguments: Sequence[str] | None = None) -> str | None:
    """Returns what went wrong."""
    actions = {action.__name__: action for action in (plan, train, checkpoint, verify)}
    about = "\n".join(f"{name:11} {action.__doc__}" for name, action in actions.items())
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("python -m lib.study", None, about, formatter_class=layout)
    parser.add_argument("action", choices=actions)
    parser.add_argument(
        "names", nargs="*", help="such as 'compression/google/ours-*'; default: all"
    )
    options = parser.parse_args(arguments)
    try:
        pipeline = Pipeline(Path.cwd())
        actions[options.action](pipeline.store, study_jobs(pipeline, options.names))
    except (InputError, OSError) as error:
        return str(error)
    except KeyboardInterrupt:
        return "Stopped. Run it again to go on from there."
    return None


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
