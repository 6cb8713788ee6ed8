"""Finds the columns that describe a whole trial, such as its condition, among a table's others."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gazenlp.tables.table import MISSING, Table, first_rows
from gazenlp.tables.values import factorize_values

_TOP_ROWS = 1000  # a look at these settles most of the columns that change from row to row


def trial_columns(table: Table, trial_of_row: np.ndarray) -> pd.DataFrame:
    """Return a row for each trial, with the columns that have one value in each trial.

    Cells are compared by value, so `1` equals `1.0`, and a value is spelt as in its first row. A
    blank cell takes its trial's value. A column that changes only in its capitals is refused.

    Args:
        table: The columns to look at.
        trial_of_row: The number of each row's trial. Trials are numbered from 0 as they first come.
    """
    columns = {}
    for name, column in table.cells.items():
        top = _compare_within_trials(column.head(_TOP_ROWS), trial_of_row[:_TOP_ROWS])
        if top.differs_beyond_case.any():
            continue
        comparison = _compare_within_trials(column, trial_of_row)
        if comparison.differs_beyond_case.any() or comparison.is_mostly_blank:
            continue
        cause = "but an earlier row of that trial spells it otherwise"
        table.refuse_value(name, comparison.differs, cause)
        columns[name] = column.array.take(comparison.source_rows)
    return pd.DataFrame(columns, index=range(trial_of_row.max() + 1))


class _Comparison(NamedTuple):
    """How the cells of a column compare with the first filled cell of their trial."""

    source_rows: np.ndarray  # for each trial, a row that has its value
    differs: np.ndarray  # for each row, whether it has another value than its trial
    differs_beyond_case: np.ndarray  # the same, if upper and lower case count as equal
    # In the trials that have a value at all, most cells are blank. Such a column marks single rows,
    # as `target` or `blink` would, and says nothing of the trial.
    is_mostly_blank: bool


def _compare_within_trials(column: pd.Series, trial_of_row: np.ndarray) -> _Comparison:
    codes, values = factorize_values(column)
    lower_case = values.str.lower()
    is_filled = ~lower_case.isin(MISSING)[codes]
    first_filled_rows = _first_filled_rows(is_filled, trial_of_row)

    code_of_trial = codes[first_filled_rows]
    expected_codes = code_of_trial[trial_of_row]
    letter_codes, _ = lower_case.factorize()
    rows_in_filled_trials = is_filled[first_filled_rows][trial_of_row].sum()
    first_row_of_code = np.flatnonzero(first_rows(codes))
    return _Comparison(
        source_rows=first_row_of_code[code_of_trial],
        differs=is_filled & (codes != expected_codes),
        differs_beyond_case=is_filled & (letter_codes[codes] != letter_codes[expected_codes]),
        is_mostly_blank=is_filled.sum() < rows_in_filled_trials / 2,
    )


def _first_filled_rows(is_filled: np.ndarray, trial_of_row: np.ndarray) -> np.ndarray:
    """Return each trial's first row that is filled, or its very first row if all are blank."""
    rows = np.flatnonzero(first_rows(trial_of_row))
    if not is_filled.all():
        filled_trials = pd.Series(trial_of_row)[is_filled].drop_duplicates()
        rows[filled_trials.to_numpy()] = filled_trials.index
    return rows
