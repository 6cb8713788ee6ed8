"""Readings of texts, simulated or recorded, and their rows of measures by word or by region."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.reading.measures import MEASURES, OFF_TEXT, reading_sums, single_measures


@dataclass
class Recording:
    """Each reading is of one text by one reader. Its fixations follow those of the one before."""

    words: pd.DataFrame  # `text`, `position` and any other columns, in reading order
    readers: Any  # for each reading,
    firsts: np.ndarray  # the row in `words` where its text starts,
    sizes: np.ndarray  # its number of words,
    counts: np.ndarray  # and its number of fixations
    rows: np.ndarray  # for each fixation, its row in `words` or OFF_TEXT
    durations: np.ndarray

    def word_rows(self) -> np.ndarray:
        """For each word of each reading, its row in `words`."""
        before = self.sizes.cumsum() - self.sizes
        return np.arange(self.sizes.sum()) - (before - self.firsts).repeat(self.sizes)

    def sums(self, reference: bool = False) -> Iterator[np.ndarray]:
        """And its measures' sums, in pieces that fit in the processor's cache."""
        off = self.rows == OFF_TEXT
        places = np.where(off, OFF_TEXT, self.rows - self.firsts.repeat(self.counts))
        cuts = np.flatnonzero(np.diff(self.sizes.cumsum() // 8000)) + 1
        at = self.counts.cumsum()[cuts - 1]
        fixations = np.split(places, at), np.split(self.durations, at)
        for piece in zip(
            *fixations, np.split(self.counts, cuts), np.split(self.sizes, cuts), strict=True
        ):
            yield reading_sums(*piece, reference)

    def measures(self, reference: bool = False) -> pd.DataFrame:
        """A row for each word of each reading. The words' other columns follow the measures."""
        keys, rows = ["text", "position"], self.word_rows()
        pieces = list(map(single_measures, self.sums(reference)))
        columns = {"reader": self.readers.repeat(self.sizes)} | carried(self.words[keys], rows)
        columns |= {name: np.concatenate([piece[name] for piece in pieces]) for name in MEASURES}
        others = carried(self.words.drop(columns=keys), rows, columns)
        return pd.DataFrame(columns | others, copy=False)

    def first_runs(self) -> np.ndarray:
        """The gaze table's `first_pass`: as in Provo and GECO, a skipped word can have one."""
        return np.concatenate([sums["first_run"] for sums in self.sums()])

    def in_regions(self, region: np.ndarray, regions: pd.DataFrame) -> Recording:
        """The same readings, with `regions_of` the words in their place."""
        firsts, lasts = region[self.firsts], region[self.firsts + self.sizes - 1]
        rows = np.where(self.rows == OFF_TEXT, OFF_TEXT, region[self.rows])
        return replace(self, words=regions, firsts=firsts, sizes=lasts - firsts + 1, rows=rows)


def regions_of(words: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The row of each word's region, and a row for each region: a run of words with one label.

    A region has its first word's `position`, its words joined as `word`, and each other column
    whose value never changes within a region.
    """
    if "region" not in words:
        raise InputError("regions need a word table with the column region")
    labels = words.groupby(["text", "region"], sort=False, dropna=False).ngroup().to_numpy()
    opens = np.diff(labels, prepend=-1) != 0
    region = opens.cumsum() - 1
    grouped = words.groupby(region)
    changing = grouped.nunique(dropna=False).max() > 1
    kept = [name for name in words if name in ("position", "word") or not changing[name]]
    regions = words.loc[opens, kept].reset_index(drop=True)
    return region, regions.assign(word=grouped["word"].agg(" ".join))


def carried(words: pd.DataFrame, rows: np.ndarray, taken: Container[str] = ()) -> dict[Any, Any]:
    """These rows of each column. One whose name is taken gets `_given` after it."""
    return {
        f"{name}_given" if name in taken else name: column.array.take(rows)
        for name, column in words.items()
    }
