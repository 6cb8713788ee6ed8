"""The one definition of the reading measures, for simulated and for recorded fixations.

A word is skipped if a later word is fixated before it, or if it never is. A run is an unbroken
series of fixations on one word. docs/laboratory.md defines each measure in words.
"""

from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.compiling import compiled
from gazenlp.errors import InputError
from gazenlp.tables.recording import OFF_TEXT, Recording

MOST_ROWS = 50_000_000  # of a result that is held in memory, where a row takes about 120 bytes
MEASURES = "ffd sfd gd go_past tt n_fix skip regression_out regression_in".split()
MEASURES += ["first_pass", "rereading"]

# What is summed for each word. `n_fix` counts fixations, and the fields after it count readings.
_TIMES = "ffd sfd gd go_past tt first_pass"
_COUNTS = "n_fix trials not_skipped refixated fixated regression_out regression_in"
SUMS = np.dtype([(name, "f8") for name in f"{_TIMES} {_COUNTS}".split()])


def add_trials(
    words: np.ndarray,  # for each fixation, its word's number in the text, or OFF_TEXT
    durations: np.ndarray,
    counts: np.ndarray,  # for each reading, its number of fixations,
    rows: np.ndarray,  # and the row of `sums` that its text starts at
    sums: np.ndarray,
    reference: bool,  # whether a gaze goes on after a regression, as in Reichle's program
) -> None:
    """The field `trials` is left alone."""
    seen_in, entered_in = np.full((2, words.max(initial=0) + 1), -1)
    _add(words, durations, counts, rows, sums, reference, seen_in, entered_in)


@compiled
def _add(
    words: np.ndarray,
    durations: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
    reference: bool,
    seen_in: np.ndarray,  # for each word, the last reading that fixated it
    entered_in: np.ndarray,  # and the last that came to it from a later word
) -> None:
    end = 0
    for reading in range(len(rows)):
        start, end = end, end + counts[reading]
        furthest = previous = OFF_TEXT
        first_duration, single, went_back = 0.0, False, False  # of the furthest word
        in_first_run = False
        for fixation in range(start, end):
            word, duration = words[fixation], durations[fixation]
            if word == OFF_TEXT:
                previous = OFF_TEXT
                continue
            own = sums[rows[reading] + word]
            own.tt += duration
            own.n_fix += 1
            if word != previous:  # a run starts
                in_first_run = seen_in[word] != reading
                own.fixated += in_first_run
            if in_first_run:
                own.first_pass += duration

            if word > furthest:  # the first fixation on a word that was not skipped
                furthest, first_duration, single, went_back = word, duration, True, False
                own.not_skipped += 1
                own.ffd += duration
                own.sfd += duration
                own.gd += duration
            elif word == furthest == previous and (in_first_run or reference):  # its gaze goes on
                own.gd += duration
                if single:  # so the first was no single fixation after all
                    own.sfd -= first_duration
                    own.refixated += 1
                    single = False
            elif word < previous:  # a regression
                if previous == furthest and not went_back:
                    sums[rows[reading] + furthest].regression_out += 1
                    went_back = True
                if entered_in[word] != reading:
                    own.regression_in += 1
                    entered_in[word] = reading
            sums[rows[reading] + furthest].go_past += duration  # until a later word is fixated
            seen_in[word], previous = reading, word


def trial_sums(
    words: np.ndarray,
    durations: np.ndarray,
    counts: np.ndarray,  # of each reading's fixations
    sizes: np.ndarray,  # of each reading's text
    reference: bool = False,
) -> np.ndarray:
    """A row of SUMS for each word of each reading."""
    sums = np.zeros(sizes.sum(), SUMS)
    add_trials(words, durations, counts, sizes.cumsum() - sizes, sums, reference)
    sums["trials"] = 1
    return sums


def single_measures(sums: np.ndarray) -> dict[str, np.ndarray]:
    """The MEASURES, where each row of `sums` is of one reading."""
    skipped = sums["not_skipped"] == 0
    return {
        "ffd": np.where(skipped, np.nan, sums["ffd"]),
        "sfd": np.where(skipped | (sums["refixated"] > 0), np.nan, sums["sfd"]),
        "gd": np.where(skipped, np.nan, sums["gd"]),
        "go_past": np.where(skipped, np.nan, sums["go_past"]),
        "tt": sums["tt"].copy(),
        "n_fix": sums["n_fix"].astype(np.int64),
        "skip": skipped.astype(np.int64),
        "regression_out": np.where(skipped, np.nan, sums["regression_out"]),
        "regression_in": sums["regression_in"].astype(np.int64),
        "first_pass": sums["first_pass"].copy(),
        "rereading": sums["tt"] - sums["first_pass"],
    }


def measure_table(recording: Recording, reference: bool = False) -> pd.DataFrame:
    """Return a row for each word of each trial, with its measures and all carried columns."""
    sizes, counts = recording.word_counts, recording.fixation_counts
    check_size(sizes.sum())
    off = recording.fixated_words == OFF_TEXT
    places = np.where(off, OFF_TEXT, recording.fixated_words - recording.text_starts.repeat(counts))
    sums = trial_sums(places, recording.durations, counts, sizes, reference)
    keys, rows = ["text", "position"], recording.word_rows()
    columns = {"reader": recording.readers.repeat(sizes)} | carried(recording.words[keys], rows)
    columns |= single_measures(sums) | (_landings(recording) if recording.on_screen() else {})
    columns |= carried(recording.words.drop(columns=keys), rows, columns)
    columns |= carried(recording.trials, np.arange(len(sizes)).repeat(sizes), columns)
    return pd.DataFrame(columns, copy=False)


def _landings(recording: Recording) -> dict[str, np.ndarray]:
    """Find the first fixation of `gd`, and the one before it, from the box's left edge."""
    rows, x = recording.fixated_words, recording.coordinates["x"]
    result_rows = recording.measure_rows()
    first = np.diff(np.maximum.accumulate(result_rows), prepend=-1) > 0
    left, top = (recording.words[edge].to_numpy(float)[rows] for edge in ("left", "top"))
    same_line = np.roll(rows != OFF_TEXT, 1) & (np.roll(top, 1) == top) & ~recording.opens_trial()
    landing, launch = np.full((2, recording.word_counts.sum()), np.nan)
    landing[result_rows[first]] = (x - left)[first]
    launch[result_rows[first]] = np.where(same_line, left - np.roll(x, 1), np.nan)[first]
    return {"landing": landing, "launch": launch}


def check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        cause = f"the result would have {rows:,} rows, and at most {MOST_ROWS:,} are held in memory"
        raise InputError(f"{cause}; take fewer readers at a time")


def carried(words: pd.DataFrame, rows: np.ndarray, taken: Container[str] = ()) -> dict[Any, Any]:
    """These rows of each column. One whose name is taken gets `_given` after it."""
    return {
        f"{name}_given" if name in taken else name: column.array.take(rows)
        for name, column in words.items()
    }
