"""Made-up labelled examples for the audit, whose right answers are known."""

import numpy as np
import pandas as pd

SHORT = "of to in is it we he so up by".split()  # the toy encoder knows none of these words
LONG = "extraordinary considerable photograph university temperature independent".split()


def long_words(count=150):
    """The label says whether a word is long, which gaze knows and the toy encoder does not."""
    tokens = np.random.default_rng(0).choice(SHORT + LONG, (count, 6)).tolist()
    labels = [["long" if token in LONG else "short" for token in row] for row in tokens]
    return pd.DataFrame({"tokens": tokens, "labels": labels})


def coin_tosses(count=150):
    texts = long_words(count)["tokens"].str.join(" ")
    return pd.DataFrame({"text": texts, "label": np.random.default_rng(1).integers(2, size=count)})
