"""Paired intervals over test sentences and seeds.

A difference between two conditions is uncertain in two ways: other test sentences would give
another, and so would other seeds. The first variance comes from a paired bootstrap. The second
is that of the seeds' differences; resampling three seeds would understate it, so the interval
takes its width from Student's t instead, with Welch and Satterthwaite's degrees of freedom.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

LABELS = ["corpus", "condition", "seed"]
UNTRAINED = -1  # in place of a seed

Scorer = Callable[[Mapping[str, Any]], Mapping[str, Any]]  # from summed counts to scores


@dataclass(frozen=True)
class Estimate:
    """A score for each seed: on the test set, and on each resample of it."""

    observed: pd.Series  # by seed
    resampled: pd.DataFrame  # (resample, seed)

    def __sub__(self, other: Estimate) -> Estimate:
        """Seed by seed. What is not trained has no seeds, and stands against each."""
        seeds = self.observed.index
        if UNTRAINED not in other.observed:
            seeds = against = seeds.intersection(other.observed.index)
        else:
            against = pd.Index([UNTRAINED] * len(seeds))
        return Estimate(
            self.observed[seeds] - other.observed[against].to_numpy(),
            self.resampled[seeds] - other.resampled[against].to_numpy(),
        )

    @property
    def value(self) -> float:
        return float(self.observed.mean())

    def interval(self, error_rate: float = 0.05) -> tuple[float, float]:
        """With one seed, it covers the choice of sentences alone."""
        variance, freedom = self.resampled.mean(axis=1).var(), np.inf
        seeds = len(self.observed)
        if seeds > 1 and (between := self.observed.var() / seeds) > 0:
            variance += between
            freedom = (seeds - 1) * (variance / between) ** 2
        half = float(stats.t.isf(error_rate / 2, freedom) * np.sqrt(variance))
        return self.value - half, self.value + half


def bootstrap(
    counts: pd.DataFrame, scorer: Scorer, metric: str, resamples: int, seed: int = 0
) -> dict[tuple[str, str], Estimate]:
    """An estimate for each corpus and condition. All runs on a corpus share its resamples."""
    columns = counts.columns.drop(LABELS)
    estimates = {}
    for corpus, runs in counts.fillna({"seed": UNTRAINED}).groupby("corpus", sort=False):
        size = runs.groupby(LABELS).size().iloc[0]
        drawn = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), resamples)
        weights = np.vstack([np.ones(size), drawn])  # row 0 is the test set itself
        for condition, seeds in runs.groupby("condition", sort=False):
            scores = pd.DataFrame()
            for number, run in seeds.groupby("seed"):
                sums = dict(zip(columns, (weights @ run[columns].to_numpy()).T, strict=True))
                scores[number] = scorer(sums)[metric]
            estimates[corpus, condition] = Estimate(scores.iloc[0], scores.iloc[1:])
    return estimates


def compare(
    estimates: Mapping[tuple[str, str], Estimate], pairs: Sequence[tuple[str, str]]
) -> pd.DataFrame:
    """Each pair on each corpus that has it. `*_corrected` holds 95% for the table as a whole."""
    differences = {
        (corpus, first, second): estimates[corpus, first] - estimates[corpus, second]
        for corpus in dict.fromkeys(corpus for corpus, _ in estimates)
        for first, second in pairs
        if (corpus, first) in estimates and (corpus, second) in estimates
    }
    rows = [
        (*names, len(d.observed), d.value, *d.interval(), *d.interval(0.05 / len(differences)))
        for names, d in differences.items()
    ]
    columns = "corpus condition against seeds difference low high low_corrected high_corrected"
    return pd.DataFrame(rows, columns=columns.split())


def verdict(comparison: Mapping[str, Any], claimed: bool) -> str:
    """By the corrected interval. A claim fails if the interval is all below its published gain."""
    if comparison["low_corrected"] > 0:
        found = "reproduced" if claimed else "better"
    elif comparison["high_corrected"] < max(np.nan_to_num(comparison["published"]), 0):
        found = "not reproduced" if claimed else "worse"
    else:
        return "too small to tell"
    return found if comparison["seeds"] > 1 else f"{found} (one seed)"
