"""How close predicted reading times are to human ones.

Everything is scored on the words as the readers saw them, and not on a model's tokens.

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
    """Return each word's share of its sentence's time. The words are along the last axis."""
    values = np.asarray(times, dtype=float)
    return values / values.sum(axis=-1, keepdims=True)


def jsd(first: Any, second: Any) -> Any:
    """Return the Jensen-Shannon divergence in bits between two sets of times, from 0 to 1."""
    from scipy import special

    p = shares(first)
    q = shares(second)
    middle = (p + q) / 2
    nats = (special.rel_entr(p, middle) + special.rel_entr(q, middle)).sum(-1) / 2
    return nats / np.log(2)


def mse(first: Any, second: Any) -> Any:
    """Return the mean squared difference between the words' shares in two sets of times."""
    return np.square(shares(first) - shares(second)).mean(axis=-1)


def divergences(rows: Rows, predictions: Sequence[np.ndarray]) -> pd.DataFrame:
    """Return each sentence's JSD from the readers' mean times. `closeness` takes their sums."""
    values = [jsd(row["ms"], times) for row, times in zip(rows, predictions, strict=True)]
    return pd.DataFrame({"sentences": 1, "jsd": values}).round(6)


def closeness(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Return minus the mean JSD in millibits, so that a higher score is a better one."""
    return {"closeness": -1000 * sums["jsd"] / sums["sentences"]}


def word_table(rows: Rows, predictions: Sequence[np.ndarray]) -> pd.DataFrame:
    """Return a row for each word, with its tag and its human and predicted share of the time."""
    return pd.DataFrame(
        {
            "tag": [tag for row in rows for tag in row["tags"]],
            "human": np.concatenate([shares(row["ms"]) for row in rows]),
            "predicted": np.concatenate([shares(times) for times in predictions]),
        }
    )


def saliency_scores(rows: Rows, predictions: Sequence[np.ndarray]) -> dict[str, float]:
    """Score predicted times against the readers' times.

    Returns:
        `mse` and `jsd` against the readers' mean, and `mse_readers` and `jsd_readers` against each
        reader alone. Unless the prediction is the same for all words, also Spearman's correlation
        over words (`word_rho`) and over parts of speech (`pos_rho`, with its p-value `pos_p`).
    """
    with_means = []
    with_readers = []
    for row, predicted in zip(rows, predictions, strict=True):
        with_means.append((row["ms"], predicted))
        reader_times = [times for times in row["total"].values() if any(times)]
        if reader_times:
            with_readers.append((np.array(reader_times), predicted))

    scores = {}
    for name, distance in {"mse": mse, "jsd": jsd}.items():
        scores[name] = np.mean([distance(*pair) for pair in with_means])
        by_trial = [value for pair in with_readers for value in distance(*pair)]
        scores[f"{name}_readers"] = np.mean(by_trial)
    scores |= _rank_correlations(rows, predictions)
    return {name: float(value) for name, value in scores.items()}


def _rank_correlations(rows: Rows, predictions: Sequence[np.ndarray]) -> dict[str, Any]:
    from scipy import stats

    predicted = np.concatenate(predictions)
    if not np.ptp(predicted) > 0:  # a uniform guess ranks nothing
        return {}
    human = np.concatenate([row["ms"] for row in rows])
    word_rho, _ = stats.spearmanr(human, predicted)
    by_tag = word_table(rows, predictions).groupby("tag").mean()
    pos_rho, pos_p = stats.spearmanr(by_tag["human"], by_tag["predicted"])
    return {"word_rho": word_rho, "pos_rho": pos_rho, "pos_p": pos_p}


def noise_ceiling(rows: Rows, splits: int = 20, seed: int = 0) -> dict[str, float]:
    """Return the `word_rho` that a perfect model could expect, or nothing with only one reader.

    It is the root of the split-half reliability, over `splits` random halves of the readers.
    """
    times = _times_by_reader(rows)
    if times is None:
        return {}
    random = np.random.default_rng(seed)
    correlations = []
    for _ in range(splits):
        readers = random.permutation(sorted(times.columns))
        first_half = times[readers[0::2]].mean(axis=1)
        second_half = times[readers[1::2]].mean(axis=1)
        correlations.append(first_half.corr(second_half, method="spearman"))
    between_halves = max(float(np.mean(correlations)), 0.0)
    reliability = 2 * between_halves / (1 + between_halves)  # Spearman-Brown
    return {"word_rho": float(np.sqrt(reliability))}


def _times_by_reader(rows: Rows) -> pd.DataFrame | None:
    """Return the words' times with a column for each reader, from sentences with several readers.

    A sentence is left out if its `ms` is not the mean of the readers in its `total`. That mean
    then comes from more readers than are listed, and is more reliable than those would suggest.
    """
    tables = []
    for row in rows:
        table = pd.DataFrame(row["total"])
        if table.shape[1] > 1 and np.allclose(table.mean(axis=1), row["ms"], atol=0.1):
            tables.append(table)
    return pd.concat(tables, ignore_index=True) if tables else None
