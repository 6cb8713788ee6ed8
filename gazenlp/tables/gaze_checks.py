"""Refusing gaze that cannot be right. Each row has the `file` and `line` that it came from."""

import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.cells import RESPELT, alike
from gazenlp.text.sentences import MAX_WORD

READING = ["reader", "text"]
KEY = [*READING, "position"]
_GAP = (
    "{which} has no row for position {{lacking}}; give every displayed word a row, with total 0 if "
    "it was skipped, and number the words without gaps"
)


def _refuse(gaze: pd.DataFrame, bad: pd.Series, cause: str) -> None:
    if bad.any():
        row = gaze.loc[bad.idxmax()]
        cells = {**row, "lacking": row["position"] - 1}
        raise InputError.at(row["file"], row["line"], cause.format_map(cells))


def check_rows(gaze: pd.DataFrame) -> None:
    for column in READING:  # over all files
        _refuse(gaze, alike(gaze[column]), f"{column} is {{{column}!r}}, {RESPELT}")
    above = gaze["first_pass"] > gaze["total"]
    _refuse(gaze, above, "first pass ({first_pass:g} ms) is above total ({total:g} ms)")
    cause = "a second row for reader {reader}, text {text}, position {position}"
    _refuse(gaze, gaze.duplicated(KEY), cause)
    words = gaze[["text", "position", "word"]].drop_duplicates()
    cause = "text {text}, position {position} is {word!r} here but not in an earlier row"
    _refuse(gaze, words.duplicated(["text", "position"]), cause)
    _refuse(gaze, words["word"].str.len() > MAX_WORD, f"a word has more than {MAX_WORD} characters")
    unlabelled = (words["word"] == ".").groupby(words["text"]).transform("all")
    cause = "text {text} has no words, only labels such as {word!r}; the word column must hold them"
    _refuse(gaze, unlabelled | (not words["word"].map(_has_letter).any()), cause)


def _has_letter(word: str) -> bool:
    return any(map(str.isalpha, word))


def gaps(gaze: pd.DataFrame, within: list[str]) -> pd.Series:
    """For each position of a text or a reading, how many are absent just before it."""
    places = gaze[[*within, "position"]].drop_duplicates().sort_values("position", kind="stable")
    return (places.groupby(within)["position"].diff() - 1).fillna(0).sort_index()


def check_gaps(gaze: pd.DataFrame) -> None:
    """A table without its skipped words would give other sentences, and means that are too high.

    Real corpora have lost a word here and there, so one gap in a thousand words may pass.
    """
    absent = gaps(gaze, ["text"])
    if absent.mean() > 0.001:
        _refuse(gaze, absent > 0, _GAP.format(which="text {text}"))
    if not (gaze["total"] == 0).any():
        absent = gaps(gaze, READING)
        if absent.mean() > 0.1 and absent.sum() > 2:
            _refuse(gaze, absent > 0, _GAP.format(which="reader {reader}, text {text}"))
