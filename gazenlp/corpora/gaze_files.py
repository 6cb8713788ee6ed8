"""Eye-tracking corpora in their official layouts: what each needs before the one reader."""

import re
from collections import Counter
from dataclasses import replace

import pandas as pd

from gazenlp.corpora.origins import unzipped
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.lines import File, filled_lines
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout
from gazenlp.tables.fixations import read_recording
from gazenlp.tables.gaze import GAZE, read_gaze
from gazenlp.tables.recording import Recording
from gazenlp.tables.table import Table, joined
from gazenlp.tables.words import reading_numbers

_HEADERS = {  # those that the readers do not know by themselves
    "geco": {
        "reader": ["PP_NR"],
        "text": ["WORD_ID"],
        "position": ["WORD_ID_WITHIN_TRIAL"],
        "first_pass": ["WORD_GAZE_DURATION"],
        "total": ["WORD_TOTAL_READING_TIME"],
    },
    "mqa": {
        "reader": ["Recording name"],
        "text": ["Presented Stimulus name"],
        "position": ["word_index"],
        "duration": ["Gaze event duration"],
    },
    "onestop": {"practice": ["practice_trial"], "repeated": ["repeated_reading_trial"]},
}
_PROVO_WORDS = {  # by text and position; the official table has "?" for an apostrophe and a dash
    ("27", "44", "doesn?t"): "doesn’t",
    ("36", "24", "?"): "—",
    ("45", "28", "women?s"): "women’s",
    ("54", "27", "bonds?"): "bonds’",
}


def corpus_gaze(found: Found, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    tables, words = _tables(found, origin, left_out)
    gaze = read_gaze(tables, words, Layout(origin.columns), left_out, gaps=found.format == "mqa")
    return gaze.rows.reindex(columns="reader text position word first_pass total".split())


def corpus_recording(
    found: Found, origin: Origin, left_out: Counter[str], words: pd.DataFrame | None = None
) -> Recording:
    """`words` serves where none of the files has them."""
    tables, listed = _tables(found, origin, left_out)
    return read_recording(joined(tables), listed or words, Layout(origin.columns), left_out)


def _tables(
    found: Found, origin: Origin, left_out: Counter[str]
) -> tuple[list[Table], Table | None]:
    """The gaze or the fixations; and beside fixations, the words: the file without durations."""
    files = unzipped(found.files)
    if found.format == "dundee":
        return _dundee(files, found.encoding)
    if found.format == "ucl":
        files = _named(files, "eyetracking.RT.txt") + _named(files, "eyetracking.fix.txt")
    names = GAZE | _HEADERS.get(found.format, {})
    layout = Layout(origin.columns, found.encoding, origin.quotes)
    tables = [_provo(read_columns(file, "", names, ["position"], layout)) for file in files]
    if found.format == "geco":
        tables = list(map(_geco, tables))
    if found.format == "onestop":
        tables = [_onestop(joined(tables), left_out)]
    if found.format == "mqa":
        tables = [_mqa(table, left_out) for table in tables]
    fixations = [table for table in tables if "duration" in table]
    lists = [table for table in tables if "duration" not in table]
    if fixations and len(lists) > 1:
        cause = "no column duration; only one file, that of the words, may be without"
        raise InputError.at(lists[-1].file, None, cause)
    return (fixations, lists[0]) if fixations and lists else (tables, None)


def _provo(table: Table) -> Table:
    if "text" in table and "word" in table:
        marked = table.where(table["word"].str.contains("?", regex=False)).cells
        for line, *key in marked[["text", "position", "word"]].itertuples():
            table.cells.loc[line, "word"] = _PROVO_WORDS.get(tuple(key), key[-1])
    return table


def _geco(table: Table) -> Table:
    """Its WORD_ID is part-trial-word, and a word that was not fixated has no total."""
    table.need("text", "total")
    text = table["text"].str.replace("-[^-]*$", "", regex=True)
    return table.assign(text=text, total=table.milliseconds("total").fillna(0))


def _mqa(table: Table, left_out: Counter[str]) -> Table:
    again = (table.cells == table.cells.shift()).all(axis=1)
    left_out["rows that repeat the fixation before them"] += int(again.sum())
    return table.where(~again)


def _onestop(table: Table, left_out: Counter[str]) -> Table:
    """Without practice and texts read again, unless it has no others, and as most read each text.

    Readers' words can differ, as where a hyphenated word is two interest areas for some.
    """

    def without(table: Table, rows: pd.Series, why: str) -> Table:
        left_out[why] += len(set(reading_numbers(table)[rows]))
        return table.where(~rows.to_numpy())

    table.need("reader", "text", "word")
    for flag in filter(table.__contains__, _HEADERS["onestop"]):
        if not (flagged := table[flag].str.lower().isin(["true", "1"])).all():
            table = without(table, flagged, f"{flag} readings")
    cells, readings = table.cells.reset_index(drop=True), reading_numbers(table)
    words = pd.util.hash_pandas_object(cells[["text", "position", "word"]], index=False)
    versions = pd.DataFrame({"text": cells["text"], "words": words}).groupby(readings)
    versions = versions.agg({"text": "first", "words": "sum"})
    votes = versions.groupby("words")["text"].transform("size")
    usual = words[pd.Index(readings).isin(votes.groupby(versions["text"]).idxmax())]
    distinct = cells[~words.duplicated()]
    disputed = cells["text"].isin(distinct["text"][distinct.duplicated(["text", "position"])])
    other = disputed & (~words.isin(usual)).groupby(readings).transform("any")
    return without(table, other, "readings with other words than most readers saw")


def _named(files: list[File], pattern: str) -> list[File]:
    """In `pattern`, X stands for a letter and NN for a number."""
    name = re.escape(pattern).replace("X", "[a-z]").replace("NN", r"\d+")
    if not (named := [file for file in files if re.match(name, file.name, re.IGNORECASE)]):
        raise InputError.at(files[0], None, f"there is no {pattern} with it")
    return named


def _dundee(files: list[File], encoding: str) -> tuple[list[Table], Table]:
    """A file's name has its reader and its text, and runs of spaces part the cells."""

    def read(file: File, columns: dict[str, int]) -> Table:
        rows = {line: text.split() for line, text in filled_lines(file, encoding)}
        cells = pd.DataFrame.from_dict(rows, "index").reindex(columns=columns.values())
        headers = {name: f"column {place + 1}" for name, place in columns.items()}
        table = Table(str(file), cells.set_axis(list(columns), axis=1), headers)
        table.refuse(cells.isna().any(axis=1), f"it needs {max(columns.values()) + 1} cells")
        return table.assign(text=re.findall(r"\d+", file.name)[0])

    texts = [read(file, {"word": 0, "position": 12}) for file in _named(files, "txNNwrdp.dat")]
    readings = []
    for file in _named(files, "sXNNma1p.dat"):
        table = read(file, {"position": 6, "duration": 7}).assign(reader=file.name[:2])
        cells = table.cells.iloc[1:].replace({"position": {"0": ""}})  # below the header
        readings.append(replace(table, cells=cells))
    return readings, joined(texts)
