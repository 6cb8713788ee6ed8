"""Recorded eye movements: their measures, and E-Z Reader fitted to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from gazenlp.reading.fitting import Fit, fitted
from gazenlp.reading.observations import read_observations
from gazenlp.reading.parameters import Given, parameters_of
from gazenlp.reading.recording import regions_of
from gazenlp.tables.cells import Quotes
from gazenlp.tables.columns import Layout
from gazenlp.tables.fixations import read_recording
from gazenlp.text.predictability import word_probabilities


def measures(
    fixations: pd.DataFrame | str | Path,
    words: pd.DataFrame | str | Path | None = None,
    *,
    regions: bool = False,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quotes: Quotes | None = None,
) -> pd.DataFrame:
    """The standard reading measures of each reader on each word.

    Args:
        fixations: A table or file with `reader`, `text`, `position` and `duration` in ms, in the
            order of time; a missing position is off the text. Data Viewer's fixation report and
            the result of `scan_paths` are read too.
        words: A table or file with `text`, `position`, `word` and any other columns. Without it,
            a word that nobody fixated has no rows.
        regions: Measure each run of words with one value in the column `region` of `words`.
        columns: What the tables call our columns, such as `{"text": "item"}`.
        encoding: That of the files.
        quotes: What their quotation marks are: `text`, `doubled`, `escaped` or `outer`.

    Returns:
        A row for each reader and word: `reader`, `text`, `position`; `ffd`, `sfd`, `gd` and
        `go_past`, which are NaN for a skipped word; `tt`, `n_fix`, `skip`, `regression_out` (NaN
        if skipped) and `regression_in`; and the other columns of `words`.
    """
    recording = read_recording(fixations, words, columns, encoding, quotes)
    return (recording.in_regions(*regions_of(recording.words)) if regions else recording).measures()


def fit(
    gaze: pd.DataFrame | str | Path,
    words: pd.DataFrame | str | Path | None = None,
    *,
    free: Sequence[str] | None = None,
    parameters: Given = None,
    intervals: bool = False,
    hold_out: int = 5,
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
    start, data = (
        parameters_of(parameters),
        read_observations(gaze, words, Layout(columns, encoding, quotes)),
    )
    if language_model:
        data.passage.predictability = word_probabilities(data.passage.sentences(), language_model)
    return fitted(data, start, free, hold_out, intervals, seed, threads)
