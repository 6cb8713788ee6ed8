"""Running E-Z Reader over a passage, in batches of trials and on several threads."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numba import config

from gazenlp.errors import InputError
from gazenlp.reading import kernel
from gazenlp.reading.numerics import quantile_tables
from gazenlp.reading.parameters import Parameters
from gazenlp.reading.passage import Passage
from gazenlp.tables.measures import SUMS, add_trials

WORDS_PER_BATCH = 25_000  # the fixations on this many simulated words fit in the processor's cache
MOST_READERS = 10_000_000
LARGEST_SEED = 2**63 - 1
CORES: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
VARIATION = 0.2  # gives first fixations the spread of Provo's readers; see benchmarks/fitting.py


class Trials(NamedTuple):
    """A batch of simulated trials. In a trial, one reader reads one sentence."""

    sentence: np.ndarray  # for each trial, the number of its sentence within the passage
    reader: np.ndarray
    fixation_counts: np.ndarray
    fixations: np.ndarray  # an array of `kernel.FIXATION`, one trial after another

    def without_regressions(self) -> Trials:
        """Return only the trials in which the eye never goes back to an earlier word."""
        trial_count = len(self.fixation_counts)
        trial_of_fixation = np.arange(trial_count).repeat(self.fixation_counts)
        goes_back = np.diff(self.fixations["word"]) < 0
        within_trial = np.diff(trial_of_fixation) == 0
        keep = np.ones(trial_count, bool)
        keep[trial_of_fixation[1:][goes_back & within_trial]] = False
        return Trials(
            sentence=self.sentence[keep],
            reader=self.reader[keep],
            fixation_counts=self.fixation_counts[keep],
            fixations=self.fixations[keep[trial_of_fixation]],
        )


@dataclass(frozen=True)
class Simulator:
    """A group of simulated readers. `gazenlp.simulate` explains the fields."""

    readers: int
    seed: int = 0
    parameters: Parameters = field(default_factory=Parameters)
    reference: bool = False
    regressions: bool = True
    variation: float = 0.0  # the standard deviation between readers of ln(time for L1 and L2)

    def __post_init__(self) -> None:
        _check_whole_number("readers", self.readers, 1, MOST_READERS)
        _check_whole_number("seed", self.seed, 0, LARGEST_SEED)
        if not isinstance(self.variation, Real) or not 0 <= self.variation <= 1:
            raise InputError(f"variation must be a number from 0 to 1, not {self.variation!r}")

    def sums(self, passage: Passage, threads: int | None = None, bar: Any = None) -> np.ndarray:
        """Return a row of `measures.SUMS` for each word, summed over the readers.

        Args:
            passage: The sentences to read.
            threads: By default, one for each core.
            bar: A progress bar, which is told of each trial.
        """
        words = self._word_array(passage)
        sums = np.zeros(len(words), SUMS)
        trial_counts = np.zeros(passage.sentence_count)

        def add_group(sentences: range) -> None:
            for batch in self._batches_of_group(passage, words, sentences):
                add_trials(
                    batch.fixations["word"],
                    batch.fixations["duration"],
                    batch.fixation_counts,
                    passage.bounds[batch.sentence],
                    sums,
                    self.reference,
                )
                np.add.at(trial_counts, batch.sentence, 1.0)
                if bar is not None:
                    bar.update(len(batch.sentence))

        # No sentence is in two groups, so no two threads write to the same row. If a group raises
        # an error, `list` raises it here, and the groups that have not started are cancelled.
        with ThreadPoolExecutor(threads or CORES) as pool:
            list(pool.map(add_group, self._groups(passage)))
        sums["trials"] = trial_counts.repeat(passage.word_counts)
        return sums

    def batches(self, passage: Passage) -> Iterator[Trials]:
        """Yield the same trials that `sums` adds up, in order of sentence and then of reader."""
        words = self._word_array(passage)
        for sentences in self._groups(passage):
            yield from self._batches_of_group(passage, words, sentences)

    def _groups(self, passage: Passage) -> list[range]:
        """Divide the sentences into groups, each of which is one thread's task.

        A group is several sentences whose trials make about one batch, or else a single sentence,
        whose readers may need several batches.
        """
        words_read_at_bound = passage.bounds * float(self.readers)
        batch_at_bound = words_read_at_bound // WORDS_PER_BATCH
        first_batch = batch_at_bound[:-1]  # of each sentence
        last_batch = batch_at_bound[1:]
        starts_in_new_batch = np.diff(first_batch, prepend=-1) > 0
        needs_several_batches = last_batch > first_batch + 1
        group_starts = np.flatnonzero(starts_in_new_batch | needs_several_batches)
        group_bounds = [*group_starts, passage.sentence_count]
        return [range(start, end) for start, end in pairwise(group_bounds)]

    def _batches_of_group(
        self, passage: Passage, words: np.ndarray, sentences: range
    ) -> Iterator[Trials]:
        """Let all the readers read one group of sentences."""
        batch_size = self._readers_per_batch(passage, sentences)
        for first_reader in range(0, self.readers, batch_size):
            readers = np.arange(first_reader, min(first_reader + batch_size, self.readers))
            batch = self._read(passage, words, sentences, readers)
            yield batch if self.regressions else batch.without_regressions()

    # The subclass `LearnedReader` overrides the three methods below.

    def _readers_per_batch(self, passage: Passage, sentences: range) -> int:
        if len(sentences) > 1:
            return self.readers
        word_count = passage.bounds[sentences.stop] - passage.bounds[sentences.start]
        return max(1, WORDS_PER_BATCH // word_count)

    def _word_array(self, passage: Passage) -> np.ndarray:
        """Return the passage's words in the form that `_read` takes."""
        parameters = self.parameters
        words = np.zeros(len(passage.words), kernel.WORD)
        words["left"] = passage.left_edges()
        words["right"] = words["left"] + passage.length + 1
        words["length"] = passage.length
        words["centre"] = passage.centres()
        words["base_time"] = parameters.alpha1 - parameters.alpha2 * np.log(passage.frequency)
        words["predictability"] = passage.predictability
        words["integration_time"] = np.nan_to_num(passage.integration_time, nan=parameters.I)
        words["p_fail"] = np.nan_to_num(passage.p_fail, nan=parameters.p_fail)

        times_in_context = words["base_time"] - parameters.alpha3 * passage.predictability
        quickest = int(times_in_context.argmin())
        if times_in_context[quickest] <= 0:
            raise InputError(
                f"alpha1, alpha2 and alpha3 give {passage.describe(quickest)} a time "
                f"of {times_in_context[quickest]:.1f} ms; it must be positive"
            )
        return words

    def _read(
        self, passage: Passage, words: np.ndarray, sentences: range, readers: np.ndarray
    ) -> Trials:
        """Let each of these readers read each of these sentences."""
        model = kernel.Model(
            parameters=kernel.ParameterValues(*(float(value) for _, value in self.parameters)),
            tables=quantile_tables(self.parameters.shape),
            seed=self.seed,
            variation=float(self.variation),
            reference=self.reference,
        )
        bounds = passage.bounds[sentences.start : sentences.stop + 1]
        first_sentence = passage.first_sentence + sentences.start
        trial_ends = np.empty(len(sentences) * len(readers), int)
        words_read = (bounds[-1] - bounds[0]) * len(readers)
        longest_sentence = np.diff(bounds).max()
        longest_trial = kernel.MOST_FIXATIONS + kernel.MOST_FIXATIONS_PER_WORD * longest_sentence

        # The kernel cannot grow an array, so it starts again with a larger one if it runs short.
        fixations_per_word = 2
        trials_read = kernel.NO_ROOM
        while trials_read == kernel.NO_ROOM:
            fixations = np.empty(fixations_per_word * words_read + longest_trial, kernel.FIXATION)
            trials_read = kernel.read_sentences(
                words, bounds, first_sentence, readers, model, fixations, trial_ends
            )
            fixations_per_word *= 2
        if trials_read < len(trial_ends):
            first_word = bounds[trials_read // len(readers)]
            raise InputError(
                f"the sentence from {passage.describe(first_word)} would be read endlessly; "
                "bring lambda, eta1, eta2, epsilon or the word lengths nearer to their usual values"
            )
        return Trials(
            sentence=np.repeat(sentences, len(readers)),
            reader=np.tile(readers, len(sentences)),
            fixation_counts=np.diff(trial_ends, prepend=0),
            fixations=fixations[: trial_ends[-1]],
        )


def _check_whole_number(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")


def mean_measures(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Turn the result of `Simulator.sums` into each word's means. A mean over no trials is NaN."""
    trials = sums["trials"]
    not_skipped = sums["not_skipped"]
    fixated_once = not_skipped - sums["refixated"]
    with np.errstate(invalid="ignore"):
        return {
            "ffd": sums["ffd"] / not_skipped,
            "sfd": sums["sfd"] / np.where(fixated_once > 0, fixated_once, np.nan),
            "gd": sums["gd"] / not_skipped,
            "tt": sums["tt"] / sums["fixated"],  # without the trials that never fixated the word
            "p_skip": (trials - not_skipped) / trials,
            "p_one": fixated_once / trials,
            "p_multi": sums["refixated"] / trials,
            "p_fix": sums["fixated"] / trials,
            "n_fix": sums["n_fix"] / trials,
            "go_past": sums["go_past"] / not_skipped,
            "p_regression_out": sums["regression_out"] / not_skipped,
            "p_regression_in": sums["regression_in"] / trials,
        }
