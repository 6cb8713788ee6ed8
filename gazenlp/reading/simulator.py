"""Running the compiled model over a passage."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np
from numba import config
from scipy.special import gammaincinv, ndtri

from gazenlp.errors import InputError
from gazenlp.reading import kernel
from gazenlp.reading.measures import SUMS, Readings
from gazenlp.reading.parameters import Parameters
from gazenlp.reading.passage import Passage

WORDS_A_BATCH = 25_000  # simulated words, whose fixations fit in the processor's cache
CORES: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
VARIATION = 0.2  # gives first fixations the spread of Provo's readers; see benchmarks/fitting.py


@lru_cache(maxsize=8)
def _tables(shape: float) -> np.ndarray:
    middles = (np.arange(kernel.QUANTILES) + 0.5) / kernel.QUANTILES
    return np.array([gammaincinv(shape, middles) / shape, ndtri(middles)], dtype=np.float32)


class Batch(NamedTuple):
    """For each trial: its sentence's place in the passage, its reader, and its fixations' range."""

    sentence: np.ndarray
    reader: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    fixations: np.ndarray

    def readings(self) -> Readings:
        return Readings(self.fixations["word"], self.fixations["duration"], self.starts, self.ends)

    def without_regressions(self) -> Batch:
        counts = self.ends - self.starts
        trial = np.arange(len(counts)).repeat(counts)
        back = (np.diff(self.fixations["word"]) < 0) & (np.diff(trial) == 0)
        kept = np.bincount(trial[1:][back], minlength=len(counts)) == 0
        ends, fixations = counts[kept].cumsum(), self.fixations[kept[trial]]
        return Batch(self.sentence[kept], self.reader[kept], ends - counts[kept], ends, fixations)


@dataclass(frozen=True)
class Simulator:
    readers: int
    seed: int = 0
    parameters: Parameters = field(default_factory=Parameters)
    reference: bool = False
    regressions: bool = True
    variation: float = 0.0  # the SD between readers of ln(their time for L1 and L2)

    def __post_init__(self) -> None:
        for name, value, least in (("readers", self.readers, 1), ("seed", self.seed, 0)):
            if not isinstance(value, int | np.integer) or not least <= value < 2**63:
                raise InputError(f"{name} must be a whole number from {least}, not {value!r}")
        if not isinstance(self.variation, Real) or not 0 <= self.variation <= 1:
            raise InputError(f"variation must be a number from 0 to 1, not {self.variation!r}")

    def sums(self, passage: Passage, threads: int | None = None, whole: bool = False) -> np.ndarray:
        """Each word's measures, summed over the readers. `Readings.add_to` explains `whole`."""
        words, sizes = self._words(passage), np.diff(passage.bounds)
        sums, trials = np.zeros(len(words), SUMS), np.zeros(len(sizes))

        def add(sentences: range) -> None:
            for batch in self._read(passage, words, sentences):
                batch.readings().add_to(sums, passage.bounds[batch.sentence], self.reference, whole)
                np.add.at(trials, batch.sentence, 1.0)

        with ThreadPoolExecutor(threads or CORES) as pool:
            list(pool.map(add, self._tasks(passage)))  # an error cancels the tasks that wait
        sums["trials"] = trials.repeat(sizes)
        return sums

    def batches(self, passage: Passage) -> Iterator[Batch]:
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

    def _read(self, passage: Passage, words: np.ndarray, sentences: range) -> Iterator[Batch]:
        bounds = passage.bounds[sentences.start : sentences.stop + 1]
        size, longest, room = bounds[-1] - bounds[0], np.diff(bounds).max(), 2
        constants = kernel.Constants(*(float(value) for _, value in self.parameters))
        model = constants, _tables(self.parameters.shape), self.seed, float(self.variation)
        step = self.readers if len(sentences) > 1 else max(1, WORDS_A_BATCH // size)
        for first in range(0, self.readers, step):
            readers = np.arange(first, min(first + step, self.readers))
            which = bounds, passage.first_number + sentences.start, readers
            ends, failed = np.empty(len(sentences) * len(readers), int), np.empty(longest, bool)
            while True:
                spare = kernel.ROOM + kernel.ROOM_A_WORD * longest
                fixations = np.empty(room * size * len(readers) + spare, kernel.FIXATION)
                arguments = *which, *model, self.reference, failed, fixations, ends
                if (done := kernel.read_sentences(words, *arguments)) != kernel.NO_ROOM:
                    break
                room *= 2
            if done < len(ends):
                raise _endless(passage, bounds[done // len(readers)])
            labels = np.repeat(sentences, len(readers)), np.tile(readers, len(sentences))
            batch = Batch(*labels, np.append(0, ends[:-1]), ends, fixations[: ends[-1]])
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
    trials, first_pass = sums["trials"], sums["first_pass"]
    one = first_pass - sums["multi"]
    with np.errstate(invalid="ignore"):
        return {
            "ffd": sums["ffd"] / first_pass,
            "sfd": sums["sfd"] / np.where(one, one, np.nan),
            "gd": sums["gd"] / first_pass,
            "tt": sums["tt"] / sums["fixated"],
            "p_skip": (trials - first_pass) / trials,
            "p_one": one / trials,
            "p_multi": sums["multi"] / trials,
            "p_fix": sums["fixated"] / trials,
            "n_fix": sums["n_fix"] / trials,
        }


def _endless(passage: Passage, word: int) -> InputError:
    return InputError(
        f"the sentence from {passage.describe(word)} would be read endlessly; "
        "bring lambda, eta1, eta2, epsilon or the word lengths nearer to their usual values"
    )
