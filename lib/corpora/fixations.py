"""Fixation tables and Data Viewer's fixation reports, with the words that they are on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.tables import Table
from ..errors import InputError
from ..ezreader.columns import Source, check_given, whole_table
from ..ezreader.measures import OFF_TEXT, measure_table, reading_sums, regions_of
from .origins import unzipped
from .settings import Origin
from .sources import Found

_SHARED = {
    "reader": ["RECORDING_SESSION_LABEL", "reader"],
    "text": ["text", "Text_ID", "sentence"],
    "trial": ["TRIAL_INDEX"],
}
FIXATIONS = _SHARED | {  # of each column's headers, the first that a table has is taken
    "position": ["CURRENT_FIX_INTEREST_AREA_INDEX", "CURRENT_FIX_INTEREST_AREA_ID", "position"],
    "duration": ["CURRENT_FIX_DURATION", "duration"],
    "word": ["CURRENT_FIX_INTEREST_AREA_LABEL", "word"],
    "order": ["CURRENT_FIX_INDEX"],
}
WORDS = _SHARED | {"position": ["IA_ID", "position"], "word": ["IA_LABEL", "word"]}
WORDS["region"] = ["region"]
COLUMNS = list(FIXATIONS | WORDS)
_WHICH_TEXT = "name the column that says which text was read, as in --column text=item"


@dataclass
class Recording:
    """Readings, each of one text by one reader. The arrays have a value for each fixation."""

    words: pd.DataFrame  # `text`, `position` and any others, in reading order, indexed by line
    readings: (
        pd.DataFrame
    )  # `reader`, the `first` row of its text in `words`, the `count` of fixations
    rows: np.ndarray  # in `words`, or OFF_TEXT
    durations: np.ndarray
    words_file: str
    unlisted: int = 0  # fixations left out, since the words' report lacks their trial

    def sums(self) -> tuple[pd.Series, np.ndarray, np.ndarray]:
        """For each word of each reading: the reader, the word's row, and its measures' sums."""
        texts = self.words["text"].factorize()[0]
        first, counts = self.readings["first"].to_numpy(), self.readings["count"].to_numpy()
        sizes = np.bincount(texts)[texts[first]]
        places = np.where(self.rows == OFF_TEXT, OFF_TEXT, self.rows - first.repeat(counts))
        rows = np.arange(sizes.sum()) - (sizes.cumsum() - sizes - first).repeat(sizes)
        readers = self.readings["reader"].repeat(sizes).reset_index(drop=True)
        return readers, rows, reading_sums(places, self.durations, counts, sizes)

    def measures(self) -> pd.DataFrame:
        readers, rows, sums = self.sums()
        return measure_table(readers, self.words, rows, sums)

    def in_regions(self) -> Recording:
        if "region" not in self.words:
            raise InputError.at(self.words_file, None, "regions need a word table's column region")
        region, regions = regions_of(self.words)
        readings = self.readings.assign(first=region[self.readings["first"]])
        rows = np.where(self.rows == OFF_TEXT, OFF_TEXT, region[self.rows])
        return replace(self, words=regions, readings=readings, rows=rows)

    def gaze(self) -> pd.DataFrame:
        """The gaze table. As in Provo and GECO, a skipped word's first run is its first pass."""
        if "word" not in self.words:
            cause = "it has no column word, and no table of words comes with it"
            raise InputError.at(self.words_file, None, cause)
        readers, rows, sums = self.sums()
        words = self.words[["text", "position", "word"]].iloc[rows].reset_index(names="line")
        times = {"first_pass": sums["first_run"], "total": sums["tt"]}
        return words.assign(reader=readers, **times, file=self.words_file)


