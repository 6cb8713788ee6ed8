"""The reading-time model's five measures, as people's eyes gave them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gazenlp.corpora.gaze import by_reader, gaze_sentences
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import Origin
from gazenlp.metrics.saliency import noise_ceiling
from gazenlp.predict.ensemble import MEASURES
from gazenlp.text.vectors import Row


def corpus_measures(
    name: str, origins: list[Origin], fixations: Origin | None, library: Library
) -> pd.DataFrame:
    """A row for each reader and word of a corpus: from its fixations if it has some."""
    from gazenlp.corpora.gaze_files import corpus_gaze, corpus_recording  # it loads numba
    from gazenlp.tables.measures import measure_table

    tables, files = [], []
    for origin in origins:
        with library.open(name, origin, "table") as found:
            tables.append(corpus_gaze(found, origin, Counter()))
            files += found.files
    gaze = pd.concat(tables, ignore_index=True)
    if fixations is None:
        return gaze
    with library.open(name, fixations, "fixations") as recorded:
        # Provo's official report does not say which text a trial showed, and its word table does.
        if found.format == "provo":
            recorded, gaze = recorded._replace(files=[*recorded.files, *files]), None
        rows = measure_table(corpus_recording(recorded, fixations, Counter(), gaze))
    # From fixations, the model learns `gd` with 0 for a skip in the place of the first pass.
    return rows.assign(total=rows["tt"], first_pass=rows["gd"].fillna(0))


def measured_sentences(gaze: pd.DataFrame) -> Iterator[Row]:
    """The study's sentences, with `document`, `positions` and `words`.

    Under `measures` each has a row, as lib.metrics.saliency takes them, for each measure that is
    known for all its words. A word that a reader skipped counts as 0.
    """
    gaze = gaze.assign(ms=gaze["total"], p_fix=np.sign(gaze["total"]))
    if "ffd" in gaze:
        gaze["ffd"] = gaze["ffd"].fillna(0).where(gaze["total"].notna())
    names = [name for name in MEASURES if name in gaze]
    for sentence, values in gaze_sentences(gaze, names):
        measures = {}
        for name, each in values.items():
            if (mean := each.mean().to_numpy()).sum() > 0:  # not so where it is NaN
                rounded = mean.round(4 if name.endswith("fix") else 1)
                measures[name] = {"ms": rounded.tolist(), "total": by_reader(each)}
        if "ms" in measures:
            yield sentence | {"measures": measures}


def ceiling(rows: Sequence[Row]) -> float:
    """The study's noise ceiling, whose tolerance is made for ms, for a measure of any unit."""
    scale = 100 if max(max(row["ms"]) for row in rows) < 50 else 1
    scaled = [
        {"ms": np.multiply(row["ms"], scale), "total": pd.DataFrame(row["total"]) * scale}
        for row in rows
    ]
    return noise_ceiling(scaled).get("word_rho", np.nan)
