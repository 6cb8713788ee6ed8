"""Running the compiled model over a passage."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numba import config
from scipy.special import gammaincinv, ndtri

from gazenlp.errors import InputError
from gazenlp.reading import kernel
from gazenlp.reading.parameters import Parameters
from gazenlp.reading.passage import Passage
from gazenlp.tables.measures import SUMS, add_trials

WORDS_A_BATCH = 25_000  # simulated words, whose fixations fit in the processor's cache
MOST_READERS = 10_000_000
CORES: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
VARIATION = 0.2  # gives first fixations the spread of Provo's readers; see benchmarks/fitting.py


@lru_cache(maxsize=8)
def _tables(shape: float) -> np.ndarray:
    middles = (np.arange(kernel.QUANTILES) + 0.5) / kernel.QUANTILES
    return np.array([gammaincinv(shape, middles) / shape, ndtri(middles)], dtype=np.float32)


class Trials(NamedTuple):
    """For each trial: its sentence's place in the passage, its reader, and its fixations' range."""

    sentence: np.ndarray
    reader: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    fixations: np.ndarray

    def without_regressions(self) -> Trials:
        counts = self.ends - self.starts
        trial = np.arange(len(counts)).repeat(counts)
        back = (np.diff(self.fixations["word"]) < 0) & (np.diff(trial) == 0)
        kept = np.bincount(trial[1:][back], minlength=len(counts)) == 0
        ends, fixations = counts[kept].cumsum(), self.fixations[kept[trial]]
        return Trials(self.sentence[kept], self.reader[kept], ends - counts[kept], ends, fixations)


@dataclass(frozen=True)
class Simulator:
    readers: int
    seed: int = 0
    parameters: Parameters = field(default_factory=Parameters)
    reference: bool = False
    regressions: bool = True
    variation: float = 0.0  # the SD between readers of ln(their time for L1 and L2)

    def __post_init__(self) -> None:
        for name, least, most in (("readers", 1, MOST_READERS), ("seed", 0, 2**63 - 1)):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or not least <= value <= most:
                cause = f"must be a whole number from {least} to {most:,}, not {value!r}"
                raise InputError(f"{name} {cause}")
        if not isinstance(self.variation, Real) or not 0 <= self.variation <= 1:
            raise InputError(f"variation must be a number from 0 to 1, not {self.variation!r}")

    def sums(self, passage: Passage, threads: int | None = None, bar: Any = None) -> np.ndarray:
        """Each word's measures, summed over the readers. A progress `bar` counts the trials."""
        words, sizes = self._words(passage), np.diff(passage.bounds)
        sums, trials = np.zeros(len(words), SUMS), np.zeros(len(sizes))

        def add(sentences: range) -> None:
            for batch in self._read(passage, words, sentences):
                places, durations = batch.fixations["word"], batch.fixations["duration"]
                counts, rows = batch.ends - batch.starts, passage.bounds[batch.sentence]
                add_trials(places, durations, counts, rows, sums, self.reference)
                np.add.at(trials, batch.sentence, 1.0)
                if bar is not None:
                    bar.update(len(batch.sentence))

        with ThreadPoolExecutor(threads or CORES) as pool:
            list(pool.map(add, self._tasks(passage)))  # an error cancels the tasks that wait
        sums["trials"] = trials.repeat(sizes)
        return sums

    def batches(self, passage: Passage) -> Iterator[Trials]:
        """The very trials that `sums` adds up: by sentence, and then by reader."""
        words = self._words(passage)
        for sentences in self._tasks(passage):
            yield from self._read(passage, words, sentences)

    def _tasks(self, passage: Passage) -> list[range]:
        """Sentences that fill a batch. One whose readers fill several stands alone."""
        before = (passage.bounds[:-1] * float(self.readers)) // WORDS_A_BATCH
        after = (passage.bounds[1:] * float(self.readers)) // WORDS_A_BATCH
        opens = (np.diff(before, prepend=-1) > 0) | (after > before + 1)
        return [range(*pair) for pair in pairwise([*np.flatnonzero(opens), len(opens)])]

    def _read(self, passage: Passage, words: np.ndarray, sentences: range) -> Iterator[Trials]:
        bounds = passage.bounds[sentences.start : sentences.stop + 1]
        size, longest, room = bounds[-1] - bounds[0], np.diff(bounds).max(), 2
        constants = kernel.Constants(*(float(value) for _, value in self.parameters))
        tables, variation = _tables(self.parameters.shape), float(self.variation)
        number = passage.first_number + sentences.start
        step = self.readers if len(sentences) > 1 else max(1, WORDS_A_BATCH // size)
        for first in range(0, self.readers, step):
            readers = np.arange(first, min(first + step, self.readers))
            ends, failed = np.empty(len(sentences) * len(readers), int), np.empty(longest, bool)
            while True:
                spare = kernel.ROOM + kernel.ROOM_A_WORD * longest
                fixations = np.empty(room * size * len(readers) + spare, kernel.FIXATION)
                done = kernel.read_sentences(
                    words, bounds, number, readers, constants, tables, self.seed, variation,
                    self.reference, failed, fixations, ends,
                )  # fmt: skip
                if done != kernel.NO_ROOM:
                    break
                room *= 2
            if done < len(ends):
                raise _endless(passage, bounds[done // len(readers)])
            labels = np.repeat(sentences, len(readers)), np.tile(readers, len(sentences))
            batch = Trials(*labels, np.append(0, ends[:-1]), ends, fixations[: ends[-1]])
            yield batch if self.regressions else batch.without_regressions()

    def _words(self, passage: Passage) -> np.ndarray:
        """Lay the words out on their lines. Each owns the blank on its left."""
        p = self.parameters
        words = np.empty(len(passage.words), kernel.WORD)
        left = np.cumsum(passage.length + 1) - (passage.length + 1)
        words["left"] = left - np.repeat(left[passage.bounds[:-1]], np.diff(passage.bounds))
        words["length"], words["predictability"] = passage.length, passage.predictability
        words["right"] = words["left"] + passage.length + 1
        words["I"] = np.nan_to_num(passage.integration_time, nan=p.I)
        words["p_fail"] = np.nan_to_num(passage.p_fail, nan=p.p_fail)
        words["centre"] = words["left"] + 1 + passage.length / 2
        words["base_time"] = p.alpha1 - p.alpha2 * np.log(passage.frequency)
        quickest = words["base_time"] - p.alpha3 * passage.predictability
        if quickest.min() <= 0:
            raise InputError(
                f"alpha1, alpha2 and alpha3 give {passage.describe(int(quickest.argmin()))} a time "
                f"of {quickest.min():.1f} ms; it must be positive"
            )
        return words


def word_measures(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Means over the trials. A mean over none is NaN."""
    trials, not_skipped = sums["trials"], sums["not_skipped"]
    one = not_skipped - sums["refixated"]
    with np.errstate(invalid="ignore"):
        return {
            "ffd": sums["ffd"] / not_skipped,
            "sfd": sums["sfd"] / np.where(one, one, np.nan),
            "gd": sums["gd"] / not_skipped,
            "tt": sums["tt"] / sums["fixated"],  # without the trials that never fixated it
            "p_skip": (trials - not_skipped) / trials,
            "p_one": one / trials,
            "p_multi": sums["refixated"] / trials,
            "p_fix": sums["fixated"] / trials,
            "n_fix": sums["n_fix"] / trials,
            "go_past": sums["go_past"] / not_skipped,
            "p_regression_out": sums["regression_out"] / not_skipped,
            "p_regression_in": sums["regression_in"] / trials,
        }


def _endless(passage: Passage, word: int) -> InputError:
    return InputError(
        f"the sentence from {passage.describe(word)} would be read endlessly; "
        "bring lambda, eta1, eta2, epsilon or the word lengths nearer to their usual values"
    )
