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
from gazenlp.tables.boxes import landing_and_launch
from gazenlp.tables.recording import OFF_TEXT, Recording

MOST_ROWS = 50_000_000  # of a result that is held in memory, where a row takes about 120 bytes
MEASURES = [
    "ffd",
    "sfd",
    "gd",
    "go_past",
    "tt",
    "n_fix",
    "skip",
    "regression_out",
    "regression_in",
    "first_pass",
    "rereading",
]

# What is summed for each word, over one trial or over many.
SUMS = np.dtype(
    [
        ("ffd", float),  # first fixation duration
        ("sfd", float),  # single fixation duration
        ("gd", float),  # gaze duration
        ("go_past", float),  # go-past time
        ("tt", float),  # total time
        ("first_pass", float),  # the time of the first run, even on a skipped word
        ("n_fix", float),  # the number of fixations
        ("trials", float),  # the number of trials, and below, of those in which the word was ...
        ("not_skipped", float),
        ("refixated", float),  # fixated more than once in its gaze
        ("fixated", float),  # fixated at all
        ("regression_out", float),  # left for an earlier word before any later one was fixated
        ("regression_in", float),  # entered from a later word
    ]
)


def measure_table(recording: Recording, reference: bool = False) -> pd.DataFrame:
    """Return a row for each word of each trial, with its measures and the carried columns.

    `reference` asks for the rule of the reference implementation, Reichle's E-Z Reader program.
    There, refixations still add to a word's gaze duration when the eye returns from a regression.
    """
    check_size(recording.word_counts.sum())
    keys = ["text", "position"]
    word_rows = recording.word_rows()
    trial_rows = np.arange(recording.trial_count).repeat(recording.word_counts)

    columns = {"reader": recording.readers.repeat(recording.word_counts)}
    columns |= carried(recording.words[keys], word_rows)
    columns |= _measures_of(recording, reference)
    columns |= carried(recording.words.drop(columns=keys), word_rows, taken=columns)
    columns |= carried(recording.trials, trial_rows, taken=columns)
    return pd.DataFrame(columns, copy=False)


def _measures_of(recording: Recording, reference: bool) -> dict[str, np.ndarray]:
    """Return each measure for each word of each trial.

    A fixation whose duration is NaN was removed as too long. If its word then seems to have been
    skipped, all the word's measures are missing, since the reader did look at it.
    """
    is_removed = np.isnan(recording.durations)
    if not is_removed.any():
        return _measures_of_complete(recording, reference)

    measures = _measures_of_complete(recording.select_fixations(~is_removed), reference)
    removed_rows = recording.measure_rows()[is_removed]
    lost_a_fixation = np.zeros(recording.word_counts.sum(), bool)
    lost_a_fixation[removed_rows[removed_rows != OFF_TEXT]] = True
    is_unknown = lost_a_fixation & (measures["skip"] == 1)
    if not is_unknown.any():
        return measures
    return {name: np.where(is_unknown, np.nan, values) for name, values in measures.items()}


def _measures_of_complete(recording: Recording, reference: bool) -> dict[str, np.ndarray]:
    """Return the measures of a recording in which every duration is known."""
    text_starts = recording.text_starts.repeat(recording.fixation_counts)
    is_off_text = recording.fixated_words == OFF_TEXT
    positions = np.where(is_off_text, OFF_TEXT, recording.fixated_words - text_starts)
    sums = trial_sums(
        positions, recording.durations, recording.fixation_counts, recording.word_counts, reference
    )
    measures = measures_of_single_trials(sums)
    if recording.on_screen():
        measures |= landing_and_launch(recording)
    return measures


def trial_sums(
    positions: np.ndarray,
    durations: np.ndarray,
    fixation_counts: np.ndarray,
    word_counts: np.ndarray,
    reference: bool = False,
) -> np.ndarray:
    """Return a row of SUMS for each word of each trial.

    `word_counts` has the number of words in each trial's text. `add_trials` explains the rest.
    """
    sums = np.zeros(word_counts.sum(), SUMS)
    text_starts = word_counts.cumsum() - word_counts
    add_trials(positions, durations, fixation_counts, text_starts, sums, reference)
    sums["trials"] = 1
    return sums


