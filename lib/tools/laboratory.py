"""Recorded eye movements: their measures, and E-Z Reader fitted to them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ..corpora.fixations import read_recording


def measures(
    fixations: pd.DataFrame | str | Path,
    words: pd.DataFrame | str | Path | None = None,
    *,
    regions: bool = False,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """The standard reading measures of each reader on each word.

    Args:
        fixations: A table or file with `reader`, `text`, `position` and `duration` in ms, in the
            order of time; a missing position is off the text. Data Viewer's fixation report and
            the result of `scan_paths` are read too.
        words: A table or file with `text`, `position`, `word` and any other columns. Without it,
            a word that nobody fixated has no rows.
        regions: Measure each run of words with one value in the column `region` of `words`.
        columns: What the tables call our columns, such as `{"text": "item"}`.
        encoding: That of the files.

    Returns:
        A row for each reader and word: `reader`, `text`, `position`; `ffd`, `sfd`, `gd` and
        `go_past`, which are NaN for a skipped word; `tt`, `n_fix`, `skip`, `regression_out` (NaN
        if skipped) and `regression_in`; and the other columns of `words`.
    """
    recording = read_recording(fixations, words, columns, encoding)
    return (recording.in_regions() if regions else recording).measures()
