"""Training Klerke et al.'s compressor, with supertags and gaze as auxiliary tasks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch

from ..data.datasets import Dataset, Row
from ..errors import InputError
from ..metrics.compression import micro_f1
from ..models.tagger import MultitaskTagger
from ..training.batches import Examples, Step, one_pass
from ..training.checkpoint import save_checkpoint
from ..training.loop import Task, Workspace, fit
from .gaze_labels import BINS, gaze_labels
from .tagging import PADDING, tag, tagging_loss

if TYPE_CHECKING:
    from ..params import TaggerSize, Training

Parts = list[Examples]  # of one task, whose name is also that of its column of labels


class Condition(NamedTuple):
    gaze: str | None  # the measure that is predicted
    cascaded: bool  # auxiliary heads read the first layer, not the top one
    shuffled: bool = False


CONDITIONS = {
    "baseline": Condition(gaze=None, cascaded=False),
    "multitask_first_pass": Condition(gaze="first_pass", cascaded=False),
    "multitask_regression": Condition(gaze="regression", cascaded=False),
    "cascaded_first_pass": Condition(gaze="first_pass", cascaded=True),
    "cascaded_regression": Condition(gaze="regression", cascaded=True),
    "cascaded_shuffled": Condition(gaze="first_pass", cascaded=True, shuffled=True),
}


def heads(condition: Condition, layers: int, supertags: int) -> dict[str, tuple[int, int]]:
    """For each task, the layer that its head reads and its number of labels."""
    auxiliary = 1 if condition.cascaded else layers
    found = {"keep": (layers, 2), "supertags": (auxiliary, supertags)}
    return found | ({"gaze": (auxiliary, BINS)} if condition.gaze else {})


def supertag_examples(data: Dataset) -> tuple[Parts, Parts, list[str]]:
    """Training and development examples, and the categories."""
    data.require("train")
    categories = sorted({category for row in data["train"] for category in row["supertags"]})
    number = {category: n for n, category in enumerate(categories)}
    vectors = data.vectors()

    def examples(split: str) -> Parts:
        rows = [
            row | {"supertags": [number.get(category, PADDING) for category in row["supertags"]]}
            for row in data[split]
        ]
        return [Examples(rows, vectors, "supertags")]

    return examples("train"), examples("validation"), categories


def gaze_examples(
    corpora: Sequence[Dataset], measure: str, shuffled: bool, seed: int
) -> tuple[Parts, Parts]:
    random = np.random.default_rng(seed)
    train, development = [], []
    for data in corpora:
        rows, held_out = gaze_labels(data, measure)
        if not rows:
            raise InputError(f"corpus {data.name} needs first-pass times of two readers or more")
        if shuffled:
            rows = [row | {"gaze": random.permutation(row["gaze"]).tolist()} for row in rows]
        vectors = data.vectors()
        train.append(Examples(rows, vectors, "gaze"))
        development.append(Examples(held_out, vectors, "gaze"))
    return train, development


def mixed_steps(
    tasks: Sequence[Parts], training: Training, random: np.random.Generator
) -> list[Step]:
    """Draw a task, then a batch of it, until the first task has been gone through once."""

    def endless(parts: Parts) -> Iterator[Step]:
        while True:
            yield from one_pass(parts, training, random)

    auxiliary = [endless(parts) for parts in tasks[1:]]
    steps = []
    for main in one_pass(tasks[0], training, random):
        while drawn := random.integers(len(tasks)):
            steps.append(next(auxiliary[drawn - 1]))
        steps.append(main)
    return steps


def predict_labels(model: MultitaskTagger, examples: Examples) -> list[list[int]]:
    return tag(model, examples, lambda batch: model(batch.words, batch.task))


def multitask_task(
    model: MultitaskTagger, tasks: Sequence[Parts], validation: Examples, training: Training
) -> Task:
    return Task(
        model,
        plan=lambda random: mixed_steps(tasks, training, random),
        loss=lambda batch: tagging_loss(model(batch.words, batch.task), batch, batch.task),
        validate=lambda: {"score": micro_f1(validation.rows, predict_labels(model, validation))},
    )


def _accuracy(model: MultitaskTagger, parts: Parts) -> dict[str, float]:
    """Beside that of always guessing the commonest label."""
    rows: list[Row] = [row for part in parts for row in part.rows]
    if not rows:
        return {}
    truth = np.concatenate([row[parts[0].task] for row in rows])
    guess = np.concatenate([labels for part in parts for labels in predict_labels(model, part)])
    commonest = np.unique(truth, return_counts=True)[1].max()
    return {"accuracy": 100 * np.mean(truth == guess), "majority": 100 * commonest / len(truth)}


def train_tagger(
    workspace: Workspace,
    data: Dataset,
    supertags: Dataset,
    gaze: list[Dataset],
    condition: str,
    size: TaggerSize,
    training: Training,
    seed: int,
) -> dict[str, Any]:
    data.require("train", "validation", "test")
    row, vectors = CONDITIONS[condition], data.vectors()
    train, validation, test = (
        Examples(data[split], vectors, "keep") for split in ("train", "validation", "test")
    )
    *supertag_parts, categories = supertag_examples(supertags)
    auxiliary = {"supertags": tuple(supertag_parts)}
    if row.gaze:
        auxiliary["gaze"] = gaze_examples(gaze, row.gaze, row.shuffled, seed)

    torch.manual_seed(seed)
    sizes = {"inputs": vectors.dimensions, **size.model_dump()}
    sizes["heads"] = heads(row, size.layers, len(categories))
    model = MultitaskTagger(**sizes)
    tasks = [[train], *(parts for parts, _ in auxiliary.values())]
    history = fit(multitask_task(model, tasks, validation, training), training, seed, workspace)
    settings = {"model": sizes, "vectors": vectors.origin, "supertags": categories}
    save_checkpoint(workspace.checkpoint, "tagger", model.state_dict(), settings)
    return {
        "history": history,
        "test": predict_labels(model, test),
        "auxiliary": {task: _accuracy(model, parts) for task, (_, parts) in auxiliary.items()},
    }