def read_recording(
    fixations: Source,
    words: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> Recording:
    needed = ["reader", "position", "duration"]
    tables = [
        whole_table(
            fixations, "the fixations", FIXATIONS, needed, columns, others=False, encoding=encoding
        )
    ]
    if words is not None:
        tables.append(word_table(words, columns, encoding))
    check_given(columns or {}, COLUMNS, tables)
    return recording(*tables)


def word_table(source: Source, columns: Mapping[str, str] | None, encoding: str) -> Table:
    needed = ["text", "position", "word"]
    return whole_table(source, "the word table", WORDS, needed, columns, encoding=encoding)


def fixation_gaze(found: Found, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    """The gaze table of files of fixations. One more file, without durations, may have the words.

    Provo's fixation report needs its word table as that file: it does not say which text was read.
    """
    files = unzipped(found.files)
    tables = [
        whole_table(
            file, "", WORDS | FIXATIONS | _ANY_WORD, ["position"], origin.columns,
            others=False, encoding=found.encoding,
        )
        for file in files
    ]  # fmt: skip
    check_given(origin.columns, COLUMNS, tables)
    words = [table for table in tables if "duration" not in table.cells]
    if len(words) > 1 or len(words) == len(tables):
        cause = "no column duration; only one file, that of the words, may be without"
        raise InputError.at(words[-1].file, None, cause)
    read = [recording(table, *words) for table in tables if "duration" in table.cells]
    left_out["fixations on no word"] += sum(int((one.rows == OFF_TEXT).sum()) for one in read)
    left_out["fixations of a trial that the words' report lacks"] += sum(r.unlisted for r in read)
    return pd.concat([one.gaze() for one in read], ignore_index=True)


_ANY_WORD = {name: [*FIXATIONS[name][:-1], *WORDS[name]] for name in ("position", "word")}


def recording(fixations: Table, words: Table | None = None) -> Recording:
    """Without `words`, a text's words are those that some reader fixated."""
    _need(fixations, ["reader"])
    size = len(fixations.cells)
    if "text" not in fixations.cells:
        fixations = _with_texts(fixations, words)
    readers, reader_ids = fixations.ids("reader").factorize()
    texts, text_ids = fixations.ids("text").factorize()
    position = fixations.numbers("position")
    fixations.refuse_value(
        "position", (position % 1 > 0) | (position > 2**31), "not a whole number"
    )
    durations = fixations.numbers("duration", required=True)
    if durations.median() < 10:
        fixations.refuse_value("duration", durations < 10, "but durations must be in milliseconds")
    on = position.notna().to_numpy()
    if not on.any():
        raise InputError.at(fixations.file, None, "no fixation has a position")
    places = _places(texts[on], position[on])
    listed = _listed_words(words) if words else _fixated_words(fixations, position, places)
    listed_texts, listed_ids = listed["text"].factorize()
    renumbered = listed_ids.astype(str).get_indexer(text_ids.astype(str))[texts]
    source = (words or fixations).file
    lacking = pd.Series(renumbered < 0, position.index)
    fixations.refuse_value("text", lacking, f"but {source} has no word of that text")
    rows = np.full(len(on), OFF_TEXT)
    index = pd.Index(_places(listed_texts, listed["position"]))
    rows[on] = index.get_indexer(pd.Index(_places(renumbered[on], position[on])))
    lacking = pd.Series(on & (rows < 0), position.index)
    fixations.refuse_value("position", lacking, f"but that text has no such word in {source}")
    if words and "word" in fixations.cells:
        _check_labels(fixations, listed, rows, source)
    order, starts = _readings(fixations, readers, texts)
    readings = {
        "reader": reader_ids[readers[order[starts]]],
        "first": np.searchsorted(listed_texts, renumbered[order[starts]]),
        "count": np.diff(starts, append=len(order)),
    }
    ms = durations.to_numpy()[order]
    return Recording(listed, pd.DataFrame(readings), rows[order], ms, source, size - len(order))


def _need(table: Table, columns: Sequence[str]) -> None:
    if absent := [column for column in columns if column not in table.cells]:
        raise InputError.at(table.file, None, f"no column {', '.join(absent)}")


def _places(texts: np.ndarray, positions: pd.Series) -> np.ndarray:
    """One number for each text and position, in reading order."""
    return texts * 2**32 + positions.to_numpy(np.int64)


def _with_texts(fixations: Table, words: Table | None) -> Table:
    """Data Viewer numbers each reader's trials. Its report of words may say what each showed."""
    keys, cells = ["reader", "trial"], fixations.cells
    if "trial" in cells and words and set(keys) <= set(words.cells):
        shown = words.cells.drop_duplicates(keys).set_index(keys)["text"]
        cells = cells.join(shown, on=keys, how="inner")
        if cells.empty:
            raise InputError.at(fixations.file, None, f"none of its trials is in {words.file}")
        return replace(fixations, cells=cells, headers={**fixations.headers, "text": "text"})
    if "trial" in cells and "word" in cells:  # then the words show whether this is right
        headers = {**fixations.headers, "text": fixations.headers["trial"]}
        return replace(fixations, cells=cells.assign(text=cells["trial"]), headers=headers)
    raise InputError.at(fixations.file, None, f"no column text; {_WHICH_TEXT}")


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


def _fixated_words(fixations: Table, position: pd.Series, places: np.ndarray) -> pd.DataFrame:
    _, first, row = np.unique(places, return_index=True, return_inverse=True)
    lines = position.dropna().index[first]
    kept = [column for column in ("text", "word") if column in fixations.cells]
    words = fixations.cells.loc[lines, kept].assign(position=position[lines].astype(np.int64))
    if "word" in words:
        rows = np.full(len(position), OFF_TEXT)
        rows[position.notna()] = row
        _check_labels(fixations, words, rows, "an earlier row")
    return words


def _check_labels(fixations: Table, words: pd.DataFrame, rows: np.ndarray, where: str) -> None:
    """Words are compared by their letters and digits, which survive a wrong encoding best."""
    labels, spellings = pd.concat([words["word"], fixations["word"]]).fillna("").factorize()
    plain = spellings.astype(str).str.replace(r"(?a)\W", "", regex=True).str.lower()
    labels = np.where(plain == "", -1, plain.factorize()[0])[labels]
    listed, seen = labels[: len(words)][rows], labels[len(words) :]
    other = pd.Series((rows != OFF_TEXT) & (seen >= 0) & (seen != listed), fixations.cells.index)
    cause = f"but {where} has another word at that text and position; if need be, {_WHICH_TEXT}"
    fixations.refuse_value("word", other, cause)


def _listed_words(table: Table) -> pd.DataFrame:
    """A table with a row for each reader and word gives only its words and regions."""
    _need(table, ["text", "word"])
    words = table.cells.assign(position=table.integers("position"))
    table.refuse_value("position", words["position"] > 2**31, "which is too large")
    places = pd.Series(_places(table.ids("text").factorize()[0], words["position"]), words.index)
    words["word"] = words["word"].fillna("").astype(str)
    if "reader" in words:
        differs = words["word"] != words["word"].groupby(places).transform("first")
        table.refuse(differs, "text {text}, position {position} is another word in an earlier row")
        words = words.filter(["text", "position", "word", "region"])
    else:
        table.refuse(places.duplicated(), "a second row for text {text}, position {position}")
        if table.headers["text"] == "sentence":
            words.insert(list(words).index("word") + 1, "sentence", words["text"])
    return words.loc[places.drop_duplicates().sort_values().index]
