"""One simulated reader reads one sentence: the event loop of E-Z Reader 10.2.

Attention takes the words one at a time, through a familiarity check (L1), lexical access (L2)
and a shift to the next word, while the word just read is integrated. The end of L1 starts the
programming of a saccade, first labile (M1) and then not (M2). Each process has one slot with its
finishing time; the loop jumps to the earliest and applies its rule. The ends of M2 and of a
successful integration change nothing, so the loop does not stop at them. docs/ezreader.md lists
where these rules, which are those of Reichle's program, differ from the articles.

All compiled code is in this file, because numba's cache does not notice a change in another.
"""

from __future__ import annotations

import math
from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from .parameters import Parameters

Constants = namedtuple("Constants", list(Parameters.model_fields))  # type: ignore[misc]

WORD = np.dtype(
    [(name, "f8") for name in ("left", "length", "centre", "base_time", "predictability")]
)
FIXATION = np.dtype([("word", "i8"), ("x", "f8"), ("start", "f8"), ("duration", "f8")])

QUANTILES = 4096  # gamma and normal values are drawn from tables of this many
ENDLESS = -1
IDLE = math.inf
L1, L2, SHIFT = 0, 1, 2
GOLDEN = np.uint64(0x9E3779B97F4A7C15)

FAST = {"nnan", "nsz", "arcp", "contract"}  # liberties with floats that keep infinity
CACHE = __name__.startswith("lib.")  # numba's cache names the module; see gazenlp/__init__.py
compiled = njit(cache=CACHE, nogil=True, forceinline=True, error_model="numpy", fastmath=FAST)


class Saccade(NamedTuple):
    """One that can no longer be cancelled."""

    target: int
    length: float
    launch: float  # when M2 ends


NO_SACCADE = Saccade(-1, 0.0, 0.0)


@compiled
def scramble(state: np.uint64) -> np.uint64:
    """The output function of the SplitMix64 generator (Steele, Lea and Flood 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


_EXP = np.exp(np.arange(-1024, 1024) / 64)
_LOG = np.log(np.arange(1024).clip(min=1))


@compiled
def _exp(y: float) -> float:
    """`math.exp` to 14 digits, without a call: a table's nearest entry times a short series."""
    if not abs(y) < 15:
        return math.exp(y)
    nearest = np.rint(y * 64)
    r = y - nearest / 64
    r2 = r * r
    series = 1 + r + r2 * (1 / 2 + r / 6) + r2 * r2 * (1 / 24 + r / 120)
    return _EXP[np.uint64(nearest + 1024)] * series


@compiled
def _log(t: float) -> float:
    """`math.log` in the same way, to 12 digits."""
    if not 32 <= t < 1023:
        return math.log(max(t, 1e-9))
    nearest = np.rint(t)
    r = (t - nearest) / nearest
    r2 = r * r
    return _LOG[np.uint64(nearest)] + r + r2 * (r / 3 - 1 / 2) + r2 * r2 * (r / 5 - 1 / 4)


@compiled
def distance(word: np.void, x: float) -> float:
    """From the eye to each of a word's n + 1 letter boundaries, summed and divided by n."""
    n, u = word["length"], x - word["left"] - 1
    q = np.floor(min(max(u, -1.0), n))  # the last boundary that is left of the eye
    return ((q + 1) * (u - q / 2) + (n - q) * ((n + q + 1) / 2 - u)) / n


@compiled
def _word_at(words: np.ndarray, x: float, near: int) -> int:
    while x < words[near]["left"]:
        near -= 1
    while near + 1 < len(words) and x >= words[near + 1]["left"]:
        near += 1
    return near


