"""The numerical tricks that make E-Z Reader fast. None of them is a part of the model.

The model, in kernel.py, handles several events for each word that it reads, and an event takes
only nanoseconds. At that scale, a call of a library function or a wrongly predicted branch is a
large share of the cost. Each function here says which cost it avoids.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic
from scipy.special import gammaincinv, ndtri

from gazenlp.compiling import inlined

# Memory


@intrinsic
def local_record(typing_context: Any, dtype: Any) -> Any:
    """Make a record of zeros with this dtype, which is valid until the calling function returns.

    The compiler can keep the fields of such a record in registers, as it does local variables. A
    record in an array would have to be written to memory at every change.
    """
    record_type = dtype.dtype

    def allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        """Write the machine instructions that reserve the record on the stack, and zero it."""
        record = cgutils.alloca_once(builder, context.get_data_type(record_type), zfill=True)
        record.align = 8
        return record

    return record_type(dtype), allocate  # numba asks for the signature and the code's generator


@inlined
def at(array: np.ndarray, index: int) -> Any:
    """Return `array[index]`. An unsigned index saves the test for a negative one."""
    return array[np.uint64(index)]


# Random numbers

QUANTILES = 4096  # this many values stand for a distribution; 12 random bits choose one
GAMMA_ROW, NORMAL_ROW = 0, 1
STREAM_STEP = np.uint64(0x9E3779B97F4A7C15)  # SplitMix64 adds this to its state for each number


@lru_cache(maxsize=8)
def quantile_tables(shape: float) -> np.ndarray:
    """Return quantiles of the gamma distribution with this shape and mean 1, and of the normal.

    Looking up a random quantile takes no loop and no logarithm, as exact sampling would. In
    32-bit floats, both tables fit in the processor's fastest cache.
    """
    probabilities = (np.arange(QUANTILES) + 0.5) / QUANTILES
    gamma_quantiles = gammaincinv(shape, probabilities) / shape
    normal_quantiles = ndtri(probabilities)
    return np.array([gamma_quantiles, normal_quantiles], dtype=np.float32)


@inlined
def scramble(state: np.uint64) -> np.uint64:
    """Turn a state of the SplitMix64 generator into 64 random bits (Steele, Lea and Flood 2014).

    This generator's whole state is one integer, so it costs nothing to start one for each trial.
    """
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def trial_stream(seed: int, sentence: int, reader: int) -> np.uint64:
    """Return the first state of a trial's own generator.

    As each trial has one, no result depends on the number of threads or on other sentences.
    """
    state = scramble(np.uint64(seed) + STREAM_STEP)
    state = scramble(state + np.uint64(sentence))
    return scramble(state + np.uint64(reader))


@inlined
def reader_normal(tables: np.ndarray, seed: int, reader: int) -> float:
    """Return a standard normal value that belongs to a reader, and is the same in every trial."""
    no_sentence = -1  # no real sentence has this number, so no trial shares the stream
    bits = trial_stream(seed, no_sentence, reader)
    return tables[NORMAL_ROW, bits % np.uint64(QUANTILES)]


class Draws(NamedTuple):
    """All the randomness of one event, so that the generator runs only once for it.

    The 64 bits hold four independent parts. The parts FIRST, SECOND and THIRD have 12 bits each,
    and choose a quantile. The top 28 bits are a uniform value. An event may use each part once.
    """

    tables: np.ndarray
    bits: Any  # a 64-bit integer


FIRST, SECOND, THIRD = 0, 12, 24  # the bit at which each part starts


@inlined
def draws_of(tables: np.ndarray, stream: np.uint64) -> Draws:
    """Return the draws that belong to this state of a trial's generator."""
    return Draws(tables, np.int64(scramble(stream)))


@inlined
def gamma(mean: float, draws: Draws, part: int) -> float:
    """Return a gamma-distributed value with this mean."""
    quantile_number = (draws.bits >> part) & (QUANTILES - 1)
    return mean * draws.tables[GAMMA_ROW, quantile_number]


@inlined
def normal(sd: float, draws: Draws, part: int) -> float:
    """Return a normally distributed value with a mean of 0 and this standard deviation."""
    quantile_number = (draws.bits >> part) & (QUANTILES - 1)
    return draws.tables[NORMAL_ROW, quantile_number] * sd


@inlined
def happens(probability: float, draws: Draws) -> bool:
    """Return True with this probability."""
    top_28_bits = (draws.bits >> 36) & (2**28 - 1)
    return top_28_bits / 2**28 < probability


# Functions of a real number

_EXP_TABLE = np.exp(np.arange(-1024, 1024) / 64)  # from -16 to 16, in steps of 1/64
_LOG_TABLE = np.log(np.arange(1024).clip(min=1))  # of the whole numbers


@inlined
def fast_exp(y: float) -> float:
    """Return `math.exp(y)` to 14 digits, without the cost of calling the C library.

    It multiplies the nearest entry of a table by the Taylor series of the small remainder.
    """
    if not abs(y) < 15:
        return math.exp(y)
    nearest = np.rint(y * 64)
    r = y - nearest / 64  # the remainder
    r2 = r * r
    series = 1 + r + r2 * (1 / 2 + r / 6) + r2 * r2 * (1 / 24 + r / 120)
    return _EXP_TABLE[np.uint64(nearest + 1024)] * series


@inlined
def fast_log(ms: float) -> float:
    """Return the logarithm of a duration to 12 digits, without the cost of calling the C library.

    It adds the Taylor series of the small remainder to the nearest entry of a table.
    """
    if not 32 <= ms < 1023:
        return math.log(max(ms, 1e-9))
    nearest = np.rint(ms)
    r = (ms - nearest) / nearest  # the remainder, so that ms = nearest * (1 + r)
    r2 = r * r
    return _LOG_TABLE[np.uint64(nearest)] + r + r2 * (r / 3 - 1 / 2) + r2 * r2 * (r / 5 - 1 / 4)


# Geometry


@inlined
def sum_of_distances(x: float, n: float) -> float:
    """Return |x - 0| + |x - 1| + ... + |x - n|, without a loop of unpredictable length.

    The points on each side of x add up to their number times the distance to their middle.
    """
    last_on_left = np.floor(min(max(x, -1.0), n))
    sum_on_left = (last_on_left + 1) * (x - last_on_left / 2)
    sum_on_right = (n - last_on_left) * ((n + last_on_left + 1) / 2 - x)
    return sum_on_left + sum_on_right


@inlined
def word_at(words: np.ndarray, x: float, target: int) -> int:
    """Return the number of the word at position x, searching from a saccade's target word.

    A saccade often misses by one word, and the processor cannot predict when. So the first step
    is taken by arithmetic, and the loops seldom run.
    """
    last = len(words) - 1
    overshot = (x >= at(words, target).right) & (target < last)
    undershot = x < at(words, target).left
    number = target + int(overshot) - int(undershot)
    while x < at(words, number).left:
        number -= 1
    while (x >= at(words, number).right) & (number < last):
        number += 1
    return number
