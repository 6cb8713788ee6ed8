"""Running the compiled model over a passage."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numba import config
from scipy.special import gammaincinv, ndtri

from ..errors import InputError
from . import kernel
from .parameters import Parameters
from .passage import Passage

WORDS_A_TASK = 200_000  # simulated words that a thread takes at a time


@cache
def _tables(shape: float) -> np.ndarray:
    middles = (np.arange(kernel.QUANTILES) + 0.5) / kernel.QUANTILES
    return np.array([gammaincinv(shape, middles) / shape, ndtri(middles)], dtype=np.float32)


@dataclass(frozen=True)
class Simulator:
    readers: int
    seed: int = 0
    parameters: Parameters = field(default_factory=Parameters)
    reference: bool = False

    def __post_init__(self) -> None:
        for name, value, least in (("readers", self.readers, 1), ("seed", self.seed, 0)):
            if not isinstance(value, int | np.integer) or not least <= value < 2**63:
                raise InputError(f"{name} must be a whole number from {least}, not {value!r}")

    def sums(
        self, passage: Passage, regressions: bool = True, threads: int | None = None
    ) -> np.ndarray:
        """Each word's measures, summed over the readers."""
        words, model = self._words(passage), self._model()
        sums = np.zeros(len(words), kernel.SUMS)
        settings: list[Any] = [*model, self.seed, self.readers, self.reference, regressions, sums]
        count = len(passage.bounds) - 1
        step = max(1, WORDS_A_TASK * count // (len(words) * self.readers))

        def read(start: int) -> int:
            bounds, number = passage.bounds[start : start + step + 1], passage.first_number + start
            return kernel.read_sentences(words, bounds, number, *settings)

        with ThreadPoolExecutor(threads or config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
            for endless in pool.map(read, range(0, count, step)):
                if endless >= 0:
                    pool.shutdown(cancel_futures=True)
                    raise _endless(passage, endless)
        return sums

    def fixations(self, passage: Passage) -> Iterator[list[np.ndarray]]:
        """For each sentence, each reader's fixations: the very trials that `sums` adds up."""
        all_words, model = self._words(passage), self._model()
        for number, (start, end) in enumerate(pairwise(passage.bounds), passage.first_number):
            words = all_words[start:end]
            failed, room = np.empty(len(words), bool), kernel.fixation_room(len(words))
            trials = []
            for reader in range(self.readers):
                state = np.uint64(kernel.trial_state(self.seed, number, reader))
                count = kernel.read_sentence(words, *model, state, self.reference, failed, room)
                if count == kernel.ENDLESS:
                    raise _endless(passage, start)
                trials.append(room[:count].copy())
            yield trials

    def _model(self) -> tuple[kernel.Constants, np.ndarray]:
        constants = kernel.Constants(*(float(value) for _, value in self.parameters))
        return constants, _tables(self.parameters.shape)

    def _words(self, passage: Passage) -> np.ndarray:
        """Lay the words out on their lines. Each owns the blank on its left."""
        p = self.parameters
        words = np.empty(len(passage.words), kernel.WORD)
        left = np.cumsum(passage.length + 1) - (passage.length + 1)
        words["left"] = left - np.repeat(left[passage.bounds[:-1]], np.diff(passage.bounds))
        words["length"], words["predictability"] = passage.length, passage.predictability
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
            "n_fix": sums["fixations"] / trials,
        }


def _endless(passage: Passage, word: int) -> InputError:
    return InputError(
        f"the sentence from {passage.describe(word)} would be read endlessly; "
        "bring lambda, eta1, eta2, epsilon or the word lengths nearer to their usual values"
    )
