"""Making the reading-time model: its training data, and one checkpoint from all its parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from wordfreq import top_n_list

from lib.datasets import Dataset, Vectors, write_dataset
from lib.features import word_row
from lib.models.reading_time import Trees
from lib.training.checkpoint import load_checkpoint, save_checkpoint


def common_vectors(look_up: Callable[[list[str]], Vectors], size: int) -> Vectors:
    """The lexicon that ships: vectors of the commonest English words."""
    return look_up(top_n_list("en", size))


def with_features(data: Dataset, lexicon: Vectors, folder: Path) -> Dataset:
    """The training and validation rows of a gaze corpus, with what the model sees of them."""
    rows = []
    for split in ("train", "validation"):
        for row in data[split]:
            seen = word_row(row["words"])
            features = seen["features"].astype(float).round(4).tolist()
            rows.append((split, seen | {"features": features, "ms": row["ms"]}))
    vectors = {"wide": lambda words: Vectors(words, lexicon[words], lexicon.origin)}
    return write_dataset(folder, rows, vectors, {"sources": data.manifest["sources"]})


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


def save_ensemble(path: Path, networks: Sequence[Path], fitted: Any, lexicon: Vectors) -> None:
    trees = tree_module(fitted)
    weights = trees.state_dict(prefix="trees.")
    weights["lexicon"] = torch.from_numpy(lexicon[lexicon.words]).half()
    for number, checkpoint in enumerate(networks):
        own, settings = load_checkpoint(checkpoint, "reading-time network")
        weights |= {f"networks.{number}.{name}": value for name, value in own.items()}
    sizes = dict(zip(("trees", "nodes", "depth"), (*trees.value.shape, trees.depth), strict=True))
    model = settings | {"members": len(networks), "trees": sizes}
    save_checkpoint(path, "reading-time model", weights, {"model": model, "words": lexicon.words})
