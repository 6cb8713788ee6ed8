"""Made-up tasks and results for `audit` and `compare`, whose right answers are known."""

import numpy as np
import pandas as pd

# The toy encoder knows none of these words.
SHORT = "of to in is it we he so up by".split()
LONG = "extraordinary considerable photograph university temperature independent".split()


def long_words(count=150):
    """Return sentences whose labels say if a word is long. Gaze knows that, and no toy encoder."""
    sentences = np.random.default_rng(0).choice(SHORT + LONG, (count, 6)).tolist()
    labels = [["long" if token in LONG else "short" for token in tokens] for tokens in sentences]
    return pd.DataFrame({"tokens": sentences, "labels": labels})


def coin_tosses(count=150):
    """Return texts whose labels are random, so that only the oracle can predict them."""
    texts = long_words(count)["tokens"].str.join(" ")
    labels = np.random.default_rng(1).integers(2, size=count)
    return pd.DataFrame({"text": texts, "label": labels})


def results_table(scores, conditions=None):
    """Return a table for `compare` from an array of scores: (condition, seed, example)."""
    condition_count, seeds, examples = scores.shape
    levels = [conditions or range(condition_count), range(seeds), range(examples)]
    rows = pd.MultiIndex.from_product(levels, names=["condition", "seed", "example"])
    return rows.to_frame(index=False).assign(score=scores.ravel())
