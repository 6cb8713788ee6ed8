"""Scores of a deletion-based compressor.

Each sentence is reduced to a few counts, and every score is a function of their sums. The counts
are small enough to commit, and are all that a bootstrap needs.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

LABEL_COUNTS = ["both_keep", "both_delete", "wrong"]


def string_f1(output: Sequence[str], gold: Sequence[str]) -> float:
    """Return Kamigaito and Okumura's (2020) F1: a token is right if the other side has it too."""
    if not output or not gold:
        return 0.0
    precision = sum(token in gold for token in output) / len(output)
    recall = sum(token in output for token in gold) / len(gold)
    if precision == 0:
        return 0.0
    return 2 * precision * recall / (precision + recall)


def character_ratio(output: Sequence[str], source: Sequence[str]) -> float:
    """Return the share of the source's characters that the output keeps, spaces included."""
    return len(" ".join(output)) / len(" ".join(source))


def sentence_counts(
    rows: Iterable[Mapping[str, Any]], predictions: Iterable[Sequence[int]]
) -> list[dict[str, float]]:
    """Return the counts of each row (`tokens`, `keep`) against its predicted `keep`."""
    counts = []
    for row, predicted_keep in zip(rows, predictions, strict=True):
        decisions = list(zip(predicted_keep, row["keep"], strict=True))
        output = list(compress(row["tokens"], predicted_keep))
        gold = list(compress(row["tokens"], row["keep"]))
        counts.append(
            {
                "sentences": 1,
                "both_keep": decisions.count((1, 1)),
                "both_delete": decisions.count((0, 0)),
                "wrong": decisions.count((0, 1)) + decisions.count((1, 0)),
                "string_f1": string_f1(output, gold),
                "ratio": character_ratio(output, row["tokens"]),
            }
        )
    return counts


def label_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Return the scores of summed counts, which may be arrays. `f1` is micro F1 on kept tokens."""
    both_keep, both_delete, wrong = (sums[name] for name in LABEL_COUNTS)
    right = both_keep + both_delete
    return {
        "f1": _f1(both_keep, wrong),
        "f1_deleted": _f1(both_delete, wrong),
        "accuracy": 100 * right / (right + wrong),
    }


def _f1(true_positives: Any, errors: Any) -> Any:
    """Return F1 from 0 to 100. The errors are the false positives and the false negatives."""
    return 100 * 2 * true_positives / np.maximum(2 * true_positives + errors, 1)


def compression_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `label_scores`, with the F1 on strings and the compression ratio."""
    scores = label_scores(sums)
    return {
        "f1": scores["f1"],
        "f1_deleted": scores["f1_deleted"],
        "f1_strings": 100 * sums["string_f1"] / sums["sentences"],
        "accuracy": scores["accuracy"],
        "compression_ratio": sums["ratio"] / sums["sentences"],
    }


def micro_f1(rows: Iterable[Mapping[str, Any]], predictions: Iterable[Sequence[int]]) -> float:
    """Return the F1 on kept tokens over all rows, given each row's predicted `keep`."""
    counts = sentence_counts(rows, predictions)
    sums = {name: sum(sentence[name] for sentence in counts) for name in LABEL_COUNTS}
    return float(label_scores(sums)["f1"])
