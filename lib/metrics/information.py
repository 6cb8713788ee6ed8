"""How much a signal says about a yes-or-no label, alone and beside other signals."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

FOLDS = 5


def auc(labels: ArrayLike, values: ArrayLike) -> float:
    """Return the area under the ROC curve, which is 0.5 for values that say nothing.

    It is the chance that a random item labelled yes has a higher value than one labelled no.
    """
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(labels, values))


def auc_within(labels: Iterable[ArrayLike], values: Iterable[ArrayLike]) -> float:
    """Return the AUC over pairs of words in one sentence, of which only one is labelled yes.

    Both arguments have an array for each sentence.
    """
    signs = []
    for sentence_labels, sentence_values in zip(labels, map(np.asarray, values), strict=True):
        is_yes = np.asarray(sentence_labels, bool)
        differences = sentence_values[is_yes][:, None] - sentence_values[~is_yes]
        signs.append(np.sign(differences).ravel())
    mean_sign = np.concatenate(signs).mean()  # from -1 to 1, and 0 for a tie
    return float(mean_sign + 1) / 2


def bits_left(words: pd.DataFrame, features: Sequence[str]) -> pd.Series:
    """Return each word's cross-entropy in bits for its `label`, given the columns `features`.

    The model is a logistic regression on splines of the features. It is cross-validated by
    `sentence`, so that no word is predicted by a model that has seen its sentence.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    model = make_pipeline(SplineTransformer(), LogisticRegression(max_iter=1000))
    folds = PredefinedSplit(words["sentence"] % FOLDS)
    labels = words["label"].to_numpy(int)
    inputs = words[list(features)]
    probabilities = cross_val_predict(model, inputs, labels, cv=folds, method="predict_proba")
    of_true_label = probabilities[np.arange(len(labels)), labels]
    return pd.Series(-np.log2(of_true_label), words.index)


def bits_saved(
    words: pd.DataFrame, baseline: Sequence[str], added: str, resamples: int = 2000
) -> dict[str, float]:
    """Measure what the feature `added` says about the label beyond the `baseline` features.

    Returns:
        `before`, the mean cross-entropy in bits without the feature; `saved`, the bits by which
        the feature lowers it; and `low` and `high`, the plain 95% interval of that saving, from
        resampling the sentences.
    """
    before = bits_left(words, baseline)
    after = bits_left(words, [*baseline, added])
    by_sentence = (before - after).groupby(words["sentence"])
    savings = by_sentence.sum().to_numpy()
    lengths = by_sentence.size().to_numpy()
    drawn = np.random.default_rng(0).integers(len(savings), size=(resamples, len(savings)))
    resampled = savings[drawn].sum(axis=1) / lengths[drawn].sum(axis=1)
    low, high = np.quantile(resampled, [0.025, 0.975])
    saved = savings.sum() / lengths.sum()
    return {"before": before.mean(), "saved": saved, "low": low, "high": high}
