"""Boosted trees: the baseline for reading times, and a part of the reading-time model."""

from typing import Any

import numpy as np

ALL_LEAVES = np.uint32(2**32 - 1)


def fit_trees(features: np.ndarray, target: np.ndarray, weight: np.ndarray) -> Any:
    """scikit-learn's regressor, fitted to a row for each word."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    shape = {"max_iter": 150, "max_depth": 8, "min_samples_leaf": 60, "max_features": 0.5}
    trees = HistGradientBoostingRegressor(
        learning_rate=0.05, early_stopping=False, random_state=0, **shape
    )
    return trees.fit(features, target, weight)


def tree_arrays(fitted: Any) -> dict[str, np.ndarray]:
    """The arguments of `Trees`, since scikit-learn's own files would have to be unpickled."""
    tables = [predictor.nodes for (predictor,) in fitted._predictors]
    nodes = np.zeros((len(tables), max(map(len, tables))), tables[0].dtype)
    for row, table in zip(nodes, tables, strict=True):
        row[: len(table)] = table
    return {
        "feature": nodes["feature_idx"].astype(np.uint8),
        "threshold": nodes["num_threshold"].copy(),
        "right": nodes["right"].astype(np.uint8),
        "value": (nodes["value"] + fitted._baseline_prediction.item() / len(tables)).astype("f4"),
    }


class Trees:
    """The sum of regression trees of up to 32 leaves, found without walking down any of them.

    A test that sends a word to the right rules out the leaves on its left, and the word ends in the
    first leaf that no test rules out. So a table for each feature holds, for each of its ranges,
    a bit for each leaf that is still possible.
    """

    def __init__(
        self, feature: np.ndarray, threshold: np.ndarray, right: np.ndarray, value: np.ndarray
    ) -> None:
        """Each is (trees, nodes), in depth-first order. A leaf has no right child after it."""
        leaf = right <= np.arange(right.shape[1])
        before = (leaf.cumsum(axis=1) - leaf).clip(max=31)  # the number of leaves before each node
        on_left = (1 << np.take_along_axis(before, right.astype(int), 1)) - (1 << before)
        self.values = np.take_along_axis(value, np.argsort(~leaf, kind="stable"), 1)
        self.tables: list[tuple[dict[int, np.ndarray], np.ndarray]] = []
        for column in np.unique(feature[~leaf]):
            tree, node = np.nonzero(~leaf & (feature == column))
            cuts, place = np.unique(threshold[tree, node], return_inverse=True)
            possible = np.full((len(cuts) + 1, len(value)), ALL_LEAVES)
            np.bitwise_and.at(possible, (place + 1, tree), ~on_left[tree, node].astype(np.uint32))
            columns, table = {column: cuts}, np.bitwise_and.accumulate(possible)
            if self.tables and len(self.tables[-1][1]) * len(table) <= 256:  # one look-up for both
                earlier, theirs = self.tables.pop()
                columns, table = (
                    earlier | columns,
                    (theirs[:, None] & table).reshape(-1, len(value)),
                )
            self.tables.append((columns, table))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A value for each row of (rows, features)."""
        trees, nodes = self.values.shape
        possible = np.full((len(features), trees), ALL_LEAVES)
        for columns, table in self.tables:
            row: Any = 0
            for column, cuts in columns.items():
                row = row * (len(cuts) + 1) + cuts.searchsorted(features[:, column])
            possible &= table.take(row, axis=0)
        first = np.bitwise_count(~possible & (possible - 1))  # the zeros below the lowest one
        return self.values.take(first + np.arange(trees) * nodes).sum(axis=1)
