"""How close generated scan paths are to people's. docs/scan-paths.md defines each score."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.spatial.distance import pdist, squareform

from gazenlp.reading.measures import OFF_TEXT, reading_sums, single_measures
from gazenlp.reading.passage import Passage
from gazenlp.reading.recording import Recording
from gazenlp.reading.simulator import Simulator
from gazenlp.text.features import positions

RESAMPLES = 400
USUAL_MS = 200.0  # of a fixation


class ScanPath(NamedTuple):
    places: np.ndarray  # of the fixated words in their text, from 0
    durations: np.ndarray


Paths: TypeAlias = Sequence[Mapping[Hashable, ScanPath]]  # for each text, each reader's


def simulated_paths(simulator: Simulator, passage: Passage) -> Paths:
    paths: list[dict[Hashable, ScanPath]] = [{} for _ in passage.bounds[1:]]
    for *trials, fixations in simulator.batches(passage):
        places, durations = fixations["word"].copy(), fixations["duration"].copy()
        for text, reader, start, end in zip(*trials, strict=True):
            paths[text][reader] = ScanPath(places[start:end], durations[start:end])
    return paths


def recorded_paths(recording: Recording, left_out: Counter[str]) -> Paths:
    bounds = np.flatnonzero(~recording.words["text"].duplicated())
    paths: list[dict[Hashable, ScanPath]] = [{} for _ in bounds]
    fixations = np.split(np.arange(len(recording.rows)), recording.counts.cumsum()[:-1])
    for reader, first, own in zip(recording.readers, recording.firsts, fixations, strict=True):
        readers, on = paths[bounds.searchsorted(first)], own[recording.rows[own] != OFF_TEXT]
        left_out["readings of a text that their reader had read before"] += reader in readers
        readers.setdefault(reader, ScanPath(recording.rows[on] - first, recording.durations[on]))
    return paths


def flat(paths: Paths) -> tuple[np.ndarray, ...]:
    """Each trial's text, reader (numbered) and count of fixations; all places and durations."""
    text = np.arange(len(paths)).repeat([len(own) for own in paths])
    reader = pd.factorize(pd.Series([reader for own in paths for reader in own]))[0]
    places, durations = zip(*(path for own in paths for path in own.values()), strict=True)
    counts = np.array([len(own) for own in places])
    return text, reader, counts, np.concatenate(places), np.concatenate(durations, dtype=float)


def habits(paths: Paths, passage: Passage) -> tuple[pd.DataFrame, dict[str, float]]:
    """Each reader's rates and mean duration; and the effects of length and frequency on gaze."""
    text, reader, counts, places, durations = flat(paths)
    sizes = np.diff(passage.bounds)[text]
    words = single_measures(reading_sums(places, durations, counts, sizes))
    moves = pd.Series(np.diff(places, prepend=0)).where(positions(counts) > 0)
    kinds = {"refixations": moves == 0, "regressions": moves < 0}
    fixations = pd.DataFrame(kinds, dtype=float).where(moves.notna()).assign(duration=durations)
    readers = fixations.groupby(reader.repeat(counts)).mean()
    readers.insert(0, "skips", pd.Series(words["skip"]).groupby(reader.repeat(sizes)).mean())
    read = words["skip"] == 0
    rows = (passage.bounds[text].repeat(sizes) + positions(sizes))[read]
    causes = [np.ones(len(rows)), passage.length[rows], np.log10(passage.frequency[rows])]
    slopes, _, rank, _ = np.linalg.lstsq(np.column_stack(causes), words["gd"][read])
    _, length, frequency = slopes if rank == len(causes) else np.full(3, np.nan)
    return readers, {"length_effect": length, "frequency_effect": frequency}


def _distances(paths: Sequence[ScanPath], size: int) -> np.ndarray:
    """Between each two paths: in the order of words, and in the ms spent on a word."""
    orders = [path.places.tolist() for path in paths]
    times = [np.bincount(path.places, path.durations, size) for path in paths]
    edits = cdist(orders, orders, scorer=Levenshtein.normalized_distance)
    return np.array([edits, squareform(pdist(times)) / np.sqrt(size)])


def _mean(distances: np.ndarray, left: np.ndarray, right: np.ndarray) -> Any:
    """Over pairs of two different paths, for each row of the paths' weights."""
    pairs = left.sum(axis=1) * right.sum(axis=1) - (left * right).sum(axis=1)
    return (left @ distances * right).sum(axis=-1) / pairs


def distances(generated: Paths, people: Paths, passage: Passage, seed: int) -> dict[str, float]:
    """The intervals come from weighing texts and readers at random (Rubin's bootstrap)."""
    random, sides = np.random.default_rng(seed), [flat(generated)[:2], flat(people)[:2]]

    def drawn(count: int) -> np.ndarray:  # row 0 weighs all alike, and gives the estimate
        return np.vstack([np.ones(count), random.exponential(size=(RESAMPLES, count))])

    weights, by_text = [drawn(reader.max() + 1) for _, reader in sides], []
    for number, size in enumerate(np.diff(passage.bounds)):
        ours, theirs = (w[:, r[t == number]] for w, (t, r) in zip(weights, sides, strict=True))
        if min(ours.shape[1], theirs.shape[1]) > 1:
            both = _distances([*generated[number].values(), *people[number].values()], size)
            ours, theirs = np.hstack([ours, 0 * theirs]), np.hstack([0 * ours, theirs])
            between = _mean(both, ours, theirs)
            energy = 2 * between - _mean(both, ours, ours) - _mean(both, theirs, theirs)
            by_text.append([*energy, between[0]])
    if not by_text:
        return {}
    texts, scores = drawn(len(by_text)).T, {"texts": float(len(by_text))}
    means = (np.array(by_text) * texts[:, None]).sum(axis=0) / texts.sum(axis=0)
    for name, values in zip(["order", "time", "edit_distance"], means, strict=True):
        value, margin = values[0], 1.96 * values[1:].std()
        scores |= {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}
    return scores


def score_paths(
    generated: Mapping[str, Paths], people: Paths, passage: Passage, seed: int = 0
) -> pd.DataFrame:
    """A row for each generator."""
    rows = {}
    for name, paths in generated.items():
        readers, effects = habits(paths, passage)
        spread = readers.std().add_suffix("_sd")
        rows[name] = {
            **distances(paths, people, passage, seed),
            **readers.mean(),
            **effects,
            **spread,
        }
    return pd.DataFrame.from_dict(rows, orient="index")
