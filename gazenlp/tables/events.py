"""Makes sure that a table's rows are the fixations of one eye, and finds their order in time."""

from collections import Counter

import numpy as np
import pandas as pd

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.tables.columns import header_key
from gazenlp.tables.recording import OFF_TEXT
from gazenlp.tables.table import MISSING, Table, changes, first_rows, pair_keys
from gazenlp.tables.values import distinct_cells, factorize_values

_EYE_HEADERS = ["eye", "EYE_USED", "EYE_TRACKED"]
_EVENT_HEADERS = ["name", "event", "event_type", "type", "label", "Category", "Eye movement type"]
# A caller that keeps only the columns that it names must name these too, for the checks below.
EVENT_COLUMNS = {header: [header] for header in _EYE_HEADERS + _EVENT_HEADERS}

# How pymovements, REMoDNaV and the software of EyeLink, Tobii and SMI name the kinds of event.
_FIXATION = r"e?fix|fixa|fixations?(?:[._ ].*)?|visual intake"
_SACCADE = r"e?sacc?|(?:micro)?saccades?(?:[._ ].*)?"
_BLINK = r"e?blinks?"
_MOST_KINDS_OF_EVENT = 12  # a column with more values holds something else, such as words

_ROUNDING_MS = 20  # times may be off by one sample, which lasts this long in a 50 Hz tracker
_MOVES_TO_EXPECT_A_REGRESSION = 300
_RATIO_OF_ANOTHER_UNIT = 100  # the units of time differ by 1,000, and pauses by far less than this


def only_fixations(table: Table, other_columns: list[str], left_out: Counter[str]) -> Table:
    """Leave out saccades, blinks and the like, if one of `other_columns` names each row's event."""
    for column in other_columns:
        if pd.api.types.is_numeric_dtype(table[column]):
            continue
        is_other_event = _other_events(table, column)
        if is_other_event.any():
            left_out[f"rows whose {column} is not a fixation"] += int(is_other_event.sum())
            table = table.where(~is_other_event)
    return table


def _other_events(table: Table, column: str) -> np.ndarray:
    """Tell for each row whether this column names another kind of event than a fixation.

    No row is marked if the column has only saccades and blinks. Such a column is taken to describe
    the event before or after each fixation, and not the row itself.
    """
    no_rows = np.zeros(len(table.cells), bool)
    _, top_cells = distinct_cells(table[column].head(1000))
    if len(top_cells) > _MOST_KINDS_OF_EVENT:
        return no_rows
    codes, names = factorize_values(table[column])
    names = names.str.lower()
    is_fixation = names.str.fullmatch(_FIXATION)
    is_saccade = names.str.fullmatch(_SACCADE)
    is_saccade_or_blink = is_saccade | names.str.fullmatch(_BLINK)
    is_blank = names.isin(MISSING)
    if is_fixation.any() and is_saccade_or_blink.any():
        return (~is_fixation & ~is_blank)[codes]

    has_unknown_names = (~is_saccade_or_blink & ~is_blank).any()
    if has_unknown_names:
        cause = "but no row says fixation there; keep only the fixations' rows, or drop that column"
        table.refuse_value(column, is_saccade[codes], cause)
    return no_rows


def time_order(
    table: Table, trial_of_row: np.ndarray, word_of_row: np.ndarray, other_columns: list[str]
) -> np.ndarray:
    """Return the row numbers of the fixations, sorted by reader, then trial, then time.

    The time is that of the column `order`, or else of `start`, or else the order of the rows.
    Fixations that cannot be those of one eye in that order are refused.
    """
    reader_of_trial = table.where(first_rows(trial_of_row)).id_numbers("reader")
    reader_of_row = reader_of_trial[trial_of_row]
    trial_keys = pair_keys(reader_of_row, trial_of_row)

    order = None
    if "start" in table:
        onsets = table.numbers("start", required="order" not in table, signed=True)
        timeline = _Timeline(trial_keys, onsets.to_numpy())
        minimum_durations = _minimum_durations(timeline, table["duration"].to_numpy())
        _refuse_overlaps(table, "start", timeline, minimum_durations, other_columns)
        order = timeline.sorted_rows
    else:
        _refuse_two_eyes(table, trial_of_row, other_columns)
    if "order" in table:
        indexes = table.numbers("order", required=True, signed=True)
        timeline = _Timeline(trial_keys, indexes.to_numpy())
        _refuse_overlaps(table, "order", timeline, np.zeros(len(indexes)), other_columns)
        order = timeline.sorted_rows
    if "trial" not in table:
        _refuse_returns_to_a_text(table, reader_of_row, trial_of_row)
    if order is None:
        order = np.argsort(trial_keys, kind="stable")
        _refuse_rows_sorted_by_word(table, trial_of_row[order], word_of_row[order])
    return order


