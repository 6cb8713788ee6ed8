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
    """Kamigaito and Okumura's (2020) F1: a token is right if the other side has that string."""
    if not output or not gold:
        return 0.0
    precision = sum(token in gold for token in output) / len(output)
    recall = sum(token in output for token in gold) / len(gold)
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def character_ratio(output: Sequence[str], source: Sequence[str]) -> float:
    return len(" ".join(output)) / len(" ".join(source))


def sentence_counts(
    rows: Iterable[Mapping[str, Any]], predictions: Iterable[Sequence[int]]
) -> list[dict[str, float]]:
    """The counts of each row (`tokens`, `keep`) against its predicted `keep`."""
    counts = []
    for row, keep in zip(rows, predictions, strict=True):
        pairs = list(zip(keep, row["keep"], strict=True))
        output, gold = (list(compress(row["tokens"], labels)) for labels in (keep, row["keep"]))
        counts.append(
            {
                "sentences": 1,
                "both_keep": pairs.count((1, 1)),
                "both_delete": pairs.count((0, 0)),
                "wrong": pairs.count((0, 1)) + pairs.count((1, 0)),
                "string_f1": string_f1(output, gold),
                "ratio": character_ratio(output, row["tokens"]),
            }
        )
    return counts


def label_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Scores from summed counts, which may be arrays. `f1` is micro F1 on kept tokens."""
    keep, delete, wrong = (sums[name] for name in LABEL_COUNTS)
    return {
        "f1": 200 * keep / np.maximum(2 * keep + wrong, 1),
        "f1_deleted": 200 * delete / np.maximum(2 * delete + wrong, 1),
        "accuracy": 100 * (keep + delete) / (keep + delete + wrong),
    }


def compression_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Those, and the two that need the words."""
    scores = label_scores(sums)
    scores["f1_strings"] = 100 * sums["string_f1"] / sums["sentences"]
    scores["accuracy"] = scores.pop("accuracy")
    return scores | {"compression_ratio": sums["ratio"] / sums["sentences"]}


def micro_f1(rows: Iterable[Mapping[str, Any]], predictions: Iterable[Sequence[int]]) -> float:
    counts = sentence_counts(rows, predictions)
    sums = {name: sum(sentence[name] for sentence in counts) for name in counts[0]}
    return float(compression_scores(sums)["f1"])
