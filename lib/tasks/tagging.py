"""The loss, the prediction and the record of a model that gives each token a label."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor, nn

from gazenlp.predict.batches import Batch, Examples, predict, unpad
from gazenlp.text.vectors import Row
from lib.metrics.compression import LABEL_COUNTS, compression_scores, sentence_counts

PADDING = -100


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
