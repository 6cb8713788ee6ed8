"""Klerke et al.'s gaze labels: each reader's durations in six bins (their section 2)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from lib.datasets import SPLITS, Dataset, Row
from lib.text import tokenize

BINS = 6
CUTS = np.array([-1, -0.5, 0.5, 1])  # standard deviations from the reader's mean


def duration_bins(ms: np.ndarray) -> np.ndarray:
    """0 for no fixation, else 1 to 5. The mean and SD are those of the values above 0."""
    fixated = ms[ms > 0]
    if not fixated.size:
        return np.zeros(len(ms), int)
    z = (ms - fixated.mean()) / (fixated.std() or 1)
    return np.where(ms > 0, 1 + np.searchsorted(CUTS, z, side="right"), 0)


def durations(row: Row, reader: str, measure: str) -> np.ndarray:
    """`first_pass`, or `regression`: the rest of the total time."""
    first_pass = np.array(row["first_pass"][reader])
    return first_pass if measure == "first_pass" else row["total"][reader] - first_pass


def reader_rows(sentences: Sequence[Row], reader: str, measure: str) -> Iterator[Row]:
    """The sentences that a reader read, with `gaze` labels. Each token has its word's label."""
    read = [row for row in sentences if reader in row["first_pass"] and reader in row["total"]]
    if not read:
        return
    labels = iter(
        duration_bins(np.concatenate([durations(r, reader, measure) for r in read])).tolist()
    )
    for row in read:
        by_word = zip(row["words"], labels, strict=False)
        gaze = [label for word, label in by_word for _ in tokenize(word)]
        yield {"tokens": row["tokens"], "gaze": gaze, "reader": reader}


def gaze_labels(data: Dataset, measure: str) -> tuple[list[Row], list[Row]]:
    """Training rows from all readers but the last, and development rows from that one."""
    sentences = [row for split in SPLITS for row in data[split]]
    readers = sorted({reader for row in sentences for reader in row["first_pass"]})
    rows = [row for reader in readers for row in reader_rows(sentences, reader, measure)]
    return (
        [row for row in rows if row["reader"] != readers[-1]],
        [row for row in rows if row["reader"] == readers[-1]],
    )
