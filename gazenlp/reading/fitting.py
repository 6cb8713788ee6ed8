"""Fitting E-Z Reader's parameters to readers' mean measures on each word, by CMA-ES."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy.special import stdtrit

from gazenlp.errors import InputError
from gazenlp.progress import progress_bar
from gazenlp.reading.parameters import Parameters
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import CORES, Simulator

BOUNDS = {
    **{"alpha1": (30, 300), "alpha2": (0, 15), "alpha3": (0, 100), "delta": (0.02, 1)},
    **{"epsilon": (1, 1.3), "V": (0, 100), "A": (0, 100), "I": (0, 150), "p_fail": (0, 0.5)},
    **{"M1": (50, 250), "M2": (5, 100), "xi": (0, 0.95), "S": (10, 60), "psi": (2, 20)},
    **{"omega1": (4, 10), "omega2": (1, 10), "eta1": (0, 4), "eta2": (0, 0.5)},
    **{"lambda": (0, 0.6), "shape": (4, 60)},
}
FREE = ["alpha1", "alpha2", "M1", "psi", "lambda"]  # chosen by benchmarks/recovery.py
TARGETS = {  # each is the ratio of two of the simulator's sums
    "first_pass": ("first_pass", "trials"),
    "ffd": ("ffd", "not_skipped"),
    "gd": ("gd", "not_skipped"),
    "total": ("tt", "trials"),
    "p_fix": ("fixated", "trials"),
    "p_skip": ("not_skipped", "trials"),  # taken from 1
    "p_regression": ("regression_out", "not_skipped"),
}
GENERATIONS, POPULATION = 50, 10
WORDS_A_TRIAL = 100_000  # simulated to judge one set of parameters
MOST_WORDS = 6000  # a larger corpus is fitted by a sample of its texts
SCORING_READERS = 400
RESAMPLES = 16

Loss = Callable[[np.ndarray], float]


@dataclass
class Observations:
    """Row i of `values` is of readers[i] on word rows[i] of the passage, whose lines are texts."""

    passage: Passage
    readers: np.ndarray
    rows: np.ndarray
    values: pd.DataFrame  # some of the TARGETS; NaN where one does not apply

    @classmethod
    def from_gaze(cls, gaze: pd.DataFrame, passage: Passage) -> Observations:
        if gaze["total"].min() > 0:
            raise InputError("total is never 0, so the gaze shows no skipping that could be fitted")
        times = gaze.filter(["ffd", "gd"])
        values = gaze.filter(["first_pass", "total"]).join(times.where(times > 0))
        values = values.assign(p_fix=np.sign(gaze["total"]), p_skip=gaze.get("skip"))
        values = values.assign(p_regression=gaze.get("regression_out")).dropna(axis=1, how="all")
        return cls(passage, gaze["reader"].factorize()[0], gaze["word_row"].to_numpy(), values)

    def of(self, texts: np.ndarray) -> Observations:
        """Those of the texts that this mask picks."""
        words = texts.repeat(np.diff(self.passage.bounds))
        kept = words[self.rows]
        rows = (words.cumsum() - 1)[self.rows[kept]]
        return Observations(self.passage.part(texts), self.readers[kept], rows, self.values[kept])

    def means(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Over the readers, who may have weights: (measures, words)."""
        weight, size = 1.0 if weights is None else weights[self.readers], len(self.passage.words)
        with np.errstate(invalid="ignore"):
            return np.array([
                np.bincount(self.rows, np.nan_to_num(values) * weight, size)
                / np.bincount(self.rows, ~np.isnan(values) * weight, size)
                for values in self.values.to_numpy(float).T
            ])  # fmt: skip

    def simulated(self, parameters: Parameters, readers: int, seed: int) -> np.ndarray:
        """The same means, of simulated readers."""
        sums = Simulator(readers, seed, parameters).sums(self.passage, threads=1)
        with np.errstate(invalid="ignore"):
            means = {name: sums[TARGETS[name][0]] / sums[TARGETS[name][1]] for name in self.values}
        return np.array([1 - mean if name == "p_skip" else mean for name, mean in means.items()])


@dataclass
class Fit:
    """`str` gives it as YAML, with both tables as comments."""

    parameters: Parameters
    estimates: pd.DataFrame  # for each free parameter: `start`, `fitted`, and maybe `low`, `high`
    errors: pd.DataFrame  # for each measure, on held-out texts: `before`, `after` and `mean`
    about: str

    def report(self) -> str:
        heading = "Root mean square error of the words' means on the held-out texts:"
        tables = [t.to_string(float_format="{:.3g}".format) for t in (self.estimates, self.errors)]
        return f"{self.about}\n{tables[0]}\n{heading}\n{tables[1]}\n"

    def __str__(self) -> str:
        values, usual = (p.model_dump(by_alias=True) for p in (self.parameters, Parameters()))
        chosen = [
            name for name in values if name in self.estimates.index or values[name] != usual[name]
        ]
        comments = [f"# {line}\n" for line in self.report().splitlines()]
        return "".join(comments + [f"{name}: {values[name]!r}\n" for name in chosen])


class _Space:
    """A point has a value from 0 to 1, between its bounds, for each free parameter."""

    def __init__(self, start: Parameters, free: list[str]) -> None:
        self.free, self.fixed = free, start.model_dump(by_alias=True)
        values = np.array([self.fixed[name] for name in free])
        low, high = np.array([BOUNDS[name] for name in free]).T
        self.low, self.high = np.minimum(low, values), np.maximum(high, values)
        self.start = (values - self.low) / (self.high - self.low)

    def values(self, point: np.ndarray) -> np.ndarray:
        return self.low + point.clip(0, 1) * (self.high - self.low)

    def parameters(self, point: np.ndarray) -> Parameters:
        rounded = [float(f"{value:.4g}") for value in self.values(point)]
        return Parameters.model_validate(self.fixed | dict(zip(self.free, rounded, strict=True)))


