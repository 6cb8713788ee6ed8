"""Readings of texts, simulated or recorded, and their rows of measures by word or by region."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.reading.measures import OFF_TEXT, reading_sums, single_measures
from gazenlp.tables.table import constant_within

BOX = ("left", "right", "top", "bottom")  # of a word on the screen
MOST_ROWS = 50_000_000  # of a result that is held in memory, where a row takes about 120 bytes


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
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)  # each reading's own columns
    places: dict[str, np.ndarray] = field(default_factory=dict)  # any `x`, `y` and `start`

    def word_rows(self) -> np.ndarray:
        """For each word of each reading, its row in `words`."""
        before = self.sizes.cumsum() - self.sizes
        return np.arange(self.sizes.sum()) - (before - self.firsts).repeat(self.sizes)

    def parts(self) -> Iterator[Recording]:
        """Whole readings, about 200,000 words at a time, which keeps memory flat."""
        numbers = self.sizes.cumsum() // 200_000
        return (self.of(numbers == number) for number in np.unique(numbers))

    def of(self, readings: np.ndarray) -> Recording:
        """The readings that this mask picks."""
        own = {name: getattr(self, name)[readings] for name in ("readers", "firsts", "sizes")}
        chosen = self.with_fixations(readings.repeat(self.counts), self.counts[readings])
        return replace(chosen, trials=self.trials[readings], **own)

    def with_fixations(self, kept: np.ndarray, counts: np.ndarray | None = None) -> Recording:
        """Only the fixations that this mask picks; and how many each reading keeps, if known."""
        counts = self.by_reading(kept).astype(int) if counts is None else counts
        rows, durations = self.rows[kept], self.durations[kept]
        places = {name: values[kept] for name, values in self.places.items()}
        return replace(self, counts=counts, rows=rows, durations=durations, places=places)

    def by_reading(self, values: np.ndarray) -> np.ndarray:
        """The sum of a value of each fixation."""
        readings = np.arange(len(self.counts))
        return np.bincount(readings.repeat(self.counts), values, len(readings))

    def on_screen(self) -> bool:
        return {"x", "y"} <= self.places.keys() and set(BOX) <= set(self.words)

    def _landings(self) -> dict[str, np.ndarray]:
        """Where the first fixation of `gd` is, and the one before it, from the box's left edge."""
        shifts = (self.sizes.cumsum() - self.sizes - self.firsts).repeat(self.counts)
        on, x = self.rows != OFF_TEXT, self.places["x"]
        result_rows = np.where(on, self.rows + shifts, -1)  # they rise from reading to reading
        first = np.diff(np.maximum.accumulate(result_rows), prepend=-1) > 0
        left, top = (self.words[edge].to_numpy(float)[self.rows] for edge in ("left", "top"))
        same_line = np.roll(on, 1) & (np.roll(top, 1) == top)
        same_line[self.counts.cumsum() - self.counts] = False
        landing, launch = np.full((2, self.sizes.sum()), np.nan)
        landing[result_rows[first]] = (x - left)[first]
        launch[result_rows[first]] = np.where(same_line, left - np.roll(x, 1), np.nan)[first]
        return {"landing": landing, "launch": launch}

    def measures(self, reference: bool = False) -> pd.DataFrame:
        """A row for each word of each reading: the measures, and its word's and trial's columns."""
        check_size(self.sizes.sum())
        off = self.rows == OFF_TEXT
        places = np.where(off, OFF_TEXT, self.rows - self.firsts.repeat(self.counts))
        sums = reading_sums(places, self.durations, self.counts, self.sizes, reference)
        keys, rows = ["text", "position"], self.word_rows()
        columns = {"reader": self.readers.repeat(self.sizes)} | carried(self.words[keys], rows)
        columns |= single_measures(sums) | (self._landings() if self.on_screen() else {})
        columns |= carried(self.words.drop(columns=keys), rows, columns)
        columns |= carried(self.trials, np.arange(len(self.sizes)).repeat(self.sizes), columns)
        return pd.DataFrame(columns, copy=False)

    def in_regions(self, units: tuple[np.ndarray, pd.DataFrame] | None = None) -> Recording:
        """The same readings, with `regions_of` the words in their place."""
        region, regions = units or regions_of(self.words)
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
    constant = ["position", "word", *constant_within(words, region)]
    regions = words.loc[opens, words.columns.isin(constant)].reset_index(drop=True)
    regions = regions.drop(columns=list(BOX), errors="ignore")
    return region, regions.assign(word=words["word"].groupby(region).agg(" ".join))


def check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        cause = f"the result would have {rows:,} rows, and at most {MOST_ROWS:,} are held in memory"
        raise InputError(f"{cause}; take fewer readers at a time")


def carried(words: pd.DataFrame, rows: np.ndarray, taken: Container[str] = ()) -> dict[Any, Any]:
    """These rows of each column. One whose name is taken gets `_given` after it."""
    return {
        f"{name}_given" if name in taken else name: column.array.take(rows)
        for name, column in words.items()
    }