def measures_of_single_trials(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Turn SUMS in which each row is of a single trial into the MEASURES."""
    is_skipped = sums["not_skipped"] == 0
    is_refixated = sums["refixated"] > 0
    return {
        "ffd": np.where(is_skipped, np.nan, sums["ffd"]),
        "sfd": np.where(is_skipped | is_refixated, np.nan, sums["sfd"]),
        "gd": np.where(is_skipped, np.nan, sums["gd"]),
        "go_past": np.where(is_skipped, np.nan, sums["go_past"]),
        "tt": sums["tt"].copy(),
        "n_fix": sums["n_fix"].astype(np.int64),
        "skip": is_skipped.astype(np.int64),
        "regression_out": np.where(is_skipped, np.nan, sums["regression_out"]),
        "regression_in": sums["regression_in"].astype(np.int64),
        "first_pass": sums["first_pass"].copy(),
        "rereading": sums["tt"] - sums["first_pass"],
    }


def add_trials(
    positions: np.ndarray,
    durations: np.ndarray,
    fixation_counts: np.ndarray,
    text_starts: np.ndarray,
    sums: np.ndarray,
    reference: bool,
) -> None:
    """Add the fixations of some trials to each word's `sums`, except to their field `trials`.

    Args:
        positions: For each fixation, its word's number in the text from 0, or OFF_TEXT.
        durations: For each fixation, its duration.
        fixation_counts: For each trial, its number of fixations.
        text_starts: For each trial, the row of `sums` at which its text starts.
        sums: An array of SUMS with a row for each word.
        reference: Whether to use the rule of Reichle's program, which `measure_table` explains.
    """
    longest_text = positions.max(initial=0) + 1
    last_fixated_in = np.full(longest_text, -1)
    last_regressed_to_in = np.full(longest_text, -1)
    _add_trials(
        positions,
        durations,
        fixation_counts,
        text_starts,
        sums,
        reference,
        last_fixated_in,
        last_regressed_to_in,
    )


@compiled
def _add_trials(
    positions: np.ndarray,
    durations: np.ndarray,
    fixation_counts: np.ndarray,
    text_starts: np.ndarray,
    sums: np.ndarray,
    reference: bool,
    last_fixated_in: np.ndarray,  # for each position, the last trial that fixated it
    last_regressed_to_in: np.ndarray,  # and the last that came to it from a later word
) -> None:
    """Walk once through each trial's fixations, and add each to the measures that it counts in."""
    end = 0
    for trial in range(len(text_starts)):
        start = end
        end = start + fixation_counts[trial]
        text_start = text_starts[trial]
        previous = OFF_TEXT  # the position of the previous fixation
        furthest = OFF_TEXT  # the furthest position so far
        first_duration = 0.0  # of the first fixation on the furthest word
        is_single_fixation = False  # whether that word has not been refixated yet
        has_regressed = False  # whether the eye has gone back from that word
        in_first_run = False  # whether the current run is the first on its word

        for fixation in range(start, end):
            position = positions[fixation]
            duration = durations[fixation]
            if position == OFF_TEXT:
                previous = OFF_TEXT
                continue

            word = sums[text_start + position]
            word.tt += duration
            word.n_fix += 1
            if position != previous:  # a run starts
                in_first_run = last_fixated_in[position] != trial
                word.fixated += in_first_run
            if in_first_run:
                word.first_pass += duration

            stays_on_furthest = position == furthest and position == previous
            if position > furthest:  # the first fixation on a word that was not skipped
                furthest = position
                first_duration = duration
                is_single_fixation = True
                has_regressed = False
                word.not_skipped += 1
                word.ffd += duration
                word.sfd += duration
                word.gd += duration
            elif stays_on_furthest and (in_first_run or reference):  # a refixation
                word.gd += duration
                if is_single_fixation:  # the first fixation was not a single one after all
                    word.sfd -= first_duration
                    word.refixated += 1
                    is_single_fixation = False
            elif position < previous:  # a regression
                if previous == furthest and not has_regressed:
                    sums[text_start + furthest].regression_out += 1
                    has_regressed = True
                if last_regressed_to_in[position] != trial:
                    word.regression_in += 1
                    last_regressed_to_in[position] = trial

            sums[text_start + furthest].go_past += duration  # until a later word is fixated
            last_fixated_in[position] = trial
            previous = position


def check_size(rows: int) -> None:
    """Refuse to build a result with this many rows, if it would not fit into memory."""
    if rows > MOST_ROWS:
        cause = f"the result would have {rows:,} rows, and at most {MOST_ROWS:,} are held in memory"
        raise InputError(f"{cause}; take fewer readers at a time")


def carried(table: pd.DataFrame, rows: np.ndarray, taken: Container[str] = ()) -> dict[Any, Any]:
    """Return these rows of each of a table's columns, by name, to be carried into a result.

    A name that is already `taken` in the result gets `_given` after it, until it is free.
    """
    columns = {}
    for name, column in table.items():
        while name in taken or name in columns:
            name = f"{name}_given"
        columns[name] = column.array.take(rows)
    return columns
