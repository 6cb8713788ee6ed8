"""Recorded eye movements: their measures, and E-Z Reader fitted to them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.predict.predictors import predictors as word_predictors
from gazenlp.reading.cleaning import Cleaning
from gazenlp.reading.fitting import Fit, Observations, fitted
from gazenlp.reading.inputs import passage_of
from gazenlp.reading.parameters import Given, parameters_of
from gazenlp.tables.columns import Layout, Quotes, TableSource
from gazenlp.tables.fixations import read_recording
from gazenlp.tables.gaze import noted, read_gaze
from gazenlp.tables.measures import measure_table
from gazenlp.tables.recording import Recording
from gazenlp.text.surprisal import word_probabilities


def measures(
    fixations: TableSource,
    words: TableSource | None = None,
    *,
    regions: bool = False,
    clean: bool = False,
    shortest: float = 80,
    longest: float = 800,
    exclude: Mapping[str, Any] | None = None,
    most_lost: float = 1,
    predictors: bool = False,
    language: str = "en",
    language_model: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quotes: Quotes | None = None,
) -> pd.DataFrame:
    """The standard reading measures of each reader on each word.

    Args:
        fixations: A table or file with `reader`, `text`, `position` and `duration` in ms, in the
            order of time; a missing position is off the text. `x` and `y` do for the position if
            the words have boxes. Data Viewer's report and the result of `scan_paths` are read too.
        words: A table or file with `text`, `position`, `word` and any other columns. Without it,
            a word that nobody fixated has no rows.
        regions: Measure each run of words with one value in the column `region` of `words`.
        clean: Merge each fixation under `shortest` ms into a neighbour on the same word, and
            remove the other short ones and those over `longest`. The result's `attrs["cleaning"]`
            then has the counts, in sentences for a methods section.
        exclude: In cleaning, leave out the trials with these values, such as `{"correct": 0}`.
        most_lost: And those with more than this share of their time removed or off the text.
        predictors: Add those of `gazenlp.predictors`, as does its argument `language_model`.
        columns: What the tables call our columns, such as `{"text": "item+condition"}`.
        encoding: That of the files.
        quotes: What their quotation marks are: `text`, `doubled`, `escaped` or `outer`.

    Returns:
        A row for each word of each reading: `reader`, `text`, `position`; `ffd`, `sfd`, `gd`,
        `go_past` and `regression_out`, which are NaN for a skipped word; `tt`, `n_fix`,
        `first_pass` and `rereading`, which are 0 if it was never fixated; `skip`, `regression_in`;
        with boxes, `landing` and `launch`; and the other columns of the words and of the trials.
    """
    pairs = [(name, one) for name, values in (exclude or {}).items() for one in np.ravel(values)]
    cleaning = Cleaning(clean, shortest, longest, pairs, most_lost)
    recording, report = read_cleaned(fixations, words, Layout(columns, encoding, quotes), cleaning)
    if predictors or language_model:
        add_predictors(recording, words is not None and not regions, language, language_model)
    rows = measure_table(recording.in_regions() if regions else recording)
    rows.attrs = {"cleaning": report} if clean else {}
    return rows


def read_cleaned(
    fixations: TableSource, words: TableSource | None, layout: Layout, cleaning: Cleaning
) -> tuple[Recording, str]:
    with noted() as left_out:
        recording = read_recording(fixations, words, layout, left_out)
        if words is None:
            steps = recording.words.groupby("text")["position"].diff()
            left_out["words that nobody fixated, which --words would add"] = int((steps - 1).sum())
        return cleaning.apply(recording)


def add_predictors(recording: Recording, all_words: bool, language: str, model: str | None) -> None:
    if not all_words:
        raise InputError("predictors are of words, not of regions, and need a table of all words")
    words, ids = recording.words.reset_index(drop=True), ["text", "position", "word"]
    added = word_predictors(words[ids], language=language, language_model=model)
    recording.words = words.join(added.drop(columns=[*ids, "sentence"]), lsuffix="_given")


def fit(
    gaze: TableSource,
    words: TableSource | None = None,
    *,
    free: Sequence[str] | None = None,
    parameters: Given = None,
    intervals: bool = False,
    hold_out: int = 5,
    language: str = "en",
    language_model: str | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quotes: Quotes | None = None,
    threads: int | None = None,
) -> Fit:
    """Fit E-Z Reader to the mean measures of one's own readers on each word.

    Args:
        gaze: A gaze table (`reader`, `text`, `position`, `word`, `total` and optionally
            `first_pass`), fixations as `measures` takes them, or the rows that it gives.
        words: A table of all the words, which may have the columns that `simulate` takes.
        free: The names of the parameters to fit. By default, those that can be recovered.
        parameters: Where the search starts, and the values of the rest; as in `simulate`.
        intervals: Whether to add a 95% interval to each estimate.
        hold_out: Every so-manyth text is not fitted, but scored.
        language: That of the words' frequencies, such as `"de"`.
        language_model: The name of a causal language model to take predictability from.
        seed: The same seed gives the same result, with any number of threads.
        columns: What the tables call our columns, such as `{"predictability": "cloze"}`.
        encoding: That of the files.
        quotes: What their quotation marks are: `text`, `doubled`, `escaped` or `outer`.
        threads: By default, one for each core.

    Returns:
        A result with `parameters` for `simulate`, and the tables `estimates` and `errors`. The
        errors are those on the held-out texts `before` and `after` the fit, and of the `mean` of
        the other texts. As a string, it is YAML.
    """
    start = parameters_of(parameters)
    with noted() as left_out:
        read = read_gaze([gaze], words, Layout(columns, encoding, quotes), left_out)
    passage = passage_of(read.words, language)
    if language_model:
        passage.predictability = word_probabilities(passage.sentences(), language_model)
    data = Observations.from_gaze(read.rows, passage)
    return fitted(data, start, free, hold_out, intervals, seed, threads)
