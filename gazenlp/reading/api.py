"""E-Z Reader for people: text or a word table in, a DataFrame out."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from gazenlp.reading.inputs import file_passages, table_passage, text_passages
from gazenlp.reading.parameters import Given, parameters_of
from gazenlp.reading.passage import Passage
from gazenlp.reading.recording import Recording, carried, regions_of
from gazenlp.reading.simulator import VARIATION, Simulator, word_measures
from gazenlp.tables.columns import Layout
from gazenlp.text.predictability import word_probabilities
from gazenlp.text.sentences import sentences_of

Text: TypeAlias = str | Path | pd.DataFrame


def simulate(
    text: Text,
    readers: int = 100,
    seed: int = 0,
    *,
    parameters: Given = None,
    language_model: str | None = None,
    reference: bool = False,
    regressions: bool = True,
    variation: bool | float = False,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Simulate readers with E-Z Reader 10.2, and return each word's mean measures.

    Args:
        text: Running text, the `Path` of a file, or a table with the columns `sentence`,
            `position`, `word` and optionally `length`, `frequency`, `predictability`, `p_fail`
            and `integration_time`.
        readers: How many times each sentence is read.
        seed: The same seed gives the same result, with any number of threads.
        parameters: Those that differ from the defaults, such as `{"alpha1": 104}`; or the name of
            a preset, `"provo"` or `"geco"`; or a YAML file.
        language_model: The name of a causal language model to take predictability from.
        reference: Do as Reichle's program does: the last fixation is lost, the first and last word
            get no result, a mean over no trials is 0, and a gaze goes on after a regression.
        regressions: Whether to keep trials in which the eye goes back to an earlier word.
        variation: Whether readers differ in speed as Provo's do; or the SD of the logarithm of
            their time to recognise a word.
        columns: What the table calls our columns, such as `{"predictability": "cloze"}`.
        threads: By default, one for each core.

    Returns:
        A row for each word: `sentence`, `position`, `word`; first fixation, single fixation, gaze
        and total durations in ms (`ffd`, `sfd`, `gd`, `tt`); the shares of trials with none, one
        or more first-pass fixations (`p_skip`, `p_one`, `p_multi`) and with any fixation
        (`p_fix`); and the mean number of fixations (`n_fix`).
    """
    simulator = simulator_of(readers, seed, parameters, reference, regressions, variation)
    passages = predicted(_passages(text, columns), language_model)
    return pd.concat(mean_tables(simulator, passages, threads), ignore_index=True)


def trials(
    text: Text,
    readers: int = 100,
    seed: int = 0,
    *,
    regions: bool = False,
    parameters: Given = None,
    language_model: str | None = None,
    reference: bool = False,
    regressions: bool = True,
    variation: bool | float = False,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Each reader's own measures in the trials behind `simulate`, which explains the arguments.

    Returns:
        The rows of `measures`, with each sentence as a `text` and the word table's other columns.
        With `regions`, they are of each run of words with one value in the column `region`.
    """
    simulator = simulator_of(readers, seed, parameters, reference, regressions, variation)
    passages = predicted(_passages(text, columns, carry=True), language_model)
    return pd.concat(trial_tables(simulator, passages, regions), ignore_index=True)


def scan_paths(
    text: Text,
    readers: int = 1,
    seed: int = 0,
    *,
    carry: bool = False,
    parameters: Given = None,
    language_model: str | None = None,
    reference: bool = False,
    regressions: bool = True,
    variation: bool | float = False,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The single fixations behind `simulate`, which explains the arguments.

    Returns:
        A row for each fixation in order: `sentence`, `reader`, the `position` and `word` that it
        is on, `x` in characters from the blank before the sentence, `start` and `duration` in ms;
        and with `carry`, the word table's other columns.
    """
    simulator = simulator_of(readers, seed, parameters, reference, regressions, variation)
    passages = predicted(_passages(text, columns, carry), language_model)
    return pd.concat(fixation_tables(simulator, passages, carry), ignore_index=True)


def simulator_of(
    readers: int, seed: int, parameters: Given, reference: bool, regressions: bool, variation: float
) -> Simulator:
    size = VARIATION if variation is True else variation
    return Simulator(readers, seed, parameters_of(parameters), reference, regressions, size)


def mean_tables(
    simulator: Simulator, passages: Iterable[Passage], threads: int | None
) -> Iterator[pd.DataFrame]:
    for passage in passages:
        measures = word_measures(simulator.sums(passage, threads))
        if simulator.reference:
            for values in measures.values():
                np.nan_to_num(values, copy=False)
                values[passage.bounds[:-1]] = values[passage.bounds[1:] - 1] = np.nan
        labels = {"sentence": passage.sentence, "position": passage.position, "word": passage.words}
        yield pd.DataFrame(labels | measures)


def trial_tables(
    simulator: Simulator, passages: Iterable[Passage], regions: bool
) -> Iterator[pd.DataFrame]:
    for passage in passages:
        words = passage.table()
        units = regions_of(words) if regions else None
        for recording, _ in _recordings(simulator, passage, words):
            chosen = recording.in_regions(*units) if units else recording
            yield chosen.measures(simulator.reference)


def fixation_tables(
    simulator: Simulator, passages: Iterable[Passage], carry: bool
) -> Iterator[pd.DataFrame]:
    for passage in passages:
        words = passage.table()
        others = words.drop(columns=["text", "position", "word", "sentence"], errors="ignore")
        for recording, fixations in _recordings(simulator, passage, words):
            table = {
                "sentence": passage.sentence[recording.rows],
                "reader": recording.readers.repeat(recording.counts),
                **carried(words[["position", "word"]], recording.rows),
                **{name: fixations[name] for name in ("x", "start", "duration")},
            }
            yield pd.DataFrame(table | (carried(others, recording.rows, table) if carry else {}))


def _recordings(
    simulator: Simulator, passage: Passage, words: pd.DataFrame
) -> Iterator[tuple[Recording, np.ndarray]]:
    for sentence, reader, starts, ends, fixations in simulator.batches(passage):
        firsts, counts = passage.bounds[sentence], ends - starts
        sizes, rows = (
            passage.bounds[sentence + 1] - firsts,
            firsts.repeat(counts) + fixations["word"],
        )
        durations = fixations["duration"].copy()
        yield Recording(words, reader, firsts, sizes, counts, rows, durations), fixations


def predicted(passages: Iterable[Passage], language_model: str | None) -> Iterator[Passage]:
    for passage in passages:
        if language_model:
            passage.predictability = word_probabilities(passage.sentences(), language_model)
        yield passage


def _passages(
    text: Text, columns: Mapping[str, str] | None, carry: bool = False
) -> Iterable[Passage]:
    if isinstance(text, pd.DataFrame):
        return [table_passage(text, Layout(columns), carry)]
    if isinstance(text, Path):
        return file_passages(text, layout=Layout(columns), carry=carry)
    return text_passages(sentences_of(text))