class _Timeline:
    """The fixations of each trial, sorted by their onsets or by their running numbers."""

    def __init__(self, trial_keys: np.ndarray, onsets: np.ndarray) -> None:
        self.trial_keys = trial_keys
        self.onsets = onsets
        self._arrange(np.argsort(trial_keys, kind="stable"))  # this is quick, and usually enough
        if not (self.gaps >= 0).all():
            self._arrange(np.lexsort([onsets, trial_keys]))

    def _arrange(self, sorted_rows: np.ndarray) -> None:
        """Note the rows of each two successive fixations of a trial, and the time between them."""
        self.sorted_rows = sorted_rows
        in_same_trial = np.diff(self.trial_keys[sorted_rows]) == 0
        self.earlier_rows = sorted_rows[:-1][in_same_trial]
        self.later_rows = sorted_rows[1:][in_same_trial]
        self.gaps = self.onsets[self.later_rows] - self.onsets[self.earlier_rows]

    def overlapping_rows(self, durations: np.ndarray) -> np.ndarray:
        """Return the rows of the fixations that begin before the previous one has ended."""
        overlaps = (self.gaps == 0) | (self.gaps < durations[self.earlier_rows])
        return self.later_rows[overlaps]


def _minimum_durations(timeline: _Timeline, durations: np.ndarray) -> np.ndarray:
    """Return each duration less the allowance for rounding, in the unit of the onsets.

    Onsets may be in seconds, milliseconds or microseconds. The three are easy to tell apart, as the
    time from one onset to the next is about one duration.
    """
    minimum_ms = durations - _ROUNDING_MS
    time_between_onsets = np.nansum(timeline.gaps)
    time_in_fixations = durations[timeline.earlier_rows].sum()
    if time_between_onsets > _RATIO_OF_ANOTHER_UNIT * time_in_fixations:
        return minimum_ms * 1000
    are_close = time_between_onsets < time_in_fixations / _RATIO_OF_ANOTHER_UNIT
    if are_close and (timeline.gaps % 1 > 0).any():  # whole numbers would be a running number
        return minimum_ms / 1000
    return minimum_ms


def _refuse_overlaps(
    table: Table, column: str, timeline: _Timeline, durations: np.ndarray, other_columns: list[str]
) -> None:
    """Refuse two fixations at once, and name the column that tells them apart if there is one."""
    overlapping_rows = timeline.overlapping_rows(durations)
    if not len(overlapping_rows):
        return
    in_trial = timeline.trial_keys == timeline.trial_keys[overlapping_rows.min()]
    separating_column = _separating_column(
        table.cells.loc[in_trial, other_columns], timeline.onsets[in_trial], durations[in_trial]
    )
    if separating_column is None:
        advice = _advice_on_repeated_texts(table) + "; if the file has both eyes, keep one"
    else:
        advice = f"; the column {separating_column} tells them apart, so "
        advice += _advice_on_separating(table, separating_column)
    has_equal_onsets = (timeline.gaps == 0).any()
    has_both_eyes = separating_column is not None and _is_eye(separating_column)
    if not has_equal_onsets and not has_both_eyes:
        advice += _advice_on_other_units(table)
    clash = "is going on at that time" if column == "start" else "has the same number"
    cause = f"but another fixation of that trial {clash}{advice}"
    table.refuse_value(column, _mask_of(overlapping_rows, table), cause)


