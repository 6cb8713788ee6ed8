"""The one reader of fixations: whose they are, in what order, and on which words."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, TableSource, check_given
from gazenlp.tables.recording import BOX, OFF_TEXT, Recording
from gazenlp.tables.table import Table, changes, constant_within, first_rows
from gazenlp.tables.words import LIMITS, WORDS, WordTable, read_words, reading_numbers, which_text

FIXATIONS = WORDS | {
    "position": ["CURRENT_FIX_INTEREST_AREA_INDEX", *WORDS["position"]],
    "area_id": ["CURRENT_FIX_INTEREST_AREA_ID"],
    "word": ["CURRENT_FIX_INTEREST_AREA_LABEL", *WORDS["word"]],
    "duration": ["CURRENT_FIX_DURATION", "duration", "fix_duration"],
    "order": ["CURRENT_FIX_INDEX", "fixation_index"],
    "start": ["CURRENT_FIX_START", "start", "onset"],
    "x": ["CURRENT_FIX_X", "x"],
    "y": ["CURRENT_FIX_Y", "y"],
}
UNREAD = "readings without any fixation"
_AGAIN = "; if the text was read twice, name the column of the trial, as in --column trial=block"


def read_recording(
    fixations: TableSource, words: TableSource | None, layout: Layout, left_out: Counter[str]
) -> Recording:
    """Without `words`, a text's words are those that some reader fixated."""
    what, needed = "the fixations", ["reader", "duration"]
    table = read_columns(fixations, what, FIXATIONS, needed, layout, others=True, compact=True)
    listed = None if words is None else read_words(words, layout, alone=False)
    check_given(layout, FIXATIONS, table, listed)
    if "position" not in table and "area_id" not in table:
        table = table if "text" in table else _with_texts(table, listed, left_out)
        table = table.assign(position=_positions_on_screen(table, listed))
    table = _with_positions(table, listed, layout)
    table = table.assign(duration=table.milliseconds("duration", required=True))
    if "text" not in table:
        table = _with_texts(table, listed, left_out)
    left_out["fixations on no word"] += int(table["position"].isna().sum())
    readings = reading_numbers(table)
    read = np.bincount(readings, table["position"].notna()) > 0
    if not read.all():
        left_out[UNREAD] += int((~read).sum())
        table, readings = table.where(read[readings]), (read.cumsum() - 1)[readings[read[readings]]]
    shown, texts, rows = locate(table, listed)
    if "sentence" in table and "text" not in layout.named:  # in which positions may start anew
        other = (rows != OFF_TEXT) & changes(table.spellings("sentence")[0], rows)
        advice = f"give --column text={table.headers.get('text', 'trial')}+sentence"
        table.refuse_value("sentence", other, f"but an earlier row has another there; {advice}")
    order = _time_order(table, readings, rows)

    starts = np.flatnonzero(np.diff(readings[order], prepend=-1))
    sizes, text = np.bincount(shown.id_numbers("text")), texts[order[starts]]
    firsts = (sizes.cumsum() - sizes)[text]
    opening = replace(table, cells=table.cells.iloc[order[starts]]).plain()
    trials = _trial_columns(table, readings, opening, listed)
    for name in trials.cells.columns.intersection(shown.cells.columns):
        if np.array_equal(trials.text(name), shown.text(name).iloc[firsts]):
            del trials.cells[name]
        else:
            shown.cells = shown.cells.rename(columns={name: f"{name}_given"})
    places = {n: table.numbers(n, signed=True) for n in ("x", "y", "start") if n in table}
    if all(edge in shown for edge in BOX):
        shown = shown.assign(**{edge: shown.numbers(edge, signed=True) for edge in BOX})
    return Recording(
        shown.cells,
        readers=opening["reader"].array,
        text_starts=firsts,
        word_counts=sizes[text],
        fixation_counts=np.diff(starts, append=len(order)),
        fixated_words=rows[order],
        durations=table["duration"].to_numpy()[order],
        trials=trials.cells,
        coordinates={name: values.to_numpy()[order] for name, values in places.items()},
    )


