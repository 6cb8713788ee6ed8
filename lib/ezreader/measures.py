"""Many trials, summed into the word measures of reading research."""

from __future__ import annotations

import numpy as np

from lib.ezreader.trial import (
    ENDLESS,
    Constants,
    compiled,
    fixation_room,
    read_sentence,
    trial_state,
)

# What `read_sentences` sums for each word over the readers.
SUMS = np.dtype(
    [(name, "f8") for name in "trials ffd sfd gd tt one multi fixated fixations".split()]
)
_TALLY = np.dtype([(name, "f8") for name in ("ffd", "gd", "in_gaze", "fixations")])


@compiled
def add_trial(fixations: np.ndarray, tally: np.ndarray, sums: np.ndarray) -> None:
    """Add one trial's word measures to `sums`. `tally` holds zeros before and after."""
    furthest = previous = -1
    for fixation in fixations:
        word, duration = fixation["word"], fixation["duration"]
        sums[word]["tt"] += duration
        tally[word]["fixations"] += 1
        if word > furthest:
            furthest = word
            tally[word]["ffd"] = tally[word]["gd"] = duration
            tally[word]["in_gaze"] = 1
        elif word == furthest == previous:
            tally[word]["gd"] += duration
            tally[word]["in_gaze"] += 1
        previous = word
    for word in range(len(sums)):
        total, trial = sums[word], tally[word]
        total["trials"] += 1
        total["ffd"] += trial["ffd"]
        total["sfd"] += trial["ffd"] * (trial["in_gaze"] == 1)
        total["gd"] += trial["gd"]
        total["one"] += trial["in_gaze"] == 1
        total["multi"] += trial["in_gaze"] > 1
        total["fixated"] += trial["fixations"] > 0
        total["fixations"] += trial["fixations"]
        trial["ffd"] = trial["gd"] = trial["in_gaze"] = trial["fixations"] = 0


@compiled
def has_regression(fixations: np.ndarray) -> bool:
    for place in range(1, len(fixations)):  # noqa: SIM110 (numba has no generator expressions)
        if fixations[place]["word"] < fixations[place - 1]["word"]:
            return True
    return False


@compiled
def read_sentences(
    words: np.ndarray,
    bounds: np.ndarray,  # sentence i is words[bounds[i] : bounds[i + 1]]
    first_number: int,
    p: Constants,
    tables: np.ndarray,
    seed: int,
    readers: int,
    reference: bool,
    regressions: bool,
    sums: np.ndarray,
) -> int:
    """Fill in `sums`. Returns where an endless sentence starts, or -1 if there is none."""
    longest = np.diff(bounds).max()
    failed, tally = np.empty(longest, np.bool_), np.zeros(longest, _TALLY)
    room = fixation_room(longest)
    for number in range(len(bounds) - 1):
        start, end = bounds[number], bounds[number + 1]
        sentence, sentence_sums = words[start:end], sums[start:end]
        for reader in range(readers):
            state = trial_state(seed, first_number + number, reader)
            count = read_sentence(sentence, p, tables, state, reference, failed, room)
            if count == ENDLESS:
                return start
            if regressions or not has_regression(room[:count]):
                add_trial(room[:count], tally, sentence_sums)
    return -1


def word_measures(sums: np.ndarray) -> dict[str, np.ndarray]:
    """Means over the trials. A mean over none is NaN."""
    trials, first_pass = sums["trials"], sums["one"] + sums["multi"]
    with np.errstate(invalid="ignore"):
        return {
            "ffd": sums["ffd"] / first_pass,
            "sfd": sums["sfd"] / sums["one"],
            "gd": sums["gd"] / first_pass,
            "tt": sums["tt"] / sums["fixated"],
            "p_skip": (trials - first_pass) / trials,
            "p_one": sums["one"] / trials,
            "p_multi": sums["multi"] / trials,
            "p_fix": sums["fixated"] / trials,
            "n_fix": sums["fixations"] / trials,
        }
