"""The store of runs, which finds the finished ones and trains only the others.

Every run is trained in `runs/`, in a folder named by its key. The study's own records are then
published: copied to `results/runs/` under readable names, to be committed. A run counts as
finished if either place has a record with its key.

An *edition* is one source of a corpus, such as its official download; see lib/data/editions.py.
"""

from __future__ import annotations

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gazenlp.errors import InputError
from gazenlp.progress import say
from lib.data.editions import ListedDataset
from lib.training.announcements import PendingJob, expected_duration, reason_lines, score_change
from lib.training.devices import worker_count
from lib.training.identity import Identities, differences, uses_unversioned_function
from lib.training.jobs import Job
from lib.training.records import CHECKPOINT, Record
from lib.training.settings import Compute, Precision
from lib.training.workers import Work, run_all

Plan = dict[Path, PendingJob]  # by the folder in which each is trained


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
        """The path of the run's weights. If they are not on this machine, it is trained again."""
        if self.has(CHECKPOINT):
            return self.file(CHECKPOINT)
        return self.store.checkpoints([self.job])[0]

    @property
    def editions(self) -> dict[str, list[str]]:
        """For each of the run's corpora, the files that it was read from when the run trained."""
        recorded = self.record["made"].get("editions", {})
        return {
            data.label: recorded.get(data.label, data.listed_edition)
            for data in _datasets(self.job)
        }

    def has_recorded_edition(self) -> bool:
        """Tell whether this machine has the very edition of each corpus that the run trained on."""
        return all(
            data.is_prepared and data.edition == self.editions[data.label]
            for data in _datasets(self.job)
        )


def _datasets(job: Job) -> list[ListedDataset]:
    return job.among_arguments(ListedDataset)


def missing_data(job: Job) -> list[ListedDataset]:
    """Return the datasets that the job needs, and that are not prepared on this machine."""
    return [data for data in _datasets(job) if not data.is_prepared]


