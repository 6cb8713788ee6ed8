"""E-Z Reader against Provo's and GECO's readers: its fits, its presets, and readers' variation."""

import time
from collections import Counter
from typing import Any

import pandas as pd
from scipy.optimize import brentq

from gazenlp import fit, measures, trials
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.origins import DOWNLOADS
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import SOURCES
from gazenlp.reading.fitting import FREE, Fit
from gazenlp.reading.parameters import PRESETS
from gazenlp.reading.simulator import VARIATION
from lib.pipeline import Pipeline
from lib.preparation import Preparation


def _gaze(name: str) -> pd.DataFrame:
    origin = Origin(source=name)
    with Preparation(Pipeline()).library().open(name, origin, "table") as found:
        return corpus_gaze(found, origin, Counter())


def _timed(name: str, gaze: pd.DataFrame, **options: Any) -> tuple[Fit, pd.DataFrame]:
    start = time.process_time()
    result = fit(gaze, threads=1, **options)
    errors = result.errors.map(lambda error: f"{error:.0f} ms" if error > 1 else f"{error:.3f}")
    table = errors.set_axis(["defaults", "fitted", "the mean"], axis=1).reset_index(names="measure")
    table.insert(0, "fit", pd.Series([name]))
    table["CPU-seconds"] = pd.Series([f"{time.process_time() - start:.0f}"])
    return result, table.fillna("")


def fits() -> pd.DataFrame:
    """Also writes the presets, which see only the study's training texts."""
    corpora = {name: _gaze(name) for name in ("provo", "geco")}
    by_number = corpora["provo"].sort_values("text", key=pd.to_numeric, kind="stable")
    tables = [_timed("Provo, odd texts against even", by_number, hold_out=2)[1]]
    for name, gaze in corpora.items():
        training = {row["document"] for row in Pipeline().dataset("gaze", name)["train"]}
        seen = gaze[gaze["text"].isin(training)]
        result, table = _timed(f"the preset `{name}`", seen, free=[*FREE, "p_fail"])
        credit = f"# Written by benchmarks/fitting.py, from {SOURCES[name].citation}.\n"
        (PRESETS / f"{name}.yaml").write_text(credit + str(result), encoding="utf-8", newline="\n")
        tables.append(table)
    return pd.concat(tables)


def variation() -> pd.DataFrame:
    """The SD of readers' means, and the variation that gives first fixations Provo's."""
    fixations, table = (SOURCES[name].fetch(DOWNLOADS) for name in ("provo_fixations", "provo"))
    provo = measures(fixations.files[0], table.files[0], encoding=table.encoding)
    words = provo[["text", "position", "word"]].drop_duplicates()

    def spread(rows: pd.DataFrame) -> pd.Series:
        return rows.groupby("reader")[["ffd", "gd", "skip"]].mean().std()

    def simulated(size: float) -> pd.Series:
        return spread(trials(words, readers=500, variation=size))

    human = spread(provo)
    size = brentq(lambda size: simulated(size)["ffd"] - human["ffd"], 0.1, 0.4, xtol=0.002)
    rows = {"Provo's 84": human, "simulated, all alike": simulated(0)}
    rows[f"simulated, with the variation that fits: {size:.3f}"] = simulated(size)
    rows[f"simulated, with `--variation`: {VARIATION}"] = simulated(VARIATION)
    table = pd.DataFrame(rows).T.round({"ffd": 1, "gd": 1, "skip": 3})
    return table.set_axis(["`ffd` (ms)", "`gd` (ms)", "`skip`"], axis=1).reset_index(
        names="readers"
    )
