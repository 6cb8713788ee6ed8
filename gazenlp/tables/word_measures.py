"""The reading-time model's five measures, as people's eyes gave them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gazenlp.corpora.origins import Library, unzipped
from gazenlp.corpora.settings import Origin
from gazenlp.metrics.saliency import noise_ceiling
from gazenlp.models.reading_time import MEASURES
from gazenlp.text.sentences import split_sentences
from gazenlp.text.vectors import Row

PLACE = ["text", "position"]
_UCL = {"reader": "subj_nr", "text": "sent_nr", "position": "word_pos", "duration": "fix_duration"}


def with_measures(gaze: pd.DataFrame) -> pd.DataFrame:
    """A gaze table, or one from `measures`, with those of MEASURES that it has the means for."""
    if "tt" in gaze:  # there a skipped word has no first pass, and here it has one of 0 ms
        first = {"first_pass": "gd", "ffd": "ffd"}
        zeroed = {ours: gaze[theirs].fillna(0) for ours, theirs in first.items() if theirs in gaze}
        gaze = gaze.assign(total=gaze["tt"], **zeroed)
    read = gaze.groupby(["reader", "text"])["total"].transform("max") > 0  # or else it was lost
    return gaze.assign(ms=gaze["total"], p_fix=np.sign(gaze["total"]))[read]


def corpus_measures(
    name: str, origins: list[Origin], fixations: Origin | None, library: Library
) -> pd.DataFrame:
    """A row for each reader and word of a corpus: from its fixations if it has some."""
    from gazenlp.tables.fixations import read_recording
    from gazenlp.tables.gaze import read_gaze

    tables = []
    for origin in origins:
        with library.open(name, origin, "table") as found:
            tables.append(read_gaze(found, origin, Counter()))
    gaze = pd.concat(tables, ignore_index=True)
    if fixations is None:
        return with_measures(gaze)
    with library.open(name, fixations, "fixations") as recorded:
        files, columns = unzipped(recorded.files), fixations.columns
        if recorded.format == "ucl":
            files = [file for file in files if file.name.startswith("eyetracking.fix")]
            columns = _UCL
        # Provo's official report does not say which text a trial showed, and its word table does.
        words = (
            found.files[0]
            if found.format == "provo"
            else gaze.drop_duplicates(PLACE)[[*PLACE, "word"]]
        )
        read = (
            read_recording(file, words, columns, recorded.encoding, fixations.quotes)
            for file in files
        )
        return with_measures(pd.concat([one.measures() for one in read], ignore_index=True))


def measured_sentences(table: pd.DataFrame) -> Iterator[Row]:
    """The study's sentences, from a table `with_measures`.

    Each has its `document`, `positions` and `words`, and under `measures` a row for each measure
    that is known for all its words, in the form that lib.metrics.saliency takes.
    """
    table = table[table["word"] != ""]
    names = [name for name in MEASURES if name in table and table[name].notna().any()]
    if not names:
        return
    wide = table.pivot(index=PLACE, columns="reader", values=names).astype(float)
    readers, words = wide["ms"].columns.astype(str), table.groupby(PLACE)["word"].first()
    each = {name: wide[name].to_numpy() for name in names}
    means = {name: wide[name].mean(axis=1).to_numpy() for name in names}
    end = 0
    for text, shown in words.groupby(level="text"):
        for sentence in split_sentences(shown.tolist()):
            rows, end = slice(end, end + len(sentence)), end + len(sentence)
            measures = {}
            for name in names:
                if means[name][rows].sum() > 0:  # not so where it is NaN
                    alone = zip(readers, each[name][rows].T, strict=True)
                    known = {who: ms.tolist() for who, ms in alone if not np.isnan(ms).any()}
                    mean = means[name][rows].round(4 if name.endswith("fix") else 1)
                    measures[name] = {"ms": mean.tolist(), "total": known}
            if "ms" in measures:
                places = wide.index[rows].get_level_values("position").tolist()
                yield {
                    "document": text,
                    "positions": places,
                    "words": sentence,
                    "measures": measures,
                }


def ceiling(rows: Sequence[Row]) -> float:
    """The study's noise ceiling, whose tolerance is made for ms, for a measure of any unit."""
    scale = 100 if max(max(row["ms"]) for row in rows) < 50 else 1
    scaled = [
        {"ms": np.multiply(row["ms"], scale), "total": pd.DataFrame(row["total"]) * scale}
        for row in rows
    ]
    return noise_ceiling(scaled).get("word_rho", np.nan)