def _positions_on_screen(table: Table, words: Table | None) -> np.ndarray:
    """That of the word whose box holds `x` and `y`. A box has its left and top edge."""
    if not (words and "x" in table and "y" in table and all(edge in words for edge in BOX)):
        cause = "no column position; name it, or give x, y and words with one box each"
        raise InputError.at(table.file, None, f"{cause}: {', '.join(BOX)}")
    x, y = (table.numbers(name, signed=True).to_numpy() for name in "xy")
    boxes = np.column_stack([words.numbers(edge, required=True, signed=True) for edge in BOX])
    of_text, positions = table.cells.groupby(table.text("text").array).indices, np.full(len(x), -1)
    for text, position, box in zip(words.text("text"), words["position"], boxes, strict=True):
        left, right, top, bottom = box
        rows = of_text.get(text, np.zeros(0, int))
        inside = (left <= x[rows]) & (x[rows] < right) & (top <= y[rows]) & (y[rows] < bottom)
        positions[rows[inside]] = position
    if (positions < 0).mean() > 0.5:
        cause = f"most fixations are in no box of {words.file}; give both the same unit and origin"
        raise InputError.at(table.file, None, cause)
    return positions


def _with_positions(table: Table, words: Table | None, layout: Layout) -> Table:
    """As numbers, with NaN off the text. Data Viewer's IA_ID goes with its _ID, not its _INDEX."""
    by_id = words and words.headers.get("position", "").upper() == "IA_ID"
    column = "position"
    if "area_id" in table and column not in layout.named and (by_id or column not in table):
        column = "area_id"
    if words and by_id and table.headers.get(column, "").upper().endswith("AREA_INDEX"):
        counted = words.cells.groupby("text", sort=False).cumcount() + 1
        cause = f"so it cannot go with {table.headers[column]}; export CURRENT_FIX_INTEREST_AREA_ID"
        words.refuse_value("position", words["position"] != counted, cause)
    position = table.numbers(column, signed=True)
    broken = (np.floor(position) < position) | (position > 2**31)
    table.refuse_value(column, broken, "not a whole number")
    if not (position >= 0).any():
        raise InputError.at(table.file, None, "no row has a position")
    if not words and "word" not in table and (position == 0).any():
        cause = "position 0 is taken as a word; if it means off the text, write -1 or nothing there"
        warnings.warn(f"{table.file}: {cause}", stacklevel=2)
    headers = {**table.headers, "position": table.headers.get(column, column)}
    return replace(table.assign(position=position.where(position >= 0)), headers=headers)


def _with_texts(table: Table, words: WordTable | None, left_out: Counter[str]) -> Table:
    """Data Viewer numbers each reader's trials. Its report of words may say what each showed."""
    if "trial" in table and words and words.trials and "trial" in words.trials:
        trial = _matching_rows(table, words.trials, ["reader", "trial"])
        if (trial < 0).all():
            raise InputError.at(table.file, None, f"none of its trials is in {words.file}")
        left_out["fixations of trials that the report of the words lacks"] += int((trial < 0).sum())
        return table.assign(text=words.trials["text"].array.take(trial)).where(trial >= 0)
    if not {"trial", "word", "position"} <= set(table.cells):
        raise InputError.at(table.file, None, f"no column text{which_text(table)}")
    table = table.assign(text=table["trial"])  # `locate` refuses it if readers saw other words
    labels = table.cells.dropna(subset="position").groupby("position")["word"].nunique()
    if labels.max() == 1 and min(table["trial"].nunique(), table["reader"].nunique()) > 1:
        cause = "all trials have the same labels, so readers may have seen different texts in one"
        raise InputError.at(table.file, None, cause + which_text(table))
    return table


def _matching_rows(table: Table, other: Table, keys: list[str]) -> np.ndarray:
    """For each row, the first in `other` with the same ids, or -1."""
    ours, theirs = (pd.DataFrame({key: t.text(key).array for key in keys}) for t in (table, other))
    firsts = theirs.drop_duplicates().reset_index(names="row")
    return ours.merge(firsts, "left", keys)["row"].fillna(-1).to_numpy(int)


