"""Reads a table of fixations, and optionally one of words, into a checked `Recording`."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, TableSource, check_user_columns
from gazenlp.tables.events import only_fixations, time_order
from gazenlp.tables.locating import check_sentences, locate, matching_rows, with_texts_and_positions
from gazenlp.tables.recording import BOX, Recording
from gazenlp.tables.table import Table
from gazenlp.tables.trial_columns import trial_columns
from gazenlp.tables.words import WORDS, WordTable, read_words, trial_numbers

FIXATIONS = WORDS | {  # our columns, each with the headers that it may have
    "position": ["CURRENT_FIX_INTEREST_AREA_INDEX", *WORDS["position"]],
    "area_id": ["CURRENT_FIX_INTEREST_AREA_ID"],
    "word": ["CURRENT_FIX_INTEREST_AREA_LABEL", *WORDS["word"]],
    "duration": ["CURRENT_FIX_DURATION", "duration", "fix_duration"],
    "order": ["CURRENT_FIX_INDEX", "fixation_index"],
    "start": ["CURRENT_FIX_START", "start", "onset"],
    "x": ["CURRENT_FIX_X", "x"],
    "y": ["CURRENT_FIX_Y", "y"],
}
NO_FIXATION_REASON = "trials without any fixation"  # the reason under which such trials are counted


def read_recording(
    fixations: TableSource, words: TableSource | None, layout: Layout, left_out: Counter[str]
) -> Recording:
    """Read fixations, find each one's trial and word, and put them in the order of time.

    Args:
        fixations: A file or table with a row for each fixation.
        words: A file or table with a row for each word. Without it, a text's words are those that
            some reader fixated.
        layout: The user's names for the columns, and how the files are written.
        left_out: Gets a count of what is left out, under the reason.
    """
    required = ["reader", "duration"]
    table = read_columns(
        fixations, "the fixations", FIXATIONS, required, layout, others=True, compact=True
    )
    word_table = None if words is None else read_words(words, layout, alone=False)
    check_user_columns(layout, FIXATIONS, table, word_table)

    other_columns = [name for name in table.cells if name not in FIXATIONS]
    table = only_fixations(table, other_columns, left_out)
    table.refuse_errors("position", "area_id", "x", "y")  # #N/A does not mean off the text
    table = table.assign(duration=table.milliseconds("duration", required=True))
    table = with_texts_and_positions(table, word_table, layout, left_out)
    table, trial_of_row = _without_unread_trials(table, left_out)

    shown_words, text_of_row, word_of_row = locate(table, word_table)
    check_sentences(table, word_of_row, layout)
    order = time_order(table, trial_of_row, word_of_row, other_columns)

    trial_starts = np.flatnonzero(np.diff(trial_of_row[order], prepend=-1) != 0)
    first_row_of_trial = order[trial_starts]
    first_fixations = replace(table, cells=table.cells.iloc[first_row_of_trial])
    text_starts, word_counts = _text_spans(shown_words, text_of_row[first_row_of_trial])

    sorted_trials = trial_of_row[first_row_of_trial]  # in the order of the recording
    trials = _columns_of_trials(table, trial_of_row, other_columns)
    trials = trials.iloc[sorted_trials].reset_index(drop=True)
    if word_table is not None and word_table.trials is not None:
        trials = _add_trial_columns_of_words(trials, first_fixations, word_table)
    trials, shown_words = _settle_shared_names(trials, shown_words, text_starts)

    return Recording(
        words=_with_numeric_boxes(shown_words).cells,
        readers=first_fixations.plain().ids("reader").array,
        text_starts=text_starts,
        word_counts=word_counts,
        fixation_counts=np.diff(trial_starts, append=len(order)),
        fixated_words=word_of_row[order],
        durations=table["duration"].to_numpy()[order],
        trials=trials,
        coordinates=_coordinates(table, order),
    )


def _without_unread_trials(table: Table, left_out: Counter[str]) -> tuple[Table, np.ndarray]:
    """Leave out the trials with no fixation on a word. Return the rest, and each row's trial."""
    is_on_word = table["position"].notna().to_numpy()
    left_out["fixations on no word"] += int((~is_on_word).sum())
    trial_of_row = trial_numbers(table)
    trial_was_read = np.bincount(trial_of_row, is_on_word) > 0
    if trial_was_read.all():
        return table, trial_of_row

    left_out[NO_FIXATION_REASON] += int((~trial_was_read).sum())
    keep_row = trial_was_read[trial_of_row]
    trial_of_row, _ = pd.factorize(trial_of_row[keep_row])  # renumber the remaining trials
    return table.where(keep_row), trial_of_row


def _text_spans(words: Table, text_of_trial: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each trial the row at which its text starts, and the text's number of words."""
    word_counts = np.bincount(words.id_numbers("text"))
    text_starts = word_counts.cumsum() - word_counts
    return text_starts[text_of_trial], word_counts[text_of_trial]


def _columns_of_trials(
    table: Table, trial_of_row: np.ndarray, other_columns: list[str]
) -> pd.DataFrame:
    """Return a row for each trial, with `trial` and the other columns that describe a trial."""
    candidates = [name for name in table.cells if name == "trial" or name in other_columns]
    cells = trial_columns(replace(table, cells=table.cells[candidates]), trial_of_row)
    return replace(table, cells=cells).plain().cells


def _add_trial_columns_of_words(
    trials: pd.DataFrame, first_fixations: Table, words: WordTable
) -> pd.DataFrame:
    """Add the columns that a report of each reader's words has about each trial."""
    listed_trials = words.trials
    assert listed_trials is not None
    keys = [key for key in ("reader", "text", "trial") if key in first_fixations]
    keys = [key for key in keys if key in listed_trials]
    listed_rows = matching_rows(first_fixations, listed_trials, keys)

    taken_names = {*WORDS, *trials.columns, *words.cells.columns}
    new_columns = {
        name: column.array.take(listed_rows, allow_fill=True)
        for name, column in listed_trials.cells.items()
        if name not in taken_names
    }
    return trials.join(pd.DataFrame(new_columns, trials.index))


def _settle_shared_names(
    trials: pd.DataFrame, words: Table, text_starts: np.ndarray
) -> tuple[pd.DataFrame, Table]:
    """Make sure that no column of the trials has the name of a column of the words.

    If two such columns agree, only the words' column is kept. Otherwise both are kept, and the
    words' column gets `_given` after its name.
    """
    for name in trials.columns.intersection(words.cells.columns):
        trial_values = Table("", trials, {}).values(name)
        word_values = words.values(name).iloc[text_starts]
        if np.array_equal(trial_values, word_values):
            trials = trials.drop(columns=name)
        else:
            words = replace(words, cells=words.cells.rename(columns={name: f"{name}_given"}))
    return trials, words


def _with_numeric_boxes(words: Table) -> Table:
    if not all(edge in words for edge in BOX):
        return words
    return words.assign(**{edge: words.numbers(edge, signed=True) for edge in BOX})


def _coordinates(table: Table, order: np.ndarray) -> dict[str, np.ndarray]:
    """Return those of `x`, `y` and `start` that the table has, with the rows in this order."""
    names = [name for name in ("x", "y", "start") if name in table]
    return {name: table.numbers(name, signed=True).to_numpy()[order] for name in names}
