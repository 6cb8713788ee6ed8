"""Tables of how well predictors of reading time do."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from lib.data.datasets import Dataset
from lib.metrics.saliency import divergences, saliency_scores
from lib.report.results import labelled
from lib.tasks.baselines import Predictor


def evaluate(
    predictor: Predictor,
    groups: Mapping[str, list[Dataset]],
    split: str = "test",
    **labels: Any,
) -> pd.DataFrame:
    """A row of scores for each named group of corpora."""
    used = {data for group in groups.values() for data in group}
    times = {data: predictor(data, split) for data in used}
    tables = []
    for name, group in groups.items():
        rows = [row for data in group for row in data[split]]
        scores = saliency_scores(rows, [sentence for data in group for sentence in times[data]])
        tables.append(labelled({"corpus": name, **labels}, [scores]))
    return pd.concat(tables, ignore_index=True)


def counts(predictor: Predictor, corpora: Iterable[Dataset], **labels: Any) -> pd.DataFrame:
    """A row for each test sentence, for the bootstrap."""
    tables = [
        labelled({"corpus": d.name, **labels}, divergences(d["test"][:], predictor(d, "test")))
        for d in corpora
    ]
    return pd.concat(tables, ignore_index=True)


def whose(data: Dataset) -> str:
    return "simulated" if data.manifest["simulated"] else "human"
