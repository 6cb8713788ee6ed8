"""The learned reader: a small network, trained on people's fixations, that draws scan paths.

At each fixation the network gives a probability for each next move, and a log-normal distribution
of the fixation's duration. eyes.py defines its inputs and its moves.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtri

from gazenlp.reading.eyes import MOVE_COUNT, STOP, Eyes, word_features
from gazenlp.reading.kernel import FIXATION
from gazenlp.reading.numerics import STREAM_STEP, scramble
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import WORDS_PER_BATCH, Simulator, Trials
from gazenlp.weights.checkpoint import load_arrays, shipped

KIND = "learned_reader"  # of its checkpoint
USUAL_MS = 200  # the network's log durations are ln(duration / USUAL_MS)
SHORTEST_MS, LONGEST_MS = 20, 2000  # of a simulated fixation


def network(weights: Mapping[str, Any], inputs: Any) -> tuple[Any, Any, Any]:
    """Run the network on rows of `Eyes.inputs`, in NumPy or in torch.

    Returns:
        The logit of each move; the mean log duration of the fixation, if that move follows it; and
        the logarithm of the standard deviation around that mean.
    """
    hidden = (inputs @ weights["0.weight"].T + weights["0.bias"]).clip(min=0)
    hidden = (hidden @ weights["1.weight"].T + weights["1.bias"]).clip(min=0)
    outputs = hidden @ weights["2.weight"].T + weights["2.bias"]
    return outputs[:, :MOVE_COUNT], outputs[:, MOVE_COUNT:-1], outputs[:, -1]


def _shipped_weights() -> Mapping[str, Any]:
    weights, _ = load_arrays(shipped(KIND), KIND)
    return weights


@dataclass(frozen=True)
class LearnedReader(Simulator):
    """A group of learned readers. They take E-Z Reader's place, and so give the same tables.

    The inherited fields `parameters` and `variation` belong to E-Z Reader, and have no effect.
    """

    weights: Mapping[str, Any] = field(default_factory=_shipped_weights)

    def _readers_per_batch(self, passage: Passage, sentences: range) -> int:
        word_count = passage.bounds[sentences.stop] - passage.bounds[sentences.start]
        return max(1, 2 * WORDS_PER_BATCH // word_count)

    def _word_array(self, passage: Passage) -> np.ndarray:
        unused_values = [passage.predictability, passage.p_fail, passage.integration_time]
        if np.nansum(unused_values) > 0:
            warnings.warn("the learned reader uses only words' length and frequency", stacklevel=2)
        return word_features(passage)

    def _read(
        self, passage: Passage, words: np.ndarray, sentences: range, readers: np.ndarray
    ) -> Trials:
        sentence = np.repeat(sentences, len(readers))
        reader = np.tile(readers, len(sentences))
        eyes = Eyes(words, passage.bounds, sentence, self._traits(reader))
        # A trial's random numbers depend on one key, with the sentence in its upper 32 bits.
        sentence_in_text = passage.first_sentence + sentence
        trial_keys = (sentence_in_text + 1) * 2**32 + reader
        trial, position, duration = self._draw_fixations(eyes, trial_keys)

        fixation_counts = np.bincount(trial)
        first_fixations = fixation_counts.cumsum() - fixation_counts
        start_in_batch = duration.cumsum() - duration
        fixations = np.empty(len(trial), FIXATION)
        fixations["word"] = position
        fixations["x"] = passage.centres()[passage.bounds[sentence[trial]] + position]
        fixations["start"] = start_in_batch - start_in_batch[first_fixations][trial]
        fixations["duration"] = duration
        return Trials(sentence, reader, fixation_counts, fixations)

    def _traits(self, readers: np.ndarray) -> np.ndarray:
        """Draw each reader's traits from a normal distribution with the covariance of people's."""
        covariance_root = np.asarray(self.weights["traits"])
        trait_numbers = range(len(covariance_root))
        standard_normal = ndtri(_uniform(self.seed, readers[:, None], trait_numbers))
        return standard_normal @ covariance_root

    def _draw_fixations(
        self, eyes: Eyes, trial_keys: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Move all the eyes until they stop, and return each fixation's trial, word and duration.

        The result is in order of trial, and then of time.
        """
        weights = {name: np.asarray(value) for name, value in self.weights.items()}
        most_fixations = 10 + 5 * eyes.word_counts  # a trial that has not stopped by then is ended
        draw_numbers = [[0], [1]]  # as keys, these give a row of draws for moves and for durations
        trials = np.arange(len(trial_keys))
        fixations = []
        step = 0
        while len(trials):
            logits, mean_log_ms, log_sd = network(weights, eyes.inputs(trials))
            targets, is_possible = eyes.targets(trials)
            must_stop = step >= most_fixations[trials]
            is_possible[must_stop] = targets[must_stop] == STOP

            move_draws, duration_draws = _uniform(self.seed, step, draw_numbers, trial_keys[trials])
            moves = _choose_moves(logits, is_possible, move_draws)
            rows = np.arange(len(trials))
            if step > 0:  # the first move leads to the first fixation, and follows none
                log_ms = mean_log_ms[rows, moves] + np.exp(log_sd) * ndtri(duration_draws)
                durations = (USUAL_MS * np.exp(log_ms)).clip(SHORTEST_MS, LONGEST_MS).round()
                fixations.append((trials, eyes.position[trials], durations))
            trials = eyes.move(trials, targets[rows, moves])
            step += 1

        trial, position, duration = map(np.concatenate, zip(*fixations, strict=True))
        order = trial.argsort(kind="stable")
        return trial[order], position[order], duration[order]


def _choose_moves(logits: np.ndarray, is_possible: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Sample a possible move from each row's softmax, given a uniform draw for each row."""
    weights = np.exp(logits.clip(-40, 40)) * is_possible
    cumulative_weights = weights.cumsum(axis=1)
    thresholds = draws * cumulative_weights[:, -1]
    return (cumulative_weights < thresholds[:, None]).sum(axis=1)


def _uniform(*keys: Any) -> np.ndarray:
    """Return uniform numbers that depend on these keys alone, so that no trial depends on another.

    Each key is a whole number or an array of them, and the arrays are broadcast together.
    """
    state = np.zeros(1, np.uint64)
    for key in keys:
        # `py_func` is the function as it was before compiling, which also takes arrays.
        state = scramble.py_func(state + STREAM_STEP + np.asarray(key, np.uint64))
    top_52_bits = state >> np.uint64(12)
    return (top_52_bits + 0.5) / 2**52


def word_orders(
    sentences: Sequence[Sequence[str]], readers: int = 1, seed: int = 0
) -> list[list[np.ndarray]]:
    """Let learned readers read lists of words, and return the order in which they fixate them.

    Returns:
        For each sentence and each reader, the positions of the fixated words in the order of time.
    """
    orders = []
    for batch in LearnedReader(readers, seed).batches(Passage.of(sentences)):
        trial_ends = batch.fixation_counts.cumsum()
        orders += np.split(batch.fixations["word"].copy(), trial_ends[:-1])
    return [orders[first : first + readers] for first in range(0, len(orders), readers)]
