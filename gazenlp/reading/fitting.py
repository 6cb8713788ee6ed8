"""Fitting E-Z Reader's parameters to readers' mean measures on each word.

A simulation has no gradient, so the search uses CMA-ES, an evolution strategy.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy.special import stdtrit

from gazenlp.errors import InputError
from gazenlp.progress import progress_bar
from gazenlp.reading.observations import Observations
from gazenlp.reading.parameters import Parameters
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import CORES, LARGEST_SEED, Simulator

BOUNDS = {
    "alpha1": (30, 300),
    "alpha2": (0, 15),
    "alpha3": (0, 100),
    "delta": (0.02, 1),
    "epsilon": (1, 1.3),
    "V": (0, 100),
    "A": (0, 100),
    "I": (0, 150),
    "p_fail": (0, 0.5),
    "M1": (50, 250),
    "M2": (5, 100),
    "xi": (0, 0.95),
    "S": (10, 60),
    "psi": (2, 20),
    "omega1": (4, 10),
    "omega2": (1, 10),
    "eta1": (0, 4),
    "eta2": (0, 0.5),
    "lambda": (0, 0.6),
    "shape": (4, 60),
}
FREE = ["alpha1", "alpha2", "M1", "psi", "lambda"]  # chosen by benchmarks/recovery.py
GENERATIONS = 50  # at most; the search takes ten for each free parameter
POPULATION = 10
FIRST_STEP = 0.15  # the spread of the first generation, as a share of each parameter's range
WORDS_PER_EVALUATION = 100_000  # this many are simulated to judge one set of parameters
MOST_WORDS = 6000  # a larger corpus is fitted by a sample of its texts
SCORING_READERS = 400
RESAMPLES = 16
IMPOSSIBLE_LOSS = 1e9  # of parameters that cannot be simulated; it is far above any real loss

Loss = Callable[[np.ndarray], float]


@dataclass
class Fit:
    """The result of a fit. As a string, it is a YAML file with both tables as comments."""

    parameters: Parameters
    estimates: pd.DataFrame  # for each free parameter: `start`, `fitted`, and maybe `low`, `high`
    errors: pd.DataFrame  # for each measure, on held-out texts: `before`, `after` and `mean`
    about: str  # how many texts and readers the fit used

    def report(self) -> str:
        """Return both tables as text."""
        lines = [
            self.about,
            self.estimates.to_string(float_format="{:.3g}".format),
            "Root mean square error of the words' means on the held-out texts:",
            self.errors.to_string(float_format="{:.3g}".format),
        ]
        return "\n".join(lines) + "\n"

    def __str__(self) -> str:
        lines = [f"# {line}" for line in self.report().splitlines()]
        defaults = Parameters().model_dump(by_alias=True)
        for name, value in self.parameters.model_dump(by_alias=True).items():
            if name in self.estimates.index or value != defaults[name]:
                lines.append(f"{name}: {value!r}")
        return "\n".join(lines) + "\n"


class _SearchSpace:
    """The free parameters, each scaled so that 0 is its lower bound and 1 is its upper bound."""

    def __init__(self, start: Parameters, free: list[str]) -> None:
        self.free = free
        self.start_values = start.model_dump(by_alias=True)
        values = np.array([self.start_values[name] for name in free])
        low, high = np.array([BOUNDS[name] for name in free]).T
        # A start outside the usual bounds widens them.
        self.low = np.minimum(low, values)
        self.high = np.maximum(high, values)
        self.start_point = (values - self.low) / (self.high - self.low)

    def values(self, point: np.ndarray) -> np.ndarray:
        """Return the free parameters' values at this point."""
        return self.low + point.clip(0, 1) * (self.high - self.low)

    def parameters(self, point: np.ndarray) -> Parameters:
        """Return all the parameters at this point, with the free ones rounded to four digits."""
        rounded = [float(f"{value:.4g}") for value in self.values(point)]
        free_values = dict(zip(self.free, rounded, strict=True))
        return Parameters.model_validate(self.start_values | free_values)


