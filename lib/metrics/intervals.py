"""Paired intervals over test sentences and seeds.

A difference between two conditions is uncertain in two ways: other test sentences would give
another, and so would other seeds. The first variance comes from a paired bootstrap. The second
is that of the seeds' differences, and few seeds measure it badly. So each has a margin of its own,
the second by Student's t, and the two add in squares (Banerjee 1961). That holds its error rate
far into the tails, where Welch and Satterthwaite's pooled degrees of freedom do not.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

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
        from scipy import stats

        sentences, seeds = self.resampled.mean(axis=1).std(), len(self.observed)
        half = stats.norm.isf(error_rate / 2) * sentences
        if seeds > 1:
            half = np.hypot(half, stats.t.isf(error_rate / 2, seeds - 1) * self.observed.sem())
        return self.value - half, self.value + half


def bootstrap(
    counts: pd.DataFrame, scorer: Scorer, metric: str, resamples: int, seed: int = 0
) -> dict[tuple[str, str], Estimate]:
    """An estimate for each corpus and condition. All runs on a corpus share its resamples."""
    columns = counts.columns.drop(LABELS)
    estimates = {}
    for corpus, runs in counts.fillna({"seed": UNTRAINED}).groupby("corpus", sort=False):
        size, *others = runs.groupby(LABELS).size().unique()
        if others:
            raise ValueError(f"the runs on {corpus} were not all tested on the same sentences")
        drawn = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), resamples)
        weights = np.vstack([np.ones(size), drawn])  # row 0 is the test set itself
        for condition, seeds in runs.groupby("condition", sort=False):
            scores = pd.DataFrame()
            for number, run in seeds.groupby("seed"):
                sums = dict(zip(columns, (weights @ run[columns].to_numpy()).T, strict=True))
                scores[number] = scorer(sums)[metric]
            estimates[corpus, condition] = Estimate(scores.iloc[0], scores.iloc[1:])
    return estimates
