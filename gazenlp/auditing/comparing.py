"""The study's intervals and verdicts, for anyone's results."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.metrics import comparisons
from gazenlp.metrics.intervals import Scorer, bootstrap
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, TableSource

RESAMPLES = 1000
RUN = ["condition", "seed"]
NAMES = {name: [name] for name in (*RUN, "example", "score", "label", "prediction")}


def compare(results: TableSource, pairs: comparisons.Pairs | None = None) -> pd.DataFrame:
    """Judge the differences between conditions, over both test examples and seeds.

    Args:
        results: A DataFrame or a table's file, with `condition`, `seed` and `example`; and either
            `label` and `prediction`, for macro F1, or a `score` from 0 to 1, for its mean. An
            example may have several rows, as a sentence has for its tokens.
        pairs: Such as `[("gaze", "none")]`; by default, each condition against the first.

    Returns:
        A row for each pair: its `difference` in points out of 100; the 95% interval from `low` to
        `high`; the same, corrected for the number of pairs; and the `verdict`.
    """
    table = read_columns(results, "the results", NAMES, [*RUN, "example"], Layout())
    rows = pd.DataFrame({name: table.labels(name) for name in ("condition", "example")})
    rows["seed"], labelled = table.integers("seed"), {"label", "prediction"} <= set(table.cells)
    if labelled:
        rows["label"], rows["value"] = table.labels("label"), table.labels("prediction")
        if not rows["value"].isin(set(rows["label"])).any():
            raise InputError.at(table.file, None, "no prediction is spelt like any label")
    elif "score" in table.cells:
        rows["label"], rows["value"] = 0, table.numbers("score", required=True)
        table.refuse_value("score", rows["value"] > 1, "but a score is from 0 to 1")
    else:
        raise InputError.at(table.file, None, "no column score, nor label and prediction")
    rows["row"] = rows.groupby([*RUN, "example", "label"]).cumcount()
    wide = rows.pivot(index=["example", "label", "row"], columns=RUN, values="value")
    if (lacking := wide.isna()).any(axis=None):
        (example, *_), (name, seed) = lacking.any(axis=1).idxmax(), lacking.any().idxmax()
        cause = f"the runs differ in their rows, as for example {example}, or {name}, seed {seed}"
        raise InputError.at(table.file, None, f"{cause}; each needs the same examples and labels")
    seeds = rows.groupby("condition", sort=False)["seed"].agg(set)
    pairs = pairs or [(name, seeds.index[0]) for name in seeds.index[1:]]
    for first, second in pairs or [(seeds.index[0], "another condition")]:
        if not seeds.get(first, set()) & seeds.get(second, set()):
            raise InputError.at(table.file, None, f"no seed has both {first} and {second}")
    gold, count = wide.index.to_frame(False), label_counts if labelled else _score_counts
    counts = {run: count(gold, values.to_numpy()) for run, values in wide.items()}
    return judged_runs(counts, macro_f1 if labelled else _mean, pairs)


def judged_runs(
    counts: Mapping[Any, pd.DataFrame], scorer: Scorer, pairs: comparisons.Pairs, family: int = 0
) -> pd.DataFrame:
    """`counts` has a row for each test example, under each (condition, seed)."""
    table = pd.concat(counts, names=RUN).reset_index(RUN).assign(corpus="own")
    estimates = bootstrap(table, scorer, "score", RESAMPLES)
    return comparisons.judged(comparisons.compare(estimates, pairs, family)).drop(columns="corpus")


def label_counts(gold: pd.DataFrame, predicted: np.ndarray) -> pd.DataFrame:
    """For each example and class: the labels found, and those given plus those predicted."""
    (examples, names), (labels, classes) = (
        pd.factorize(gold["example"]),
        pd.factorize(gold["label"]),
    )
    guesses = classes.get_indexer(pd.Index(predicted))  # -1, the spare column, if it is no label
    found, named = np.zeros((2, len(names), len(classes) + 1))
    np.add.at(found, (examples, labels), labels == guesses)
    np.add.at(named, (examples, labels), 1)
    np.add.at(named, (examples, guesses), 1)
    columns = [f"{kind} {n}" for kind in ("found", "named") for n in range(len(classes))]
    return pd.DataFrame(np.hstack([found[:, :-1], named[:, :-1]]), columns=columns)


def macro_f1(sums: Any) -> dict[str, Any]:
    """The mean of the classes' F1, over those that occur."""
    found, named = np.split(np.array([values for _, values in sums.items()]), 2)
    return {"score": (200 * found / named.clip(min=1)).sum(axis=0) / (named > 0).sum(axis=0)}


def _score_counts(gold: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"points": 100 * scores, "rows": 1}).groupby(gold["example"]).sum()


def _mean(sums: Mapping[str, Any]) -> dict[str, Any]:
    return {"score": sums["points"] / sums["rows"]}
