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


def fits() -> pd.DataFrame:
    """Return the held-out errors and the cost of three fits.

    Two of the fits overwrite the shipped presets `provo` and `geco`.
    """
    corpora = {name: _read_gaze(name) for name in ("provo", "geco")}
    in_order_of_texts = corpora["provo"].sort_values("text", key=pd.to_numeric, kind="stable")
    result, seconds = _timed_fit(in_order_of_texts, hold_out=2)
    tables = [_error_table("Provo, odd texts against even", result, seconds)]

    for name, gaze in corpora.items():
        # A preset sees only the study's training texts, so that the test texts stay unseen.
        training_texts = {row["document"] for row in Pipeline().dataset("gaze", name)["train"]}
        training_gaze = gaze[gaze["text"].isin(training_texts)]
        result, seconds = _timed_fit(training_gaze, free=[*FREE, "p_fail"])
        _write_preset(name, result)
        tables.append(_error_table(f"the preset `{name}`", result, seconds))
    return pd.concat(tables)


def _read_gaze(name: str) -> pd.DataFrame:
    origin = Origin(source=name)
    library = Preparation(Pipeline()).library()
    with library.open(name, origin, "table") as corpus:
        return corpus_gaze(corpus, origin, Counter())


def _timed_fit(gaze: pd.DataFrame, **options: Any) -> tuple[Fit, float]:
    """Return a fit on one thread, and its CPU-seconds."""
    start = time.process_time()
    result = fit(gaze, threads=1, **options)
    return result, time.process_time() - start


def _error_table(title: str, result: Fit, seconds: float) -> pd.DataFrame:
    """Return a row for each measure's errors. The title and the seconds stand in the first row."""
    errors = result.errors.map(_format_error)
    headings = {"before": "defaults", "after": "fitted", "mean": "the mean"}
    table = errors.rename(columns=headings).reset_index(names="measure")
    table.insert(0, "fit", "")
    table["CPU-seconds"] = ""
    table.loc[0, ["fit", "CPU-seconds"]] = title, f"{seconds:.0f}"
    return table


def _format_error(error: float) -> str:
    is_duration = error > 1  # the other measures are probabilities
    return f"{error:.0f} ms" if is_duration else f"{error:.3f}"


def _write_preset(name: str, result: Fit) -> None:
    credit = f"# Written by benchmarks/fitting.py, from {SOURCES[name].citation}.\n"
    (PRESETS / f"{name}.yaml").write_text(credit + str(result), encoding="utf-8", newline="\n")


def variation() -> pd.DataFrame:
    """Return how much Provo's people differ from each other, and how much simulated readers do.

    It also finds the `variation` at which first fixations differ as much as the people's.
    """
    fixations = SOURCES["provo_fixations"].fetch(DOWNLOADS)
    word_table = SOURCES["provo"].fetch(DOWNLOADS)
    provo = measures(fixations.files[0], word_table.files[0], encoding=word_table.encoding)
    words = provo[["text", "position", "word"]].drop_duplicates()
    human_sd = _sd_between_readers(provo)

    def simulated_sd(spread: float) -> pd.Series:
        return _sd_between_readers(trials(words, readers=500, variation=spread))

    best_spread = brentq(
        lambda spread: simulated_sd(spread)["ffd"] - human_sd["ffd"], 0.1, 0.4, xtol=0.002
    )
    rows = {
        "Provo's 84": human_sd,
        "simulated, all alike": simulated_sd(0),
        f"simulated, with the variation that fits: {best_spread:.3f}": simulated_sd(best_spread),
        f"simulated, with `--variation`: {VARIATION}": simulated_sd(VARIATION),
    }
    table = pd.DataFrame(rows).T.round({"ffd": 1, "gd": 1, "skip": 3})
    headings = {"ffd": "`ffd` (ms)", "gd": "`gd` (ms)", "skip": "`skip`"}
    return table.rename(columns=headings).reset_index(names="readers")


def _sd_between_readers(rows: pd.DataFrame) -> pd.Series:
    reader_means = rows.groupby("reader")[["ffd", "gd", "skip"]].mean()
    return reader_means.std()
