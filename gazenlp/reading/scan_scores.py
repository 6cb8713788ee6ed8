"""How close generated scan paths are to people's. docs/scan-paths.md defines each score."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.spatial.distance import pdist, squareform

from gazenlp.errors import InputError
from gazenlp.reading.api import fixation_tables
from gazenlp.reading.inputs import table_passage
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import Simulator
from gazenlp.tables.columns import Layout, TableSource
from gazenlp.tables.fixations import read_recording
from gazenlp.tables.gaze import noted
from gazenlp.tables.measures import single_measures, trial_sums
from gazenlp.tables.recording import OFF_TEXT, Recording
from gazenlp.tables.words import read_words
from gazenlp.text.features import positions

TRIAL = ["sentence", "reader"]
READERS, MOST_READERS, RESAMPLES = 100, 1000, 400


def score_scan_paths(
    generated: TableSource | Mapping[str, TableSource],
    recorded: TableSource,
    words: TableSource | None = None,
    *,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Score generated scan paths against people's, on the texts that both read at least twice.

    Args:
        generated: Fixations, such as those of `scan_paths`; or several tables of them, by name.
        recorded: People's fixations, as `measures` takes them.
        words: The word table. Without it, the words are those that the fixations name.
        seed: That of the intervals, and of E-Z Reader's row.
        columns: What `recorded` and `words` call our columns, such as `{"text": "item"}`.
        encoding: That of the files.

    Returns:
        A row for each generator and yardstick. `order` and `time` are energy distances: 0 is best.
    """
    named = generated if isinstance(generated, Mapping) else {"generated": generated}
    layout, plain = Layout(columns or {}, encoding), Layout({}, encoding)
    sources = [(recorded, layout), *((source, plain) for source in named.values())]
    with noted() as left_out:
        if words is None:
            seen = [read_recording(s, None, own, left_out.copy()).words for s, own in sources]
            if not all("word" in own for own in seen):
                raise InputError("fixations without the column word need `words`, the word table")
            words = pd.concat(seen).astype({"text": str}).drop_duplicates(["text", "position"])
        listed = read_words(words, layout, alone=False)
        tables = [on_words(read_recording(s, listed, own, left_out)) for s, own in sources]
        counts = pd.concat([own.groupby("sentence")["reader"].nunique() for own in tables], axis=1)
        shared = counts.index[(counts > 1).all(axis=1)]
        if shared.empty or counts.max().max() > MOST_READERS:
            raise InputError(f"each table needs from 2 to {MOST_READERS} readers of the same text")
        left_out["texts with under two readers in some table"] = len(counts) - len(shared)
    people, *others = (own[own["sentence"].isin(shared)] for own in tables)
    passage, numbers = table_passage(listed, layout), listed.id_numbers("text")
    passage.sentence, passage.position = numbers, positions(np.diff(passage.bounds))
    return scores(dict(zip(named, others, strict=True)), people, passage, seed)


def on_words(recording: Recording) -> pd.DataFrame:
    """Its fixations on words, as all below takes them: with sentences and positions from 0."""
    trials = pd.DataFrame({"first": recording.text_starts, "reader": recording.readers})
    if len(again := trials["reader"][trials.duplicated()]):
        raise InputError(f"reader {again.iloc[0]} read a text twice; keep one of the readings")
    first, reader = (
        column.repeat(recording.fixation_counts).to_numpy() for _, column in trials.items()
    )
    table = {"sentence": recording.words["text"].factorize()[0][first], "reader": reader}
    table |= {"position": recording.fixated_words - first, "duration": recording.durations}
    return pd.DataFrame(table)[recording.fixated_words != OFF_TEXT]


def simulated(simulator: Simulator, passage: Passage) -> pd.DataFrame:
    return pd.concat(fixation_tables(simulator, [passage], carry=False))


def scores(
    generated: Mapping[str, pd.DataFrame], people: pd.DataFrame, passage: Passage, seed: int = 0
) -> pd.DataFrame:
    """A row for each generator, between those of the two yardsticks and those of the people."""
    once = passage.table()[["position"]].assign(sentence=passage.sentence, duration=200.0)
    tables = {"every word once": pd.concat(once.assign(reader=reader) for reader in (0, 1))}
    tables |= {"E-Z Reader": simulated(Simulator(READERS, seed), passage), **generated}
    read, second = people["sentence"], people["reader"].factorize()[0] % 2 == 1
    pairs = {name: (own[own["sentence"].isin(read)], people) for name, own in tables.items()}
    pairs["half of the people"] = people[second], people[~second]
    rows = {name: distances(*pair, passage, seed) for name, pair in pairs.items()}
    for name, (own, _) in (pairs | {"people": (people, people)}).items():
        readers, effects = habits(own, passage)
        means, spreads = readers.mean(), readers.std().add_suffix("_sd")
        rows[name] = {**rows.get(name, {}), **means, **effects, **spreads}
    return pd.DataFrame(rows).T


