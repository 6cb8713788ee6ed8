"""Predictors of reading time to hold the TSM and the reading-time model against.

Each gives an array for each row of a gaze corpus, with a value for each displayed word.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from gazenlp.models.trees import fit_trees
from gazenlp.text.features import word_features
from lib.data.datasets import Dataset

Predictor = Callable[[Dataset, str], list[np.ndarray]]  # of a corpus and one of its splits


def by_words(predict: Callable[[list[str]], Any]) -> Predictor:
    return lambda data, split: [np.asarray(predict(row["words"])) for row in data[split]]


uniform = by_words(lambda words: np.ones(len(words)))
length = by_words(lambda words: [len(word) for word in words])


def word_trees(corpora: Iterable[tuple[Dataset, int]]) -> Any:
    """Boosted trees from a word's features to its ms. Each corpus comes with its weight."""
    rows = [(row, weight) for data, weight in corpora for row in data["train"]]
    return fit_trees(
        np.vstack([word_features(row["words"]) for row, _ in rows]),
        np.concatenate([row["ms"] for row, _ in rows]),
        np.concatenate([[weight] * len(row["ms"]) for row, weight in rows]),
    )


def tree_times(trees: Any) -> Predictor:
    def predict(data: Dataset, split: str) -> list[np.ndarray]:
        features = [word_features(row["words"]) for row in data[split]]
        ms = trees.predict(np.vstack(features)).clip(min=1)
        return np.split(ms, np.cumsum([len(part) for part in features])[:-1])

    return predict
