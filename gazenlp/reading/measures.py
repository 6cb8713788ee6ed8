"""The one definition of the reading measures, for simulated and for recorded fixations.

A word is skipped if a later word is fixated before it, or if it never is. Its first pass is the
unbroken run of fixations that starts with its first. docs/laboratory.md defines each measure.
"""

from typing import NamedTuple

import numpy as np

from gazenlp.reading.kernel import compiled

OFF_TEXT = -1
MEASURES = "ffd sfd gd go_past tt n_fix skip regression_out regression_in".split()

# What is summed for each word. `first_run` is `gd` without the condition that the word was not
# skipped. `n_fix` counts fixations, and the fields after it count readings.
_TIMES = "ffd sfd gd go_past tt first_run"
_COUNTS = "n_fix trials first_pass multi fixated regression_out regression_in"
SUMS = np.dtype([(name, "f8") for name in f"{_TIMES} {_COUNTS}".split()])


class Readings(NamedTuple):
    """Reading i, of one text by one reader, has the fixations from starts[i] up to ends[i]."""

    words: np.ndarray  # for each fixation, its word's number in the text, or OFF_TEXT
    durations: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def add_to(
        self, sums: np.ndarray, rows: np.ndarray, reference: bool = False, whole: bool = True
    ) -> None:
        """The first word of reading i has sums[rows[i]]. The field `trials` is left alone.

        With `reference`, a gaze goes on after a regression from it, as in Reichle's program.
        Without `whole`, time is saved on `go_past`, `first_run` and the regressions.
        """
        seen_in, entered_in = np.full((2, self.words.max(initial=0) + 1), -1)
        _add(*self, sums, rows, reference, whole, seen_in, entered_in)


@compiled
def _add(
    words: np.ndarray,
    durations: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    sums: np.ndarray,
    rows: np.ndarray,
    reference: bool,
    whole: bool,
    seen_in: np.ndarray,  # for each word, the last reading that fixated it
    entered_in: np.ndarray,  # and the last that came to it from a later word
) -> None:
    """Conditions are multiplied in: the processor could not predict them as branches."""
    for reading in range(len(starts)):
        furthest = previous = OFF_TEXT
        ffd, single, left = 0.0, False, False  # of the furthest word
        first_run = False
        for fixation in range(np.uint64(starts[reading]), np.uint64(ends[reading])):
            word, duration = words[fixation], durations[fixation]
            if word < 0:  # off the text
                previous = OFF_TEXT
                continue
            first, new, stays = word > furthest, seen_in[word] != reading, word == previous
            first_run = new | (first_run & stays)
            again = (word == furthest) & stays & (first_run | reference)
            second = again & single
            total = sums[np.uint64(rows[reading] + word)]
            total.ffd += duration * first
            total.sfd += duration * first - ffd * second  # a second fixation takes it back
            total.gd += duration * (first | again)
            total.tt += duration
            total.n_fix += 1
            total.first_pass += first
            total.multi += second
            total.fixated += new
            ffd, single = duration if first else ffd, first | (single & (not again))
            furthest = max(furthest, word)
            if whole:
                front, back = sums[rows[reading] + furthest], word < previous
                leaves = back & (previous == furthest) & (not left)
                front.go_past += duration
                front.regression_out += leaves
                total.first_run += duration * first_run
                total.regression_in += back & (entered_in[word] != reading)
                left = leaves | (left & (not first))
                entered_in[word] = reading if back else entered_in[word]
            seen_in[word], previous = reading, word


def reading_sums(
    words: np.ndarray,
    durations: np.ndarray,
    counts: np.ndarray,  # of each reading's fixations
    sizes: np.ndarray,  # of each reading's text
    reference: bool = False,
) -> np.ndarray:
    """A row of SUMS for each word of each reading."""
    sums, ends = np.zeros(sizes.sum(), SUMS), counts.cumsum()
    Readings(words, durations, ends - counts, ends).add_to(sums, sizes.cumsum() - sizes, reference)
    sums["trials"] = 1
    return sums


def single_measures(sums: np.ndarray) -> dict[str, np.ndarray]:
    """The MEASURES, where each row of `sums` is of one reading."""
    skipped = sums["first_pass"] == 0
    return {
        "ffd": np.where(skipped, np.nan, sums["ffd"]),
        "sfd": np.where(skipped | (sums["multi"] > 0), np.nan, sums["sfd"]),
        "gd": np.where(skipped, np.nan, sums["gd"]),
        "go_past": np.where(skipped, np.nan, sums["go_past"]),
        "tt": sums["tt"].copy(),
        "n_fix": sums["n_fix"].astype(np.int64),
        "skip": skipped.astype(np.int64),
        "regression_out": np.where(skipped, np.nan, sums["regression_out"]),
        "regression_in": sums["regression_in"].astype(np.int64),
    }
