"""A reader learnt from people's fixations: a small network draws each move and each duration."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from scipy.special import ndtri

from gazenlp.reading import kernel
from gazenlp.reading.passage import Passage
from gazenlp.reading.scan_scores import USUAL_MS, Paths, flat, habits, simulated_paths
from gazenlp.reading.simulator import WORDS_A_BATCH, Simulator, Trials
from gazenlp.text.features import positions
from gazenlp.weights.checkpoint import load_arrays, shipped

KIND = "learned_reader"
WINDOW = np.arange(-2, 4)  # the words that the network sees, counted from the fixated one
STEPS = np.arange(-7, 8)  # in words; `Eyes.targets` adds three long moves, and stopping
MOVES = len(STEPS) + 4
STOP = -1000  # in place of the next word


def word_inputs(passage: Passage) -> np.ndarray:
    """For each word: 1, its length, its frequency, and whether punctuation follows it."""
    length = np.log(passage.length.clip(max=20) / 4) * 2
    frequency = np.log10(passage.frequency.clip(min=1)) / 1.5 - 2
    marked = [not word[-1:].isalnum() for word in passage.words]
    return np.column_stack([np.ones_like(length), length, frequency, marked])


class Eyes:
    """Many trials at once. In each, one reader's eye starts just before one sentence."""

    def __init__(
        self, words: np.ndarray, firsts: np.ndarray, sizes: np.ndarray, traits: np.ndarray
    ) -> None:
        """The page has a copy of each trial's words, between margins; column 0 counts fixations."""
        self.sizes, self.traits, places = sizes, traits, positions(sizes)
        self.origins = (sizes + len(WINDOW)).cumsum() - sizes
        self.page = np.zeros((self.origins[-1] + sizes[-1] + len(WINDOW), 1 + words.shape[1]), "f4")
        self.page[self.origins.repeat(sizes) + places, 1:] = words[firsts.repeat(sizes) + places]
        self.place, self.furthest = np.full((2, len(sizes)), -1)
        self.last_move, self.move_before = np.zeros((2, len(sizes)))

    def inputs(self, trials: np.ndarray) -> np.ndarray:
        """What the network knows: the words nearby, the path so far, and the reader's traits."""
        place, furthest = self.place[trials], self.furthest[trials]
        near = self.page.take((self.origins[trials] + place)[:, None] + WINDOW, axis=0)
        end = self.sizes[trials] - 1
        # Beyond four words from its edges, a long sentence is read as a short one is.
        edges = np.clip([place, end - place, end - furthest], -1, 4)
        path = np.clip(
            [furthest - place, self.last_move[trials], self.move_before[trials]], -10, 10
        )
        counts = np.arcsinh(np.vstack([edges, path], dtype="f4")).T
        return np.hstack([near.reshape(len(trials), -1), counts, self.traits[trials]], dtype="f4")

    def targets(self, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each of the MOVES leads, and whether it is possible."""
        place, furthest = self.place[trials, None], self.furthest[trials, None]
        first, stop = np.zeros_like(place), np.full_like(place, STOP)
        targets = np.hstack([place + STEPS, first, furthest, furthest + 1, stop])
        sizes = self.sizes[trials, None]
        possible = (targets >= 0) & (targets < sizes)
        possible[:, -1:] = (place >= 0) & (furthest + STEPS[-1] >= sizes)  # near the end
        return targets, possible

    def move(self, trials: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Returns the trials that go on."""
        trials, targets = trials[targets != STOP], targets[targets != STOP]
        self.move_before[trials] = self.last_move[trials]
        self.last_move[trials] = targets - self.place[trials]
        self.place[trials] = targets
        self.furthest[trials] = np.maximum(self.furthest[trials], targets)
        rows = self.origins[trials] + targets
        self.page[rows, 0] = np.minimum(self.page[rows, 0] + 1, 3)
        return trials


def network(weights: Mapping[str, Any], inputs: Any) -> tuple[Any, Any, Any]:
    """Each move's logit, the mean log duration before it, and ln of its SD. In NumPy or torch."""
    hidden = (inputs @ weights["0.weight"].T + weights["0.bias"]).clip(min=0)
    hidden = (hidden @ weights["1.weight"].T + weights["1.bias"]).clip(min=0)
    outputs = hidden @ weights["2.weight"].T + weights["2.bias"]
    return outputs[:, :MOVES], outputs[:, MOVES:-1], outputs[:, -1]


def examples(paths: Paths, passage: Passage) -> list[np.ndarray]:
    """For each step of these paths: inputs, possible moves, move and log duration; then `traits`.

    A reader's traits are their `habits`, less the mean reader's, in units of 10%.
    """
    text, reader, counts, places, durations = flat(paths)
    own = habits(paths, passage)[0].eval("duration = log(duration)")
    traits, ends = 10 * (own - own.mean()).fillna(0).to_numpy(), counts.cumsum()
    sizes, starts = np.diff(passage.bounds)[text], ends - counts + np.arange(len(ends))
    eyes = Eyes(word_inputs(passage), passage.bounds[text], sizes, traits[reader])
    following = np.insert(places, ends, STOP)
    log_ms = np.insert(np.log(durations.clip(50, 1000) / USUAL_MS), ends - counts, np.nan)
    trials, steps = np.arange(len(text)), list[list[np.ndarray]]()
    while len(trials):
        (targets, possible), now = eyes.targets(trials), starts[trials] + len(steps)
        move = abs(targets - following[now, None]).argmin(axis=1)  # the nearest that there is
        step = eyes.inputs(trials), possible, move, log_ms[now].astype("f4")
        steps.append([column[possible[range(len(move)), move]] for column in step])
        trials = eyes.move(trials, following[now])
    spread = np.linalg.cholesky(traits.T @ traits / len(traits) + 1e-9 * np.eye(4), upper=True)
    return [*map(np.concatenate, zip(*steps, strict=True)), spread]


def _chances(*keys: Any) -> np.ndarray:
    """Uniform numbers that depend on their keys alone, so that no trial depends on another."""
    state = np.zeros(1, np.uint64)
    for key in keys:
        state = kernel.scramble.py_func(state + kernel.GOLDEN + np.asarray(key, np.uint64))
    return ((state >> np.uint64(12)) + 0.5) / 2**52


@cache
def _shipped() -> dict[str, np.ndarray]:
    return load_arrays(shipped(KIND), KIND)[0]


@dataclass(frozen=True)
class LearnedReader(Simulator):
    """It takes E-Z Reader's place in the simulator, and so gives the same tables."""

    weights: Mapping[str, np.ndarray] = field(default_factory=_shipped)

    def _words(self, passage: Passage) -> np.ndarray:
        return word_inputs(passage)

    def _read(self, passage: Passage, words: np.ndarray, sentences: range) -> Iterator[Trials]:
        size = passage.bounds[sentences.stop] - passage.bounds[sentences.start]
        step, edges = max(1, 2 * WORDS_A_BATCH // size), np.append(0, passage.length + 1).cumsum()
        for first in range(0, self.readers, step):
            readers = np.arange(first, min(first + step, self.readers))
            sentence, reader = np.repeat(sentences, len(readers)), np.tile(readers, len(sentences))
            trial, place, duration = self._walk(passage, words, sentence, reader)
            counts = np.bincount(trial)
            ends, before = counts.cumsum(), duration.cumsum() - duration
            firsts = passage.bounds[sentence[trial]]
            x = (edges[firsts + place] + edges[firsts + place + 1] + 1) / 2 - edges[firsts]
            start = before - before[ends - counts][trial]
            fixations = np.rec.fromarrays([place, x, start, duration], kernel.FIXATION)
            batch = Trials(sentence, reader, ends - counts, ends, np.asarray(fixations))
            yield batch if self.regressions else batch.without_regressions()

    def _walk(
        self, passage: Passage, words: np.ndarray, sentence: np.ndarray, reader: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """The trial, word and duration of each fixation, trial by trial."""
        spread = self.weights["traits"]  # a square root of their covariance among people
        traits = ndtri(_chances(self.seed, reader[:, None], range(len(spread)))) @ spread
        eyes = Eyes(words, passage.bounds[sentence], np.diff(passage.bounds)[sentence], traits)
        keys = (passage.first_number + sentence + 1) * 2**32 + reader
        trials, steps = np.arange(len(reader)), list[tuple[np.ndarray, ...]]()
        while len(trials):
            logits, means, log_sd = network(self.weights, eyes.inputs(trials))
            targets, possible = eyes.targets(trials)
            tired = len(steps) >= 10 + 5 * eyes.sizes[trials]
            possible[tired] = targets[tired] == STOP
            chance, luck = _chances(self.seed, len(steps), [[0], [1]], keys[trials])
            odds = (np.exp(logits.clip(-40, 40)) * possible).cumsum(axis=1)
            chosen = np.arange(len(trials)), (odds < (chance * odds[:, -1])[:, None]).sum(axis=1)
            duration = USUAL_MS * np.exp(means[chosen] + np.exp(log_sd) * ndtri(luck))
            steps.append((trials, eyes.place[trials], duration.clip(20, 2000).round()))
            trials = eyes.move(trials, targets[chosen])
        trial, place, duration = map(np.concatenate, zip(*steps[1:], strict=True))
        order = trial.argsort(kind="stable")
        return trial[order], place[order], duration[order]


def word_orders(
    sentences: Sequence[Sequence[str]], readers: int = 1, seed: int = 0
) -> list[list[np.ndarray]]:
    """For each sentence and reader, the numbers of the fixated words in the order of time."""
    paths = simulated_paths(LearnedReader(readers, seed), Passage.of(sentences))
    return [[path.places for path in own.values()] for own in paths]
