"""Fixation tables and Data Viewer's fixation reports, with the words that they are on."""

import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from gazenlp.corpora.origins import unzipped
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.reading.inputs import LIMITS
from gazenlp.reading.measures import OFF_TEXT
from gazenlp.reading.recording import Recording
from gazenlp.tables.cells import Quotes, Table
from gazenlp.tables.columns import Layout, Source, check_given, need, numbered, whole_table

WORDS = {  # of each column's headers, the first that a table has is taken
    "reader": ["RECORDING_SESSION_LABEL", "reader"],
    "text": ["text", "Text_ID", "sentence"],
    "trial": ["TRIAL_INDEX"],
    "position": ["IA_ID", "position"],
    "word": ["IA_LABEL", "word"],
    **{column: [column] for column in ("region", *LIMITS)},
}
FIXATIONS = WORDS | {
    "position": [f"CURRENT_FIX_INTEREST_AREA_{n}" for n in ("INDEX", "ID")] + WORDS["position"],
    "word": ["CURRENT_FIX_INTEREST_AREA_LABEL", *WORDS["word"]],
    "duration": ["CURRENT_FIX_DURATION", "duration"],
    "order": ["CURRENT_FIX_INDEX"],
}
_OF_A_WORD = ["text", "position", "word", "region", *LIMITS]
_WHICH_TEXT = "name the column that says which text was read, as in --column text=item"
_UNLISTED = "fixations of trials that the report of the words lacks"


def read_recording(
    fixations: Source,
    words: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    quotes: Quotes | None = None,
) -> Recording:
    needed, layout = ["reader", "position", "duration"], Layout(columns, encoding, quotes)
    table = whole_table(fixations, "the fixations", FIXATIONS, needed, layout, others=False)
    listed = None if words is None else word_table(words, layout)
    check_given(layout, FIXATIONS, table, listed)
    return recording(table, listed)


def word_table(source: Source, layout: Layout, hints: Mapping[str, str] | None = None) -> Table:
    needed = ["text", "position", "word"]
    return whole_table(source, "the word table", WORDS, needed, layout, hints=hints)


