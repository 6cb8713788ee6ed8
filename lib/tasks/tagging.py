"""Models that give each token a label: their loss, their scores, and their cross-validation."""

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

PADDING = -100  # a label that the loss ignores
VALIDATION_EVERY = 11  # in cross-validation, one document validates for every ten that train

Fold = dict[str, list[Row]]  # the rows of each split


def tagging_loss(logits: Tensor, batch: Batch, column: str) -> Tensor:
    """Return the mean cross-entropy of the tokens' labels, which are in the rows' `column`."""
    labels = batch.column(column, np.int64, fill=PADDING)
    return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=PADDING)


def tag(model: nn.Module, examples: Examples, logits: Callable[[Batch], Tensor]) -> list[list[int]]:
    """Return the likeliest label of each token, by the `logits` that the model gives a batch."""

    def label_batch(batch: Batch) -> list[np.ndarray]:
        return unpad(logits(batch).argmax(-1), batch.words)

    return [labels.tolist() for labels in predict(model, examples, label_batch)]


def digits(values: Iterable[float]) -> str:
    """Write one digit for each token, as in "0110", which is how a record stores labels."""
    return "".join(str(int(value)) for value in values)


def scored(rows: Iterable[Row], keep: Sequence[Sequence[int]]) -> dict[str, Any]:
    """Score a compressor's labels `keep` against the rows, for its record.

    Return its `scores`, and the table `sentences` with each sentence's counts and labels.
    """
    counts = pd.DataFrame(sentence_counts(rows, keep)).round(3)
    scores = {name: float(value) for name, value in compression_scores(counts.sum()).items()}
    sentences = counts.assign(test=[digits(labels) for labels in keep])
    return {"scores": scores, "sentences": sentences}


def counted(rows: Iterable[Row], keep: Sequence[Sequence[int]]) -> dict[str, Any]:
    """Score as `scored` does, but keep only the counts that F1 needs, for a smaller record."""
    result = scored(rows, keep)
    result["sentences"] = result["sentences"][LABEL_COUNTS]
    return result


def folds_of(data: Dataset, count: int | None) -> list[Fold]:
    """Split a corpus by its documents into `count` folds, so that each document is tested once.

    If `count` is None, the corpus's own splits are the only fold.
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
        test_documents = documents[number::count]
        other_documents = [document for document in documents if document not in test_documents]
        last_to_first = other_documents[::-1]
        validation_documents = last_to_first[::VALIDATION_EVERY]

        split_of_document = dict.fromkeys(other_documents, "train")
        split_of_document |= dict.fromkeys(validation_documents, "validation")
        split_of_document |= dict.fromkeys(test_documents, "test")

        fold: Fold = {split: [] for split in SPLITS}
        for row in rows:
            fold[split_of_document[row["document"]]].append(row)
        folds.append(fold)
    return folds


def tested(folds: list[Fold]) -> list[Row]:
    """Return the test rows of all folds."""
    return [row for fold in folds for row in fold["test"]]


@version(1)
def keep_all(workspace: Workspace, data: Dataset, folds: int | None) -> dict[str, Any]:
    """Score the trivial compressor, which deletes nothing."""
    rows = tested(folds_of(data, folds))
    keep = [[1] * len(row["tokens"]) for row in rows]
    return scored(rows, keep)


def keep_all_job(experiment: str, data: Dataset, folds: int | None = None) -> Job:
    labels = {"corpus": data.name, "condition": "keep_all"}
    return Job(keep_all, {"data": data, "folds": folds}, labels, experiment)