def locate(table: Table, words: Table | None) -> tuple[Table, np.ndarray, np.ndarray]:
    """The words in reading order; and for each row of `table`, its text's number and its word's."""
    texts, text_ids = table.spellings("text")
    on = table["position"].notna().to_numpy()
    positions = table["position"].fillna(0).to_numpy(np.int64)
    shown = replace(words or table)
    if not words:
        places = (texts * 2**32 + positions)[on]
        # A column that changes on one word is not of the word, as the length of a saccade is not.
        constant = constant_within(table.cells.filter(["region", *LIMITS])[on], places)
        cells = table.cells.filter(["text", "position", "word", *constant])
        firsts = np.flatnonzero(on)[np.unique(places, return_index=True)[1]]
        shown.cells = cells.iloc[firsts].astype({"position": np.int64})
        shown = (shown.assign(word=shown.text("word")) if "word" in shown else shown).plain()
    source = words.file if words else "an earlier row"
    shown_texts, shown_ids = shown.spellings("text")
    texts = pd.Index(shown_ids).get_indexer(text_ids)[texts]
    table.refuse_value("text", texts < 0, f"but {source} has no word of that text")
    places = pd.Index(shown_texts * 2**32 + shown["position"].to_numpy())
    rows = np.where(on, places.get_indexer(texts * 2**32 + positions), OFF_TEXT)
    cause = f"but that text has no such word in {source}; off the text is -1 or nothing"
    table.refuse_value("position", on & (rows < 0), cause)
    if "word" in table:
        codes, labels = table.spellings("word")
        known, letters = pd.factorize(pd.concat([shown["word"], labels]).map(_letters))
        ours, theirs = known[len(places) :][codes], known[rows]
        cause = f"but {source} has another word at that text and position{which_text(table)}"
        table.refuse_value("word", on & (letters != "")[ours] & (ours != theirs), cause)
    return shown, texts, rows


def _letters(word: str) -> str:
    """What two spellings must share: the ASCII letters, which any encoding keeps, or else all."""
    letters = "".join(filter(str.isalnum, word.lower()))
    return letters.encode("ascii", "ignore").decode() or letters


def _time_order(table: Table, readings: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows' order by reader, reading and time. A column that gives the time decides."""
    readers = table.where(first_rows(readings)).spellings("reader")[0][readings]
    given, again = np.argsort(readers, kind="stable"), "" if "trial" in table else _AGAIN
    returns = given[1:][(np.diff(readings[given]) < 0) & (np.diff(readers[given]) == 0)]
    if "trial" not in table:
        cause = "reader {reader} comes back to text {text}, so the rows may not be in time order"
        table.refuse(np.bincount(returns) > 0, cause, again)
    clock = "order" if "order" in table else "start"
    if clock not in table:
        order = np.argsort(readers * 2**32 + readings, kind="stable")
        on = order[rows[order] != OFF_TEXT]
        moves = np.diff(rows[on])[np.diff(readings[on]) == 0]
        if len(moves) > 300 and moves.min() >= 0:
            cause = "no eye ever goes back, as if the rows were sorted by word; sort them by time"
            raise InputError.at(table.file, None, f"{cause}, or add a column fixation_index")
        return order
    times = table.numbers(clock, required=True, signed=True).to_numpy()
    order, least = np.lexsort([times, readings, readers]), 0
    if clock == "start" and (order != given).any():  # no fixation starts well inside another
        least = table["duration"].to_numpy()[order[:-1]] / 2
    clashes = order[1:][(np.diff(readings[order]) == 0) & (np.diff(times[order]) <= least)]
    cause = f"but another fixation of that reading is at that time{again}"
    table.refuse_value(clock, np.bincount(clashes) > 0, cause)
    return order


def _trial_columns(
    table: Table, readings: np.ndarray, trials: Table, words: WordTable | None
) -> Table:
    """Of `trials`, which has each reading's first row, what never changes within a reading."""
    others = table.cells.drop(columns=FIXATIONS.keys() - {"trial"}, errors="ignore")
    own, more = constant_within(others, readings), {}
    for name in others.columns.drop(own):
        if pd.api.types.is_string_dtype(others[name]):
            codes, spelt = table.spellings(name)
            if not changes(spelt.str.lower().factorize()[0][codes], readings).any():
                cause = "but an earlier row of that reading spells it otherwise"
                table.refuse_value(name, changes(codes, readings), cause)
    if words and words.trials:
        keys = [key for key in ("reader", "text", "trial") if key in table and key in words.trials]
        rows = _matching_rows(trials, words.trials, keys)
        for name in words.trials.cells.columns.difference([*WORDS, *own, *words.cells], sort=False):
            more[name] = words.trials[name].array.take(rows, allow_fill=True)
    return replace(trials, cells=trials.cells[own].assign(**more))
