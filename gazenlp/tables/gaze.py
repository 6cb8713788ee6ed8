"""Readers of eye-tracking files. Each gives the gaze table: a row for each reader and word.

`first_pass` and `total` are in ms; 0 means never fixated and NaN means not known. A reading,
which is one reader's rows for one text, is missing data if it has no fixation at all.
"""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from gazenlp.corpora.origins import origin_table, unzipped
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.reading.measures import OFF_TEXT, reading_sums
from gazenlp.tables.cells import Table
from gazenlp.tables.fixations import fixation_gaze
from gazenlp.tables.gaze_checks import KEY, READING, check_gaps, check_rows, gaps
from gazenlp.tables.lines import File, filled_lines

_EYELINK = {
    "reader": "RECORDING_SESSION_LABEL",
    "position": "IA_ID",
    "word": "IA_LABEL",
    "first_pass": "IA_FIRST_RUN_DWELL_TIME",
    "total": "IA_DWELL_TIME",
}
WORD_TABLES: dict[str, dict[str, str]] = {  # what each layout calls the columns
    "table": {},
    "eyelink": _EYELINK,
    "provo": _EYELINK | {"text": "Text_ID"},
    "onestop": _EYELINK | {"reader": "participant_id", "text": "unique_paragraph_id"},
    "geco": {
        "reader": "PP_NR",
        "text": "WORD_ID",
        "position": "WORD_ID_WITHIN_TRIAL",
        "word": "WORD",
        "first_pass": "WORD_GAZE_DURATION",
        "total": "WORD_TOTAL_READING_TIME",
    },
}
_ONESTOP_TEXT = ["article_batch", "article_id", "paragraph_id", "difficulty_level"]
_ONESTOP_TRIALS = {
    "practice_trial": "practice readings",
    "repeated_reading_trial": "repeated readings",
}


def read_gaze(found: Found, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    gaze = pd.concat(_parts(found, origin, left_out), ignore_index=True)
    if found.format == "onestop":
        gaze = _as_most_read_it(_first_readings(gaze, left_out), left_out)
    check_rows(gaze)
    if found.format in WORD_TABLES:
        check_gaps(gaze)
    left_out["positions that no reader has a word at"] += int(gaps(gaze, ["text"]).sum())
    unread = ~(gaze.groupby(READING)["total"].transform("max") > 0)
    gaze = _without(gaze, unread, "readings without any fixation", left_out)
    return gaze[[*KEY, "word", "first_pass", "total"]].reset_index(drop=True)


def _parts(found: Found, origin: Origin, left_out: Counter[str]) -> list[pd.DataFrame]:
    if found.format == "fixations":
        return [fixation_gaze(found, origin, left_out)]
    files = unzipped(found.files)
    if found.format == "ucl":
        return [_ucl(files, found.encoding, origin, left_out)]
    if found.format == "dundee":
        return _dundee(files, found.encoding, left_out)
    if found.format == "mqa":
        return [_mqa(files, found.encoding, origin, left_out)]
    return [_word_table(file, found, origin) for file in files]


def _without(gaze: pd.DataFrame, rows: pd.Series, why: str, left_out: Counter[str]) -> pd.DataFrame:
    left_out[why] += len(gaze.loc[rows, READING].drop_duplicates())
    return gaze[~rows] if rows.any() else gaze


def _words(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "reader": table.ids("reader"),
            "text": table.ids("text"),
            "position": table.integers("position"),
            "word": table["word"],
            "file": table.file,
            "line": table.cells.index,
        }
    )


