"""The one definition of the reading measures, for simulated and for recorded fixations.

A word is skipped if a later word is fixated before it, or if it never is. Its first pass is the
unbroken run of fixations that starts with its first. docs/laboratory.md defines each measure.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .kernel import compiled

OFF_TEXT = -1
MEASURES = "ffd sfd gd go_past tt n_fix skip regression_out regression_in".split()

# What is summed for each word. `first_run` is `gd` without the condition that the word was not
# skipped; the fields from `first_pass` on count readings, and `n_fix` counts fixations.
_SUMMED = "ffd sfd gd go_past tt first_run first_pass multi fixated regression_out regression_in"
SUMS = np.dtype([(name, "f8") for name in [*_SUMMED.split(), "n_fix"]])


@compiled
def add_readings(
    words: np.ndarray,  # for each fixation, its word's number in the text, or OFF_TEXT
    durations: np.ndarray,
    starts: np.ndarray,  # reading i has the fixations from starts[i] up to ends[i],
    ends: np.ndarray,
    rows: np.ndarray,  # and its text's first word is sums[rows[i]]
    sums: np.ndarray,
    reference: bool,  # as in Reichle's program, a gaze goes on after a regression from it
) -> None:
    """Conditions are multiplied in: the processor could not predict them as branches."""
    seen_in, entered_in = np.full((2, words.max() + 1), -1)  # the last reading that did so
    for reading in range(len(starts)):
        furthest = previous = OFF_TEXT
        ffd, single, left = 0.0, False, False  # of the furthest word
        in_run = False
        for fixation in range(starts[reading], ends[reading]):
            word, duration = words[fixation], durations[fixation]
            if word == OFF_TEXT:
                previous = OFF_TEXT
                continue
            first, new, back = word > furthest, seen_in[word] != reading, word < previous
            in_run = new | (in_run & (word == previous))
            again = (word == furthest) & (word == previous) & (in_run | reference)
            second, leaving = again & single, back & (previous == furthest) & (not left)
            furthest = max(furthest, word)
            total, front = sums[rows[reading] + word], sums[rows[reading] + furthest]
            total["ffd"] += duration * first
            total["sfd"] += duration * first - ffd * second  # a second fixation takes it back
            total["gd"] += duration * (first | again)
            front["go_past"] += duration
            total["tt"] += duration
            total["first_run"] += duration * in_run
            total["first_pass"] += first
            total["multi"] += second
            total["fixated"] += new
            front["regression_out"] += leaving
            total["regression_in"] += back & (entered_in[word] != reading)
            total["n_fix"] += 1
            ffd, single = duration if first else ffd, first | (single & (not again))
            left = leaving | (left & (not first))
            entered_in[word] = reading if back else entered_in[word]
            seen_in[word], previous = reading, word


def reading_sums(
    words: np.ndarray,
    durations: np.ndarray,
    counts: np.ndarray,  # of each reading's fixations
    sizes: np.ndarray,  # of each reading's text
    reference: bool = False,
) -> np.ndarray:
    """A row of SUMS for each word of each reading."""
    sums, ends = np.zeros(sizes.sum(), SUMS), counts.cumsum()
    if len(words):
        add_readings(words, durations, ends - counts, ends, sizes.cumsum() - sizes, sums, reference)
    return sums


def single_measures(sums: np.ndarray) -> dict[str, Any]:
    """The MEASURES, where each row of `sums` is of one reading."""
    skipped = sums["first_pass"] == 0
    return {
        "ffd": np.where(skipped, np.nan, sums["ffd"]),
        "sfd": np.where(skipped | (sums["multi"] > 0), np.nan, sums["sfd"]),
        "gd": np.where(skipped, np.nan, sums["gd"]),
        "go_past": np.where(skipped, np.nan, sums["go_past"]),
        "tt": sums["tt"].copy(),
        "n_fix": sums["n_fix"].astype(np.int64),
        "skip": skipped.astype(np.int64),
        "regression_out": np.where(skipped, np.nan, sums["regression_out"]),
        "regression_in": sums["regression_in"].astype(np.int64),
    }


def regions_of(words: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The row of each word's region, and a row for each region: a run of words with one label.

    A region has its first word's `position`, its words joined as `word`, and each other column
    whose value never changes within a region.
    """
    labels = words.groupby(["text", "region"], sort=False, dropna=False).ngroup().to_numpy()
    opens = np.diff(labels, prepend=-1) != 0
    region = opens.cumsum() - 1
    grouped = words.groupby(region)
    changing = grouped.nunique(dropna=False).max() > 1
    kept = [name for name in words if name in ("position", "word") or not changing[name]]
    regions = words.loc[opens, kept].reset_index(drop=True)
    return region, regions.assign(word=grouped["word"].agg(" ".join))


def measure_table(
    readers: Any, words: pd.DataFrame, rows: np.ndarray, sums: np.ndarray
) -> pd.DataFrame:
    """Row i is of readers[i] and the word at rows[i], whose other columns follow the measures."""
    keys = {"reader": readers} | {key: words[key].array.take(rows) for key in ("text", "position")}
    columns = keys | single_measures(sums)
    return pd.DataFrame(
        columns | carried(words.drop(columns=list(keys)[1:]), rows, columns), copy=False
    )


def carried(words: pd.DataFrame, rows: np.ndarray, taken: Any) -> dict[str, Any]:
    """These rows of each column. One whose name is taken gets `_given` after it."""
    return {
        f"{name}_given" if name in taken else name: column.array.take(rows)
        for name, column in words.items()
    }
