"""Reads eye-tracking corpora in their official layouts, and repairs what each one needs."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from gazenlp.corpora.origins import unzipped
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.errors import InputError
from gazenlp.lines import File, filled_lines
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout
from gazenlp.tables.events import EVENT_COLUMNS
from gazenlp.tables.fixations import read_recording
from gazenlp.tables.gaze import GAZE, read_gaze
from gazenlp.tables.recording import Recording
from gazenlp.tables.table import Table, joined
from gazenlp.tables.words import trial_numbers

_HEADERS = {  # for each format, the headers that the general table readers do not know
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
# Provo's official table has "?" for some apostrophes and a dash. The keys are text, position, word.
_PROVO_CORRECTIONS = {
    ("27", "44", "doesn?t"): "doesn’t",
    ("36", "24", "?"): "—",
    ("45", "28", "women?s"): "women’s",
    ("54", "27", "bonds?"): "bonds’",
}
_GAZE_COLUMNS = ["reader", "text", "position", "word", "first_pass", "total"]


def corpus_gaze(corpus_files: CorpusFiles, origin: Origin, left_out: Counter[str]) -> pd.DataFrame:
    """Read a corpus's files, and return a row for each reader and word with its reading times.

    `left_out` gets a count of what is left out, under the reason.
    """
    tables, words = _read_tables(corpus_files, origin, left_out)
    lacks_unfixated_words = corpus_files.format == "mqa"  # so its positions may have gaps
    gaze = read_gaze(tables, words, Layout(origin.columns), left_out, gaps=lacks_unfixated_words)
    return gaze.rows.reindex(columns=_GAZE_COLUMNS)


def corpus_recording(
    corpus_files: CorpusFiles,
    origin: Origin,
    left_out: Counter[str],
    words: pd.DataFrame | None = None,
) -> Recording:
    """Read a corpus's files of fixations, and return them as one recording.

    `words` is the word table to use if none of the files is one.
    """
    tables, word_table = _read_tables(corpus_files, origin, left_out)
    words_to_use = words if word_table is None else word_table
    return read_recording(joined(tables), words_to_use, Layout(origin.columns), left_out)


def _read_tables(
    corpus_files: CorpusFiles, origin: Origin, left_out: Counter[str]
) -> tuple[list[Table], Table | None]:
    """Return a corpus's tables of gaze or of fixations, and its table of words if it has one."""
    files = unzipped(corpus_files.files)
    if corpus_files.format == "dundee":
        return _read_dundee(files, corpus_files.encoding)
    if corpus_files.format == "ucl":
        word_files = _files_named(files, "eyetracking.RT.txt")
        files = word_files + _files_named(files, "eyetracking.fix.txt")

    headers = GAZE | EVENT_COLUMNS | _HEADERS.get(corpus_files.format, {})
    layout = Layout(origin.columns, corpus_files.encoding, origin.quotes)
    tables = [
        read_columns(file, what="", names=headers, required=["position"], layout=layout)
        for file in files
    ]
    if corpus_files.format == "provo" or origin.source == "provo_fixations":
        tables = [_repair_provo(table) for table in tables]
    elif corpus_files.format == "geco":
        tables = [_repair_geco(table) for table in tables]
    elif corpus_files.format == "onestop":
        tables = [_select_onestop_trials(joined(tables), left_out)]
    elif corpus_files.format == "mqa":
        tables = [_without_repeated_rows(table, left_out) for table in tables]
    return _separate_word_table(tables)


def _separate_word_table(tables: list[Table]) -> tuple[list[Table], Table | None]:
    """If some tables are of fixations, take the one without durations as that of the words."""
    fixation_tables = [table for table in tables if "duration" in table]
    other_tables = [table for table in tables if "duration" not in table]
    if not fixation_tables or not other_tables:
        return tables, None
    if len(other_tables) > 1:
        cause = "no column duration; only one file, that of the words, may be without"
        raise InputError.at(other_tables[-1].file, None, cause)
    return fixation_tables, other_tables[0]


def _repair_provo(table: Table) -> Table:
    """Restore the apostrophes and the dash that Provo's official table has lost."""
    if "text" not in table or "word" not in table:
        return table
    words = table["word"].copy()
    suspects = table.cells[words.str.contains("?", regex=False)]
    for line, text, position, word in suspects[["text", "position", "word"]].itertuples():
        words.loc[line] = _PROVO_CORRECTIONS.get((text, position, word), word)
    return table.assign(word=words)


def _repair_geco(table: Table) -> Table:
    """Take the text from GECO's ids of the form PART-TRIAL-WORD, and give unfixated words 0 ms."""
    table.need("text", "total")
    texts = table["text"].str.replace("-[^-]*$", "", regex=True)
    return table.assign(text=texts, total=table.milliseconds("total").fillna(0))


