"""The small files under results/: scores, the counts behind them, and where the data came from."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from gazenlp.corpora.sources import SOURCES
from gazenlp.files import atomic, write_json
from lib.data.datasets import Dataset
from lib.metrics.intervals import LABELS, Scorer

COLUMNS = ["experiment", *LABELS, "metric", "value"]


def labelled(labels: Mapping[str, Any], rows: Any) -> pd.DataFrame:
    """The rows of one run, after its corpus, condition and seed. An untrained one has no seed."""
    table = pd.DataFrame(rows)
    names = pd.DataFrame(dict.fromkeys(LABELS) | dict(labels), table.index)
    return names.astype({"seed": "Int64"}).join(table)


def scores_of(counts: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    """A row of scores for each run, from the counts of its sentences."""
    sums = counts.groupby(LABELS, sort=False, dropna=False).sum()
    return pd.DataFrame(dict(scorer(sums)), index=sums.index).reset_index()


def mean_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Over the seeds."""
    return scores.drop(columns="seed").groupby(["corpus", "condition"], sort=False).mean()


def as_metrics(experiment: str, scores: pd.DataFrame) -> pd.DataFrame:
    """The long form of results/metrics.csv."""
    table = scores.melt(LABELS, var_name="metric").dropna(subset="value")
    return table.assign(experiment=experiment)[COLUMNS]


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


def write_sources(folder: Path, datasets: Iterable[Dataset]) -> None:
    """The checksum of every file that a stage's corpora were read from."""
    write_json(folder / "sources.json", {data.name: data.manifest["sources"] for data in datasets})


def published(experiment: str) -> pd.DataFrame:
    """The papers' own figures, by corpus and condition. published.csv cites each one."""
    table = read_result(Path(__file__).with_name("published.csv"))
    table = table[table["experiment"] == experiment]
    return table.pivot_table("value", ["corpus", "condition"], "metric", sort=False)


def marked(table: pd.DataFrame) -> pd.DataFrame:
    """With † after each corpus that cannot be downloaded, in a column or the index `corpus`."""
    names = {name: f"{name}†" for name, source in SOURCES.items() if not source.files}
    if "corpus" in table:
        return table.assign(corpus=table["corpus"].replace(names))
    return table.rename(index=names, level="corpus")
