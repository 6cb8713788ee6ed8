"""Which of E-Z Reader's parameters a fit finds again, when simulated readers made the data."""

import warnings

import numpy as np
import pandas as pd

from benchmarks.text import sentences
from gazenlp import fit, trials

TRUE_RANGES = {  # each true value is drawn uniformly from its range
    "alpha1": (100, 160),
    "alpha2": (1, 5),
    "M1": (100, 160),
    "psi": (5, 12),
    "lambda": (0.1, 0.4),
    "p_fail": (0, 0.25),
    "alpha3": (5, 40),
    "epsilon": (1.08, 1.2),
    "delta": (0.1, 0.5),
    "A": (10, 50),
    "omega1": (5, 7.5),
    "eta1": (0.2, 1.5),
}
FREE_COUNTS = (5, 7, 12)  # a fit frees this many of the parameters above, from the first
DRAWS = 4


def recovery() -> pd.DataFrame:
    """Return each parameter's root mean square error, with a column for each number of free ones.

    The error is given as a share of the error of always guessing the middle of the true range.
    """
    words = _made_up_corpus()
    ranges = pd.DataFrame(TRUE_RANGES, ["low", "high"]).T
    error_of_guessing = (ranges["high"] - ranges["low"]) / 12**0.5  # the SD of a uniform value
    table = ranges.map("{:g}".format).agg(" to ".join, axis=1).to_frame("true range")
    for free_count in FREE_COUNTS:
        free = list(TRUE_RANGES)[:free_count]
        errors = pd.DataFrame([_errors_of_one_fit(free, words, draw) for draw in range(DRAWS)])
        relative_error = (errors**2).mean() ** 0.5 / error_of_guessing[free]
        table[f"{free_count} free"] = relative_error.map("{:.2f}".format)
    return table.fillna("").reset_index(names="parameter")


def _made_up_corpus() -> pd.DataFrame:
    """Return a word table of about the size of Provo, with random predictabilities."""
    rows = []
    for text, words in enumerate(sentences(55, mean_length=50)):
        rows += [(text, position, word) for position, word in enumerate(words)]
    table = pd.DataFrame(rows, columns=["text", "position", "word"])
    table["predictability"] = np.random.default_rng(0).beta(0.4, 1.6, len(table))
    return table


def _errors_of_one_fit(free: list[str], words: pd.DataFrame, draw: int) -> pd.Series:
    """Simulate readers with random true values, fit them, and return each estimate's error."""
    random = np.random.default_rng(draw)
    true_values = {name: random.uniform(*TRUE_RANGES[name]) for name in free}
    rows = trials(words, readers=84, seed=1000 + draw, parameters=true_values)
    gaze = rows[["reader", "text", "position", "tt", "gd"]]
    with warnings.catch_warnings(action="ignore"):  # some estimates end on their bounds
        result = fit(gaze, words, free=free, seed=draw, threads=1)
    return result.estimates["fitted"] - pd.Series(true_values)
