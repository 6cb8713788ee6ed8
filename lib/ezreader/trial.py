"""One simulated reader reads one sentence: the event loop of E-Z Reader 10.2.

Attention takes the words one at a time, through a familiarity check (L1), lexical access (L2)
and a shift to the next word, while the word just read is integrated. The end of L1 starts the
programming of a saccade, first labile (M1) and then not (M2). Each process has one slot with its
finishing time; the loop jumps to the earliest and applies its rule. docs/ezreader.md lists where
these rules, which are those of Reichle's program, differ from the articles.
"""

from __future__ import annotations

import math
from collections import namedtuple

import numpy as np
from numba import njit

from lib.ezreader.parameters import Parameters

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

compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def scramble(state: np.uint64) -> np.uint64:
    """The output function of the SplitMix64 generator (Steele, Lea and Flood 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@compiled
def distance(word: np.void, x: float) -> float:
    """From the eye to each of a word's n + 1 letter boundaries, summed and divided by n."""
    n, u = word["length"], x - word["left"] - 1
    q = np.floor(min(max(u, -1.0), n))  # the last boundary that is left of the eye
    return ((q + 1) * (u - q / 2) + (n - q) * ((n + q + 1) / 2 - u)) / n


@compiled
def read_sentence(
    words: np.ndarray,
    p: Constants,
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
    integrated, finished = 0, False
    m1_target, m1_length, m1_nominal = 0, 0.0, 0.0
    m2_target, m2_length, saccade_target, saccade_length = 0, 0.0, 0, 0.0
    lexical, integration, m1, m2, saccade, visual = 0.0, IDLE, IDLE, IDLE, IDLE, IDLE
    now = 0.0

    while True:
        before, now = now, min(min(lexical, integration), min(min(m1, m2), min(saccade, visual)))
        state += GOLDEN
        bits = np.int64(scramble(state))  # enough for all that one event draws
        first, second, third = bits & 4095, bits >> 12 & 4095, bits >> 24 & 4095
        chance = (bits >> 36 & 2**28 - 1) / 2**28
        aim = back = -1  # the word to plan a saccade to, and the word whose integration failed

        if now == IDLE:
            break
        elif now == lexical:
            base = words[word]["base_time"]
            if integration == IDLE and now > 0:  # context helps once the word before is integrated
                base -= p.alpha3 * words[word]["predictability"]
            if stage == SHIFT:
                stage, attended, seen_from = L1, word, distance(words[word], x)
                if chance >= words[word]["predictability"]:  # else it is guessed, in no time
                    lexical += base * tables[0, first] * math.exp(ln_epsilon * seen_from)
            elif stage == L1:
                stage, lexical = L2, now + p.delta * base * tables[0, first]
                aim = word + 1 if word < last else -1
            elif integration != IDLE and integrated > 0 and not failed[integrated]:
                back, integration = integrated, IDLE  # slow failure: L2 overtook the integration
            else:
                integrated, integration = word, now + p.I * tables[0, first]
                stage, word = SHIFT, word + 1
                lexical = now + p.A * tables[0, second] if word <= last else IDLE
        elif now == integration:
            integration = IDLE
            if chance < p.p_fail and not failed[integrated] and (integrated > 0 or attended > 0):
                back = integrated  # rapid failure
            elif integrated == last:
                if reference:
                    return count  # the fixation in progress is lost
                finished, lexical = True, IDLE  # saccades that are under way still land
        elif now == m1:
            size = abs(m1_length)
            bias = (p.psi - size) * (p.omega1 - math.log(max(now - landed, 1e-9))) / p.omega2
            scatter = tables[1, second] * (p.eta1 + p.eta2 * size)
            m2_target, m2_length = (
                m1_target,
                m1_length + (-bias if m1_length < 0 else bias) + scatter,
            )
            m1, m2 = IDLE, now + p.M2 * tables[0, first]
        elif now == m2:
            saccade_target, saccade_length = m2_target, m2_length
            m2, saccade = IDLE, now + p.S
        elif now == saccade:
            if count == len(fixations) - 1:
                return ENDLESS
            _record(fixations[count], fixated, x, landed, before)  # to the last other event
            count, landed = count + 1, now
            x = min(max(x + saccade_length, 0.0), line_end)
            fixated = saccade_target
            while x < words[fixated]["left"]:
                fixated -= 1
            while fixated < last and x >= words[fixated + 1]["left"]:
                fixated += 1
            if reference and x == line_end:
                fixated = 0
            saccade, visual = IDLE, now + p.V
            if chance < p.lambda_ * abs(words[saccade_target]["centre"] - x) and not finished:
                aim = saccade_target  # a refixation
        else:
            visual = IDLE
            if stage == L1 and lexical != IDLE:  # it goes on at the speed that the new view allows
                earlier, seen_from = seen_from, distance(words[word], x)
                lexical = now + (lexical - now) * math.exp(ln_epsilon * (seen_from - earlier))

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