@compiled
def read_sentence(
    words: np.ndarray,
    p: Any,  # Constants
    tables: np.ndarray,  # quantiles of the gamma distribution with mean 1, and of the normal
    state: np.uint64,
    reference: bool,
    failed: np.ndarray,  # room for a flag for each word
    fixations: np.ndarray,  # room for the result
) -> int:
    """Fill in `fixations` and return their number, or ENDLESS."""
    last = len(words) - 1
    line_end = words[last]["left"] + words[last]["length"] + 1
    ln_epsilon = math.log(p.epsilon)
    failed[: last + 1] = False

    x, fixated, landed, count = words[0]["centre"], 0, 0.0, 0  # the eye
    stage, word, attended, seen_from = SHIFT, 0, 0, 0.0  # attention; `word` is that of its stage
    integrated, integrated_at, will_fail, finished = 0, 0.0, False, False
    m1_target, m1_length, m1_nominal = 0, 0.0, 0.0
    saccade = waiting = NO_SACCADE  # the next one, and one that was programmed before it landed
    lexical, integration, m1, landing, visual = 0.0, IDLE, IDLE, IDLE, IDLE  # the slots
    now = 0.0

    while True:
        before, now = now, min(min(min(integration, visual), min(m1, landing)), lexical)
        state += GOLDEN
        bits = np.int64(scramble(state))  # enough for all that one event draws
        first, second, third = bits & 4095, bits >> 12 & 4095, bits >> 24 & 4095
        chance = (bits >> 36 & 2**28 - 1) / 2**28
        aim = back = -1  # the word to plan a saccade to, and the word whose integration failed

        if now == IDLE:
            break
        elif now == lexical:
            integrating = now < integrated_at
            context = 0.0 if integrating or now == 0 else words[word]["predictability"]
            base = words[word]["base_time"] - p.alpha3 * context
            if stage == SHIFT:
                stage, attended, seen_from = L1, word, distance(words[word], x)
                if chance >= words[word]["predictability"]:  # else it is guessed, in no time
                    lexical += base * tables[0, first] * _exp(ln_epsilon * seen_from)
            elif stage == L1:
                stage, lexical = L2, now + p.delta * base * tables[0, first]
                aim = word + 1 if word < last else -1
            elif integrating and integrated > 0 and not failed[integrated]:
                back, integrated_at, integration = integrated, now, IDLE  # slow failure
            else:
                integrated, integrated_at = word, now + p.I * tables[0, first]
                will_fail = chance < p.p_fail and not failed[word]
                integration = integrated_at if will_fail or word == last else IDLE
                stage, word = SHIFT, word + 1
                lexical = now + p.A * tables[0, second] if word <= last else IDLE
        elif now == m1:
            size = abs(m1_length)
            bias = (p.psi - size) * (p.omega1 - _log(now - landed)) / p.omega2
            scatter = tables[1, second] * (p.eta1 + p.eta2 * size)
            length = m1_length + (-bias if m1_length < 0 else bias) + scatter
            m1, waiting = IDLE, Saccade(m1_target, length, now + p.M2 * tables[0, first])
        elif now == landing:
            if count == len(fixations) - 1:
                return ENDLESS
            # A fixation lasts until the last thing that happened before the next one.
            end = max(before, saccade.launch, integrated_at if integrated_at <= now else 0.0)
            _record(fixations[count], fixated, x, landed, end)
            count, landed, landing, visual = count + 1, now, IDLE, now + p.V
            x = min(max(x + saccade.length, 0.0), line_end)
            fixated = 0 if reference and x == line_end else _word_at(words, x, saccade.target)
            if chance < p.lambda_ * abs(words[saccade.target]["centre"] - x) and not finished:
                aim = saccade.target  # a refixation
        elif now == visual:
            visual = IDLE
            if stage == L1:  # it goes on at the speed that the new view allows
                earlier, seen_from = seen_from, distance(words[word], x)
                lexical = now + (lexical - now) * _exp(ln_epsilon * (seen_from - earlier))
        else:
            integration = IDLE
            if will_fail and (integrated > 0 or attended > 0):
                back = integrated  # rapid failure
            elif integrated == last:
                if reference:
                    return count  # the fixation in progress is lost
                finished, stage, lexical = True, SHIFT, IDLE  # saccades under way still land

        if waiting.target >= 0 and landing == IDLE:
            saccade, landing, waiting = waiting, max(now, waiting.launch + p.S), NO_SACCADE
        if back >= 0:
            failed[back] = True
            stage, word, lexical, aim = SHIFT, back, now + p.A * tables[0, second], back
        if aim >= 0:
            nominal = p.M1 * tables[0, third]
            inherited = min(m1_nominal - (m1 - now), p.xi * nominal) if m1 != IDLE else 0.0
            m1_target, m1_length, m1_nominal = aim, words[aim]["centre"] - x, nominal
            m1 = now + nominal - inherited

    if not finished:  # a time overflowed
        return ENDLESS
    leaving = p.M1 * tables[0, first] + p.M2 * tables[0, second]  # one more saccade, off the line
    _record(fixations[count], fixated, x, landed, before + leaving)
    return count + 1


