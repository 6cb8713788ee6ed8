"""Training a recorded run again, and judging whether its scores agree with the record."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lib.training.records import Record
from lib.training.store import Run

# A score may differ by this many standard deviations of the difference between two seeds.
DEVIATIONS = 4
# Where seeds give no standard deviation, it may differ by this share, and at least this amount.
RELATIVE_TOLERANCE = 0.02
LEAST_TOLERANCE = 0.001


def tolerances(run: Run) -> pd.Series:
    """Return how far each of a run's scores may differ when it is trained again.

    A rerun on another machine differs about as much as another seed does. A few seeds measure that
    badly, so we take the larger of two variances: that of the run's own condition, and the mean of
    those of all conditions on its corpus.
    """
    recorded = pd.Series(run.scores(), dtype=float)
    relative_tolerance = (RELATIVE_TOLERANCE * recorded.abs()).clip(lower=LEAST_TOLERANCE)
    if "seed" not in run.labels:
        return relative_tolerance

    records = _records_of_same_step(run)
    scores = pd.DataFrame(
        [record.scores() for record in records],
        index=[_condition(record) for record in records],
    )
    # Rounding makes the variance of equal scores exactly 0.
    variance_by_condition = scores.groupby(level=0).var().round(12)
    condition_variance = variance_by_condition.loc[_condition(run)]  # NaN with a single seed
    variance = np.fmax(condition_variance, variance_by_condition.mean())  # fmax ignores NaN
    sd_of_difference = np.sqrt(2 * variance[recorded.index])
    tolerance = DEVIATIONS * sd_of_difference
    return tolerance.where(tolerance > 0, relative_tolerance)


def _records_of_same_step(run: Run) -> list[Record]:
    """Return the records in the run's folder that are of the same step, such as `last_pass`."""
    ending = f".{run.job.step}.json" if run.job.step else ".json"
    seeded_name = re.compile(r".+-\d+" + re.escape(ending))  # CONDITION-SEED.STEP.json
    paths = {path for path in run.path.parent.iterdir() if seeded_name.fullmatch(path.name)}
    records = [Record(path) for path in sorted(paths | {run.path})]
    return [record for record in records if record.is_undamaged()]


def _condition(record: Record) -> str:
    """Return the part of a record's name that comes before its seed."""
    condition, _, _ = record.path.name.rpartition("-")
    return condition


def trained_again(run: Run) -> pd.DataFrame:
    """Train a run again in a temporary folder, and return a row for each of its scores.

    The columns are `recorded`, `again`, `tolerance` and `agrees`. No record changes.
    """
    store, job = run.store, run.job
    checkpoint_of_parent = dict(zip(job.parents, store.checkpoints(job.parents), strict=True))
    job_without_parents = replace(job, arguments=job.resolved(checkpoint_of_parent.__getitem__))

    store.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="verify-", dir=store.cache) as folder:
        empty_store = replace(store, cache=Path(folder), committed=None, quiet=True)
        (rerun,) = empty_store.run([job_without_parents])
        table = pd.DataFrame({"recorded": run.scores(), "again": rerun.scores()}, dtype=float)

    table["tolerance"] = tolerances(run)
    table["agrees"] = (table["again"] - table["recorded"]).abs() <= table["tolerance"]
    return table
