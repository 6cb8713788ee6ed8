"""Training a recorded run again, and judging whether its scores agree with the record."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lib.training.records import Record
from lib.training.store import Run

DEVIATIONS = 4  # of the difference between two seeds
WITHOUT_SPREAD = 0.02  # of a score that no seed changes, or of a run that has no other seeds
LEAST = 0.001


def tolerances(run: Run) -> pd.Series:
    """A rerun differs as another seed would. Few seeds measure that badly, so take the larger of
    two standard deviations: that of the run's condition, and the mean of all on its corpus.
    """
    recorded = pd.Series(run.scores(), dtype=float)
    without_spread = (WITHOUT_SPREAD * recorded.abs()).clip(lower=LEAST)
    if "seed" not in run.labels:
        return without_spread
    records = [r for r in map(Record, run.path.parent.glob("*.json")) if r.is_whole()]
    alike = [r for r in records if r.path.suffixes == run.path.suffixes]  # of the same step
    scores = pd.DataFrame([r.scores() for r in alike], [_condition(r) for r in alike])
    variances = scores.groupby(level=0).var().round(12)
    own = np.fmax(variances.loc[_condition(run)], variances.mean())
    spread = DEVIATIONS * np.sqrt(2 * own[recorded.index])
    return spread.where(spread > 0, without_spread)


def _condition(record: Record) -> str:
    return record.path.name.split("-")[0]


def trained_again(run: Run) -> pd.DataFrame:
    """A row for each score. The run is trained on the edition at hand, and no record changes."""
    store, job = run.store, run.job
    starts = dict(zip(job.parents, store.checkpoints(job.parents), strict=True))
    store.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="verify-", dir=store.cache) as scratch:
        apart = replace(store, cache=Path(scratch), committed=None, quiet=True)
        (again,) = apart.run([replace(job, arguments=job.resolved(starts.__getitem__))])
        table = pd.DataFrame({"recorded": run.scores(), "again": again.scores()}, dtype=float)
    table["tolerance"] = tolerances(run)
    return table.assign(agrees=(table["again"] - table["recorded"]).abs() <= table["tolerance"])
