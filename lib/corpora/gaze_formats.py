"""Readers of eye-tracking files. Each gives the gaze table: a row for each reader and word.

`first_pass` and `total` are in ms; 0 means never fixated and NaN means not known. A reading,
which is one reader's rows for one text, is missing data if it has no fixation at all.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ..data.lines import File, filled_lines
from ..data.tables import Table, read_table
from ..data.text import MAX_WORD
from ..errors import InputError
from .origins import unzipped
from .settings import Origin
from .sources import Found

READING = ["reader", "text"]
KEY = [*READING, "position"]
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


def read_gaze(found: Found, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    files = unzipped(found.files)
    if found.format == "ucl":
        parts = [_ucl(files, found.encoding, left_out)]
    elif found.format == "dundee":
        parts = _dundee(files, found.encoding, left_out)
    elif found.format == "mqa":
        parts = [_mqa(files, found.encoding, origin.columns, left_out)]
    else:
        parts = [_word_table(file, found, origin.columns) for file in files]
    gaze = pd.concat(parts, ignore_index=True)
    _check(gaze)
    read = gaze.groupby(READING)["total"].transform("max") > 0
    left_out["readings without any fixation"] += len(gaze.loc[~read, READING].drop_duplicates())
    return gaze.loc[read, [*KEY, "word", "first_pass", "total"]].reset_index(drop=True)


def _check(gaze: pd.DataFrame) -> None:
    others = gaze.groupby(["text", "position"], sort=False)["word"].transform("first")
    problems = {
        "first pass ({first_pass:g} ms) is above total ({total:g} ms)": (
            gaze["first_pass"] > gaze["total"]
        ),
        "a second row for reader {reader}, text {text}, position {position}": gaze.duplicated(KEY),
        "text {text}, position {position} is {word!r} here but not in an earlier row": (
            gaze["word"] != others
        ),
        f"a word has more than {MAX_WORD} characters": gaze["word"].str.len() > MAX_WORD,
    }
    for cause, bad in problems.items():
        if bad.any():
            row = gaze.loc[bad.idxmax()]
            raise InputError.at(row["file"], row["line"], cause.format_map(row))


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


def _word_table(file: File, found: Found, columns: Mapping[str, str]) -> pd.DataFrame:
    names = WORD_TABLES[found.format] | dict(columns)
    required = [*KEY, "word", "total"]
    table = read_table(file, required, ["first_pass"], names=names, encoding=found.encoding)
    gaze = _words(table).assign(total=table.numbers("total"), first_pass=float("nan"))
    if found.format == "geco":  # WORD_ID is part-trial-word, and an unfixated word has no total
        gaze["text"] = gaze["text"].str.rsplit("-", n=1).str[0]
        gaze["total"] = gaze["total"].fillna(0)
    if "first_pass" in table.cells:
        gaze["first_pass"] = table.numbers("first_pass")
        if found.format != "table":  # EyeLink leaves it blank for a word that was never fixated
            gaze["first_pass"] = gaze["first_pass"].fillna(gaze["total"].where(gaze["total"] == 0))
    return gaze


def _from_fixations(
    words: pd.DataFrame, fixations: pd.DataFrame, left_out: Counter[str]
) -> pd.DataFrame:
    """Add both measures to `words`, from fixations (the key and `ms`) in the order of time."""
    runs = (fixations[KEY] != fixations[KEY].shift()).any(axis=1).cumsum()
    by_run = fixations.groupby([*KEY, runs.rename("run")])["ms"].sum()
    times = by_run.groupby(KEY).agg(first_pass="first", total="sum").reset_index()
    on_a_word = fixations[KEY].merge(words[KEY].drop_duplicates())
    left_out["fixations on no word"] += len(fixations) - len(on_a_word)
    return words.merge(times, on=KEY, how="left").fillna({"first_pass": 0, "total": 0})


def _fixations(table: Table) -> pd.DataFrame:
    position = table.numbers("position", signed=True).fillna(-1).astype(int)
    return table.cells[["reader", "text"]].assign(position=position, ms=table.numbers("ms"))


def _named(files: list[File], pattern: str, what: str) -> list[tuple[File, re.Match[str]]]:
    matches = [(file, m) for file in files if (m := re.match(pattern, file.name, re.IGNORECASE))]
    if not matches:
        raise InputError.at(files[0], None, f"there is no {what} with it")
    return matches


def _ucl(files: list[File], encoding: str, left_out: Counter[str]) -> pd.DataFrame:
    """Its word table has no total time, so both measures come from its fixations."""
    names = {"reader": "subj_nr", "text": "sent_nr", "position": "word_pos", "ms": "fix_duration"}
    words, fixations = (
        read_table(
            _named(files, re.escape(name), name)[0][0], columns, names=names, encoding=encoding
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


def _mqa(
    files: list[File], encoding: str, columns: Mapping[str, str], left_out: Counter[str]
) -> pd.DataFrame:
    """Its files list fixated words only, so a text is the words that some reader fixated."""
    names = {
        "reader": "Recording name",
        "text": "Presented Stimulus name",
        "position": "word_index",
        "ms": "Gaze event duration",
    } | dict(columns)
    parts = []
    for file in files:
        table = read_table(file, [*KEY, "word", "ms"], names=names, encoding=encoding)
        part = _fixations(table).assign(word=table["word"])
        again = (part == part.shift()).all(axis=1)
        left_out["rows that repeat the fixation before them"] += int(again.sum())
        parts.append(part.assign(file=str(Path(table.file)), line=part.index)[~again])
    fixations = pd.concat(parts, ignore_index=True)
    seen = fixations[fixations["position"] >= 0].drop_duplicates(["text", "position"])
    readers = fixations[["reader", "text"]].drop_duplicates()
    words = readers.merge(seen.drop(columns=["reader", "ms"]), on="text")
    return _from_fixations(words, fixations, left_out)
