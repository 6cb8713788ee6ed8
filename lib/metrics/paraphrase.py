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
    """Return sacreBLEU's signature of these scores, which a paper should cite."""
    bleu = _sacrebleu()
    bleu.corpus_score(["a"], [["a"]])  # it counts the references only when it scores
    return str(bleu.get_signature())


def sentence_counts(rows: TextPairs, outputs: Iterable[str]) -> list[dict[str, int]]:
    """Count each output's n-grams, and those that match its target and that match its source."""
    bleu = _sacrebleu(effective_order=True)
    counts = []
    for row, output in zip(rows, outputs, strict=True):
        sentence: dict[str, int] = {}
        for side in ("target", "source"):
            score = bleu.sentence_score(output, [row[f"{side}_text"]])
            sentence |= {f"{side}_{n}": score.counts[n - 1] for n in ORDERS}
            sentence[f"{side}_length"] = score.ref_len
        sentence |= {f"output_{n}": score.totals[n - 1] for n in ORDERS}
        counts.append(sentence)
    return counts


def _bleu(sums: Mapping[str, Any], side: str) -> Any:
    """Return BLEU against the `target` or the `source`: a number, or an array if the sums are."""
    bleu = _sacrebleu()

    def corpus_bleu(matches: np.ndarray, totals: np.ndarray, reference_length: int) -> float:
        output_length = int(totals[0])
        return bleu.compute_bleu(
            matches.tolist(), totals.tolist(), output_length, int(reference_length), "exp"
        ).score

    def by_order(name: str) -> np.ndarray:
        return np.stack([sums[f"{name}_{n}"] for n in ORDERS], axis=-1).round().astype(int)

    # The signature says that one call takes two vectors and a number, and gives a number.
    for_each_resample = np.vectorize(corpus_bleu, otypes=[float], signature="(n),(n),()->()")
    reference_lengths = np.round(sums[f"{side}_length"])
    scores = for_each_resample(by_order(side), by_order("output"), reference_lengths)
    return scores[()]  # this turns an array of no dimensions into a number


def paraphrase_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Return BLEU, self-BLEU and iBLEU from summed counts, which may be arrays."""
    bleu = _bleu(sums, "target")
    self_bleu = _bleu(sums, "source")
    ibleu = ALPHA * bleu - (1 - ALPHA) * self_bleu
    return {"bleu": bleu, "self_bleu": self_bleu, "ibleu": ibleu}


def unseen(train: TextPairs, test: TextPairs) -> list[bool]:
    """Tell for each test pair whether neither of its two questions is in a training pair."""

    def questions(row: Mapping[str, Any]) -> set[str]:
        return {row["source_text"].lower(), row["target_text"].lower()}

    seen = {question for row in train for question in questions(row)}
    return [seen.isdisjoint(questions(row)) for row in test]


def pair_counts(train: TextPairs, rows: TextPairs, outputs: Iterable[str]) -> pd.DataFrame:
    """Return the `sentence_counts` as a table, with `unseen` as a column of 0 or 1."""
    counts = pd.DataFrame(sentence_counts(rows, outputs))
    return counts.assign(unseen=np.array(unseen(train, rows), int))
