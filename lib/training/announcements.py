"""What the store tells the user before it trains: which runs, why, and for about how long."""

from collections.abc import Iterable, Sequence
from statistics import mean
from typing import Any, NamedTuple

from lib.training.jobs import Job
from lib.training.records import Record

NAMES_SHOWN = 3  # for each reason to train, this many runs are named
LONGEST_TIME_IN_MINUTES = 100  # a longer time is given in hours


class PendingJob(NamedTuple):
    """A job that has to be trained."""

    job: Job
    identity: dict[str, Any]
    reason: str  # completes the phrase "5 runs ...", as in "whose record is damaged"


def reason_lines(pending: Iterable[PendingJob]) -> list[str]:
    """Return a line for each reason to train, with its number of runs and their first names."""
    names_by_reason: dict[str, list[str]] = {}
    for pending_job in pending:
        names_by_reason.setdefault(pending_job.reason, []).append(pending_job.job.name)

    lines = []
    for reason, names in names_by_reason.items():
        shown_names = ", ".join(names[:NAMES_SHOWN])
        if len(names) > NAMES_SHOWN:
            shown_names += ", ..."
        lines.append(f"  {len(names)} {reason}: {shown_names}")
    return lines


def expected_duration(pending: Sequence[PendingJob], past: Sequence[Record], workers: int) -> str:
    """Estimate from past records how long the jobs will take, as in "in about 20 min"."""
    estimates = [_expected_seconds(pending_job, past) for pending_job in pending]
    seconds = [estimate for estimate in estimates if estimate is not None]
    if not seconds:
        return "for a time that the progress bar will tell, as no earlier run is like them"

    minutes = max(max(seconds), sum(seconds) / workers) / 60
    if minutes > LONGEST_TIME_IN_MINUTES:
        phrase = f"in about {minutes / 60:.1f} hours"
    else:
        phrase = f"in about {max(minutes, 1):.0f} min"
    without_estimate = len(pending) - len(seconds)
    if without_estimate:
        phrase += f", and more for {without_estimate} that no earlier run is like"
    return phrase


def _expected_seconds(pending_job: PendingJob, past: Sequence[Record]) -> float | None:
    """Return the mean time of the past runs of the same function on the same data, if any.

    If some of those runs have the job's own condition, only they count.
    """
    wanted = _function_and_data(pending_job.identity)
    similar = [record for record in past if _function_and_data(record.record["identity"]) == wanted]
    if not similar:
        return None
    name_without_seed, _, _ = pending_job.job.name.rpartition("-")
    other_seeds = [
        record for record in similar if f"{name_without_seed}-" in record.path.as_posix()
    ]
    return float(mean(record.record["made"]["cpu_seconds"] for record in other_seeds or similar))


def _function_and_data(identity: dict[str, Any]) -> list[Any]:
    arguments = identity["arguments"]
    return [identity["function"], arguments.get("data"), arguments.get("corpora")]


def score_change(old: Record, new: Record) -> str:
    """Return the first two scores of a run's new record, each beside its old value."""
    old_scores, new_scores = old.scores(), new.scores()
    names = [name for name in old_scores if name in new_scores][:2]
    if not names:
        return "it has no score"
    return ", ".join(
        f"{name} {new_scores[name]:.4g} (recorded: {old_scores[name]:.4g})" for name in names
    )
