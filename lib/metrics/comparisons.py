"""Comparisons that were fixed beforehand, and the verdict on each."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from .intervals import Estimate, Scorer

MARGIN = 0.5  # points of the metric; a smaller difference counts as none

Pairs = list[tuple[str, str]]  # the first of each is supposed to be the better


class Experiment(NamedTuple):
    """What a task declares of its evaluation."""

    name: str
    scorer: Scorer
    metrics: dict[str, str]  # each that gets a verdict, with its unit; the first is the primary one
    trivial: str  # the condition that needs no training
    pairs: Pairs  # the first is its headline

    @property
    def metric(self) -> str:
        return next(iter(self.metrics))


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
    rates = {"": 0.05, "_90": 0.1, "_corrected": 0.05 / max(len(differences), 1)}
    rows = [
        (*names, len(d.observed), d.value, *(end for r in rates.values() for end in d.interval(r)))
        for names, d in differences.items()
    ]
    ends = [f"{end}{suffix}" for suffix in rates for end in ("low", "high")]
    return pd.DataFrame(
        rows, columns=["corpus", "condition", "against", "seeds", "difference", *ends]
    )


def verdict(row: Mapping[str, Any]) -> tuple[str, str]:
    """The verdict on a row of `compare` with its `published` gain, and the interval it rests on."""
    low, high, kind = row["low_corrected"], row["high_corrected"], "corrected"
    if high < 0:
        found = "harms"
    elif low <= 0 and row["low_90"] > -MARGIN and row["high_90"] < MARGIN:
        found, low, high, kind = "no effect", row["low_90"], row["high_90"], "90%"
    elif high < row["published"]:  # never, where that is NaN
        found = "smaller than published"
    else:
        found = "reproduced" if low > 0 else "too small to tell"
    if row["seeds"] == 1:
        found += " (one seed)"
    return found, f"{low:+z.2f} to {high:+z.2f} ({kind})"
