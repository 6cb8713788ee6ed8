"""Tables of runs and of the papers' figures, and the files that they are kept in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown

from gazenlp.corpora.sources import SOURCES
from gazenlp.files import atomic
from lib.metrics.intervals import LABELS
from lib.training.store import Run


def labelled(labels: Mapping[str, Any], rows: Any) -> pd.DataFrame:
    """The rows of one run, after its corpus, condition and seed. An untrained one has no seed."""
    table = pd.DataFrame(rows)
    names = pd.DataFrame(dict.fromkeys(LABELS) | dict(labels), table.index)
    return names.astype({"seed": "Int64"}).join(table)


def write_table(path: Path, table: pd.DataFrame) -> None:
    """The same table always gives the same bytes."""
    packing: Any = {"method": "gzip", "mtime": 0} if path.suffix == ".gz" else None
    with atomic(path) as partial:
        table.to_csv(
            partial, index=False, float_format="%.10g", lineterminator="\n", compression=packing
        )


def read_result(path: Path) -> pd.DataFrame:
    types = {"corpus": str, "seed": "Int64"}
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values="")


def marked(table: pd.DataFrame) -> pd.DataFrame:
    """With † after each corpus that cannot be downloaded, in a column or the index `corpus`."""
    names = {name: f"{name}†" for name, source in SOURCES.items() if not source.files}
    if "corpus" in table:
        return table.assign(corpus=table["corpus"].replace(names))
    return table.rename(index=names, level="corpus")


def histories(runs: Iterable[Run]) -> pd.DataFrame:
    """A row for each trained run and epoch."""
    tables = [
        labelled(run.labels, run["history"][1:]) for run in runs if "validation" in run.scores()
    ]
    return pd.concat(tables, ignore_index=True)[[*LABELS, "epoch", "loss", "score"]]


def as_metrics(experiment: str, scores: pd.DataFrame) -> pd.DataFrame:
    """From a row for each run to the long form of results/metrics.csv."""
    table = scores.melt(LABELS, var_name="metric").dropna(subset="value")
    return table.assign(experiment=experiment)[["experiment", *LABELS, "metric", "value"]]


def published(experiment: str) -> pd.DataFrame:
    """The papers' own figures, by corpus and condition. published.csv cites each one."""
    table = read_result(Path(__file__).with_name("published.csv"))
    table = table[table["experiment"] == experiment]
    wide = table.pivot_table("value", ["corpus", "condition"], "metric", sort=False)
    if experiment == "compression":  # Sood et al.'s also stand beside our smaller `google`
        return pd.concat([wide, wide.rename(index={"google_200k": "google"})])
    if experiment == "multitask":  # Klerke et al. do not define their F1, and it may be an accuracy
        return wide.assign(accuracy=wide["f1"])
    return wide


def publish(path: Path, table: pd.DataFrame) -> Markdown:
    """Write a table that the README or a model card includes, and show it."""
    text = table.to_markdown(index=False, disable_numparse=True)
    with atomic(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8", newline="\n")
    return Markdown(text)
