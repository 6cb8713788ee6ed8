"""The study's runs, without notebooks: `python -m lib.study`, in the pipeline's folder."""

import argparse
import random
import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

from gazenlp.errors import InputError
from gazenlp.progress import say
from lib.params import task_modules
from lib.pipeline import Pipeline
from lib.training.jobs import Job
from lib.training.store import Store, side_by_side


def study_jobs(pipeline: Pipeline, patterns: Sequence[str]) -> list[Job]:
    """Those whose names match, in the order of the patterns. Each task lists its own."""
    jobs = []
    for name, module in task_modules().items():
        if hasattr(module, "jobs") and getattr(pipeline.params, name, True):
            try:
                jobs += module.jobs(pipeline)
            except InputError as error:
                say(f"The runs of {name} are left out: {error}")
    chosen = []
    for pattern in patterns or ["*"]:
        if not (found := [job for job in jobs if fnmatch(job.name, pattern)]):
            raise InputError(f"no run is named {pattern}; results/runs/ shows what names are like")
        chosen += found
    return list(dict.fromkeys(chosen))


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
    """Train one committed run again, at random among those named, and compare the scores."""
    records = {job: store.named(job) for job in jobs}
    current = {job: r for job, r in records.items() if r and r in store.found(job)}
    trained = [job for job, r in current.items() if "history" in r.record["result"]]
    if not (choices := trained or list(current)):
        raise InputError(
            "none of these runs has a committed record for this data and these settings"
        )
    job = random.choice(choices)
    starts = dict(zip(job.parents, store.checkpoints(job.parents), strict=True))
    store.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="verify-", dir=store.cache) as scratch:
        seconds = current[job].record["made"]["cpu_seconds"]
        print(f"Training {job.name} again. It took {seconds / 60:.1f} CPU-minutes.", flush=True)
        apart = replace(store, cache=Path(scratch), committed=None)
        (again,) = apart.run([replace(job, arguments=job.resolved(starts.__getitem__))])
        print(f"{job.name}: {side_by_side(current[job], again)}. The record is unchanged.")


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
    except InputError as error:
        return str(error)
    except KeyboardInterrupt:
        return "Stopped. Run it again to go on from there."
    return None


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
