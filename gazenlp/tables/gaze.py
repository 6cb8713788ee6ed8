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

from gazenlp.errors import InputError
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, TableSource, check_given
from gazenlp.tables.fixations import FIXATIONS, UNREAD, locate, read_recording
from gazenlp.tables.measures import measure_table
from gazenlp.tables.table import Table, first_rows, joined
from gazenlp.tables.words import SUMS_UP, checked_words, read_words, reading_numbers

_TIMES = ["total", "first_pass", "ffd", "gd"]
_FLAGS = ["skip", "regression_out"]
_MEASURED = [*_TIMES, "n_fix", *_FLAGS]
GAZE = FIXATIONS | {column: [column] for column in _MEASURED}
GAZE["total"] = ["IA_DWELL_TIME", "total", "tt"]
GAZE["first_pass"] = ["IA_FIRST_RUN_DWELL_TIME", "first_pass"]
_SKIPS = "give every displayed word a row, with total 0 if it was not fixated"


class Gaze(NamedTuple):
    rows: pd.DataFrame  # `reader`, `text`, `position`, `word`, `word_row` and the measures
    words: Table  # in reading order, with the columns that are of a word


@contextmanager
def noted() -> Iterator[Counter[str]]:
    """What a reader counts as left out becomes a warning."""
    left_out: Counter[str] = Counter()
    yield left_out
    for why, count in (+left_out).items():
        warnings.warn(f"left out, {why}: {count:,}", stacklevel=4)


def read_gaze(
    sources: Sequence[TableSource],
    words: TableSource | None,
    layout: Layout,
    left_out: Counter[str],
    gaps: bool = False,  # whether the words that nobody fixated may be absent
) -> Gaze:
    """Each reader's first reading of each text. One without any fixation is missing data."""
    tables = [read_columns(s, "the gaze table", GAZE, ["reader"], layout) for s in sources]
    listed = None if words is None else read_words(words, layout, alone=False)
    for table in tables:
        check_given(layout, GAZE, table, listed)
        (listed or table).need("word", advice="add it, or give a table of the words")
    if "duration" in tables[0] and "total" not in tables[0]:
        table = joined(tables)
        recording = read_recording(table, listed, layout, left_out)
        shown = replace(listed or table, cells=recording.words)
        rows = measure_table(recording).rename(columns={"tt": "total"})
        table = Table(table.file, rows.assign(word_row=recording.word_rows()), {})
    else:
        table, places = checked_words(joined([_parsed(table) for table in tables]))
        _check_rows(table, places)
        shown, _, word_rows = locate(table, listed)
        table = table.assign(word_row=word_rows, word=shown["word"].array.take(word_rows))
    left_out["positions that no reader has a word at"] += _check_words(shown, gaps)
    rows = _first_readings(table, left_out)
    columns = ["reader", "text", "position", "word", "word_row", *_MEASURED]
    return Gaze(rows.filter(columns).reset_index(drop=True), shown)


def _parsed(table: Table) -> Table:
    table.need("text", "position", "total", advice="name its header with --column")
    total = table.milliseconds("total")
    for name in filter(table.__contains__, _MEASURED):
        values = table.milliseconds(name) if name in _TIMES else table.numbers(name)
        if name != "n_fix":
            most, what = (1, "1") if name in _FLAGS else (total, "the total")
            table.refuse_value(name, values > most, f"which is above {what}")
        if name in ("first_pass", "n_fix"):  # Data Viewer has "." for a word that was not fixated
            measured = values.notna().groupby(table.id_numbers("reader")).transform("any")
            values = values.mask(measured & (total == 0), 0)
        table = table.assign(**{name: values})
    return table


def _check_rows(table: Table, places: np.ndarray) -> None:
    readings, total = reading_numbers(table), table["total"]
    cause = "a second row for reader {reader}, text {text}, position {position}"
    table.refuse(pd.MultiIndex.from_arrays([readings, places]).duplicated(), cause)
    if not total.max() > 0:
        raise InputError.at(table.file, None, "no word in it was fixated")

    readers, of_word = table.id_numbers("reader"), total.groupby(places)
    is_sum = (2 * total == of_word.transform("sum")) & (of_word.transform("size") > 2)
    table.refuse_value("reader", is_sum.groupby(readers).transform("all"), SUMS_UP)

    if total.min() > 0:  # then the words that were not fixated may be blank, or have no rows
        table.refuse_value("total", total.isna(), f"and is never 0; {_SKIPS}")
        absent = _absent_before(table["position"], readings)
        cause = "reader {reader}, text {text} lacks the word before position {position}; "
        table.refuse((absent > 0) & (absent.sum() > max(2, len(absent) / 10)), cause, _SKIPS)
    if "first_pass" in table:
        late = (table["first_pass"] == 0) & (total > 0)
        cause = "although the word was fixated; if skipped words have 0, that column is our gd: "
        cause += f"give --column gd={table.headers.get('first_pass', 'first_pass')}"
        table.refuse_value("first_pass", late & (late.sum() > max(1, len(late) / 100)), cause)


def _absent_before(positions: pd.Series, groups: np.ndarray) -> np.ndarray:
    """For each row, how many positions of its group are absent just before it."""
    ordered = pd.Series(positions.to_numpy()).sort_values()
    return (ordered.groupby(groups[ordered.index]).diff() - 1).fillna(0).sort_index().to_numpy()


def _check_words(words: Table, gaps: bool) -> int:
    """Real corpora have lost a word here and there, so one gap in a thousand words may pass."""
    texts = words.id_numbers("text")
    unlabelled = words["word"].isin(["", "."]).groupby(texts).transform("all")
    no_letter = not words["word"].str.contains(r"[^\W\d_]").any()
    cause = "text {text} has no words, only labels such as {word!r}; the word column must hold them"
    words.refuse(unlabelled | no_letter, cause)
    absent = _absent_before(words["position"], texts)
    cause = "text {text} lacks the word before position {position}; "
    words.refuse((absent > 0) & (absent.mean() > 0.001) & (not gaps), cause, _SKIPS)
    return int(absent.sum())


def _first_readings(table: Table, left_out: Counter[str]) -> pd.DataFrame:
    readings = reading_numbers(table)
    each = table.where(first_rows(readings)).cells.reset_index(drop=True)
    if "trial" in each:  # in the order of their numbers, or else of the table
        each = each.sort_values("trial", key=lambda n: pd.to_numeric(n, "coerce"), kind="stable")
    again = each.duplicated(["reader", "text"]).sort_index().to_numpy()
    read = np.bincount(readings, table["total"] > 0) > 0
    left_out["repeated readings"] += int(again.sum())
    left_out[UNREAD] += int((~read & ~again).sum())
    return table.cells[(read & ~again)[readings]]