@compiled
def _record(fixation: np.void, word: int, x: float, start: float, end: float) -> None:
    fixation["word"] = word
    fixation["x"] = x
    fixation["start"] = start
    fixation["duration"] = end - start


@compiled
def fixation_room(words: int) -> np.ndarray:
    """A trial that needs more than this is taken to be endless."""
    return np.empty(2000 + 50 * words, FIXATION)


@compiled
def trial_state(seed: int, sentence: int, reader: int) -> np.uint64:
    """Each trial has its own stream, so no result depends on threads or on other sentences."""
    state = scramble(scramble(np.uint64(seed) + GOLDEN) + np.uint64(sentence))
    return scramble(state + np.uint64(reader))


# What `read_sentences` sums for each word over the readers.
SUMS = np.dtype(
    [(name, "f8") for name in "trials ffd sfd gd tt first_pass multi fixated fixations".split()]
)


@compiled
def add_trial(fixations: np.ndarray, seen_by: np.ndarray, reader: int, sums: np.ndarray) -> None:
    """Add one trial's word measures to `sums`. `seen_by` has the last reader to fixate each word.

    Conditions are multiplied in: the processor could not predict them as branches.
    """
    furthest = previous = -1
    ffd, single = 0.0, False  # of the furthest word
    for fixation in fixations:
        word, duration = fixation["word"], fixation["duration"]
        first, again = word > furthest, (word == furthest) & (word == previous)
        second = again & single
        total = sums[word]
        total["tt"] += duration
        total["fixations"] += 1
        total["fixated"] += seen_by[word] != reader
        total["ffd"] += duration * first
        total["gd"] += duration * (first | again)
        total["sfd"] += duration * first - ffd * second  # a second fixation takes it back
        total["first_pass"] += first
        total["multi"] += second
        ffd, single = duration if first else ffd, first | (single & (not again))
        seen_by[word], furthest, previous = reader, max(furthest, word), word


@compiled
def has_regression(fixations: np.ndarray) -> bool:
    for place in range(1, len(fixations)):
        if fixations[place]["word"] < fixations[place - 1]["word"]:
            return True
    return False


@compiled
def read_sentences(
    words: np.ndarray,
    bounds: np.ndarray,  # sentence i is words[bounds[i] : bounds[i + 1]]
    first_number: int,
    p: Any,  # Constants
    tables: np.ndarray,
    seed: int,
    readers: int,
    reference: bool,
    regressions: bool,
    sums: np.ndarray,
) -> int:
    """Fill in `sums`. Returns where an endless sentence starts, or -1 if there is none."""
    longest = np.diff(bounds).max()
    failed, seen_by = np.empty(longest, np.bool_), np.empty(longest, np.int64)
    room = fixation_room(longest)
    for number in range(len(bounds) - 1):
        start, end = bounds[number], bounds[number + 1]
        sentence, sentence_sums = words[start:end], sums[start:end]
        seen_by[: end - start], kept = -1, 0
        for reader in range(readers):
            state = trial_state(seed, first_number + number, reader)
            count = read_sentence(sentence, p, tables, state, reference, failed, room)
            if count == ENDLESS:
                return start
            if regressions or not has_regression(room[:count]):
                add_trial(room[:count], seen_by, reader, sentence_sums)
                kept += 1
        sentence_sums["trials"][:] = kept
    return -1