def fixation_gaze(found: Found, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    """The gaze table of files of fixations. One more file, without durations, may have the words.

    Provo's fixation report needs its word table as that file: it does not say which text was read.
    """
    layout = Layout(origin.columns, found.encoding, origin.quotes)
    tables = [
        whole_table(file, "", FIXATIONS, ["position"], layout, others=False)
        for file in unzipped(found.files)
    ]
    check_given(layout, FIXATIONS, *tables)
    lists = [table for table in tables if "duration" not in table.cells]
    if len(lists) > 1 or len(lists) == len(tables):
        cause = "no column duration; only one file, that of the words, may be without"
        raise InputError.at(lists[-1].file, None, cause)
    parts = []
    for table in (table for table in tables if "duration" in table.cells):
        source = lists[0] if lists else table
        need(source, "word", hint="add a table of the words to the files")
        read = recording(table, source if lists else None, left_out)
        left_out["fixations on no word"] += int((read.rows == OFF_TEXT).sum())
        read.words = read.words[["text", "position", "word"]].reset_index(names="line")
        gaze = read.measures().rename(columns={"tt": "total"})
        gaze = gaze.assign(first_pass=read.first_runs(), file=source.file)
        parts.append(gaze["reader text position word first_pass total file line".split()])
    return pd.concat(parts, ignore_index=True)


def recording(
    fixations: Table, words: Table | None, left_out: Counter[str] | None = None
) -> Recording:
    """Without `words`, a text's words are those that some reader fixated."""
    need(fixations, "reader")
    if "text" not in fixations.cells:
        fixations = _with_texts(fixations, words, left_out)
    durations = fixations.milliseconds("duration")
    fixations.refuse_value("duration", durations.isna(), "not a number")
    listed, texts, rows = locate(fixations, words)
    readers, reader_ids = numbered(fixations, "reader")
    order, starts = _readings(fixations, readers, texts)
    sizes, text = np.bincount(listed["text"].factorize()[0]), texts[order[starts]]
    return Recording(
        listed,
        reader_ids.array.take(readers[order[starts]]),
        firsts=(sizes.cumsum() - sizes)[text],
        sizes=sizes[text],
        counts=np.diff(starts, append=len(order)),
        rows=rows[order],
        durations=durations.to_numpy()[order],
    )


def locate(table: Table, words: Table | None) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The words in reading order, by line; and for each row of `table`, its text and its word."""
    texts, text_ids = numbered(table, "text")
    position = table.numbers("position")
    table.refuse_value("position", (position % 1 > 0) | (position > 2**31), "not a whole number")
    on = position.notna()
    if not on.any():
        raise InputError.at(table.file, None, "no row has a position")
    if words:
        listed = _listed_words(words)
    else:
        lines = position.index[on][np.unique(_places(texts[on], position[on]), True)[1]]
        listed = table.cells.loc[lines].filter(_OF_A_WORD)
        listed["position"] = position[lines].astype(np.int64)
    if "word" in listed:
        listed["word"] = listed["word"].astype("string").fillna("").astype(str)
    listed_texts, listed_ids = listed["text"].factorize()
    texts = listed_ids.astype(str).get_indexer(text_ids.astype(str))[texts]
    source = words.file if words else "an earlier row"
    cause = f"but {source} has no word of that text" if words else "but no row is on a word of it"
    table.refuse_value("text", pd.Series(texts < 0, on.index), cause)
    rows, index = np.full(len(on), OFF_TEXT), pd.Index(_places(listed_texts, listed["position"]))
    rows[on] = index.get_indexer(pd.Index(_places(texts[on], position[on])))
    table.refuse_value("position", on & (rows < 0), f"but that text has no such word in {source}")
    for name in () if words else listed.columns.intersection(["region", *LIMITS]):
        if table[name][on].groupby(rows[on]).nunique(dropna=False).max() > 1:
            del listed[name]  # it is not of the word, as the length of a saccade is not
    if "word" in table.cells:
        cause = (
            f"but {source} has another word at that text and position; if need be, {_WHICH_TEXT}"
        )
        table.refuse_value("word", on & _differs(table["word"], listed["word"], rows), cause)
    return listed, texts, rows


def _places(texts: np.ndarray, positions: pd.Series) -> np.ndarray:
    """One number for each text and position, in reading order."""
    return texts * 2**32 + positions.to_numpy(np.int64)


def _differs(labels: pd.Series, words: pd.Series, rows: np.ndarray) -> np.ndarray:
    """By ASCII letters and digits, which any encoding keeps. A label without them fits any word."""
    codes, spellings = pd.concat([words, labels]).fillna("").factorize()
    plain = spellings.astype(str).str.replace("[^A-Za-z0-9]", "", regex=True).str.lower()
    codes = np.where(plain == "", -1, plain.factorize()[0])[codes]
    return (codes[len(words) :] >= 0) & (codes[len(words) :] != codes[: len(words)][rows])


def _listed_words(table: Table) -> pd.DataFrame:
    """A table with a row for each reader and word gives only the columns that are of a word."""
    need(table, "text", "word")
    words = table.cells.assign(position=table.integers("position"))
    table.refuse_value("position", words["position"] > 2**31, "which is too large")
    places = pd.Series(_places(numbered(table, "text")[0], words["position"]), words.index)
    if "reader" in words:
        other = ~words.assign(place=places).duplicated(["place", "word"]) & places.duplicated()
        table.refuse(other, "text {text}, position {position} is another word in an earlier row")
        words = words.filter(_OF_A_WORD)
    else:
        table.refuse(places.duplicated(), "a second row for text {text}, position {position}")
        words[table.headers["text"]] = words["text"]  # its own name stays beside ours
    return words.loc[places.drop_duplicates().sort_values().index]


def _with_texts(fixations: Table, words: Table | None, left_out: Counter[str] | None) -> Table:
    """Data Viewer numbers each reader's trials. Its report of words may say what each showed."""
    keys, cells = ["reader", "trial"], fixations.cells
    if "trial" in cells and words and {*keys, "text"} <= set(words.cells):
        shown = words.cells[[*keys, "text"]].drop_duplicates(keys).astype(dict.fromkeys(keys, str))
        text = cells[keys].astype(str).join(shown.set_index(keys), on=keys, how="inner")["text"]
        if text.empty:
            raise InputError.at(fixations.file, None, f"none of its trials is in {words.file}")
        if left_out is not None:
            left_out[_UNLISTED] += len(cells) - len(text)
        elif len(text) < len(cells):
            cause = f"{len(cells) - len(text)} {_UNLISTED} are left out"
            warnings.warn(f"{fixations.file}: {cause}", stacklevel=2)
        cells = cells.loc[text.index].assign(text=text)
    elif "trial" in cells and "word" in cells:  # then the words show whether this is right
        cells = cells.assign(text=cells["trial"])
    else:
        need(fixations, "text", hint=_WHICH_TEXT)
    return replace(fixations, cells=cells, headers={**fixations.headers, "text": "its text"})


def _readings(
    fixations: Table, readers: np.ndarray, texts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The fixations' order when sorted by reader, and where each reading then starts."""
    order = np.argsort(readers, kind="stable")
    lines, reading = fixations.cells.index[order], (readers * 2**32 + texts)[order]
    opens = np.diff(reading, prepend=-1) != 0
    again = pd.Series(reading[opens], lines[opens]).duplicated()
    cause = "reader {reader} comes back to text {text}; give each reading a text of its own"
    fixations.refuse(again, cause)
    if "order" in fixations.cells:
        early = np.diff(fixations.numbers("order").to_numpy()[order], prepend=0) <= 0
        cause = "but a reading's fixations must be in the order of time, and each text be read once"
        fixations.refuse_value("order", pd.Series(early & ~opens, lines), cause)
    return order, np.flatnonzero(opens)