@dataclass
class Store:
    """Finds the records of finished jobs, and trains the others."""

    cache: Path  # runs/
    committed: Path | None = None  # results/runs/
    compute: Compute = field(default_factory=Compute)
    precision: Precision = "float32"
    publishing: bool = False  # whether it may write to `committed`
    anew: bool = False  # whether to ignore the committed records, and so train everything again
    quiet: bool = False  # whether to train without announcing it

    def __post_init__(self) -> None:
        self._identities = Identities(self.precision)
        self._announced_files: set[str] = set()
        self._has_said_nothing_trains = False

    def run(self, jobs: Iterable[Job]) -> list[Run]:
        """Train the jobs that are not finished, and return the run of each job."""
        jobs = self.possible(jobs)
        plan = self.plan(jobs)
        self._announce(jobs, plan)

        works = self._works(plan)
        self._publish(jobs)
        if works:
            self._train(works, plan)
            self._publish(jobs)  # two names may share one key, and so one training
        return [Run(self.finished_records(job)[0].path, job, self) for job in jobs]

    def checkpoints(self, jobs: Iterable[Job]) -> list[Path]:
        """Return the path of each job's checkpoint, after training any that is missing."""
        jobs = list(jobs)
        plan = self.plan(jobs, checkpoints=True)
        if plan:
            say(self.summary([], plan))
            self._train(self._works(plan), plan)
        return [self._checkpoint_path(job) for job in jobs]

    def possible(self, jobs: Iterable[Job]) -> list[Job]:
        """Return the jobs, without the unfinished ones whose optional corpus is missing."""
        possible_jobs = []
        for job in jobs:
            lacks_optional_corpus = any(data.optional for data in missing_data(job))
            if not lacks_optional_corpus or self.finished_records(job):
                possible_jobs.append(job)
        return possible_jobs

    def finished(self, jobs: Iterable[Job]) -> list[Job]:
        """Return the jobs that have a record, and so need no training."""
        return [job for job in jobs if self.finished_records(job)]

    def plan(self, jobs: Iterable[Job], checkpoints: bool = False) -> Plan:
        """Return the jobs that must be trained, each after the jobs that it starts from.

        With `checkpoints`, a job that has a record but no checkpoint must be trained too.
        """
        self._identities = Identities(self.precision)  # the data or a function may have changed
        plan: Plan = {}

        def add(job: Job, needs_checkpoint: bool) -> None:
            if needs_checkpoint:
                is_finished = self.stored_checkpoint(job) is not None
            else:
                is_finished = bool(self.finished_records(job))
            if is_finished or self.folder(job) in plan:
                return
            for parent in job.parents:
                add(parent, needs_checkpoint=True)
            plan[self.folder(job)] = PendingJob(job, self.identity(job), self._reason_to_train(job))

        for job in jobs:
            add(job, checkpoints)
        return plan

    # Finding a job's records

    def identity(self, job: Job) -> dict[str, Any]:
        return self._identities.of(job)

    def key(self, job: Job) -> str:
        return self._identities.key(job)

    def folder(self, job: Job) -> Path:
        """Return the folder in runs/ in which the job is trained."""
        return self.cache.resolve() / f"{self.identity(job)['function']}-{self.key(job)}"

    def committed_record(self, job: Job) -> Record | None:
        """Return the committed record of the job's name. It may be missing, or have another key."""
        if self.committed and job.experiment:
            return Record(self.committed / f"{job.name}.json")
        return None

    def finished_records(self, job: Job) -> list[Record]:
        """Return the undamaged records that have the job's key, with the committed one first."""
        return [
            record
            for record in self._candidate_records(job)
            if record.is_undamaged() and record.record["key"] == self.key(job)
        ]

    def stored_checkpoint(self, job: Job) -> Path | None:
        """Return the job's checkpoint, or None if the job would have to be trained to get it."""
        for record in self.finished_records(job):
            if record.has(CHECKPOINT):
                return record.file(CHECKPOINT)
        return None

    def _local_record(self, job: Job) -> Record:
        return Record(self.folder(job) / "model.json")

    def _candidate_records(self, job: Job) -> list[Record]:
        """Return the places in which the job's record may be."""
        committed = self.committed_record(job)
        if committed and not self.anew:
            return [committed, self._local_record(job)]
        return [self._local_record(job)]

    def _checkpoint_path(self, job: Job) -> Path:
        """Return where the job's checkpoint is, or where it will be once the job is trained."""
        return self.stored_checkpoint(job) or self._local_record(job).file(CHECKPOINT)

    # Announcing what will train

    def _announce(self, jobs: list[Job], plan: Plan) -> None:
        """Say what will train. If nothing will, a stage says so once, and a reader is not told."""
        if self.quiet:
            return
        if plan:
            say(self.summary(jobs, plan))
        elif jobs and self.publishing and not self._has_said_nothing_trains:
            say(self.summary(jobs, plan))
            self._has_said_nothing_trains = True

    def summary(self, jobs: list[Job], plan: Plan) -> str:
        """Say how many runs are finished, which will train and why, and for about how long."""
        finished = [
            Run(record.path, job, self) for job in jobs for record in self.finished_records(job)[:1]
        ]
        if plan:
            pending = list(plan.values())
            duration = expected_duration(pending, self._all_records(), worker_count(self.compute))
            first_line = f"{len(pending)} will train, {duration}:"
            if jobs:
                first_line = f"{len(finished)} of {len(jobs)} runs are finished. {first_line}"
            lines = [first_line, *reason_lines(pending)]
        else:
            count = len(finished)
            lines = [f"All {count} runs are finished: their records are read, and nothing trains."]
        return "\n".join(lines + self._edition_lines(finished))

    def _reason_to_train(self, job: Job) -> str:
        if self.finished_records(job):
            return "whose checkpoint is needed and is missing or damaged"
        if uses_unversioned_function(self.identity(job)):
            return "whose function or rule has no @version, so that no earlier run is reused"
        records = [record for record in self._candidate_records(job) if record.path.exists()]
        if not all(record.is_undamaged() for record in records):
            return "whose record is damaged"
        if records:
            parts = differences(records[0].record["identity"], self.identity(job))
            return f"that differ from their record in {', '.join(parts)}"
        return "anew, as asked" if self.anew else "new"

    def _all_records(self) -> list[Record]:
        paths = list(self.cache.glob("*/model.json"))
        if self.committed:
            paths += self.committed.rglob("*.json")
        return [record for record in map(Record, paths) if record.is_undamaged()]

    def _edition_lines(self, runs: list[Run]) -> list[str]:
        """Name the files that the runs were trained on, unless they have been named already."""
        recorded_files: set[str] = set()
        local_files: set[str] = set()
        for run in runs:
            for data in _datasets(run.job):
                recorded_files.update(run.editions[data.label])
                if data.is_prepared:
                    local_files.update(data.edition)
        if recorded_files <= self._announced_files:
            return []
        self._announced_files |= recorded_files

        lines = [f"The records were trained on the edition in {', '.join(sorted(recorded_files))}."]
        other_files = ", ".join(sorted(local_files - recorded_files))
        if other_files:
            lines.append(f"Another edition is here, in {other_files}; `make retrain` trains on it.")
        return lines

    # Training and publishing

    def _works(self, plan: Plan) -> list[Work]:
        """Turn each job of the plan into what a worker needs to train it."""
        works = []
        for folder, (job, identity, _) in plan.items():
            missing = missing_data(job)
            if missing:
                raise InputError(f"{job.name} has to be trained, but {missing[0].missing_message}")
            editions = {data.label: data.edition for data in _datasets(job)}
            made = {"commit": self._commit, "editions": editions}
            work = Work(
                name=job.name,
                function=job.function,
                arguments=job.resolved(self._checkpoint_path),
                folder=folder,
                header={"key": self.key(job), "identity": identity, "made": made},
                parent_folders={self.folder(parent) for parent in job.parents},
            )
            works.append(work)
        return works

    def _train(self, works: list[Work], plan: Plan) -> None:
        run_all(works, self.compute, on_finish=lambda work: self._publish([plan[work.folder].job]))

    def _publish(self, jobs: Iterable[Job]) -> None:
        """Copy the record of each finished job to results/runs/, if this store may write there."""
        if not self.publishing:
            return
        for job in jobs:
            committed = self.committed_record(job)
            records = self.finished_records(job)
            if not committed or not records:
                continue
            for data in _datasets(job):
                data.publish()
            if committed.is_undamaged():
                if committed.record == records[0].record:
                    continue
                say(f"{job.name} replaces its record: {score_change(committed, records[0])}")
            records[0].copy(committed.path, with_checkpoint=job.keep)

    @cached_property
    def _commit(self) -> str | None:
        """The commit of the code, ending in -dirty if a tracked file differs; None without Git."""
        # Excluding every tag makes Git name the commit by its hash.
        command = "git describe --always --dirty --abbrev=10 --exclude=*"
        folder = Path(__file__).parent
        git = subprocess.run(command, shell=True, capture_output=True, text=True, cwd=folder)
        return git.stdout.strip() or None
