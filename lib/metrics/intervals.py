"""Paired intervals over test sentences and seeds.

A difference between two conditions is uncertain in two ways: other test sentences would give
another, and so would other seeds. The first variance comes from a paired bootstrap. The second
is that of the seeds' differences, and few seeds measure it badly. So each has a margin of its own,
the second by Student's t, and the two add in squares (Banerjee 1961). That holds its error rate
far into the tails, where Welch and Satterthwaite's pooled degrees of freedom do not.

A bootstrap only redraws what it has seen. If two similar models agree on all of 30 sentences, it
finds no uncertainty at all, although they may differ on one sentence in ten. An estimate that has
an `Influence` allows for that.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

LABELS = ["corpus", "condition", "seed"]
UNTRAINED = -1  # in place of a seed
SKEW = 2  # a count's exact upper limit is about this much above its normal approximation

Scorer = Callable[[Mapping[str, Any]], Mapping[str, Any]]  # from summed counts to scores


@dataclass(frozen=True)
class Influence:
    """How many points a score from 0 to 100 moves when one test example goes from wrong to right.

    Under macro F1, an example of a rare class moves it further than a typical one does.
    """

    typical: float
    by_class: tuple[float, ...] = ()

    def larger(self, other: Influence) -> Influence:
        """Return the larger influence of two runs on the same test set, class by class."""
        by_class = tuple(map(max, self.by_class, other.by_class))
        return Influence(max(self.typical, other.typical), by_class)

    def reach(self, examples: float) -> float:
        """Return how many points this many examples can move the score, rarest classes first."""
        if not self.by_class:
            return examples * self.typical
        steps = np.sort(self.by_class)[::-1]
        class_share = 100 / len(steps)  # all that one class can add to macro F1
        examples_used = np.cumsum([0, *(class_share / steps)])
        points_moved = class_share * np.arange(len(steps) + 1)
        through_classes = float(np.interp(examples, examples_used, points_moved))
        return max(examples * self.typical, through_classes)

    def widen(self, value: float, margin: float, error_rate: float) -> tuple[float, float]:
        """Return an interval around `value` that allows for disagreements too rare to be seen.

        A kind of example that is expected `unseen` times in the test set is still absent from it
        with a chance of `error_rate / 2`. For the 90% interval that is the "rule of three".
        """
        unseen = -np.log(error_rate / 2)
        skew = self.reach(SKEW)
        wide_margin = skew + np.hypot(margin, self.reach(unseen) - skew)
        low, high = value - wide_margin, value + wide_margin
        # The evidence that there is a difference lies in the disagreements that were seen. It needs
        # only the continuity correction of McNemar's test, which is one example.
        narrow_margin = margin + self.typical
        if value > narrow_margin:
            low = value - narrow_margin
        if value < -narrow_margin:
            high = value + narrow_margin
        return max(low, -100), min(high, 100)


@dataclass(frozen=True)
class Estimate:
    """A score for each seed: on the test set, and on each resample of it."""

    observed: pd.Series  # by seed
    resampled: pd.DataFrame  # (resample, seed)
    influence: Influence | None = None

    def __sub__(self, other: Estimate) -> Estimate:
        """Subtract seed by seed. An untrained baseline is subtracted from every seed."""
        if UNTRAINED in other.observed:
            seeds = self.observed.index
            other_seeds = pd.Index([UNTRAINED] * len(seeds))
        else:
            seeds = self.observed.index.intersection(other.observed.index)
            other_seeds = seeds
        observed = self.observed[seeds] - other.observed[other_seeds].to_numpy()
        resampled = self.resampled[seeds] - other.resampled[other_seeds].to_numpy()
        if self.influence and other.influence:
            return Estimate(observed, resampled, self.influence.larger(other.influence))
        return Estimate(observed, resampled)

    @property
    def value(self) -> float:
        """The mean over the seeds."""
        return float(self.observed.mean())

    def interval(self, error_rate: float = 0.05, worst_case: bool = False) -> tuple[float, float]:
        """Return the interval's two ends. With one seed, it covers only the choice of sentences.

        With `worst_case`, the disagreements that an `influence` allows for fall on the rarest
        classes. That is too pessimistic for an estimate, but a claim of "no difference" needs it.
        """
        from scipy import stats

        sentence_error = self.resampled.mean(axis=1).std()
        margin = stats.norm.isf(error_rate / 2) * sentence_error
        seeds = len(self.observed)
        if seeds > 1:
            seed_margin = stats.t.isf(error_rate / 2, seeds - 1) * self.observed.sem()
            margin = np.hypot(margin, seed_margin)
        if not self.influence:
            return self.value - margin, self.value + margin
        influence = self.influence if worst_case else Influence(self.influence.typical)
        return influence.widen(self.value, margin, error_rate)


def bootstrap(
    counts: pd.DataFrame,
    scorer: Scorer,
    metric: str,
    resamples: int,
    seed: int = 0,
    influence: Callable[[pd.DataFrame], Influence] | None = None,
) -> dict[tuple[str, str], Estimate]:
    """Return an estimate for each corpus and condition. All runs on a corpus share its resamples.

    Args:
        counts: A row for each run and test sentence, with the columns `LABELS` and the counts.
        scorer: Turns summed counts into scores.
        metric: The name of the score to estimate.
        resamples: How often the test sentences are drawn again.
        seed: The seed of those draws.
        influence: Gives the `Influence` of a test sentence from one run's counts.
    """
    count_columns = counts.columns.drop(LABELS)
    estimates = {}
    for corpus, corpus_rows in counts.fillna({"seed": UNTRAINED}).groupby("corpus", sort=False):
        test_size, *other_sizes = corpus_rows.groupby(LABELS).size().unique()
        if other_sizes:
            raise ValueError(f"the runs on {corpus} were not all tested on the same sentences")
        weights = _resample_weights(test_size, resamples, seed)
        for condition, rows in corpus_rows.groupby("condition", sort=False):
            runs = {number: run[count_columns] for number, run in rows.groupby("seed")}
            scores = pd.DataFrame(
                {number: scorer(_sums(run, weights))[metric] for number, run in runs.items()}
            )
            largest = reduce(Influence.larger, map(influence, runs.values())) if influence else None
            estimates[corpus, condition] = Estimate(scores.iloc[0], scores.iloc[1:], largest)
    return estimates


def _resample_weights(size: int, resamples: int, seed: int) -> np.ndarray:
    """Return how often each resample has each sentence. Row 0 is the test set itself."""
    chances = np.full(size, 1 / size)
    drawn = np.random.default_rng(seed).multinomial(size, chances, resamples)
    return np.vstack([np.ones(size), drawn])


def _sums(counts: pd.DataFrame, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Return each column's sum in each resample."""
    sums = weights @ counts.to_numpy()
    return dict(zip(counts.columns, sums.T, strict=True))