def _mask_of(rows: np.ndarray, table: Table) -> np.ndarray:
    """Tell for each row of a table whether its number is among `rows`."""
    mask = np.zeros(len(table.cells), bool)
    mask[rows] = True
    return mask


def _separating_column(
    trial: pd.DataFrame, onsets: np.ndarray, durations: np.ndarray
) -> str | None:
    """Find a column that splits one trial's rows into two or three parts without any overlap."""
    eyes_first = sorted(trial.columns, key=_is_eye, reverse=True)
    for column in eyes_first:
        parts, values = factorize_values(trial[column])
        overlapping_rows = _Timeline(parts, onsets).overlapping_rows(durations)
        if len(values) <= 3 and not len(overlapping_rows):
            return column
    return None


def _refuse_two_eyes(table: Table, trial_of_row: np.ndarray, other_columns: list[str]) -> None:
    """Refuse a trial with both eyes, in a table that has no onsets to show when each fixated."""
    for column in filter(_is_eye, other_columns):
        codes, eyes = factorize_values(table[column])
        names_an_eye = ~eyes.str.lower().isin(MISSING)[codes]
        is_other_eye = changes(codes[names_an_eye], trial_of_row[names_an_eye])
        cause = "but an earlier row of that trial has another eye, so "
        cause += _advice_on_separating(table, column)
        table.where(names_an_eye).refuse_value(column, is_other_eye, cause)


def _is_eye(header: str) -> bool:
    return header_key(header) in map(header_key, _EYE_HEADERS)


def _advice_on_separating(table: Table, column: str) -> str:
    trial_headers = f"{table.headers['trial']}+{column}" if "trial" in table.headers else column
    as_trials = argument("columns", {"trial": trial_headers})
    return f"keep the rows of one {column}, or measure each by itself with {as_trials}"


def _advice_on_other_units(table: Table) -> str:
    """Say how to use onsets that give the order of the fixations, but not their times."""
    header = table.headers.get("start", "start")
    remedy = f"give {argument('columns', {'order': header})}"
    if "order" in table:
        remedy += ", or delete that column"
    return f"; if {header} is a running number or is in samples, {remedy}"


def _advice_on_repeated_texts(table: Table) -> str:
    if "trial" in table:
        return ""
    example = argument("columns", {"trial": "block"})
    return f"; if the text was read twice, name the column of the trial, as in {example}"


def _refuse_returns_to_a_text(
    table: Table, reader_of_row: np.ndarray, trial_of_row: np.ndarray
) -> None:
    """Refuse a reader whose rows go on to another text and then come back to an earlier one."""
    block_starts = np.flatnonzero(np.diff(trial_of_row, prepend=-1) != 0)  # where the trial changes
    by_reader = block_starts[np.argsort(reader_of_row[block_starts], kind="stable")]
    is_same_reader = np.diff(reader_of_row[by_reader]) == 0
    is_earlier_trial = np.diff(trial_of_row[by_reader]) < 0
    returning_rows = by_reader[1:][is_same_reader & is_earlier_trial]
    cause = "reader {reader} comes back to text {text}, so the rows may not be in time order"
    table.refuse(_mask_of(returning_rows, table), cause, _advice_on_repeated_texts(table))


def _refuse_rows_sorted_by_word(table: Table, trials: np.ndarray, words: np.ndarray) -> None:
    """Refuse many fixations without one regression. The arrays are in the supposed time order."""
    is_on_word = words != OFF_TEXT
    trials = trials[is_on_word]
    words = words[is_on_word]
    is_move = trials[1:] == trials[:-1]
    is_regression = is_move & (words[1:] < words[:-1])
    if is_move.sum() > _MOVES_TO_EXPECT_A_REGRESSION and not is_regression.any():
        cause = "no eye ever goes back, as if the rows were sorted by word; sort them by time"
        raise InputError.at(table.file, None, f"{cause}, or add a column fixation_index")
