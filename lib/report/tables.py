"""Tables of runs and of the papers' scores, and the files that they are kept in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown

from gazenlp.corpora.sources import SOURCES
from gazenlp.files import atomic
from lib.metrics.intervals import LABELS
from lib.report.labels import corpus as corpus_label
from lib.training.store import Run

METRICS_COLUMNS = ["experiment", "variant", *LABELS, "metric", "value"]


def labelled(labels: Mapping[str, Any], rows: Any) -> pd.DataFrame:
    """Return `rows` as a table that starts with a column for each of a run's labels.

    It always has the columns `corpus`, `condition` and `seed`. A label that the run lacks is
    missing there, as the seed of an untrained baseline is.
    """
    table = pd.DataFrame(rows)
    all_labels = dict.fromkeys(LABELS) | dict(labels)
    # Casting one row and repeating it is much faster than casting a column of a long table.
    label_row = pd.DataFrame([all_labels]).astype({"seed": "Int64"})
    label_columns = label_row.loc[label_row.index.repeat(len(table))].set_axis(table.index)
    return label_columns.join(table)


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table as CSV, compressed if `path` ends in .gz. Equal tables give equal bytes."""
    compression: Any = {"method": "gzip", "mtime": 0} if path.suffix == ".gz" else None
    with atomic(path) as partial:
        table.to_csv(
            partial, index=False, float_format="%.10g", lineterminator="\n", compression=compression
        )


def read_result(path: Path) -> pd.DataFrame:
    """Read a table that `write_table` wrote. Only an empty cell counts as missing."""
    types = {"variant": str, "corpus": str, "seed": "Int64"}
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values="")


def marked(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with † after each corpus that cannot be downloaded.

    `corpus` may be a column or a level of the index, and may hold code names or labels.
    """
    names = [name for name, source in SOURCES.items() if not source.files]
    names += [corpus_label(name) for name in names]
    with_dagger = {name: f"{name}†" for name in names}
    if "corpus" in table:
        return table.assign(corpus=table["corpus"].replace(with_dagger))
    if "corpus" in table.index.names:
        return table.rename(index=with_dagger, level="corpus")
    return table


def histories(runs: Iterable[Run]) -> pd.DataFrame:
    """Return the training loss and the validation score of each trained run after each epoch."""
    trained = [run for run in runs if "validation" in run.scores()]
    tables = [labelled(run.labels, run["history"][1:]) for run in trained]  # 0 is before training
    return pd.concat(tables, ignore_index=True)[[*LABELS, "epoch", "loss", "score"]]


def as_metrics(experiment: str, scores: pd.DataFrame) -> pd.DataFrame:
    """Turn a table with a column for each metric into the long form of results/metrics.csv."""
    scores = scores.assign(variant=scores.get("variant", "")).fillna({"variant": ""})
    table = scores.melt(["variant", *LABELS], var_name="metric").dropna(subset="value")
    return table.assign(experiment=experiment)[METRICS_COLUMNS]


def published(experiment: str) -> pd.DataFrame:
    """Return a paper's own scores, with a row for each corpus and condition.

    published.csv cites the source of each number.
    """
    all_figures = read_result(Path(__file__).with_name("published.csv"))
    figures = all_figures[all_figures["experiment"] == experiment]
    table = figures.pivot_table("value", ["corpus", "condition"], "metric", sort=False)
    if experiment == "compression":  # repeat their scores for our smaller corpus, `google`
        return pd.concat([table, table.rename(index={"google_200k": "google"})])
    if experiment == "multitask":  # Klerke et al. do not define their F1, and it may be an accuracy
        return table.assign(accuracy=table["f1"])
    return table


def publish(path: Path, table: pd.DataFrame) -> Markdown:
    """Write a table as Markdown, for the manual or a model card, and return it for display."""
    text = table.to_markdown(index=False, disable_numparse=True)
    with atomic(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8", newline="\n")
    return Markdown(text)
