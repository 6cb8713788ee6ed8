"""Klerke et al.'s gaze labels: each reader's durations in six bins (their section 2)."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gazenlp.corpora.settings import SPLITS
from gazenlp.text.features import frequency
from gazenlp.text.vectors import Row
from lib.data.datasets import Dataset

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
    bins = duration_bins(np.concatenate([durations(row, reader, measure) for row in read]))
    ends = np.cumsum([len(row["words"]) for row in read])
    for row, labels in zip(read, np.split(bins, ends[:-1]), strict=True):
        by_character = np.repeat(labels, [len("".join(word.split())) for word in row["words"]])
        last_characters = np.cumsum([len(token) for token in row["tokens"]]) - 1
        gaze = by_character[last_characters].tolist()
        yield {"tokens": row["tokens"], "gaze": gaze, "reader": reader}


def gaze_labels(data: Dataset, measure: str, held_out: int = 1) -> tuple[list[Row], list[Row]]:
    """Training rows, and development rows from the last `held_out` readers."""
    sentences = [row for split in SPLITS for row in data[split]]
    readers = sorted({reader for row in sentences for reader in row["first_pass"]})
    rows = [row for reader in readers for row in reader_rows(sentences, reader, measure)]
    return (
        [row for row in rows if row["reader"] not in readers[-held_out:]],
        [row for row in rows if row["reader"] in readers[-held_out:]],
    )


def length_bins(tokens: Sequence[str]) -> list[int]:
    """As many labels as gaze has, made from nothing but the tokens' lengths."""
    return [min(len(token) // 2, BINS - 1) for token in tokens]


def table_bits(train: Sequence[Row], held_out: Sequence[Row]) -> pd.Series:
    """Each held-out reader's cross-entropy under a table of the labels by length and frequency."""

    def cells(rows: Sequence[Row]) -> tuple[np.ndarray, ...]:
        tokens = [token for row in rows for token in row["tokens"]]
        lengths = np.array([len(token) for token in tokens]).clip(max=12)
        common = np.log10([1 + 1000 * frequency(token) for token in tokens]).round().astype(int)
        return lengths, common, np.concatenate([row["gaze"] for row in rows])

    counts = np.ones((13, 9, BINS))  # one of each to start with, so that nothing is impossible
    np.add.at(counts, cells(train), 1)
    bits = -np.log2(counts / counts.sum(axis=-1, keepdims=True))[cells(held_out)]
    return pd.Series(bits).groupby([row["reader"] for row in held_out for _ in row["gaze"]]).mean()
