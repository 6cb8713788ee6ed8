"""Scoring a predictor of reading time directly, and not as a recorded run of the study."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lib.data.datasets import Dataset
from lib.metrics.saliency import saliency_scores
from lib.report.tables import labelled
from lib.tasks.saliency import Predictor


def length(data: Dataset, split: str) -> list[np.ndarray]:
    """Predict each word's reading time by its number of characters."""
    return [np.array([len(word) for word in row["words"]]) for row in data[split]]


def evaluate(
    predictor: Predictor, groups: Mapping[str, list[Dataset]], split: str = "test", **labels: Any
) -> pd.DataFrame:
    """Return a row of scores for each named group of corpora, with `labels` as further columns."""
    tables = []
    for name, group in groups.items():
        rows = [row for data in group for row in data[split]]
        times = [sentence for data in group for sentence in predictor(data, split)]
        scores = saliency_scores(rows, times)
        tables.append(labelled({"corpus": name, **labels}, [scores]))
    return pd.concat(tables, ignore_index=True)
