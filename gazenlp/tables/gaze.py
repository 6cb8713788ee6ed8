"""The one reader of gaze: a row for each reader and word, from a gaze table or from fixations.

Times are in ms. For `total` and `first_pass`, 0 means never fixated and NaN means not known.
"""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, TableSource, check_user_columns
from gazenlp.tables.events import EVENT_COLUMNS
from gazenlp.tables.fixations import FIXATIONS, NO_FIXATION_REASON, read_recording
from gazenlp.tables.locating import locate
from gazenlp.tables.measures import measure_table
from gazenlp.tables.table import Table, first_rows, joined
from gazenlp.tables.words import (
    SUM_ROWS_CAUSE,
    checked_words,
    name_its_header,
    read_words,
    trial_numbers,
)

_TIMES = ["total", "first_pass", "ffd", "gd"]
_FLAGS = ["skip", "regression_out"]
_MEASURES = [*_TIMES, "n_fix", *_FLAGS]
GAZE = FIXATIONS | {measure: [measure] for measure in _MEASURES}
GAZE["total"] = ["IA_DWELL_TIME", "total", "tt"]
GAZE["first_pass"] = ["IA_FIRST_RUN_DWELL_TIME", "first_pass"]
_ADD_SKIPPED_WORDS = "give every displayed word a row, with total 0 if it was not fixated"
_MOST_LOST_WORDS = 0.001  # as a share; real corpora have lost a word here and there
_MOST_ABSENT_ROWS = 0.1  # as a share, in a table in which no word has a total of 0
_MOST_ZERO_FIRST_PASSES = 0.01  # on fixated words, as a share of all rows


class Gaze(NamedTuple):
    """The measures of each reader on each word, and the words themselves."""

    rows: pd.DataFrame  # `reader`, `text`, `position`, `word`, `word_row` and the measures
    words: Table  # in reading order, with the columns that describe a word


@contextmanager
def warning_of_left_out() -> Iterator[Counter[str]]:
    """Yield a counter of what is left out, and warn of each count when the block ends."""
    left_out: Counter[str] = Counter()
    yield left_out
    for reason, count in left_out.items():
        if count > 0:
            warnings.warn(f"left out, {reason}: {count:,}", stacklevel=4)


def read_gaze(
    sources: Sequence[TableSource],
    words: TableSource | None,
    layout: Layout,
    left_out: Counter[str],
    gaps: bool = False,
) -> Gaze:
    """Read each reader's first trial on each text. A trial without any fixation is left out.

    Args:
        sources: Gaze tables or tables of fixations, whose rows are joined.
        words: A table of all the words, unless the sources have them.
        layout: What the user has said about the tables.
        left_out: Gets a count for each reason to leave something out.
        gaps: Whether the words that nobody fixated may be absent.
    """
    names = GAZE | EVENT_COLUMNS
    tables = [
        read_columns(source, "the gaze table", names, ["reader"], layout) for source in sources
    ]
    word_table = None if words is None else read_words(words, layout, alone=False)
    for table in tables:
        check_user_columns(layout, GAZE, table, word_table)
        table_with_words = table if word_table is None else word_table
        table_with_words.need("word", advice="add it, or give a table of the words")

    if "duration" in tables[0] and "total" not in tables[0]:
        measures, displayed_words = _from_fixations(joined(tables), word_table, layout, left_out)
    else:
        measures, displayed_words = _from_gaze_tables(tables, word_table)
    _refuse_texts_without_words(displayed_words)
    left_out["positions that no reader has a word at"] += _count_gaps(displayed_words, gaps)
    rows = _first_trials(measures, left_out)
    columns = ["reader", "text", "position", "word", "word_row", *_MEASURES]
    return Gaze(rows.filter(columns).reset_index(drop=True), displayed_words)


def _from_fixations(
    fixations: Table, word_table: Table | None, layout: Layout, left_out: Counter[str]
) -> tuple[Table, Table]:
    """Compute the measures from fixations, and return them and the displayed words."""
    recording = read_recording(fixations, word_table, layout, left_out)
    displayed_words = replace(word_table or fixations, cells=recording.words)
    rows = measure_table(recording).rename(columns={"tt": "total"})
    rows = rows.assign(word_row=recording.word_rows())
    return Table(fixations.file, rows, {}), displayed_words


def _from_gaze_tables(tables: Sequence[Table], word_table: Table | None) -> tuple[Table, Table]:
    """Check the measures that the tables have, and return them and the displayed words."""
    table = joined([_parse_measures(table) for table in tables])
    table, word_keys = checked_words(table)
    trial_of_row = trial_numbers(table)
    table = table.assign(reader=table.ids("reader"))

    cause = "a second row for reader {reader}, text {text}, position {position}"
    table.refuse(pd.MultiIndex.from_arrays([trial_of_row, word_keys]).duplicated(), cause)
    if not (table["total"] > 0).any():
        raise InputError.at(table.file, None, "no word in it was fixated")
    _refuse_sums_as_readers(table, word_keys)
    _refuse_missing_unfixated_words(table, trial_of_row)
    _refuse_gaze_duration_as_first_pass(table)

    displayed_words, _, word_rows = locate(table, word_table)
    words = displayed_words["word"].array.take(word_rows)
    return table.assign(word_row=word_rows, word=words), displayed_words


