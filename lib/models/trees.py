"""Boosted trees: the baseline for reading times, and half of the reading-time model."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


def fit_trees(features: np.ndarray, target: np.ndarray, weight: np.ndarray) -> Any:
    """scikit-learn's regressor, fitted to a row for each word."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    shape = {"max_iter": 150, "max_depth": 8, "min_samples_leaf": 60, "max_features": 0.5}
    trees = HistGradientBoostingRegressor(
        learning_rate=0.05, early_stopping=False, random_state=0, **shape
    )
    return trees.fit(features, target, weight)


class Trees(nn.Module):
    """Fitted regression trees as tensors. A leaf is a node whose children are itself."""

    feature: Tensor
    threshold: Tensor
    child: Tensor
    value: Tensor

    def __init__(self, trees: int, nodes: int, depth: int) -> None:
        super().__init__()
        self.depth = depth
        self.register_buffer("feature", torch.zeros(trees, nodes, dtype=torch.long))
        self.register_buffer("threshold", torch.zeros(trees, nodes, dtype=torch.double))
        self.register_buffer("child", torch.zeros(trees, nodes, 2, dtype=torch.long))
        self.register_buffer("value", torch.zeros(trees, nodes))

    def forward(self, features: Tensor) -> Tensor:
        """The sum over the trees, for each row of (rows, features)."""
        trees, nodes = self.value.shape
        roots = torch.arange(trees) * nodes
        child = self.child + roots[:, None, None]
        node = roots.expand(len(features), -1)
        for _ in range(self.depth):
            right = features.gather(1, self.feature.take(node)) > self.threshold.take(node)
            node = child.take(2 * node + right)
        return self.value.take(node).sum(dim=1)


def tree_module(fitted: Any) -> Trees:
    """scikit-learn's fitted trees as tensors, since its own files would have to be unpickled."""
    tables = [predictor.nodes for (predictor,) in fitted._predictors]
    depth = max(int(nodes["depth"].max()) for nodes in tables)
    trees = Trees(len(tables), max(map(len, tables)), depth)
    for number, nodes in enumerate(tables):
        children = np.column_stack([nodes["left"], nodes["right"]])
        parts = {
            "feature": nodes["feature_idx"],
            "threshold": nodes["num_threshold"],
            "child": np.where(nodes["is_leaf"][:, None], np.arange(len(nodes))[:, None], children),
            "value": nodes["value"] + fitted._baseline_prediction.item() / len(tables),
        }
        for name, values in parts.items():
            getattr(trees, name)[number, : len(nodes)] = torch.from_numpy(values.astype(float))
    return trees
