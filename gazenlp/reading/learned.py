"""A reader learnt from people's fixations: a small network draws each move and each duration."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gazenlp.reading import kernel
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import WORDS_A_BATCH, Simulator, Trials
from gazenlp.text.features import positions
from gazenlp.weights.checkpoint import load_arrays, shipped

KIND = "learned_reader"
WINDOW = np.arange(-2, 4)  # the words that the network sees, counted from the fixated one
STEPS = np.arange(-7, 8)  # in words; `Eyes.targets` adds three long moves, and stopping
MOVES = len(STEPS) + 4
STOP = -1000  # in place of the next word
USUAL_MS = 200  # the network's log durations are ln(duration / USUAL_MS)


def word_inputs(passage: Passage) -> np.ndarray:
    """For each word: 1, its length, its frequency, and whether punctuation follows it."""
    length = np.log(passage.length.clip(max=20) / 4) * 2
    frequency = np.log10(passage.frequency.clip(min=1)) / 1.5 - 2
    marked = [not word[-1:].isalnum() for word in passage.words]
    return np.column_stack([np.ones_like(length), length, frequency, marked])


class Eyes:
    """Many trials at once. In each, one reader's eye starts just before one sentence."""

    def __init__(self, words: np.ndarray, bounds: np.ndarray, sentences: Any, traits: Any) -> None:
        """The page has a copy of each trial's words, between margins; column 0 counts fixations."""
        firsts, sizes = bounds[sentences], np.diff(bounds)[sentences]
        self.sizes, self.traits, places = sizes, traits, positions(sizes)
        self.origins = (sizes + len(WINDOW)).cumsum() - sizes
        self.page = np.zeros((self.origins[-1] + sizes[-1] + len(WINDOW), 1 + words.shape[1]), "f4")
        self.page[self.origins.repeat(sizes) + places, 1:] = words[firsts.repeat(sizes) + places]
        self.place, self.furthest = np.full((2, len(sizes)), -1)
        self.last_moves = np.zeros((2, len(sizes)))

    def inputs(self, trials: np.ndarray) -> np.ndarray:
        """What the network knows: the words nearby, the path so far, and the reader's traits."""
        place, furthest, end = self.place[trials], self.furthest[trials], self.sizes[trials] - 1
        near = self.page.take((self.origins[trials] + place)[:, None] + WINDOW, axis=0)
        # Beyond four words from its edges, a long sentence is read as a short one is.
        edges = np.clip([place, end - place, end - furthest], -1, 4)
        path = np.clip([furthest - place, *self.last_moves[:, trials]], -10, 10)
        counts = np.arcsinh(np.vstack([edges, path], dtype="f4")).T
        return np.hstack([near.reshape(len(trials), -1), counts, self.traits[trials]], dtype="f4")

    def targets(self, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each of the MOVES leads, and whether it is possible."""
        place, furthest = self.place[trials, None], self.furthest[trials, None]
        sizes, first = self.sizes[trials, None], np.zeros_like(place)
        targets = np.hstack([place + STEPS, first, furthest, furthest + 1, first + STOP])
        possible = (targets >= 0) & (targets < sizes)
        possible[:, -1:] = (place >= 0) & (furthest + STEPS[-1] >= sizes)  # near the end
        return targets, possible

    def move(self, trials: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Returns the trials that go on."""
        trials, targets = trials[targets != STOP], targets[targets != STOP]
        self.last_moves[:, trials] = targets - self.place[trials], self.last_moves[0, trials]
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


def examples(fixations: pd.DataFrame, passage: Passage, traits: pd.DataFrame) -> list[np.ndarray]:
    """For each step of these paths: the inputs, the possible moves, the move, the log duration."""
    paths = fixations.groupby(["sentence", "reader"], sort=False).size().reset_index(name="count")
    own, counts = traits.loc[paths["reader"]].to_numpy(), paths["count"].to_numpy()
    eyes, ends = Eyes(word_inputs(passage), passage.bounds, paths["sentence"], own), counts.cumsum()
    following = np.insert(fixations["position"].to_numpy(), ends, STOP)
    log_ms = np.log(fixations["duration"].to_numpy().clip(50, 1000) / USUAL_MS)
    log_ms = np.insert(log_ms, ends - counts, np.nan)  # a trial's first step follows no fixation
    trials, steps = np.arange(len(paths)), list[list[np.ndarray]]()
    starts = ends - counts + trials
    while len(trials):
        (targets, possible), now = eyes.targets(trials), starts[trials] + len(steps)
        move = abs(targets - following[now, None]).argmin(axis=1)  # the nearest that there is
        step = eyes.inputs(trials), possible, move, log_ms[now].astype("f4")
        steps.append([column[possible[range(len(move)), move]] for column in step])
        trials = eyes.move(trials, following[now])
    return list(map(np.concatenate, zip(*steps, strict=True)))


def _chances(*keys: Any) -> np.ndarray:
    """Uniform numbers that depend on their keys alone, so that no trial depends on another."""
    state = np.zeros(1, np.uint64)
    for key in keys:
        state = kernel.scramble.py_func(state + kernel.GOLDEN + np.asarray(key, np.uint64))
    return ((state >> np.uint64(12)) + 0.5) / 2**52


@dataclass(frozen=True)
class LearnedReader(Simulator):
    """It takes E-Z Reader's place in the simulator, and so gives the same tables."""

    weights: Mapping[str, Any] = field(default_factory=lambda: load_arrays(shipped(KIND), KIND)[0])

    def _words(self, passage: Passage) -> np.ndarray:
        if np.nansum([passage.predictability, passage.p_fail, passage.integration_time]):
            warnings.warn("the learned reader uses only words' length and frequency", stacklevel=2)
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

    def _walk(self, passage: Passage, words: Any, sentence: Any, reader: Any) -> list[np.ndarray]:
        """The trial, word and duration of each fixation, trial by trial."""
        weights = {name: np.asarray(value) for name, value in self.weights.items()}
        spread = weights["traits"]  # a square root of their covariance among people
        traits = ndtri(_chances(self.seed, reader[:, None], range(len(spread)))) @ spread
        eyes = Eyes(words, passage.bounds, sentence, traits)
        keys = (passage.first_number + sentence + 1) * 2**32 + reader
        trials, steps = np.arange(len(reader)), list[tuple[np.ndarray, ...]]()
        while len(trials):
            logits, means, log_sd = network(weights, eyes.inputs(trials))
            targets, possible = eyes.targets(trials)
            tired = len(steps) >= 10 + 5 * eyes.sizes[trials]
            possible[tired] = targets[tired] == STOP
            chance, luck = _chances(self.seed, len(steps), [[0], [1]], keys[trials])
            odds = (np.exp(logits.clip(-40, 40)) * possible).cumsum(axis=1)
            chosen = np.arange(len(trials)), (odds < (chance * odds[:, -1])[:, None]).sum(axis=1)
            duration = USUAL_MS * np.exp(means[chosen] + np.exp(log_sd) * ndtri(luck))
            steps.append((trials, eyes.place[trials], duration.clip(20, 2000).round()))
            trials = eyes.move(trials, targets[chosen])
        columns = list(map(np.concatenate, zip(*steps[1:], strict=True)))
        order = columns[0].argsort(kind="stable")
        return [column[order] for column in columns]


def word_orders(
    sentences: Sequence[Sequence[str]], readers: int = 1, seed: int = 0
) -> list[list[np.ndarray]]:
    """For each sentence and reader, the numbers of the fixated words in the order of time."""
    batches = LearnedReader(readers, seed).batches(Passage.of(sentences))
    orders = [order for b in batches for order in np.split(b.fixations["word"].copy(), b.ends[:-1])]
    return [orders[first : first + readers] for first in range(0, len(orders), readers)]
