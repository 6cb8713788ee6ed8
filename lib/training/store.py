"""The store of runs: a finished run is never trained twice.

Every run is trained in `runs/`, in a folder named by its key. The study's own records are then
copied to `results/runs/` under readable names, and committed. Either counts as finished.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from gazenlp.errors import InputError
from gazenlp.progress import say
from lib.data.datasets import digest
from lib.data.editions import ListedDataset
from lib.migrations import recorded_name
from lib.training.jobs import Job, describe, differences, version_of
from lib.training.records import CHECKPOINT, Record
from lib.training.settings import Compute, Precision
from lib.training.workers import Work, run_all, worker_count


@dataclass(frozen=True)
class Run(Record):
    """A finished job with its record."""

    job: Job
    store: Store = field(repr=False)

    @property
    def labels(self) -> dict[str, Any]:
        return self.job.labels

    @property
    def checkpoint(self) -> Path:
        """If it is missing, this run is trained again."""
        return self.store.checkpoints([self.job])[0]

    @property
    def editions(self) -> dict[str, list[str]]:
        """The files that each of its corpora was read from, when it was trained."""
        recorded = self.record["made"].get("editions", {})
        return {d.label: recorded.get(d.label, d.listed_edition) for d in _data(self.job)}

    def has_recorded_edition(self) -> bool:
        """Whether the edition that it was trained on is here, to set beside its predictions."""
        return all(d.is_prepared and d.edition == self.editions[d.label] for d in _data(self.job))


def _data(job: Job) -> list[ListedDataset]:
    return job.among_arguments(ListedDataset)


def lacking(job: Job) -> list[ListedDataset]:
    """The data that the job cannot be trained without, and that is not on this machine."""
    return [data for data in _data(job) if not data.is_prepared]


class Waiting(NamedTuple):
    job: Job
    why: str


@dataclass
class Store:
    cache: Path
    committed: Path | None = None
    compute: Compute = field(default_factory=Compute)
    precision: Precision = "float32"
    publishing: bool = False  # whether it may write to `committed`
    anew: bool = False  # whether to pass over what is committed
    quiet: bool = False  # whether to train without saying so first

    def __post_init__(self) -> None:
        self._identities: dict[Job, dict[str, Any]] = {}
        self._told: set[str] = set()

    def identity(self, job: Job) -> dict[str, Any]:
        if job not in self._identities:
            self._identities[job] = {
                "function": recorded_name(job.function),
                "version": version_of(job.function),
                "precision": self.precision,
                "arguments": describe(job.arguments, self.key),
            }
        return self._identities[job]

    def key(self, job: Job) -> str:
        return digest(self.identity(job))

    def folder(self, job: Job) -> Path:
        return self.cache.resolve() / f"{recorded_name(job.function)}-{self.key(job)}"

    def named(self, job: Job) -> Record | None:
        """The committed record of the job's name, whatever it was made from."""
        if self.committed and job.experiment:
            return Record(self.committed / f"{job.name}.json")
        return None

    def found(self, job: Job) -> list[Record]:
        """The whole records that have the job's key; the committed one comes first."""
        places = None if self.anew else self.named(job), self._own(job)
        return [r for r in places if r and r.is_whole() and r.record["key"] == self.key(job)]

    def at_hand(self, job: Job) -> Path | None:
        """The job's checkpoint, if no training is needed to get it."""
        return next((r.file(CHECKPOINT) for r in self.found(job) if r.has(CHECKPOINT)), None)

    def run(self, jobs: Iterable[Job]) -> list[Run]:
        """Do what is not finished, and say so first."""
        jobs = self.possible(jobs)
        waiting = self.plan(jobs)
        if not self.quiet and (waiting or (jobs and self.publishing)):  # not to a mere reader
            say(self.summary(jobs, waiting))
        self._do(jobs, waiting)
        return [Run(self.found(job)[0].path, job, self) for job in jobs]

    def possible(self, jobs: Iterable[Job]) -> list[Job]:
        """All but the unfinished ones on an optional corpus that is not here."""
        return [j for j in jobs if not any(d.optional for d in lacking(j)) or self.found(j)]

    def checkpoints(self, jobs: Iterable[Job]) -> list[Path]:
        jobs = list(jobs)
        if waiting := self.plan(jobs, checkpoints=True):
            say(self.summary([], waiting))
            self._do([], waiting)
        return [self._checkpoint(job) for job in jobs]

    def plan(self, jobs: Iterable[Job], checkpoints: bool = False) -> dict[Path, Waiting]:
        """What must be done, by its folder, each after those that it starts from."""
        waiting: dict[Path, Waiting] = {}

        def visit(job: Job, checkpoint: bool) -> None:
            finished = self.at_hand(job) if checkpoint else self.found(job)
            if not finished and self.folder(job) not in waiting:
                for parent in job.parents:
                    visit(parent, checkpoint=True)
                waiting[self.folder(job)] = Waiting(job, self._why(job))

        self._identities.clear()  # the data may have changed since the last call
        for job in jobs:
            visit(job, checkpoints)
        return waiting

    def summary(self, jobs: list[Job], waiting: dict[Path, Waiting]) -> str:
        """How many runs are finished, which will train and why, and for about how long."""
        runs = [Run(found[0].path, job, self) for job in jobs if (found := self.found(job))]
        lines = [f"All {len(runs)} runs are finished: their records are read, and nothing trains."]
        if waiting:
            before = f"{len(runs)} of {len(jobs)} runs are finished. " if jobs else ""
            lines = [f"{before}{len(waiting)} will train, {self._duration(waiting)}:"]
        reasons: dict[str, list[str]] = {}
        for job, why in waiting.values():
            reasons.setdefault(why, []).append(job.name)
        for why, names in reasons.items():
            first = ", ".join(names[:3] + ["..."] * (len(names) > 3))
            lines.append(f"  {len(names)} {why}: {first}")
        return "\n".join(lines + self._editions(runs))

    def _editions(self, runs: list[Run]) -> list[str]:
        """Which edition the records were trained on. That is said once."""
        trained = {file for run in runs for files in run.editions.values() for file in files}
        here = {
            f for run in runs for data in _data(run.job) if data.is_prepared for f in data.edition
        }
        if trained <= self._told:
            return []
        self._told |= trained
        lines = [f"The records were trained on the edition in {', '.join(sorted(trained))}."]
        if others := ", ".join(sorted(here - trained)):
            lines.append(f"Another edition is here, in {others}; `make retrain` trains on it.")
        return lines

    def _own(self, job: Job) -> Record:
        return Record(self.folder(job) / "model.json")

    def _checkpoint(self, job: Job) -> Path:
        return self.at_hand(job) or self._own(job).file(CHECKPOINT)

    def _why(self, job: Job) -> str:
        if self.found(job):
            return "whose checkpoint is needed and is missing or damaged"
        named = None if self.anew else self.named(job)
        if any(r and r.path.exists() and not r.is_whole() for r in (named, self._own(job))):
            return "whose record is damaged"
        if named and named.is_whole():
            parts = differences(named.record["identity"], self.identity(job))
            return f"that differ from their record in {', '.join(parts)}"
        return "anew, as asked" if self.anew else "new"

    def _duration(self, waiting: dict[Path, Waiting]) -> str:
        """By the records of the same function on the same data, and condition if there are any."""

        def work(identity: dict[str, Any]) -> list[Any]:
            return [identity["function"], *map(identity["arguments"].get, ("data", "corpora"))]

        paths = [*self.cache.glob("*/model.json")]
        paths += self.committed.rglob("*.json") if self.committed else []
        past = [record for record in map(Record, paths) if record.is_whole()]
        seconds = []
        for job, _ in waiting.values():
            alike = [r for r in past if work(r.record["identity"]) == work(self.identity(job))]
            seeds = [r for r in alike if job.name.rpartition("-")[0] + "-" in r.path.as_posix()]
            if alike:
                seconds.append(mean(r.record["made"]["cpu_seconds"] for r in seeds or alike))
        if not seconds:
            return "for a time that the progress bar will tell, as no earlier run is like them"
        minutes = max(*seconds, sum(seconds) / worker_count(self.compute)) / 60
        time = f"{minutes / 60:.1f} hours" if minutes > 100 else f"{max(minutes, 1):.0f} min"
        if unknown := len(waiting) - len(seconds):
            time += f", and more for {unknown} that no earlier run is like"
        return f"in about {time}"

    def _do(self, jobs: list[Job], waiting: dict[Path, Waiting]) -> None:
        works = []
        for folder, (job, _) in waiting.items():
            for data in lacking(job):
                raise InputError(f"{job.name} has to be trained, but {data.missing_message}")
            arguments = job.resolved(self._checkpoint)
            made = {"commit": self._commit, "editions": {d.label: d.edition for d in _data(job)}}
            about = {"key": self.key(job), "identity": self.identity(job), "made": made}
            needs = {self.folder(parent) for parent in job.parents}
            works.append(Work(job.name, job.function, arguments, folder, about, needs))
        for job in jobs:
            self._publish(job)
        if works:
            run_all(works, self.compute, lambda work: self._publish(waiting[work.folder].job))
            for job in jobs:  # two names may share a key
                self._publish(job)

    def _publish(self, job: Job) -> None:
        named, found = self.named(job), self.found(job)
        if not (self.publishing and named and found):
            return
        for data in _data(job):
            data.publish()
        if named.is_whole():
            if named.record == found[0].record:
                return
            say(f"{job.name} replaces its record: {_side_by_side(named, found[0])}")
        found[0].copy(named.path, with_checkpoint=job.keep)

    @cached_property
    def _commit(self) -> str | None:
        command = "git describe --always --dirty --abbrev=10 --exclude=*"
        git = subprocess.run(command, shell=True, capture_output=True, cwd=Path(__file__).parent)
        return os.fsdecode(git.stdout).strip() or None


def _side_by_side(old: Record, new: Record) -> str:
    """The first scores of two records of one run."""
    before, after = old.scores(), new.scores()
    names = [name for name in before if name in after][:2]
    pairs = (f"{name} {after[name]:.4g} (recorded: {before[name]:.4g})" for name in names)
    return ", ".join(pairs) or "it has no score"