def fit_observations(
    data: Observations,
    start: Parameters,
    free: Sequence[str] | None = None,
    hold_out: int = 5,
    intervals: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> Fit:
    """Fit parameters to some texts, and score them on the rest. `fit` explains the arguments."""
    word_counts = data.passage.word_counts
    is_held_out = _held_out_texts(len(word_counts), hold_out)
    space = _SearchSpace(start, _free_parameters(free, data.passage))
    Simulator(1, seed, start).sums(data.passage)  # a bad seed or start is refused before the search
    is_training = _sample_texts(word_counts, ~is_held_out, seed)
    training = data.select_texts(is_training)
    threads = threads or CORES

    loss = _make_loss(training, space, seed, resample=False)
    best_point = _minimise(loss, space.start_point, seed, threads, "fitting")
    parameters = space.parameters(best_point)
    all_values = {"start": space.start_values, "fitted": parameters.model_dump(by_alias=True)}
    estimates = pd.DataFrame(all_values).loc[space.free]
    if intervals:
        margins = _bootstrap_margins(training, space, best_point, seed, threads)
        estimates["low"] = space.values(best_point - margins)
        estimates["high"] = space.values(best_point + margins)
    _warn_of_bounds(space, best_point)

    errors = _held_out_errors(training, data.select_texts(is_held_out), start, parameters, seed)
    about = (
        f"E-Z Reader fitted to {is_training.sum()} texts ({len(training.passage.words)} words), "
        f"with {is_held_out.sum()} held out. Readers: {len(np.unique(data.readers))}."
    )
    return Fit(parameters, estimates, errors, about)


def _held_out_texts(text_count: int, every: int) -> np.ndarray:
    """Mark every nth text, where n is `every`; or the last text if there are fewer than n."""
    if text_count < 2 or every < 2:
        raise InputError("fitting needs at least two texts, and may hold out at most half of them")
    text_numbers = np.arange(1, text_count + 1)
    return text_numbers % min(every, text_count) == 0


def _sample_texts(word_counts: np.ndarray, is_available: np.ndarray, seed: int) -> np.ndarray:
    """Mark random ones of the available texts, until they have MOST_WORDS words."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(is_available))
    words_before = word_counts[shuffled].cumsum() - word_counts[shuffled]
    is_sampled = np.zeros(len(word_counts), bool)
    is_sampled[shuffled[words_before < MOST_WORDS]] = True
    return is_sampled


def _free_parameters(names: Sequence[str] | None, passage: Passage) -> list[str]:
    """Check the names of the parameters to fit, and return each once."""
    if names is None:
        return FREE
    free = list(dict.fromkeys(name.removesuffix("_") for name in names))
    if not free or not set(free) <= set(BOUNDS):
        choices = ", ".join(BOUNDS)
        raise InputError(f"the free parameters must be among {choices}, not {list(names)}")
    if "alpha3" in free and not passage.predictability.any():
        raise InputError("alpha3 cannot be fitted without predictability; give it as a column")
    return free


def _make_loss(data: Observations, space: _SearchSpace, seed: int, resample: bool) -> Loss:
    """Return the function that the search minimises: the mean square error of the words' means.

    Each measure's error is counted in its standard deviations between words. The square is taken
    as the product of the errors of two groups of simulated readers. The square of one group's error
    would include that group's noise, and so favour readers who vary little. Each group has the
    same random numbers at every point.

    With `resample`, the readers and the texts are drawn with replacement.
    """
    random = np.random.default_rng(seed)

    def times_drawn(count: int) -> np.ndarray:
        if not resample:
            return np.ones(count, int)
        return np.bincount(random.integers(count, size=count), minlength=count)

    reader_weights = times_drawn(data.readers.max() + 1)
    text_weights = times_drawn(data.passage.sentence_count)
    word_weights = text_weights.repeat(data.passage.word_counts)
    observed = data.means(reader_weights)
    sd_between_words = pd.DataFrame(observed.T).std(ddof=0).to_numpy()[:, None]
    scale = np.where(sd_between_words > 0, sd_between_words, np.inf)

    readers = WORDS_PER_EVALUATION // len(data.passage.words)
    if resample:
        readers //= 2  # there are many resamples, so each gets half the effort
    group_size = max(1, readers // 2)

    def errors_of_group(parameters: Parameters, group: int) -> np.ndarray:
        simulated = data.simulated_means(parameters, group_size, _simulation_seed(seed, group))
        return ((simulated - observed) / scale).clip(-10, 10)  # times have a heavy tail

    def loss(point: np.ndarray) -> float:
        try:
            parameters = space.parameters(point)
            squares = errors_of_group(parameters, 0) * errors_of_group(parameters, 1)
        except (InputError, ValidationError):
            # These parameters make a time negative or a trial endless. The loss grows with the
            # distance from the start, which is known to work, and so leads the search back.
            distance_from_start = np.abs(point - space.start_point).sum()
            return IMPOSSIBLE_LOSS + distance_from_start
        return np.nanmean(squares * word_weights)

    return loss


def _simulation_seed(seed: int, group: int) -> int:
    """Return the seed of a group of simulated readers. Groups 0 and 1 fit, and group 2 scores."""
    return (3 * int(seed) + group) % (LARGEST_SEED + 1)


def _minimise(loss: Loss, start: np.ndarray, seed: int, threads: int, title: str) -> np.ndarray:
    """Search for the point with the lowest loss, under a progress bar with this title."""
    with warnings.catch_warnings(action="ignore"):  # it warns if matplotlib is missing
        import cma
    random = np.random.default_rng(seed)
    options = {
        "bounds": [0, 1],
        "popsize": POPULATION,
        "verbose": -9,
        "seed": np.nan,  # leave NumPy's global generator alone, and use ours
        "randn": lambda *shape: random.standard_normal(shape),
        "maxstd_boundrange": np.inf,  # else cma fails with one free parameter
    }
    search = cma.CMAEvolutionStrategy(start, FIRST_STEP, options)
    generations = min(GENERATIONS, 10 * len(start))
    with ThreadPoolExecutor(threads) as pool:
        for _ in progress_bar(range(generations), desc=title, disable=None):
            points = search.ask()
            losses = list(pool.map(loss, points))
            search.tell(points, losses)
    # This is the mean of the search's last distribution, which is less noisy than its best point.
    return np.array(search.result.xfavorite)


def _bootstrap_margins(
    data: Observations, space: _SearchSpace, best_point: np.ndarray, seed: int, threads: int
) -> np.ndarray:
    """Return the half-width of each parameter's 95% interval, from fits to resampled data."""
    points = []
    for number in range(1, RESAMPLES + 1):
        loss = _make_loss(data, space, seed + number, resample=True)
        title = f"resample {number} of {RESAMPLES}"
        points.append(_minimise(loss, space.start_point, seed + number, threads, title))
    standard_errors = np.sqrt(np.mean((np.array(points) - best_point) ** 2, axis=0))
    t_quantile = stdtrit(RESAMPLES, 0.975)  # of Student's t, with RESAMPLES degrees of freedom
    return t_quantile * standard_errors


def _warn_of_bounds(space: _SearchSpace, point: np.ndarray) -> None:
    for name, share, low, high in zip(space.free, point, space.low, space.high, strict=True):
        if not 0.02 < share < 0.98:
            cause = f"{name} ended on a bound of its range, {low:g} to {high:g}"
            warnings.warn(f"{cause}, so do not take its value as an estimate", stacklevel=4)


def _held_out_errors(
    training: Observations, held_out: Observations, before: Parameters, after: Parameters, seed: int
) -> pd.DataFrame:
    """Return each measure's root mean square error before and after the fit, and for a constant."""
    scoring_seed = _simulation_seed(seed, group=2)
    training_means = pd.DataFrame(training.means()).mean(axis=1)
    predictions = {
        "before": held_out.simulated_means(before, SCORING_READERS, scoring_seed),
        "after": held_out.simulated_means(after, SCORING_READERS, scoring_seed),
        "mean": training_means.to_numpy()[:, None],
    }
    observed = held_out.means()
    errors = {}
    for name, prediction in predictions.items():
        squares = pd.DataFrame((prediction - observed) ** 2, index=held_out.values.columns)
        errors[name] = squares.mean(axis=1) ** 0.5
    return pd.DataFrame(errors)
