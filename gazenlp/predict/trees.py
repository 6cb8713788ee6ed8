"""Boosted trees: the baseline for reading times, and a part of the reading-time model."""

from typing import Any, NamedTuple

import numpy as np

ALL_LEAVES = np.uint32(2**32 - 1)  # a set of one tree's leaves has a bit for each leaf
MOST_COMBINED_ROWS = 256  # two tables are combined if the result has no more rows than this


def fit_trees(features: np.ndarray, target: np.ndarray, weight: np.ndarray) -> Any:
    """Fit scikit-learn's boosted trees to each word's features, target and weight."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    regressor = HistGradientBoostingRegressor(
        learning_rate=0.05,
        max_iter=150,
        max_depth=8,
        max_leaf_nodes=31,  # `Trees` can hold no more than 32
        min_samples_leaf=60,
        max_features=0.5,
        early_stopping=False,
        random_state=0,
    )
    return regressor.fit(features, target, weight)


def tree_arrays(fitted: Any) -> dict[str, np.ndarray]:
    """Turn the result of `fit_trees` into the arguments of `Trees`, to be stored without pickle."""
    trees = [predictor.nodes for (predictor,) in fitted._predictors]
    nodes = np.zeros((len(trees), max(map(len, trees))), trees[0].dtype)
    for row, tree in zip(nodes, trees, strict=True):
        row[: len(tree)] = tree
    intercept_per_tree = fitted._baseline_prediction.item() / len(trees)
    return {
        "feature": nodes["feature_idx"].astype(np.uint8),
        "threshold": nodes["num_threshold"].copy(),
        "right": nodes["right"].astype(np.uint8),
        "value": (nodes["value"] + intercept_per_tree).astype(np.float32),
    }


class _LeafTable(NamedTuple):
    """The leaves that a word can still reach, given its values of one or more features.

    A feature's thresholds cut its values into ranges. The table has a row for each range, or for
    each combination of ranges if it serves several features.
    """

    thresholds: dict[int, np.ndarray]  # for each of its features, in ascending order
    reachable: np.ndarray  # (rows, trees): a set of leaves

    def look_up(self, features: np.ndarray) -> np.ndarray:
        """Return the reachable leaves (words, trees) for features (words, features)."""
        rows: Any = 0
        for column, thresholds in self.thresholds.items():
            ranges = thresholds.searchsorted(features[:, column])
            rows = rows * (len(thresholds) + 1) + ranges
        return self.reachable.take(rows, axis=0)

    def combined_with(self, other: "_LeafTable") -> "_LeafTable":
        """Return one table for the features of both, which saves a look-up."""
        reachable = self.reachable[:, None] & other.reachable
        trees = reachable.shape[-1]
        return _LeafTable(self.thresholds | other.thresholds, reachable.reshape(-1, trees))


class Trees:
    """The sum of regression trees of up to 32 leaves, computed without walking down any of them.

    A split that sends a word to the right rules out the leaves on its left. The word ends in the
    leftmost leaf that no split rules out. So it is enough to look up which leaves each feature's
    value allows, and to intersect those sets. In NumPy that is far faster than walking.

    Args:
        feature: The column that each node tests. Like the other arguments it is (trees, nodes),
            with the nodes in depth-first order.
        threshold: The value above which a node sends a word to its right child.
        right: The number of each node's right child. For a leaf it is no higher than its own.
        value: What each leaf predicts.
    """

    def __init__(
        self, feature: np.ndarray, threshold: np.ndarray, right: np.ndarray, value: np.ndarray
    ) -> None:
        tree_count, node_count = right.shape
        is_leaf = right <= np.arange(node_count)
        # Each tree's leaves are moved to its front, in their order, so that leaf n is in column n.
        leaves_first = np.argsort(~is_leaf, kind="stable")
        self.leaf_values = np.take_along_axis(value, leaves_first, 1)

        left_leaves = _left_leaves(is_leaf, right)
        self.tables: list[_LeafTable] = []
        for column in np.unique(feature[~is_leaf]):
            trees, nodes = np.nonzero(~is_leaf & (feature == column))
            thresholds, ranks = np.unique(threshold[trees, nodes], return_inverse=True)
            # A split rules out its left leaves in the range above its threshold, and in all higher.
            reachable = np.full((len(thresholds) + 1, tree_count), ALL_LEAVES)
            np.bitwise_and.at(reachable, (ranks + 1, trees), ~left_leaves[trees, nodes])
            reachable = np.bitwise_and.accumulate(reachable)
            self._add_table(_LeafTable({column: thresholds}, reachable))

    def _add_table(self, table: _LeafTable) -> None:
        if self.tables:
            combined_rows = len(self.tables[-1].reachable) * len(table.reachable)
            if combined_rows <= MOST_COMBINED_ROWS:
                table = self.tables.pop().combined_with(table)
        self.tables.append(table)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Return a prediction for each row of features (words, features)."""
        tree_count, node_count = self.leaf_values.shape
        reachable = np.full((len(features), tree_count), ALL_LEAVES)
        for table in self.tables:
            reachable &= table.look_up(features)
        # The leftmost leaf is the lowest bit that is set. 0b10100 gives 0b00011, and so leaf 2.
        lower_bits = ~reachable & (reachable - 1)
        leftmost_leaf = np.bitwise_count(lower_bits)
        tree_starts = np.arange(tree_count) * node_count
        return self.leaf_values.take(tree_starts + leftmost_leaf).sum(axis=1)


def _left_leaves(is_leaf: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return for each split the set of the leaves under its left child, as (trees, nodes).

    In depth-first order, these are the leaves between the split and its right child.
    """
    # The zeros that pad a small tree look like leaves, and must not take the count past 32 bits.
    leaves_before = (is_leaf.cumsum(axis=1) - is_leaf).clip(max=31)
    leaves_before_right_child = np.take_along_axis(leaves_before, right.astype(int), 1)
    return ((1 << leaves_before_right_child) - (1 << leaves_before)).astype(np.uint32)
