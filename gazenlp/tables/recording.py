"""The fixations of a set of trials, recorded or simulated, and the words that they fell on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.tables.table import constant_within
from gazenlp.tables.values import factorize_values

OFF_TEXT = -1  # stands for the word of a fixation that is on no word
BOX = ("left", "right", "top", "bottom")  # the edges of a word on the screen
_WORDS_IN_A_BATCH = 100_000


@dataclass
class Recording:
    """Trials and their fixations. In a trial, one reader reads one text once.

    The arrays of fixations hold all of the first trial's in the order of time, then all of the
    second trial's, and so on.
    """

    words: pd.DataFrame  # `text`, `position` and any other columns, in reading order

    # A value for each trial:
    readers: Any  # an array of ids, of numpy or pandas
    text_starts: np.ndarray  # the row in `words` at which the trial's text starts
    word_counts: np.ndarray
    fixation_counts: np.ndarray

    # A value for each fixation:
    fixated_words: np.ndarray  # the word's row in `words`, or OFF_TEXT
    durations: np.ndarray  # in ms; NaN for a fixation that cleaning removed as too long

    trials: pd.DataFrame = field(default_factory=pd.DataFrame)  # columns such as `condition`
    coordinates: dict[str, np.ndarray] = field(default_factory=dict)  # any of `x`, `y`, `start`

    @property
    def trial_count(self) -> int:
        return len(self.fixation_counts)

    def trial_of_fixation(self) -> np.ndarray:
        """Return the number of each fixation's trial, counted from 0."""
        return np.arange(self.trial_count).repeat(self.fixation_counts)

    def opens_trial(self) -> np.ndarray:
        """Tell for each fixation whether it is the first of its trial."""
        return np.diff(self.trial_of_fixation(), prepend=-1) != 0

    def sum_by_trial(self, values: np.ndarray) -> np.ndarray:
        """Take a value for each fixation, and return the sum for each trial."""
        return np.bincount(self.trial_of_fixation(), values, self.trial_count)

    def word_rows(self) -> np.ndarray:
        """Return the row in `words` of each word of each trial."""
        row_count = self.word_counts.sum()
        return np.arange(row_count) - self._trial_offsets().repeat(self.word_counts)

    def measure_rows(self) -> np.ndarray:
        """Return each fixation's row in a table of each word of each trial, or OFF_TEXT."""
        rows = self.fixated_words + self._trial_offsets().repeat(self.fixation_counts)
        return np.where(self.fixated_words == OFF_TEXT, OFF_TEXT, rows)

    def _trial_offsets(self) -> np.ndarray:
        """Return what turns a row of `words` into a row of the measures, for each trial."""
        words_before = self.word_counts.cumsum() - self.word_counts
        return words_before - self.text_starts

    def on_screen(self) -> bool:
        """Tell whether the fixations have screen coordinates and the words have boxes."""
        return {"x", "y"} <= self.coordinates.keys() and set(BOX) <= set(self.words)

    def select_fixations(self, keep: np.ndarray) -> Recording:
        """Return the same trials with only the fixations for which `keep` is true."""
        fixation_counts = self.sum_by_trial(keep).astype(int)
        return replace(self._part(slice(None), keep), fixation_counts=fixation_counts)

    def select_trials(self, keep: np.ndarray) -> Recording:
        """Return a recording of only the trials for which `keep` is true."""
        return self._part(keep, keep.repeat(self.fixation_counts))

    def batches(self) -> Iterator[Recording]:
        """Yield whole trials, about 100,000 words at a time, which keeps memory use flat."""
        batch_of_trial = self.word_counts.cumsum() // _WORDS_IN_A_BATCH
        batch_starts = np.flatnonzero(np.diff(batch_of_trial, prepend=-1))
        fixations_before = np.append(0, self.fixation_counts.cumsum())
        for start, end in pairwise([*batch_starts, self.trial_count]):
            fixations = slice(fixations_before[start], fixations_before[end])
            yield self._part(slice(start, end), fixations)

    def _part(self, trials: np.ndarray | slice, fixations: np.ndarray | slice) -> Recording:
        """Return a recording of these trials and these fixations, each a mask or a slice."""
        return Recording(
            words=self.words,
            readers=self.readers[trials],
            text_starts=self.text_starts[trials],
            word_counts=self.word_counts[trials],
            fixation_counts=self.fixation_counts[trials],
            fixated_words=self.fixated_words[fixations],
            durations=self.durations[fixations],
            trials=self.trials.iloc[trials],
            coordinates={name: values[fixations] for name, values in self.coordinates.items()},
        )

    def with_categories(self) -> Recording:
        """Return the recording with its strings as categories, which are quicker to write out."""
        return replace(
            self,
            words=_with_categories(self.words),
            readers=pd.Categorical(self.readers),
            trials=_with_categories(self.trials),
        )

    def in_regions(self, regions: tuple[np.ndarray, pd.DataFrame] | None = None) -> Recording:
        """Return the same trials with regions in the place of words.

        `regions` is the result of `regions_of(self.words)`, if the caller has it already.
        """
        region_of_word, region_table = regions or regions_of(self.words)
        first_regions = region_of_word[self.text_starts]
        last_regions = region_of_word[self.text_starts + self.word_counts - 1]
        is_off_text = self.fixated_words == OFF_TEXT
        return replace(
            self,
            words=region_table,
            text_starts=first_regions,
            word_counts=last_regions - first_regions + 1,
            fixated_words=np.where(is_off_text, OFF_TEXT, region_of_word[self.fixated_words]),
        )


def _with_categories(table: pd.DataFrame) -> pd.DataFrame:
    string_columns = table.select_dtypes("str").columns
    return table.astype(dict.fromkeys(string_columns, "category"))


def regions_of(words: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Group a word table into regions, which are runs of words with one value of `region`.

    Returns:
        The number of each word's region, and a table of the regions. A region has its first word's
        `position`, its words joined as `word`, and each column that never changes within a region.
    """
    if "region" not in words:
        raise InputError("regions need a word table with the column region")
    if "word" not in words:
        raise InputError(f"regions need the words; add a column word, or give {argument('words')}")
    texts, _ = factorize_values(words["text"])
    labels, _ = factorize_values(words["region"])
    opens_region = (np.diff(texts, prepend=-1) != 0) | (np.diff(labels, prepend=-1) != 0)
    region_of_word = opens_region.cumsum() - 1

    kept_columns = ["position", "word", *constant_within(words, region_of_word)]
    regions = words.loc[opens_region, words.columns.isin(kept_columns)].reset_index(drop=True)
    regions = regions.drop(columns=list(BOX), errors="ignore")
    joined_words = words["word"].groupby(region_of_word).agg(" ".join)
    return region_of_word, regions.assign(word=joined_words)
