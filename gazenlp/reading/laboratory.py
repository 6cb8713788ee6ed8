"""Recorded eye movements: their measures, and E-Z Reader fitted to them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from gazenlp.reading.fitting import Fit, Observations, fitted
from gazenlp.reading.inputs import passage_of
from gazenlp.reading.parameters import Given, parameters_of
from gazenlp.reading.recording import Recording, regions_of
from gazenlp.tables.columns import Layout, Quotes, TableSource
from gazenlp.tables.fixations import read_recording
from gazenlp.tables.gaze import noted, read_gaze
from gazenlp.text.surprisal import word_probabilities


def measures(
    fixations: TableSource,
    words: TableSource | None = None,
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
        if skipped) `regression_in` and `first_pass`; and the words' and trials' other columns.
    """
    return prepared(fixations, words, Layout(columns, encoding, quotes), regions).measures()


def prepared(
    fixations: TableSource, words: TableSource | None, layout: Layout, regions: bool
) -> Recording:
    with noted() as left_out:
        recording = read_recording(fixations, words, layout, left_out)
    return recording.in_regions(*regions_of(recording.words)) if regions else recording


def fit(
    gaze: TableSource,
    words: TableSource | None = None,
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
    start = parameters_of(parameters)
    with noted() as left_out:
        read = read_gaze([gaze], words, Layout(columns, encoding, quotes), left_out)
    passage = passage_of(read.words)
    if language_model:
        passage.predictability = word_probabilities(passage.sentences(), language_model)
    data = Observations.from_gaze(read.rows, passage)
    return fitted(data, start, free, hold_out, intervals, seed, threads)