def _word_table(file: File, found: Found, origin: Origin) -> pd.DataFrame:
    if found.format == "onestop":
        table = _onestop(file, found.encoding, origin)
    else:
        columns, names = [*KEY, "word", "total"], WORD_TABLES[found.format]
        table = origin_table(file, found.encoding, origin, columns, ["first_pass"], names)
    if found.format == "geco":  # WORD_ID is part-trial-word
        table.cells["text"] = table["text"].map(cache(lambda word: word.rsplit("-", 1)[0]))
    gaze = _words(table).assign(total=table.milliseconds("total"), first_pass=float("nan"))
    if found.format == "geco":  # an unfixated word has no total
        gaze["total"] = gaze["total"].fillna(0)
    if "first_pass" in table.cells:
        gaze["first_pass"] = table.milliseconds("first_pass")
        if found.format != "table":  # EyeLink leaves it blank for a word that was never fixated
            gaze["first_pass"] = gaze["first_pass"].fillna(gaze["total"].where(gaze["total"] == 0))
    flags = [flag for flag in _ONESTOP_TRIALS if flag in table.cells]
    return gaze.assign(**{flag: table[flag].isin(["True", "TRUE", "true", "1"]) for flag in flags})


def _onestop(file: File, encoding: str, origin: Origin) -> Table:
    """Its official files have no one column for the text, though some extracts do."""
    optional = ["first_pass", "text", *_ONESTOP_TEXT, *_ONESTOP_TRIALS]
    required = ["reader", "position", "word", "total"]
    table = origin_table(file, encoding, origin, required, optional, WORD_TABLES["onestop"])
    absent = [column for column in _ONESTOP_TEXT if column not in table.cells]
    if not absent and "text" not in origin.columns:
        parts = zip(*map(table.ids, _ONESTOP_TEXT), strict=True)
        table.cells["text"] = list(map(cache("_".join), parts))
    if "text" not in table.cells:
        cause = f"no column {', '.join(absent)}; a text is its {', '.join(_ONESTOP_TEXT)}"
        raise InputError.at(file, None, cause)
    return table


def _first_readings(gaze: pd.DataFrame, left_out: Counter[str]) -> pd.DataFrame:
    """OneStop's whole report also has practice, and texts read again. A file of those is kept."""
    for flag, why in _ONESTOP_TRIALS.items():
        if flag in gaze and not (flagged := gaze[flag].eq(True)).all():
            gaze = _without(gaze, flagged, why, left_out)
    return gaze


def _as_most_read_it(gaze: pd.DataFrame, left_out: Counter[str]) -> pd.DataFrame:
    """Readers' words can differ, as where a hyphenated word is two interest areas for some."""
    readings = gaze.groupby(READING, sort=False).ngroup()
    words = pd.util.hash_pandas_object(gaze[["text", "position", "word"]], index=False)
    versions = pd.DataFrame({"text": gaze["text"], "words": words}).groupby(readings)
    versions = versions.agg({"text": "first", "words": "sum"})
    votes = versions.groupby("words")["text"].transform("size")
    usual = words[readings.isin(votes.groupby(versions["text"]).idxmax())]
    distinct = gaze[~words.duplicated()]
    disputed = gaze["text"].isin(distinct["text"][distinct.duplicated(["text", "position"])])
    other = disputed & (~words.isin(usual)).groupby(readings).transform("any")
    return _without(gaze, other, "readings with other words than most readers saw", left_out)


def _from_fixations(
    words: pd.DataFrame, fixations: pd.DataFrame, left_out: Counter[str]
) -> pd.DataFrame:
    """Add both measures to `words`, from fixations (the key and `ms`) in the order of time."""
    numbered = words[KEY].assign(row=range(len(words))).drop_duplicates(KEY)
    rows = fixations.merge(numbered, "left", KEY)["row"].fillna(OFF_TEXT).to_numpy(np.int64)
    left_out["fixations on no word"] += int((rows == OFF_TEXT).sum())
    # Neither measure depends on where a reading starts, so all can be summed as one.
    counts, sizes = np.array([len(rows)]), np.array([len(words)])
    sums = reading_sums(rows, fixations["ms"].fillna(0).to_numpy(), counts, sizes)
    return words.assign(first_pass=sums["first_run"], total=sums["tt"])