def _without_repeated_rows(table: Table, left_out: Counter[str]) -> Table:
    """Keep one row of each fixation, which MQA-RC may repeat over several."""
    is_repeated = (table.cells == table.cells.shift()).all(axis=1)
    left_out["rows that repeat the fixation before them"] += int(is_repeated.sum())
    return table.where(~is_repeated)


def _select_onestop_trials(table: Table, left_out: Counter[str]) -> Table:
    """Leave out OneStop's practice trials, repeated trials and unusual versions of a text.

    A table that has only practice trials, or only repeated trials, keeps them.
    """
    table.need("reader", "text", "word")
    for flag in ("practice", "repeated"):
        if flag not in table:
            continue
        is_flagged = (table.values(flag) == "1").to_numpy()
        if not is_flagged.all():
            table = _without_trials(table, is_flagged, f"{flag} trials", left_out)
    reason = "trials that showed different words than most readers saw"
    return _without_trials(table, _shows_unusual_words(table), reason, left_out)


def _without_trials(
    table: Table, is_excluded: np.ndarray, reason: str, left_out: Counter[str]
) -> Table:
    """Leave out some rows, and count the trials that they belong to."""
    left_out[reason] += len(np.unique(trial_numbers(table)[is_excluded]))
    return table.where(~is_excluded)


def _shows_unusual_words(table: Table) -> np.ndarray:
    """Tell for each row whether its trial has a word that the text's commonest version lacks.

    Readers' words can differ, as where a hyphenated word is two interest areas for some of them. A
    text is left alone unless two readers have different words at the same position.
    """
    words = table.cells[["text", "position", "word"]].reset_index(drop=True)
    word_hashes = pd.util.hash_pandas_object(words, index=False)
    trial_of_row = trial_numbers(table)

    # Two trials show the same version of a text if their words' hashes have the same sum.
    version_of_trial = word_hashes.groupby(trial_of_row).sum()
    text_of_trial = words["text"].groupby(trial_of_row).first()
    trials_of_version = version_of_trial.groupby(version_of_trial).transform("size")
    typical_trials = trials_of_version.groupby(text_of_trial).idxmax()
    usual_hashes = word_hashes[np.isin(trial_of_row, typical_trials)]
    is_unusual_word = ~word_hashes.isin(usual_hashes)
    in_unusual_trial = is_unusual_word.groupby(trial_of_row).transform("any")

    distinct_words = words[~word_hashes.duplicated()]
    disputed_texts = distinct_words["text"][distinct_words.duplicated(["text", "position"])]
    return (in_unusual_trial & words["text"].isin(disputed_texts)).to_numpy()


def _files_named(files: list[File], pattern: str) -> list[File]:
    """Return the files whose names fit `pattern`, in which X is any letter and NN any number."""
    expression = re.escape(pattern).replace("X", "[a-z]").replace("NN", r"\d+")
    matches = [file for file in files if re.match(expression, file.name, re.IGNORECASE)]
    if not matches:
        raise InputError.at(files[0], None, f"there is no {pattern} with it")
    return matches


def _read_dundee(files: list[File], encoding: str) -> tuple[list[Table], Table]:
    """Return Dundee's tables of fixations, one for each reader and text, and its words."""
    word_tables = [
        _read_dundee_file(file, encoding, {"word": 0, "position": 12})
        for file in _files_named(files, "txNNwrdp.dat")
    ]
    fixation_tables = []
    for file in _files_named(files, "sXNNma1p.dat"):
        table = _read_dundee_file(file, encoding, {"position": 6, "duration": 7})
        cells = table.cells.iloc[1:]  # the first line is a header
        cells = cells.replace({"position": {"0": ""}})  # 0 is off the text
        fixation_tables.append(replace(table, cells=cells).assign(reader=file.name[:2]))
    return fixation_tables, joined(word_tables)


def _read_dundee_file(file: File, encoding: str, column_numbers: dict[str, int]) -> Table:
    """Read some columns of a file whose cells are parted by spaces, and whose name has its text."""
    rows = {line: text.split() for line, text in filled_lines(file, encoding)}
    cells = pd.DataFrame.from_dict(rows, "index").reindex(columns=column_numbers.values())
    cells.columns = list(column_numbers)
    headers = {name: f"column {number + 1}" for name, number in column_numbers.items()}
    table = Table(str(file), cells, headers)
    table.refuse(cells.isna().any(axis=1), f"it needs {max(column_numbers.values()) + 1} cells")
    text_number = re.findall(r"\d+", file.name)[0]
    return table.assign(text=text_number)