def _parse_measures(table: Table) -> Table:
    """Return the table with its measures as numbers, and refuse one that is impossibly high."""
    table.need("text", "position", "total", advice=name_its_header())
    total = table.milliseconds("total")
    for measure in _MEASURES:
        if measure not in table:
            continue
        values = table.milliseconds(measure) if measure in _TIMES else table.numbers(measure)
        if measure in _TIMES:
            table.refuse_value(measure, values > total, "which is above the total")
        if measure in _FLAGS:
            table.refuse_value(measure, values > 1, "which is above 1")
        if measure in ("first_pass", "n_fix"):  # Data Viewer has "." for a word with no fixation
            reader_has_measure = values.notna().groupby(table.id_numbers("reader")).transform("any")
            values = values.mask(reader_has_measure & (total == 0), 0)
        table = table.assign(**{measure: values})
    return table


def _refuse_sums_as_readers(table: Table, word_keys: np.ndarray) -> None:
    """Refuse a "reader" whose total on every word is the sum of the other readers' totals."""
    total = table["total"]
    totals_by_word = total.groupby(word_keys)
    # A row that sums up the others is half of the sum of all rows, itself included.
    is_half_of_all = 2 * total == totals_by_word.transform("sum")
    is_sum = is_half_of_all & (totals_by_word.transform("size") > 2)
    reader_is_sum = is_sum.groupby(table.id_numbers("reader")).transform("all")
    table.refuse_value("reader", reader_is_sum, SUM_ROWS_CAUSE)


def _refuse_missing_unfixated_words(table: Table, trial_of_row: np.ndarray) -> None:
    """Refuse a table in which the words that were not fixated are blank, or have no rows."""
    total = table["total"]
    if (total == 0).any():
        return
    table.refuse_value("total", total.isna(), f"and is never 0; {_ADD_SKIPPED_WORDS}")
    absent_counts = _count_absent_before(table["position"], trial_of_row)
    if absent_counts.sum() > max(2, len(absent_counts) * _MOST_ABSENT_ROWS):
        cause = "reader {reader}, text {text} lacks the word before position {position}; "
        table.refuse(absent_counts > 0, cause, _ADD_SKIPPED_WORDS)


def _refuse_gaze_duration_as_first_pass(table: Table) -> None:
    """Refuse a `first_pass` that is often 0 for a fixated word, as only gaze duration is."""
    if "first_pass" not in table:
        return
    is_contradiction = (table["first_pass"] == 0) & (table["total"] > 0)
    if is_contradiction.sum() > max(1, len(is_contradiction) * _MOST_ZERO_FIRST_PASSES):
        remedy = argument("columns", {"gd": table.headers.get("first_pass", "first_pass")})
        cause = "although the word was fixated; if skipped words have 0, that column is our gd"
        table.refuse_value("first_pass", is_contradiction, f"{cause}: give {remedy}")


def _count_absent_before(positions: pd.Series, groups: np.ndarray) -> np.ndarray:
    """Count for each row how many positions of its group are absent just before its own."""
    sorted_positions = pd.Series(positions.to_numpy()).sort_values()
    steps = sorted_positions.groupby(groups[sorted_positions.index]).diff()
    absent_counts = (steps - 1).fillna(0)
    return absent_counts.sort_index().to_numpy()


def _refuse_texts_without_words(words: Table) -> None:
    """Refuse interest areas that have only placeholders or numbers for labels."""
    is_placeholder = words["word"].isin(["", "."])
    text_has_no_words = is_placeholder.groupby(words.id_numbers("text")).transform("all")
    has_any_letter = words["word"].str.contains(r"[^\W\d_]").any()
    cause = "text {text} has no words, only labels such as {word!r}; the word column must hold them"
    words.refuse(text_has_no_words | (not has_any_letter), cause)


def _count_gaps(words: Table, gaps_allowed: bool) -> int:
    """Count the positions that have no word, and refuse more than a few unless they are allowed."""
    absent_counts = _count_absent_before(words["position"], words.id_numbers("text"))
    if not gaps_allowed and absent_counts.mean() > _MOST_LOST_WORDS:
        cause = "text {text} lacks the word before position {position}; "
        words.refuse(absent_counts > 0, cause, _ADD_SKIPPED_WORDS)
    return int(absent_counts.sum())


def _first_trials(table: Table, left_out: Counter[str]) -> pd.DataFrame:
    """Return the rows of each reader's first trial on each text, if that has a fixation."""
    trial_of_row = trial_numbers(table)
    trials = table.where(first_rows(trial_of_row))
    keys = pd.DataFrame({column: trials.values(column).array for column in ("reader", "text")})
    if "trial" in trials:  # the order is that of the trials' numbers, or else that of the table
        order_of_trials = pd.to_numeric(trials.values("trial"), errors="coerce")
        keys = keys.iloc[np.argsort(order_of_trials.to_numpy(), kind="stable")]
    is_repeat = keys.duplicated().sort_index().to_numpy()
    has_fixation = np.bincount(trial_of_row, table["total"] > 0) > 0
    left_out["repeated trials"] += int(is_repeat.sum())
    left_out[NO_FIXATION_REASON] += int((~has_fixation & ~is_repeat).sum())
    keep_trial = has_fixation & ~is_repeat
    return table.cells[keep_trial[trial_of_row]]