def _fixations(table: Table) -> pd.DataFrame:
    position = table.numbers("position", signed=True).fillna(-1).astype(int)
    return table.cells[["reader", "text"]].assign(position=position, ms=table.milliseconds("ms"))


def _named(files: list[File], pattern: str, what: str) -> list[tuple[File, re.Match[str]]]:
    matches = [(file, m) for file in files if (m := re.match(pattern, file.name, re.IGNORECASE))]
    if not matches:
        raise InputError.at(files[0], None, f"there is no {what} with it")
    return matches


def _ucl(files: list[File], encoding: str, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    """Its word table has no total time, so both measures come from its fixations."""
    names = {"reader": "subj_nr", "text": "sent_nr", "position": "word_pos", "ms": "fix_duration"}
    words, fixations = (
        origin_table(
            _named(files, re.escape(name), name)[0][0], encoding, origin, columns, (), names
        )
        for name, columns in (
            ("eyetracking.RT.txt", [*KEY, "word"]),
            ("eyetracking.fix.txt", [*KEY, "ms"]),
        )
    )
    return _from_fixations(_words(words), _fixations(fixations), left_out)


def _spaced(file: File, encoding: str, columns: dict[str, int], header: bool) -> Table:
    """Dundee's tables, whose cells are parted by runs of spaces."""
    rows = {line: text.split() for line, text in filled_lines(file, encoding)}
    rows = dict(list(rows.items())[header:])
    if not rows:
        raise InputError.at(file, None, "it is empty")
    width = max(columns.values()) + 1
    for line, cells in rows.items():
        if len(cells) < width:
            raise InputError.at(file, line, f"it has {len(cells)} cells and needs {width}")
    cells_of = {name: [cells[place] for cells in rows.values()] for name, place in columns.items()}
    frame = pd.DataFrame(cells_of, index=list(rows), dtype=str)
    return Table(str(file), frame, {name: f"column {n + 1}" for name, n in columns.items()})


def _dundee(files: list[File], encoding: str, left_out: Counter[str]) -> list[pd.DataFrame]:
    texts = {
        name[1]: _spaced(file, encoding, {"word": 0, "position": 12}, header=False)
        for file, name in _named(files, r"tx(\d+)wrdp\.dat", "txNNwrdp.dat")
    }
    parts = []
    for file, name in _named(files, r"(s[a-z])(\d+)ma1p\.dat", "sXNNma1p.dat"):
        if name[2] not in texts:
            raise InputError.at(file, None, f"there is no tx{name[2]}wrdp.dat with it")
        words = texts[name[2]]
        fixations = _spaced(file, encoding, {"position": 6, "ms": 7}, header=True)
        for table in (words, fixations):
            table.cells = table.cells.assign(reader=name[1], text=name[2])
        parts.append(_from_fixations(_words(words), _fixations(fixations), left_out))
    return parts


def _mqa(files: list[File], encoding: str, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    """Its files list fixated words only, so a text is the words that some reader fixated."""
    names = {
        "reader": "Recording name",
        "text": "Presented Stimulus name",
        "position": "word_index",
        "ms": "Gaze event duration",
    }
    parts = []
    for file in files:
        table = origin_table(file, encoding, origin, [*KEY, "word", "ms"], (), names)
        part = _fixations(table).assign(word=table["word"])
        again = (part == part.shift()).all(axis=1)
        left_out["rows that repeat the fixation before them"] += int(again.sum())
        parts.append(part.assign(file=str(Path(table.file)), line=part.index)[~again])
    fixations = pd.concat(parts, ignore_index=True)
    seen = fixations[fixations["position"] >= 0].drop_duplicates(["text", "position"])
    readers = fixations[["reader", "text"]].drop_duplicates()
    words = readers.merge(seen.drop(columns=["reader", "ms"]), on="text")
    return _from_fixations(words, fixations, left_out)
