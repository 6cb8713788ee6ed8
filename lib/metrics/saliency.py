"""How close predicted reading times are to human ones. Everything is scored on displayed words.

A prediction is one array for each sentence, in any unit that is the same for all sentences.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

Rows = Sequence[Mapping[str, Any]]  # with `ms`, `total` and `tags`, as the gaze corpora have them

CONTENT = {"ADJ", "ADV", "NOUN", "PROPN", "VERB"}
FUNCTION = {"ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ"}


def shares(times: Any) -> np.ndarray:
    values = np.asarray(times, dtype=float)
    return values / values.sum(axis=-1, keepdims=True)


def jsd(first: Any, second: Any) -> Any:
    """The Jensen-Shannon divergence in bits between two sets of times: 0 to 1."""
    from scipy import special

    p, q = shares(first), shares(second)
    middle = (p + q) / 2
    return (special.rel_entr(p, middle) + special.rel_entr(q, middle)).sum(-1) / (2 * np.log(2))


def mse(first: Any, second: Any) -> Any:
    return np.square(shares(first) - shares(second)).mean(axis=-1)


def divergences(rows: Rows, predictions: Sequence[np.ndarray]) -> pd.DataFrame:
    """Each sentence's JSD from the readers' mean, as counts for `closeness`."""
    values = [jsd(row["ms"], times) for row, times in zip(rows, predictions, strict=True)]
    return pd.DataFrame({"sentences": 1, "jsd": values}).round(6)


def closeness(sums: Mapping[str, Any]) -> dict[str, Any]:
    """In millibits, and with the sign by which more is better."""
    return {"closeness": -1000 * sums["jsd"] / sums["sentences"]}


def word_table(rows: Rows, predictions: Sequence[np.ndarray]) -> pd.DataFrame:
    """A row for each word, with its tag and its human and predicted share of its sentence."""
    return pd.DataFrame(
        {
            "tag": [tag for row in rows for tag in row["tags"]],
            "human": np.concatenate([shares(row["ms"]) for row in rows]),
            "predicted": np.concatenate([shares(times) for times in predictions]),
        }
    )


def saliency_scores(rows: Rows, predictions: Sequence[np.ndarray]) -> dict[str, float]:
    """`mse` and `jsd` are against the readers' mean, and `*_readers` against each reader alone."""
    from scipy import stats

    pairs = list(zip(rows, predictions, strict=True))
    alone = [
        (np.array(readers), times)
        for row, times in pairs
        if (readers := [ms for ms in row["total"].values() if any(ms)])
    ]
    scores = {}
    for measure in (mse, jsd):
        scores[measure.__name__] = np.mean([measure(row["ms"], times) for row, times in pairs])
        each = [value for pair in alone for value in measure(*pair)]
        scores[f"{measure.__name__}_readers"] = np.mean(each)
    predicted = np.concatenate(predictions)
    if np.ptp(predicted) > 0:  # a uniform guess ranks nothing
        human = np.concatenate([row["ms"] for row in rows])
        scores["word_rho"] = stats.spearmanr(human, predicted).statistic
        by_tag = word_table(rows, predictions).groupby("tag").mean()
        scores["pos_rho"], scores["pos_p"] = stats.spearmanr(by_tag["human"], by_tag["predicted"])
    return {name: float(value) for name, value in scores.items()}


def noise_ceiling(rows: Rows, splits: int = 20, seed: int = 0) -> dict[str, float]:
    """The `word_rho` that a perfect model could expect: the root of split-half reliability.

    A sentence whose mean rests on more readers than it lists would understate it, and is skipped.
    """
    tables = [(pd.DataFrame(row["total"]), row["ms"]) for row in rows]
    whole = [t for t, ms in tables if t.shape[1] > 1 and np.allclose(t.mean(axis=1), ms, atol=0.1)]
    if not whole:
        return {}
    times = pd.concat(whole, ignore_index=True)
    random = np.random.default_rng(seed)
    halves = []
    for _ in range(splits):
        readers = random.permutation(sorted(times.columns))
        first, second = (times[readers[half::2]].mean(axis=1) for half in (0, 1))
        halves.append(first.corr(second, method="spearman"))
    half = max(float(np.mean(halves)), 0.0)
    return {"word_rho": float(np.sqrt(2 * half / (1 + half)))}  # Spearman-Brown