def habits(fixations: pd.DataFrame, passage: Passage) -> tuple[pd.DataFrame, dict[str, float]]:
    """Each reader's rates and mean duration; and the effects of length and frequency on gaze."""
    trials = fixations.groupby(TRIAL, sort=False)
    sentence, reader, counts = (own.to_numpy() for _, own in trials.size().reset_index().items())
    places, durations = (fixations[name].to_numpy(copy=True) for name in ("position", "duration"))
    sizes, moves = np.diff(passage.bounds)[sentence], trials["position"].diff().to_numpy()
    words = single_measures(trial_sums(places, durations, counts, sizes))
    kinds = pd.DataFrame({"refixations": moves == 0, "regressions": moves < 0}, dtype=float)
    kinds[np.isnan(moves)] = np.nan  # a trial's first fixation follows no move
    readers = kinds.assign(duration=durations).groupby(reader.repeat(counts)).mean()
    readers.insert(0, "skips", pd.Series(words["skip"]).groupby(reader.repeat(sizes)).mean())
    read = words["skip"] == 0
    rows = (passage.bounds[sentence].repeat(sizes) + positions(sizes))[read]
    causes = [np.ones(len(rows)), passage.length[rows], np.log10(passage.frequency[rows])]
    slopes, _, rank, _ = np.linalg.lstsq(np.column_stack(causes), words["gd"][read])
    _, length, frequency = slopes if rank == len(causes) else np.full(3, np.nan)
    return readers, {"length_effect": length, "frequency_effect": frequency}


def distances(
    generated: pd.DataFrame, people: pd.DataFrame, passage: Passage, seed: int = 0
) -> dict[str, float]:
    """The intervals come from weighing texts and readers at random (Rubin's bootstrap)."""
    both = pd.concat([generated.assign(human=False), people.assign(human=True)])
    trials = both.groupby(["human", *TRIAL], sort=False)[["position", "duration"]].agg(list)
    trials = trials.reset_index().assign(reader=trials.index.droplevel("sentence").factorize()[0])
    random, sizes, by_text = np.random.default_rng(seed), np.diff(passage.bounds), []
    weights = _weights(trials["reader"].nunique(), random)
    for sentence, own in trials.groupby("sentence"):
        if 1 < own["human"].sum() < len(own) - 1:  # each side needs a pair
            orders, size = own["position"].tolist(), sizes[sentence]
            times = list(map(np.bincount, orders, own["duration"], [size] * len(own)))
            edits = cdist(orders, orders, scorer=Levenshtein.normalized_distance)
            apart = np.array([edits, squareform(pdist(times)) / np.sqrt(size)])
            theirs = weights[:, own["reader"]] * own["human"].to_numpy()
            ours = weights[:, own["reader"]] - theirs
            between = _mean(apart, ours, theirs)
            energy = 2 * between - _mean(apart, ours, ours) - _mean(apart, theirs, theirs)
            by_text.append([*energy, between[0]])
    found, texts = {"texts": float(len(by_text))}, _weights(len(by_text), random).T
    for number, name in enumerate(["order", "time", "edit_distance"] if by_text else []):
        value, *resampled = np.average(np.array(by_text)[:, number], axis=0, weights=texts)
        margin = 1.96 * np.std(resampled)
        found |= {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}
    return found


def _weights(count: int, random: np.random.Generator) -> np.ndarray:
    """A row for each resample. Row 0 weighs all alike, and so gives the estimate."""
    return np.vstack([np.ones(count), random.exponential(size=(RESAMPLES, count))])


def _mean(apart: np.ndarray, left: np.ndarray, right: np.ndarray) -> Any:
    """Over the pairs of two different paths, for each row of the paths' weights."""
    pairs = left.sum(axis=1) * right.sum(axis=1) - (left * right).sum(axis=1)
    return (left @ apart * right).sum(axis=-1) / pairs
