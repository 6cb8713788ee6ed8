"""The readers' measures that E-Z Reader is fitted to, and the same measures in a simulation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.reading.parameters import Parameters
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import Simulator

# The mean of each measure that can be fitted is the ratio of two of the simulator's sums.
_RATIOS = {
    "first_pass": ("first_pass", "trials"),  # unlike `gd`, its mean counts a skip as 0
    "ffd": ("ffd", "not_skipped"),
    "gd": ("gd", "not_skipped"),
    "total": ("tt", "trials"),
    "p_fix": ("fixated", "trials"),
    "p_skip": ("not_skipped", "trials"),  # this ratio is then taken from 1
    "p_regression": ("regression_out", "not_skipped"),
}


@dataclass
class Observations:
    """Readers' measures on words. Each text that they read is one sentence of the passage."""

    passage: Passage
    values: pd.DataFrame  # a row for each reader and word; NaN where a measure does not apply
    readers: np.ndarray  # for each row, its reader's number
    word_rows: np.ndarray  # for each row, its word's number in the passage

    @classmethod
    def from_gaze(cls, gaze: pd.DataFrame, passage: Passage) -> Observations:
        """Take every measure that can be fitted from a gaze table on the passage's words."""
        if gaze["total"].min() > 0:
            raise InputError("total is never 0, so the gaze shows no skipping that could be fitted")
        first_pass_times = gaze.filter(["ffd", "gd"])
        unless_skipped = first_pass_times.where(first_pass_times > 0)
        values = gaze.filter(["first_pass", "total"]).join(unless_skipped)
        values["p_fix"] = np.sign(gaze["total"])  # 1 if fixated, 0 if not, and NaN if unknown
        values["p_skip"] = gaze.get("skip")
        values["p_regression"] = gaze.get("regression_out")
        values = values.dropna(axis=1, how="all")
        readers, _ = gaze["reader"].factorize()
        return cls(passage, values, readers, gaze["word_row"].to_numpy())

    def select_texts(self, keep: np.ndarray) -> Observations:
        """Return the observations on only the texts for which `keep` is true."""
        keep_word = keep.repeat(self.passage.word_counts)
        keep_row = keep_word[self.word_rows]
        new_word_numbers = keep_word.cumsum() - 1
        return Observations(
            passage=self.passage.select_sentences(keep),
            values=self.values[keep_row],
            readers=self.readers[keep_row],
            word_rows=new_word_numbers[self.word_rows[keep_row]],
        )

    def means(self, reader_weights: np.ndarray | None = None) -> np.ndarray:
        """Return the means over the readers, with a row per measure and a column per word."""
        weights = 1.0 if reader_weights is None else reader_weights[self.readers]
        word_count = len(self.passage.words)
        means = []
        for values in self.values.to_numpy(float).T:
            totals = np.bincount(self.word_rows, np.nan_to_num(values) * weights, word_count)
            counts = np.bincount(self.word_rows, ~np.isnan(values) * weights, word_count)
            with np.errstate(invalid="ignore"):
                means.append(totals / counts)
        return np.array(means)

    def simulated_means(self, parameters: Parameters, readers: int, seed: int) -> np.ndarray:
        """Return the same table as `means`, for simulated readers with these parameters."""
        sums = Simulator(readers, seed, parameters).sums(self.passage, threads=1)
        means = []
        for measure in self.values:
            numerator, denominator = _RATIOS[measure]
            with np.errstate(invalid="ignore"):
                ratio = sums[numerator] / sums[denominator]
            means.append(1 - ratio if measure == "p_skip" else ratio)
        return np.array(means)
