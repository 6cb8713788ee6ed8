"""E-Z Reader for people: text or a word table in, a DataFrame out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.progress import progress_bar
from gazenlp.reading.inputs import passages_of
from gazenlp.reading.parameters import Given, parameters_of
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import VARIATION, Simulator, word_measures
from gazenlp.tables.columns import Layout
from gazenlp.tables.measures import carried, check_size, measure_table
from gazenlp.tables.recording import Recording, regions_of
from gazenlp.tables.texts import AnyText
from gazenlp.text.surprisal import word_probabilities


def simulate(
    text: AnyText,
    readers: int = 100,
    seed: int = 0,
    *,
    model: str = "ezreader",
    parameters: Given = None,
    language: str = "en",
    language_model: str | None = None,
    reference: bool = False,
    regressions: bool = True,
    variation: bool | float = False,
    columns: Mapping[str, str] | None = None,
    lines: bool = False,
    threads: int | None = None,
) -> pd.DataFrame:
    """Simulate readers with E-Z Reader 10.2, and return each word's mean measures.

    Args:
        text: Running text, a list of sentences, the `Path` of a file, or a table with the columns
            `sentence`, `position`, `word` and optionally `length`, `frequency`, `predictability`,
            `p_fail` and `integration_time`.
        readers: How many times each sentence is read.
        seed: The same seed gives the same result, with any number of threads.
        model: Or `"learned"`, for a reader learnt from people's scan paths.
        parameters: Those that differ from the defaults, such as `{"alpha1": 104}`; or the name of
            a preset, `"provo"` or `"geco"`; or a YAML file.
        language: That of the words' frequencies, such as `"de"`.
        language_model: The name of a causal language model to take predictability from.
        reference: Do as Reichle's program does: the last fixation is lost, the first and last word
            get no result, a mean over no trials is 0, and a gaze goes on after a regression.
        regressions: Whether to keep trials in which the eye goes back to an earlier word.
        variation: Whether readers differ in speed as Provo's do; or the SD of the logarithm of
            their time to recognise a word.
        columns: What the table calls our columns, such as `{"predictability": "cloze"}`.
        lines: Take each line, or each string of a list, as one sentence.
        threads: By default, one for each core.

    Returns:
        A row for each word: `sentence`, `position`, `word`; the mean durations `ffd`, `sfd`, `gd`,
        `tt` and `go_past` in ms; the shares `p_skip`, `p_one`, `p_multi`, `p_fix`,
        `p_regression_out` and `p_regression_in`; `n_fix`; and the word table's other columns.
        `tt` leaves out the readers who never fixated the word, whom `trials` gives a `tt` of 0.
    """
    simulator = simulator_of(model, readers, seed, parameters, reference, regressions, variation)
    passages = passages_of(text, Layout(columns), lines, language)
    passages = predicted(passages, language_model, model)
    return pd.concat(mean_tables(simulator, passages, threads), ignore_index=True)


def trials(
    text: AnyText,
    readers: int = 100,
    seed: int = 0,
    *,
    regions: bool = False,
    model: str = "ezreader",
    parameters: Given = None,
    language: str = "en",
    language_model: str | None = None,
    reference: bool = False,
    regressions: bool = True,
    variation: bool | float = False,
    columns: Mapping[str, str] | None = None,
    lines: bool = False,
) -> pd.DataFrame:
    """Each reader's own measures in the trials behind `simulate`, which explains the arguments.

    Returns:
        The rows of `measures`, with each sentence as a `text` and the word table's other columns.
        With `regions`, they are of each run of words with one value in the column `region`.
    """
    simulator = simulator_of(model, readers, seed, parameters, reference, regressions, variation)
    passages = _held(passages_of(text, Layout(columns), lines, language), readers)
    passages = predicted(passages, language_model, model)
    return pd.concat(trial_tables(simulator, passages, regions), ignore_index=True)


def scan_paths(
    text: AnyText,
    readers: int = 1,
    seed: int = 0,
    *,
    carry: bool = False,
    model: str = "ezreader",
    parameters: Given = None,
    language: str = "en",
    language_model: str | None = None,
    reference: bool = False,
    regressions: bool = True,
    variation: bool | float = False,
    columns: Mapping[str, str] | None = None,
    lines: bool = False,
) -> pd.DataFrame:
    """The single fixations behind `simulate`, which explains the arguments.

    Returns:
        A row for each fixation in order: `sentence`, `reader`, the `position` and `word` that it
        is on, `x` in characters from the blank before the sentence, `start` and `duration` in ms;
        and with `carry`, the word table's other columns.
    """
    simulator = simulator_of(model, readers, seed, parameters, reference, regressions, variation)
    passages = _held(passages_of(text, Layout(columns), lines, language), readers)
    passages = predicted(passages, language_model, model)
    return pd.concat(fixation_tables(simulator, passages, carry), ignore_index=True)


def simulator_of(
    model: str,
    readers: int,
    seed: int,
    parameters: Given,
    reference: bool,
    regressions: bool,
    variation: float,
) -> Simulator:
    if model == "ezreader":
        size = VARIATION if variation is True else variation
        return Simulator(readers, seed, parameters_of(parameters), reference, regressions, size)
    if model != "learned":
        raise InputError(f"model must be ezreader or learned, not {model!r}")
    if parameters or reference or (variation and variation is not True):  # its readers do differ
        raise InputError("parameters, reference and a size of variation are for E-Z Reader alone")
    from gazenlp.reading.learned import LearnedReader

    return LearnedReader(readers, seed, regressions=regressions)


def mean_tables(
    simulator: Simulator, passages: Iterable[Passage], threads: int | None
) -> Iterator[pd.DataFrame]:
    for passage in passages:
        with _bar(simulator, passage) as bar:
            measures = word_measures(simulator.sums(passage, threads, bar))
        if simulator.reference:
            for values in measures.values():
                np.nan_to_num(values, copy=False)
                values[passage.bounds[:-1]] = values[passage.bounds[1:] - 1] = np.nan
        labels = {"sentence": passage.sentence, "position": passage.position, "word": passage.words}
        yield _with_others(labels | measures, passage, np.arange(len(passage.words)))


def trial_tables(
    simulator: Simulator, passages: Iterable[Passage], regions: bool
) -> Iterator[pd.DataFrame]:
    for passage in passages:
        units = regions_of(passage.table()) if regions else None
        for recording in _recordings(simulator, passage):
            chosen = recording.in_regions(units) if units else recording
            yield measure_table(chosen, simulator.reference)


def fixation_tables(
    simulator: Simulator, passages: Iterable[Passage], carry: bool
) -> Iterator[pd.DataFrame]:
    for passage in passages:
        for recording in _recordings(simulator, passage):
            table = {
                "sentence": passage.sentence[recording.fixated_words],
                "reader": recording.readers.repeat(recording.fixation_counts),
                **carried(recording.words[["position", "word"]], recording.fixated_words),
                **recording.coordinates,
                "duration": recording.durations,
            }
            yield (
                _with_others(table, passage, recording.fixated_words)
                if carry
                else pd.DataFrame(table)
            )


def _with_others(table: dict[str, Any], passage: Passage, rows: np.ndarray) -> pd.DataFrame:
    others = pd.DataFrame() if passage.others is None else passage.others
    if np.array_equal(others.get("sentence"), passage.sentence):
        others = others.drop(columns="sentence")
    return pd.DataFrame(table | carried(others, rows, table))


def _recordings(simulator: Simulator, passage: Passage) -> Iterator[Recording]:
    words, sizes = passage.table(), np.diff(passage.bounds)
    with _bar(simulator, passage) as bar:
        for sentence, reader, starts, ends, fixations in simulator.batches(passage):
            firsts, counts = passage.bounds[sentence], ends - starts
            rows, durations = firsts.repeat(counts) + fixations["word"], fixations["duration"]
            recording = Recording(words, reader, firsts, sizes[sentence], counts, rows, durations)
            recording.coordinates = {"x": fixations["x"], "start": fixations["start"]}
            yield recording
            bar.update(len(sentence))


def _bar(simulator: Simulator, passage: Passage) -> Any:
    total = simulator.readers * (len(passage.bounds) - 1)
    return progress_bar(desc="simulating", total=total, unit=" trials", delay=1, disable=None)


def predicted(
    passages: Iterable[Passage], language_model: str | None, model: str = "ezreader"
) -> Iterator[Passage]:
    if language_model and model != "ezreader":
        raise InputError("a language model's predictability is for E-Z Reader alone")
    for passage in passages:
        if language_model:
            passage.predictability = word_probabilities(passage.sentences(), language_model)
        yield passage


def _held(passages: Iterable[Passage], readers: int) -> Iterable[Passage]:
    """Those of a result that has a row or so for each reader and word."""
    passages = list(passages)
    check_size(readers * sum(len(passage.words) for passage in passages))
    return passages
