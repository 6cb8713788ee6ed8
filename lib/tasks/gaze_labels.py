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

# The size of the lookup table that the gaze head is compared with.
LONGEST_TOKEN = 12  # longer tokens share its row
HIGHEST_ZIPF = 8  # the Zipf frequency is the logarithm of a word's count in a billion words


def duration_bins(ms: np.ndarray) -> np.ndarray:
    """Label a reader's durations: 0 for no fixation, and else 1 to 5 by their z-score."""
    fixated = ms[ms > 0]
    if not fixated.size:
        return np.zeros(len(ms), int)
    z_scores = (ms - fixated.mean()) / (fixated.std() or 1)
    bins = 1 + np.searchsorted(CUTS, z_scores, side="right")
    return np.where(ms > 0, bins, 0)


def durations(row: Row, reader: str, measure: str) -> np.ndarray:
    """Return a reader's time on each word, by the measure `first_pass` or `regression`.

    Regression time is the total time less the first pass.
    """
    first_pass = np.array(row["first_pass"][reader])
    if measure == "first_pass":
        return first_pass
    return np.array(row["total"][reader]) - first_pass


def reader_rows(sentences: Sequence[Row], reader: str, measure: str) -> Iterator[Row]:
    """Yield each sentence that a reader read, with a `gaze` label for each token."""
    rows = [row for row in sentences if reader in row["first_pass"] and reader in row["total"]]
    if not rows:
        return
    all_labels = duration_bins(np.concatenate([durations(row, reader, measure) for row in rows]))
    sentence_ends = np.cumsum([len(row["words"]) for row in rows])
    labels_by_sentence = np.split(all_labels, sentence_ends[:-1])
    for row, word_labels in zip(rows, labels_by_sentence, strict=True):
        yield {"tokens": row["tokens"], "gaze": _token_labels(row, word_labels), "reader": reader}


def _token_labels(row: Row, word_labels: np.ndarray) -> list[int]:
    """Give each token the label of the displayed word in which it ends."""
    word_lengths = [len("".join(word.split())) for word in row["words"]]
    label_of_character = np.repeat(word_labels, word_lengths)
    last_characters = np.cumsum([len(token) for token in row["tokens"]]) - 1
    return label_of_character[last_characters].tolist()


def gaze_labels(data: Dataset, measure: str, held_out: int = 1) -> tuple[list[Row], list[Row]]:
    """Return a gaze corpus's labelled rows: for training, and of the last `held_out` readers."""
    sentences = [row for split in SPLITS for row in data[split]]
    readers = sorted({reader for row in sentences for reader in row["first_pass"]})
    training_rows: list[Row] = []
    for reader in readers[:-held_out]:
        training_rows += reader_rows(sentences, reader, measure)
    held_out_rows: list[Row] = []
    for reader in readers[-held_out:]:
        held_out_rows += reader_rows(sentences, reader, measure)
    return training_rows, held_out_rows


def length_bins(tokens: Sequence[str]) -> list[int]:
    """Return labels like those of gaze, but made from nothing but the tokens' lengths."""
    return [min(len(token) // 2, BINS - 1) for token in tokens]


def table_bits(train: Sequence[Row], held_out: Sequence[Row]) -> pd.Series:
    """Predict the labels with a lookup table by length and frequency, which is no network.

    Return its cross-entropy, in bits per token, for each held-out reader.
    """
    # Every count starts at 1, so that no label is impossible.
    counts = np.ones((LONGEST_TOKEN + 1, HIGHEST_ZIPF + 1, BINS))
    np.add.at(counts, _table_cells(train), 1)
    probabilities = counts / counts.sum(axis=-1, keepdims=True)
    bits = -np.log2(probabilities[_table_cells(held_out)])
    return mean_by_reader(bits, held_out)


def _table_cells(rows: Sequence[Row]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the length, the rounded Zipf frequency and the label of every token."""
    tokens = [token for row in rows for token in row["tokens"]]
    lengths = np.array([len(token) for token in tokens]).clip(max=LONGEST_TOKEN)
    per_million = np.array([frequency(token) for token in tokens])
    zipf = np.log10(1 + 1000 * per_million).round().astype(int)
    labels = np.concatenate([row["gaze"] for row in rows])
    return lengths, zipf, labels


def mean_by_reader(token_values: np.ndarray, rows: Sequence[Row]) -> pd.Series:
    """Average a value of every token of the rows, for each reader."""
    reader_of_token = [row["reader"] for row in rows for _ in row["gaze"]]
    return pd.Series(token_values).groupby(reader_of_token).mean()
