"""Predictors of reading time to hold the TSM against, and the TSM in the same form.

Each gives an array for each row of a gaze corpus, with a value for each displayed word.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

from ..corpora.gaze import word_sums
from ..data.datasets import Dataset
from ..data.features import word_features
from ..metrics.saliency import jsd, saliency_scores
from ..models import trees
from ..tasks.saliency import load_tsm, token_saliency
from ..training.batches import Examples
from .results import labelled

Predictor = Callable[[Dataset, str], list[np.ndarray]]  # of a corpus and one of its splits


def by_words(predict: Callable[[list[str]], Any]) -> Predictor:
    return lambda data, split: [np.asarray(predict(row["words"])) for row in data[split]]


uniform = by_words(lambda words: np.ones(len(words)))
length = by_words(lambda words: [len(word) for word in words])


def fit_trees(corpora: Iterable[tuple[Dataset, int]]) -> HistGradientBoostingRegressor:
    """Boosted trees from a word's features to its ms. Each corpus comes with its weight."""
    rows = [(row, weight) for data, weight in corpora for row in data["train"]]
    return trees.fit_trees(
        np.vstack([word_features(row["words"]) for row, _ in rows]),
        np.concatenate([row["ms"] for row, _ in rows]),
        np.concatenate([[weight] * len(row["ms"]) for row, weight in rows]),
    )


def tree_times(trees: HistGradientBoostingRegressor) -> Predictor:
    def predict(data: Dataset, split: str) -> list[np.ndarray]:
        features = [word_features(row["words"]) for row in data[split]]
        ms = trees.predict(np.vstack(features)).clip(min=1)
        return np.split(ms, np.cumsum([len(part) for part in features])[:-1])

    return predict


def tsm_times(checkpoint: Path) -> Predictor:
    """Each share times its sentence's length, so that words of different sentences compare."""
    model = load_tsm(checkpoint)

    def predict(data: Dataset, split: str) -> list[np.ndarray]:
        saliency = token_saliency(model, Examples(data[split], data.vectors()))
        pairs = zip(data[split], saliency, strict=True)
        return [word_sums(row["words"], u) * len(row["words"]) for row, u in pairs]

    return cache(predict)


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


def divergences(predictor: Predictor, corpora: Iterable[Dataset], **labels: Any) -> pd.DataFrame:
    """Each test sentence's JSD from the readers' mean, for the bootstrap."""
    tables = []
    for data in corpora:
        pairs = zip(data["test"], predictor(data, "test"), strict=True)
        rows = [{"sentences": 1, "jsd": round(jsd(row["ms"], times), 6)} for row, times in pairs]
        tables.append(labelled({"corpus": data.name, **labels}, rows))
    return pd.concat(tables, ignore_index=True)


def whose(data: Dataset) -> str:
    return "simulated" if data.manifest["simulated"] else "human"