def _loss(data: Observations, space: _Space, seed: int, resample: bool) -> Loss:
    """The mean square error in SDs, as a product of the errors of two groups of simulated readers.

    The square of one group's error would hold its noise, and favour readers who vary little. Each
    group has the same random numbers at every point.
    """
    random, sizes = np.random.default_rng(seed), np.diff(data.passage.bounds)

    def weights(count: int) -> np.ndarray:
        drawn = random.integers(count, size=count) if resample else np.arange(count)
        return np.bincount(drawn, minlength=count)

    observed = data.means(weights(data.readers.max() + 1))
    of_words = weights(len(sizes)).repeat(sizes)
    spread = pd.DataFrame(observed.T).std(ddof=0).to_numpy()[:, None]
    scale = np.where(spread > 0, spread, np.inf)
    readers = max(1, WORDS_A_TRIAL // sizes.sum() // (4 if resample else 2))

    def loss(point: np.ndarray) -> float:
        try:
            means = [data.simulated(space.parameters(point), readers, 3 * seed + n) for n in (0, 1)]
        except (InputError, ValidationError):  # a negative time, or an endless reading
            return 1e9 + np.abs(point - space.start).sum()
        errors = ((np.array(means) - observed) / scale).clip(-10, 10)  # times have a heavy tail
        return np.nanmean(errors[0] * errors[1] * of_words)

    return loss


def _search(loss: Loss, start: np.ndarray, seed: int, threads: int, title: str) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # it would like matplotlib
        import cma
    random = np.random.default_rng(seed)
    options: dict[str, Any] = {"bounds": [0, 1], "popsize": POPULATION, "verbose": -9}
    options |= {"seed": np.nan, "randn": lambda *shape: random.standard_normal(shape)}
    options["maxstd_boundrange"] = np.inf  # else cma fails with one free parameter
    search = cma.CMAEvolutionStrategy(start, 0.15, options)
    with ThreadPoolExecutor(threads) as pool:
        for _ in progress_bar(range(min(GENERATIONS, 10 * len(start))), desc=title, disable=None):
            points = search.ask()
            search.tell(points, list(pool.map(loss, points)))
    return np.array(search.result.xfavorite)


def fitted(
    data: Observations,
    start: Parameters,
    free: Sequence[str] | None = None,
    hold_out: int = 5,
    intervals: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> Fit:
    sizes = np.diff(data.passage.bounds)
    if len(sizes) < 2 or hold_out < 2:
        raise InputError("fitting needs at least two texts, and to hold out at most every second")
    held = np.arange(1, len(sizes) + 1) % min(hold_out, len(sizes)) == 0
    space, test = _Space(start, _free(free, data.passage)), data.of(held)
    Simulator(1, seed, start).sums(data.passage)  # a bad seed or start is refused before the search
    used = _sample(sizes, ~held, seed)
    train = data.of(used)

    def best(resample: int, title: str) -> np.ndarray:
        loss = _loss(train, space, seed + resample, resample > 0)
        return _search(loss, space.start, seed + resample, threads or CORES, title)

    point = best(0, "fitting")
    parameters = space.parameters(point)
    values = {"start": space.fixed, "fitted": parameters.model_dump(by_alias=True)}
    estimates = pd.DataFrame(values).loc[space.free]
    if intervals:
        points = [best(n, f"resample {n} of {RESAMPLES}") for n in range(1, RESAMPLES + 1)]
        half = stdtrit(RESAMPLES, 0.975) * np.sqrt(np.mean((points - point) ** 2, axis=0))
        estimates["low"], estimates["high"] = space.values(point - half), space.values(point + half)
    for name, place, low, high in zip(space.free, point, space.low, space.high, strict=True):
        if not 0.02 < place < 0.98:
            cause = f"{name} ended on a bound of its range, {low:g} to {high:g}: it is no estimate"
            warnings.warn(cause, stacklevel=3)
    guesses = {
        "before": test.simulated(start, SCORING_READERS, 3 * seed + 2),
        "after": test.simulated(parameters, SCORING_READERS, 3 * seed + 2),
        "mean": pd.DataFrame(train.means()).mean(axis=1).to_numpy()[:, None],
    }
    squares = {name: pd.DataFrame((guess - test.means()) ** 2) for name, guess in guesses.items()}
    errors = pd.DataFrame({name: square.mean(axis=1) ** 0.5 for name, square in squares.items()})
    about = f"E-Z Reader fitted to {used.sum()} texts ({sizes[used].sum()} words), "
    about += f"with {held.sum()} held out. Readers: {len(np.unique(data.readers))}."
    return Fit(parameters, estimates, errors.set_axis(data.values.columns), about)


def _sample(sizes: np.ndarray, texts: np.ndarray, seed: int) -> np.ndarray:
    """Random ones of these texts, until they have MOST_WORDS."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(texts))
    return np.isin(np.arange(len(sizes)), order[sizes[order].cumsum() - sizes[order] < MOST_WORDS])


def _free(names: Sequence[str] | None, passage: Passage) -> list[str]:
    if names is None:
        return FREE
    free = list(dict.fromkeys(name.removesuffix("_") for name in names))
    if not free or not set(free) <= set(BOUNDS):
        raise InputError(
            f"the free parameters must be among {', '.join(BOUNDS)}, not {list(names)}"
        )
    if "alpha3" in free and not passage.predictability.any():
        raise InputError("alpha3 cannot be fitted without predictability; give it as a column")
    return free
