"""The field's usual cleaning of fixations and trials, with the counts for a methods section."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.measures import carried
from gazenlp.tables.recording import OFF_TEXT, Recording
from gazenlp.tables.table import Table, constant_within


@dataclass
class Cleaning:
    clean: bool
    shortest: float  # ms
    longest: float
    exclude: Sequence[tuple[str, Any]]  # a column of the trials, and a value
    most_lost: float  # of a trial's fixation time, the share that may be removed or off the text

    def __post_init__(self) -> None:
        if not (0 <= self.shortest < self.longest and 0 <= self.most_lost <= 1):
            raise InputError("shortest must be from 0 and below longest, and most_lost from 0 to 1")
        if not self.clean and (self.exclude or self.most_lost < 1):
            raise InputError("trials are excluded only in cleaning; add the option clean")

    def apply(self, recording: Recording) -> tuple[Recording, str]:
        """The cleaned recording, and what was done. Without `clean`, a warning has the counts."""
        short, long = f"under {self.shortest:g} ms", f"over {self.longest:g} ms"
        if not self.clean:
            counts = [outside.sum() for outside in self._outside(recording)]
            if any(counts):
                found = f"{counts[0]:,} fixations are {short} and {counts[1]:,} {long}"
                warnings.warn(f"{found}; they are kept, unless you give --clean", stacklevel=4)
            return recording, ""
        said, trials = [], len(recording.fixation_counts)
        for column, value in self.exclude:
            excluded = _trials_with(recording, column, value)
            count = _of(excluded.sum(), trials, "trials")
            said.append(f"We excluded {count} with {column} = {value}.")
            recording = _without(recording, excluded)

        fixations, merged = len(recording.fixated_words), _merged(recording, self.shortest)
        too_short, too_long = self._outside(merged)
        kept = merged.select_fixations(~too_short & ~too_long)
        joined = _of(fixations - len(merged.fixated_words), fixations, "fixations")
        said.append(f"We merged {joined} that were {short} into a neighbour on the same word,")
        said.append(f"and then removed {_of(too_short.sum(), fixations)} {short}")
        said.append(f"and {_of(too_long.sum(), fixations)} {long}.")
        on_words = kept.sum_by_trial(kept.durations * (kept.fixated_words != OFF_TEXT))
        share_lost = 1 - on_words / merged.sum_by_trial(merged.durations).clip(min=1e-9)
        lost = (on_words == 0) | (share_lost > self.most_lost)
        if lost.any() or self.most_lost < 1:
            share = f"over {100 * self.most_lost:g}%" if self.most_lost < 1 else "all"
            why = f"in which {share} of the fixation time was removed or off the text"
            said.append(f"We excluded {_of(lost.sum(), trials, 'trials')} {why}.")
        return _without(kept, lost), " ".join(said)

    def _outside(self, recording: Recording) -> tuple[np.ndarray, np.ndarray]:
        return recording.durations < self.shortest, recording.durations > self.longest


def _of(count: int, whole: int, what: str = "") -> str:
    return f"{count:,}{f' of {whole:,} {what}' if what else ''} ({count / whole:.1%})"


def _without(recording: Recording, trials: np.ndarray) -> Recording:
    if trials.all():
        raise InputError("cleaning leaves no trial")
    return recording.select_trials(~trials)


def _trials_with(recording: Recording, column: str, value: object) -> np.ndarray:
    words = recording.words[constant_within(recording.words, recording.words["text"].to_numpy())]
    own = {"reader": recording.readers} | carried(words, recording.text_starts)
    own |= {name: cells.array for name, cells in recording.trials.items()}
    if column not in own:
        raise InputError(f"exclude: {column} is no column of a trial; those are {', '.join(own)}")
    cells = Table("", pd.DataFrame({column: own[column]}), {}).text(column)
    return (cells.str.lower() == str(value).lower().removesuffix(".0")).to_numpy()


def _merged(recording: Recording, shortest: float) -> Recording:
    """In a run on one word, a short fixation joins the one before it, or else the one after."""
    rows, durations = recording.fixated_words, recording.durations
    opens_run = (np.diff(rows, prepend=OFF_TEXT) != 0) | (rows == OFF_TEXT)
    opens_run[recording.fixation_counts.cumsum() - recording.fixation_counts] = True
    full = pd.Series(durations >= shortest)
    opens = opens_run | (full & (full.groupby(opens_run.cumsum()).cumsum() > 1))
    groups = opens.to_numpy().cumsum() - 1  # each has one full fixation at most
    longest = pd.Series(durations).groupby(groups).idxmax()  # it gives the place on the screen
    kept = recording.select_fixations(np.isin(np.arange(len(rows)), longest))
    return replace(kept, durations=np.bincount(groups, durations))
