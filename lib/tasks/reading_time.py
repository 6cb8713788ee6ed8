"""Making the reading-time model: its data, its networks, and one checkpoint of all its parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

from ..corpora.settings import Corpora
from ..data.datasets import Dataset, Vectors, write_dataset
from ..data.features import word_row
from ..data.settings import Settings
from ..models.reading_time import ReadingTimeNetwork, network_input
from ..models.trees import tree_module
from ..params import check_names
from ..training.batches import Batch, Examples, one_pass, predict
from ..training.checkpoint import load_checkpoint, save_checkpoint
from ..training.jobs import version
from ..training.loop import Task, Workspace, fit
from ..training.settings import Dropout, Repeats, Seeds, Training


class ReadingTimeSize(Settings):
    hidden: PositiveInt
    dropout: Dropout


class Section(Settings):
    seeds: Seeds
    lexicon: PositiveInt
    repeats: Repeats
    model: ReadingTimeSize
    training: Training

    def check(self, corpora: Corpora) -> None:
        check_names("reading_time.repeats", self.repeats, corpora, "gaze")


@version(1)
def train_reading_time(
    workspace: Workspace,
    corpora: list[tuple[Dataset, int]],
    size: ReadingTimeSize,
    training: Training,
    seed: int,
) -> dict[str, Any]:
    """Rows have `features` and `ms`. A word's target is its time over the mean of its corpus."""
    train, validation, corpus_ms = [], [], []
    for number, (data, repeats) in enumerate(corpora):
        data.require("train", "validation")
        vectors = data.vectors()
        train += [Examples(list(data["train"]), vectors, str(number))] * repeats
        validation.append(Examples(list(data["validation"]), vectors, str(number)))
        corpus_ms.append(float(np.concatenate([row["ms"] for row in data["train"]]).mean()))
    torch.manual_seed(seed)
    inputs = len(train[0].rows[0]["features"][0]) + train[0].vectors.dimensions + len(corpora)
    sizes = {"inputs": inputs, **size.model_dump()}
    model = ReadingTimeNetwork(**sizes)
    one_hot = torch.eye(len(corpora), device=workspace.device)

    def losses(batch: Batch) -> Tensor:
        """Each sentence's Poisson loss, whose best guess is the mean time and not the median."""
        corpus, features = int(batch.task), batch.column("features", np.float32)
        log_time = model(network_input(batch.words, features, one_hot[corpus])).float()
        target = batch.column("ms", np.float32) / corpus_ms[corpus]
        return ((log_time.exp() - target * log_time) * batch.words.mask).sum(dim=1)

    def validate() -> dict[str, Any]:
        means = [
            sum(predict(model, part, lambda batch: losses(batch).tolist())) / part.lengths.sum()
            for part in validation
        ]
        return {"score": -np.mean(means)}

    plan = partial(one_pass, train, training)
    task = Task(model, plan, lambda batch: losses(batch).sum() / training.batch_tokens, validate)
    history = fit(task, training, seed, workspace)
    settings = {"network": sizes, "corpus_ms": corpus_ms}
    save_checkpoint(workspace.checkpoint, "reading-time network", model.state_dict(), settings)
    return {"history": history}


def common_vectors(look_up: Callable[[list[str]], Vectors], size: int) -> Vectors:
    """The lexicon that ships: vectors of the commonest English words."""
    from wordfreq import top_n_list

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
