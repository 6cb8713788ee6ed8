"""Which of E-Z Reader's parameters a fit finds again, when simulated readers made the data."""

import warnings

import numpy as np
import pandas as pd

from benchmarks.text import sentences
from gazenlp import fit, trials

TRUE_RANGES = {
    **{"alpha1": (100, 160), "alpha2": (1, 5), "M1": (100, 160), "psi": (5, 12)},
    **{"lambda": (0.1, 0.4), "p_fail": (0, 0.25), "alpha3": (5, 40), "epsilon": (1.08, 1.2)},
    **{"delta": (0.1, 0.5), "A": (10, 50), "omega1": (5, 7.5), "eta1": (0.2, 1.5)},
}
SETS = (5, 7, 12)  # each frees so many of the above, from the first
DRAWS = 4


def _errors(free: list[str], words: pd.DataFrame, draw: int) -> pd.DataFrame:
    random = np.random.default_rng(draw)
    true = pd.Series({name: random.uniform(*TRUE_RANGES[name]) for name in free})
    rows = trials(words, readers=84, seed=1000 + draw, parameters=true.to_dict())
    gaze = rows[["reader", "text", "position", "tt"]].assign(gd=rows["gd"])
    with warnings.catch_warnings(action="ignore"):  # of bounds
        found = fit(gaze, words, free=free, seed=draw, threads=1)
    return found.estimates.assign(true=true)


def recovery() -> pd.DataFrame:
    """The root mean square error, as a share of that of guessing the middle of the true range."""
    texts = enumerate(sentences(55, mean_length=50))
    rows = [(text, position, word) for text, line in texts for position, word in enumerate(line)]
    words = pd.DataFrame(rows, columns=["text", "position", "word"])
    words["predictability"] = np.random.default_rng(0).beta(0.4, 1.6, len(words))
    ranges = pd.DataFrame(TRUE_RANGES, ["low", "high"]).T
    table = ranges.map("{:g}".format).agg(" to ".join, axis=1).to_frame("true range")
    for size in SETS:
        fits = pd.concat(_errors(list(TRUE_RANGES)[:size], words, draw) for draw in range(DRAWS))
        error = ((fits["fitted"] - fits["true"]) ** 2).groupby(level=0).mean() ** 0.5
        relative = error / ((ranges["high"] - ranges["low"]) / 12**0.5)
        table[f"{size} free"] = relative.dropna().map("{:.2f}".format)
    return table.fillna("").reset_index(names="parameter")
