"""BLEU, self-BLEU and iBLEU, by sacreBLEU on detokenised, lower-cased text.

As for compression, each sentence is reduced to counts and every score is a function of their sums.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

ALPHA = 0.8  # iBLEU = ALPHA * BLEU - (1 - ALPHA) * self-BLEU (Sun and Zhou 2012)
ORDERS = (1, 2, 3, 4)

TextPairs = Iterable[Mapping[str, Any]]  # with `source_text` and `target_text`


def _sacrebleu(**options: Any) -> Any:
    from sacrebleu.metrics import BLEU  # here, so that training and the tools do not need it

    return BLEU(lowercase=True, **options)


def signature() -> str:
    bleu = _sacrebleu()
    bleu.corpus_score(["a"], [["a"]])  # it counts the references only when it scores
    return str(bleu.get_signature())


def sentence_counts(rows: TextPairs, outputs: Iterable[str]) -> list[dict[str, int]]:
    """Each output's length, and its matching n-grams against the target and against the source."""
    bleu = _sacrebleu(effective_order=True)
    counts = []
    for row, output in zip(rows, outputs, strict=True):
        sentence: dict[str, int] = {}
        for side in ("target", "source"):
            score = bleu.sentence_score(output, [row[f"{side}_text"]])
            sentence |= {f"{side}_{n}": score.counts[n - 1] for n in ORDERS}
            sentence[f"{side}_length"] = score.ref_len
        counts.append(sentence | {f"output_{n}": score.totals[n - 1] for n in ORDERS})
    return counts


def _bleu(sums: Mapping[str, Any], side: str) -> Any:
    bleu = _sacrebleu()

    def one(*sums: float) -> float:
        reference_length, *counts = map(round, sums)
        matches, totals = counts[:4], counts[4:]
        return bleu.compute_bleu(matches, totals, totals[0], reference_length, "exp").score

    counts = [sums[f"{name}_{n}"] for name in (side, "output") for n in ORDERS]
    return np.vectorize(one, otypes=[float])(sums[f"{side}_length"], *counts)[()]


def paraphrase_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Scores from summed counts, which may be arrays."""
    bleu, self_bleu = _bleu(sums, "target"), _bleu(sums, "source")
    return {"bleu": bleu, "self_bleu": self_bleu, "ibleu": ALPHA * bleu - (1 - ALPHA) * self_bleu}


def unseen(train: TextPairs, test: TextPairs) -> list[bool]:
    """Whether each test pair shares no question with the training pairs."""

    def questions(row: Mapping[str, Any]) -> set[str]:
        return {row["source_text"].lower(), row["target_text"].lower()}

    seen = {question for row in train for question in questions(row)}
    return [seen.isdisjoint(questions(row)) for row in test]


def pair_counts(train: TextPairs, rows: TextPairs, outputs: Iterable[str]) -> pd.DataFrame:
    """The counts of each pair, and whether it is `unseen`."""
    counts = pd.DataFrame(sentence_counts(rows, outputs))
    return counts.assign(unseen=np.array(unseen(train, rows), int))
