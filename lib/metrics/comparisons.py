"""Comparisons that were fixed beforehand, the verdict on each, and the words for it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from .intervals import Estimate

MARGIN = 0.5  # points of the metric; a smaller difference is negligible
PHRASES = {
    "harms": "That is a **loss**",
    "negligible": "That is **negligible**",
    "smaller than published": "That is **smaller than the published gain**",
    "reproduced": "So the published gain is **reproduced**",
    "helps": "That is a **gain**",
    "too small to tell": "That is **too small to tell** from chance",
}

Pairs = Sequence[tuple[str, str]]  # the first of each is supposed to be the better


def compare(
    estimates: Mapping[tuple[str, str], Estimate], pairs: Pairs, family: int | None = None
) -> pd.DataFrame:
    """Each pair on each corpus that has it, over the seeds that both its conditions have.

    `*_corrected` holds 95% for a `family` of so many comparisons, or else for the whole table.
    """
    found = [
        (corpus, first, second)
        for corpus in dict.fromkeys(corpus for corpus, _ in estimates)
        for first, second in pairs
        if (corpus, first) in estimates and (corpus, second) in estimates
    ]
    rates = {"": 0.05, "_90": 0.1, "_corrected": 0.05 / max(family or len(found), 1)}
    rows = []
    for corpus, first, second in found:
        gap = estimates[corpus, first] - estimates[corpus, second]
        score = estimates[corpus, first].observed[gap.observed.index].mean()
        ends = [end for rate in rates.values() for end in gap.interval(rate)]
        scores = score, score - gap.value
        rows.append((corpus, first, second, len(gap.observed), gap.value, *ends, *scores))
    columns = ["corpus", "condition", "against", "seeds", "difference"]
    columns += [f"{end}{suffix}" for suffix in rates for end in ("low", "high")]
    return pd.DataFrame(rows, columns=[*columns, "score", "against_score"])


def verdict(row: Mapping[Any, Any]) -> tuple[str, str]:
    """The verdict on a row of `compare`, and the interval that it rests on."""
    low, high, kind = row["low_corrected"], row["high_corrected"], "corrected"
    published = row.get("published", float("nan"))  # the gain in a paper; NaN fails every test
    if high < 0:
        found = "harms"
    elif low <= 0 and row["low_90"] > -MARGIN and row["high_90"] < MARGIN:
        found, low, high, kind = "negligible", row["low_90"], row["high_90"], "90%"
    elif high < published:
        found = "smaller than published"
    elif low > 0:
        found = "reproduced" if published > 0 else "helps"
    else:
        found = "too small to tell"
    if row["seeds"] == 1:
        found += " (one seed)"
    return found, f"{low:+z.2f} to {high:+z.2f} ({kind})"


def judged(table: pd.DataFrame) -> pd.DataFrame:
    """A table of `compare`, with each row's `verdict` and the interval that it `rests_on`."""
    verdicts = [verdict(row) for row in table.to_dict("records")]
    return table.join(pd.DataFrame(verdicts, table.index, ["verdict", "rests_on"]))


def shown_gain(row: Mapping[Any, Any]) -> float:
    """The difference of the two scores as they are printed, so that the three agree."""
    return round(row["score"], 2) - round(row["against_score"], 2)


def worded(row: Mapping[Any, Any], unit: str) -> str:
    """A row of `judged` in sentences. One whose verdict is empty gives its scores alone."""
    scores = (
        f"`{row['condition']}` scores {row['score']:.2f} {unit} and `{row['against']}` "
        f"{row['against_score']:.2f}, a difference of {shown_gain(row):+z.2f}."
    )
    if not row["verdict"]:
        return scores
    phrase = PHRASES[row["verdict"].removesuffix(" (one seed)")]
    over = f"over {row['seeds']} seeds" if row["seeds"] > 1 else "which one seed makes too narrow"
    return f"{scores} {phrase}: the interval is {row['rests_on']}, {over}."
