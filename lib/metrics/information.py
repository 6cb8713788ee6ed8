"""How much a signal knows of a yes-or-no label, alone and beside other signals."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

FOLDS = 5


def auc(labels: ArrayLike, values: ArrayLike) -> float:
    """The chance that a yes has a higher value than a no. A coin has a half."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(labels, values))


def auc_within(labels: Iterable[ArrayLike], values: Iterable[ArrayLike]) -> float:
    """The same, among the pairs of a yes and a no that stand in one sentence."""
    signs = []
    for label, value in zip(labels, map(np.asarray, values), strict=True):
        yes = np.asarray(label, bool)
        signs.append(np.sign(value[yes][:, None] - value[~yes]).ravel())
    return float(np.concatenate(signs).mean() + 1) / 2


def bits_left(words: pd.DataFrame, features: Sequence[str]) -> pd.Series:
    """Each word's cross-entropy for its `label`, under a logistic regression on splines of the
    features. It is fitted on the other folds of `sentence`.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    model = make_pipeline(SplineTransformer(), LogisticRegression(max_iter=1000))
    folds, label = PredefinedSplit(words["sentence"] % FOLDS), words["label"].to_numpy(int)
    chances = cross_val_predict(model, words[[*features]], label, cv=folds, method="predict_proba")
    return pd.Series(-np.log2(chances[range(len(label)), label]), words.index)


def bits_saved(
    words: pd.DataFrame, known: Sequence[str], added: str, resamples: int = 2000
) -> dict[str, float]:
    """What one more feature saves a word, with its 95% interval over the sentences."""
    before = bits_left(words, known)
    saved = (before - bits_left(words, [*known, added])).groupby(words["sentence"])
    sums, sizes = saved.sum().to_numpy(), saved.size().to_numpy()
    drawn = np.random.default_rng(0).integers(len(sums), size=(resamples, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])
    return {"before": before.mean(), "saved": sums.sum() / sizes.sum(), "low": low, "high": high}
