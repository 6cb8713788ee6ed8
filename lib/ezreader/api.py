"""E-Z Reader for people: text or a word table in, a DataFrame out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ..data.settings import first_problem
from ..data.text import sentences_of
from ..errors import InputError
from .inputs import file_passages, frame_passage, text_passages
from .parameters import Parameters
from .passage import Passage
from .predictability import word_probabilities
from .simulator import Simulator, word_measures


def simulate(
    text: str | Path | pd.DataFrame,
    readers: int = 100,
    seed: int = 0,
    *,
    parameters: Parameters | Mapping[str, float] | None = None,
    language_model: str | None = None,
    reference: bool = False,
    regressions: bool = True,
    threads: int | None = None,
) -> pd.DataFrame:
    """Simulate readers with E-Z Reader 10.2, and return each word's mean measures.

    Args:
        text: Running text, the `Path` of a file, or a table with the columns `sentence`,
            `position`, `word` and optionally `length`, `frequency` and `predictability`.
        readers: How many times each sentence is read.
        seed: The same seed gives the same result, with any number of threads.
        parameters: Those that differ from the defaults, such as `{"alpha1": 104}`.
        language_model: The name of a causal language model to take predictability from.
        reference: Treat sentence ends as Reichle's program does: the last fixation is lost, the
            first and last word get no result, and a mean over no trials is 0.
        regressions: Whether to keep trials in which the eye goes back to an earlier word.
        threads: By default, one for each core.

    Returns:
        A row for each word: `sentence`, `position`, `word`; first fixation, single fixation, gaze
        and total durations in ms (`ffd`, `sfd`, `gd`, `tt`); the shares of trials with none, one
        or more first-pass fixations (`p_skip`, `p_one`, `p_multi`) and with any fixation
        (`p_fix`); and the mean number of fixations (`n_fix`).
    """
    simulator = Simulator(readers, seed, _parameters(parameters), reference)
    passages = predicted(_passages(text), language_model)
    tables = [measure(simulator, passage, regressions, threads) for passage in passages]
    return pd.concat(tables, ignore_index=True)


def scan_paths(
    text: str | Path | pd.DataFrame,
    readers: int = 1,
    seed: int = 0,
    *,
    parameters: Parameters | Mapping[str, float] | None = None,
    language_model: str | None = None,
    reference: bool = False,
) -> pd.DataFrame:
    """The single fixations behind `simulate`, which explains the arguments.

    Returns:
        A row for each fixation in order: `sentence`, `reader`, the `position` and `word` that it
        is on, `x` in characters from the blank before the sentence, `start` and `duration` in ms.
    """
    simulator = Simulator(readers, seed, _parameters(parameters), reference)
    tables = []
    for passage in predicted(_passages(text), language_model):
        words = np.array(passage.words, dtype=object)
        for first, trials in zip(passage.bounds[:-1], simulator.fixations(passage), strict=True):
            fixations = np.concatenate(trials)
            on = first + fixations["word"]
            table = {
                "sentence": passage.sentence[on],
                "reader": np.repeat(np.arange(readers), [len(trial) for trial in trials]),
                "position": passage.position[on],
                "word": words[on],
                **{name: fixations[name] for name in ("x", "start", "duration")},
            }
            tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def measure(
    simulator: Simulator, passage: Passage, regressions: bool = True, threads: int | None = None
) -> pd.DataFrame:
    measures = word_measures(simulator.sums(passage, regressions, threads))
    if simulator.reference:
        for values in measures.values():
            np.nan_to_num(values, copy=False)
            values[passage.bounds[:-1]] = values[passage.bounds[1:] - 1] = np.nan
    labels = {"sentence": passage.sentence, "position": passage.position, "word": passage.words}
    return pd.DataFrame(labels | measures)


def predicted(passages: Iterable[Passage], language_model: str | None) -> Iterator[Passage]:
    for passage in passages:
        if language_model:
            passage.predictability = word_probabilities(passage.sentences(), language_model)
        yield passage


def _passages(text: str | Path | pd.DataFrame) -> Iterable[Passage]:
    if isinstance(text, pd.DataFrame):
        return [frame_passage(text)]
    return file_passages(text) if isinstance(text, Path) else text_passages(sentences_of(text))


def _parameters(given: Parameters | Mapping[str, float] | None) -> Parameters:
    try:
        return Parameters.model_validate(dict(given or {}))
    except ValidationError as error:
        raise InputError(f"parameters: {first_problem(error)[1]}") from None
