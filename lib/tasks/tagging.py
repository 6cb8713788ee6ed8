"""Models that give each token a label: their loss, their record, and their cross-validation."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor, nn

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from gazenlp.files import version
from gazenlp.predict.batches import Batch, Examples, predict, unpad
from gazenlp.text.vectors import Row
from lib.data.datasets import Dataset
from lib.metrics.compression import LABEL_COUNTS, compression_scores, sentence_counts
from lib.training.jobs import Job
from lib.training.loop import Workspace

PADDING = -100

Fold = dict[str, list[Row]]


def tagging_loss(logits: Tensor, batch: Batch, column: str) -> Tensor:
    labels = batch.column(column, np.int64, fill=PADDING)
    return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=PADDING)


def tag(model: nn.Module, examples: Examples, logits: Callable[[Batch], Tensor]) -> list[list[int]]:
    """The likeliest label of each token."""
    labels = predict(model, examples, lambda batch: unpad(logits(batch).argmax(-1), batch.words))
    return [row.tolist() for row in labels]


def digits(values: Iterable[float]) -> str:
    return "".join(str(int(value)) for value in values)


def scored(rows: Iterable[Row], keep: Sequence[Sequence[int]]) -> dict[str, Any]:
    """A compressor's test `scores`, and the counts and labels of its `sentences`."""
    counts = pd.DataFrame(sentence_counts(rows, keep)).round(3)
    scores = {name: float(value) for name, value in compression_scores(counts.sum()).items()}
    return {"scores": scores, "sentences": counts.assign(test=list(map(digits, keep)))}


def counted(rows: Iterable[Row], keep: Sequence[Sequence[int]]) -> dict[str, Any]:
    """The same with three counts for each sentence, for an experiment of very many runs."""
    result = scored(rows, keep)
    return result | {"sentences": result["sentences"][LABEL_COUNTS]}


def folds_of(data: Dataset, count: int | None) -> list[Fold]:
    """Each document is tested once, and a tenth of the others validate.

    Without a `count`, the corpus's own splits are the one fold.
    """
    if count is None:
        data.require(*SPLITS)
        return [{split: data[split][:] for split in SPLITS}]
    rows = [row for split in SPLITS for row in data[split]]
    documents = list(dict.fromkeys(row.get("document") for row in rows))
    if len(documents) < 2 * count:
        raise InputError(f"corpus {data.name} needs {2 * count} documents for {count} folds")
    folds = []
    for number in range(count):
        others = [name for n, name in enumerate(documents) if n % count != number]
        split = dict.fromkeys(others, "train") | dict.fromkeys(others[-1::-11], "validation")
        folds.append(
            {s: [r for r in rows if split.get(r["document"], "test") == s] for s in SPLITS}
        )
    return folds


def tested(folds: list[Fold]) -> list[Row]:
    return [row for fold in folds for row in fold["test"]]


@version(1)
def keep_all(workspace: Workspace, data: Dataset, folds: int | None) -> dict[str, Any]:
    """The scores of deleting nothing."""
    rows = tested(folds_of(data, folds))
    return scored(rows, [[1] * len(row["tokens"]) for row in rows])


def keep_all_job(experiment: str, data: Dataset, folds: int | None = None) -> Job:
    labels = {"corpus": data.name, "condition": "keep_all"}
    return Job(keep_all, {"data": data, "folds": folds}, labels, experiment)
