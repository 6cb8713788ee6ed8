"""Comparisons that were fixed beforehand, the verdict on each, and the words for it.

A caller may add the column `published` to a table of comparisons, with the gain that a paper
reports. The verdict then also says whether that gain is reproduced or ruled out.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from .intervals import Estimate

MARGIN = 0.5  # points of the metric; a smaller difference is negligible
ONE_SEED = " (one seed)"  # follows a verdict that rests on a single seed
INTERVALS = {"plain": "", "plain 90%": "_90", "corrected": "_corrected"}  # their columns' suffixes

Pairs = Sequence[tuple[str, str]]  # the first of each is supposed to be the better
Comparison = Mapping[Any, Any]  # a row of the table that `compare` or `judged` returns

_COLUMNS = ["corpus", "condition", "against", "seeds", "difference"]
_COLUMNS += [f"{end}{suffix}" for suffix in INTERVALS.values() for end in ("low", "high")]
_COLUMNS += ["score", "against_score"]

# A finding is a verdict, except that "smaller than published" is divided into three findings.
# Each has a label for a table, and a sentence.
_WORDS = {
    "harms": ("a loss", "That is a **loss**"),
    "negligible": ("negligible", "That is **negligible**"),
    "helps": ("a gain", "That is a **gain**"),
    "reproduced": ("a gain, as published", "That is a **gain**, which agrees with the paper's"),
    "smaller gain": ("a gain", "That is a **gain**"),
    "no gain": ("no gain", "There is **no gain**"),
    "no clear gain": ("no clear gain", "There is **no clear gain**"),
    "too small to tell": ("too small to tell", "That is **too small to tell** from chance"),
}


def compare(
    estimates: Mapping[tuple[str, str], Estimate], pairs: Pairs, family: int | None = None
) -> pd.DataFrame:
    """Compare each pair on each corpus that has it, over the seeds that both conditions have.

    Args:
        estimates: By corpus and condition.
        pairs: The conditions to compare.
        family: The number of comparisons that are corrected together; by default, all of these.

    Returns:
        A row for each comparison, with its `difference`, both scores, and three intervals: the
        plain 95% one, the plain 90% one, and the 95% one with Bonferroni's correction.
    """
    corpora = dict.fromkeys(corpus for corpus, _ in estimates)
    available = [
        (corpus, condition, against)
        for corpus in corpora
        for condition, against in pairs
        if (corpus, condition) in estimates and (corpus, against) in estimates
    ]
    family_size = max(family or len(available), 1)
    rows = []
    for corpus, condition, against in available:
        difference = estimates[corpus, condition] - estimates[corpus, against]
        shared_seeds = difference.observed.index
        score = estimates[corpus, condition].observed[shared_seeds].mean()
        row = {
            "corpus": corpus,
            "condition": condition,
            "against": against,
            "seeds": len(shared_seeds),
            "difference": difference.value,
            "score": score,
            "against_score": score - difference.value,
        }
        row["low"], row["high"] = difference.interval(0.05)
        row["low_90"], row["high_90"] = difference.interval(0.1, worst_case=True)
        row["low_corrected"], row["high_corrected"] = difference.interval(0.05 / family_size)
        rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def verdict(row: Comparison) -> tuple[str, str]:
    """Return the verdict on a row of `compare`, and the interval that it rests on, as text."""
    is_gain = row["low_corrected"] > 0
    if row["high_corrected"] < 0:
        name = "harms"
    elif _is_within_margin(row, "plain 90%") and not is_gain:
        name = "negligible"
    elif _rules_out_published(row):
        name = "smaller than published"
    elif is_gain and _published(row) > 0:
        name = "reproduced"
    elif is_gain:
        name = "helps"
    else:
        name = "too small to tell"
    # With rare classes the 90% interval can be the widest. If it alone keeps a difference from
    # being negligible, it is the one to show.
    only_90_is_too_wide = name == "too small to tell" and _is_within_margin(row, "corrected")
    kind = "plain 90%" if name == "negligible" or only_90_is_too_wide else "corrected"
    if row["seeds"] == 1:
        name += ONE_SEED
    return name, interval_in_words(row, kind)


def judged(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table of `compare` with each row's `verdict`, and the interval it `rests_on`."""
    verdicts = [verdict(row) for row in table.to_dict("records")]
    return table.join(pd.DataFrame(verdicts, table.index, ["verdict", "rests_on"]))


def interval_in_words(row: Comparison, kind: str = "corrected") -> str:
    """Return one of a row's `INTERVALS` with its kind, such as "-0.39 to +0.49 (corrected)"."""
    suffix = INTERVALS[kind]
    return f"{row['low' + suffix]:+z.2f} to {row['high' + suffix]:+z.2f} ({kind})"


def verdict_label(row: Comparison) -> str:
    """Return the verdict on a row of `judged` in a few plain words, for a table's cell."""
    if not row["verdict"]:
        return ""
    label, _ = _WORDS[_finding(row)]
    if _rules_out_published(row):
        label += "; published gain ruled out"
    if row["seeds"] == 1:
        label += ONE_SEED
    return label


def verdict_in_words(row: Comparison) -> str:
    """Return the verdict on a row of `judged` as Markdown, with its interval and its seeds.

    A verdict on a single seed is not set in bold. A row without a verdict gives an empty string.
    """
    if not row["verdict"]:
        return ""
    finding = _finding(row)
    _, sentence = _WORDS[finding]
    if _rules_out_published(row) and finding == "smaller gain":
        sentence += ", but one as large as the published gain is ruled out"
    elif _rules_out_published(row):
        sentence += ", and the published gain is ruled out"
    sentence += f": the interval is {row['rests_on']}"
    if row["seeds"] == 1:
        caution = "This is only a hint, since one seed makes the interval too narrow."
        return f"{sentence.replace('**', '')}. {caution}"
    return f"{sentence}, over {row['seeds']} seeds."


def leaves_published_open(row: Comparison) -> bool:
    """Return whether a paper reports a gain here, and the interval allows one at least as large."""
    return _published(row) > 0 and not _rules_out_published(row)


def _is_within_margin(row: Comparison, kind: str) -> bool:
    suffix = INTERVALS[kind]
    return row["low" + suffix] > -MARGIN and row["high" + suffix] < MARGIN


def _published(row: Comparison) -> float:
    """Return the gain that a paper reports, or else NaN, with which `<` and `>` are false."""
    return row.get("published", float("nan"))


def _rules_out_published(row: Comparison) -> bool:
    return _published(row) > 0 and row["high_corrected"] < _published(row)


def _finding(row: Comparison) -> str:
    """Return the row's key in `_WORDS`. "Smaller than published" may be a gain or none at all."""
    name = row["verdict"].removesuffix(ONE_SEED)
    if name != "smaller than published":
        return name
    if row["low_corrected"] > 0:
        return "smaller gain"
    if row["difference"] > 0:
        return "no clear gain"
    return "no gain"
