"""One simulated reader reads one sentence: the event loop of E-Z Reader 10.2.

Attention takes the words one at a time, through a familiarity check (L1), lexical access (L2)
and a shift to the next word, while the word just read is integrated. The end of L1 starts the
programming of a saccade, first labile (M1) and then not (M2). Each process has one slot with its
finishing time; the loop jumps to the earliest and applies its rule. The ends of M2 and of a
successful integration change nothing, so the loop does not stop at them. docs/ezreader.md lists
where these rules, which are those of Reichle's program, differ from the articles.

Compiled code calls none in another file, because numba's cache would not notice a change there.
"""

import math
from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from gazenlp.compiling import compiled, inlined
from gazenlp.reading.parameters import Parameters

Constants = namedtuple("Constants", list(Parameters.model_fields))  # type: ignore[misc]

WORD = np.dtype(
    [(name, "f8") for name in "left right length centre base_time predictability I p_fail".split()]
)
FIXATION = np.dtype([("word", "i8"), ("x", "f8"), ("start", "f8"), ("duration", "f8")])

QUANTILES = 4096  # gamma and normal values are drawn from tables of this many
ROOM, ROOM_A_WORD = 2000, 50  # a trial with more fixations is taken to be endless
ENDLESS = NO_ROOM = -1
IDLE = math.inf
L1, L2, SHIFT = 0, 1, 2
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Saccade(NamedTuple):
    """One that can no longer be cancelled."""

    target: int
    length: float
    launch: float  # when M2 ends


NO_SACCADE = Saccade(-1, 0.0, 0.0)


@inlined
def scramble(state: np.uint64) -> np.uint64:
    """The output function of the SplitMix64 generator (Steele, Lea and Flood 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


_EXP = np.exp(np.arange(-1024, 1024) / 64)
_LOG = np.log(np.arange(1024).clip(min=1))


@inlined
def _exp(y: float) -> float:
    """`math.exp` to 14 digits, without a call: a table's nearest entry times a short series."""
    if not abs(y) < 15:
        return math.exp(y)
    nearest = np.rint(y * 64)
    r = y - nearest / 64
    r2 = r * r
    series = 1 + r + r2 * (1 / 2 + r / 6) + r2 * r2 * (1 / 24 + r / 120)
    return _EXP[np.uint64(nearest + 1024)] * series


@inlined
def _log(t: float) -> float:
    """`math.log` in the same way, to 12 digits."""
    if not 32 <= t < 1023:
        return math.log(max(t, 1e-9))
    nearest = np.rint(t)
    r = (t - nearest) / nearest
    r2 = r * r
    return _LOG[np.uint64(nearest)] + r + r2 * (r / 3 - 1 / 2) + r2 * r2 * (r / 5 - 1 / 4)


@inlined
def distance(word: Any, x: float) -> float:
    """From the eye to each of a word's n + 1 letter boundaries, summed and divided by n."""
    n, u = word.length, x - word.left - 1
    q = np.floor(min(max(u, -1.0), n))  # the last boundary that is left of the eye
    return ((q + 1) * (u - q / 2) + (n - q) * ((n + q + 1) / 2 - u)) / n


@inlined
def at(array: np.ndarray, index: int) -> Any:
    """`array[index]`, without the check for a negative index."""
    return array[np.uint64(index)]


@inlined
def _word_at(words: np.ndarray, x: float, near: int) -> int:
    last, aimed = len(words) - 1, at(words, near)
    near += int((x >= aimed.right) & (near < last)) - int(x < aimed.left)  # with no branch
    while x < at(words, near).left:
        near -= 1
    while (x >= at(words, near).right) & (near < last):
        near += 1
    return near


@inlined
def read_sentence(
    words: np.ndarray,
    p: Any,  # Constants
    tables: np.ndarray,  # quantiles of the gamma distribution with mean 1, and of the normal
    state: np.uint64,
    slowness: float,  # this reader's factor on the times of L1 and L2
    reference: bool,
    failed: np.ndarray,  # room for a flag for each word
    fixations: np.ndarray,  # room for the result
) -> int:
    """Fill in `fixations` and return their number, or ENDLESS."""
    last = len(words) - 1
    line_end = words[last].right
    ln_epsilon = math.log(p.epsilon)
    for word in range(last + 1):
        failed[word] = False

    x, fixated, landed, count = words[0].centre, 0, 0.0, 0  # the eye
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
            this = at(words, word)
            context = 0.0 if integrating or now == 0 else this.predictability
            base = (this.base_time - p.alpha3 * context) * slowness
            if stage == SHIFT:
                stage, attended, seen_from = L1, word, distance(this, x)
                if chance >= this.predictability:  # else it is guessed, in no time
                    lexical += base * tables[0, first] * _exp(ln_epsilon * seen_from)
            elif stage == L1:
                stage, lexical = L2, now + p.delta * base * tables[0, first]
                aim = word + 1 if word < last else -1
            elif integrating and integrated > 0 and not failed[integrated]:
                back, integrated_at, integration = integrated, now, IDLE  # slow failure
            else:
                integrated, integrated_at = word, now + this.I * tables[0, first]
                will_fail = chance < this.p_fail and not failed[word]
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
            _record(at(fixations, count), fixated, x, landed, end)
            count, landed, landing, visual = count + 1, now, IDLE, now + p.V
            x = min(max(x + saccade.length, 0.0), line_end)
            fixated = 0 if reference and x == line_end else _word_at(words, x, saccade.target)
            if chance < p.lambda_ * abs(at(words, saccade.target).centre - x) and not finished:
                aim = saccade.target  # a refixation
        elif now == visual:
            visual = IDLE
            if stage == L1:  # it goes on at the speed that the new view allows
                earlier, seen_from = seen_from, distance(at(words, word), x)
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
            m1_target, m1_length, m1_nominal = aim, at(words, aim).centre - x, nominal
            m1 = now + nominal - inherited

    if not finished:  # a time overflowed
        return ENDLESS
    leaving = p.M1 * tables[0, first] + p.M2 * tables[0, second]  # one more saccade, off the line
    _record(at(fixations, count), fixated, x, landed, before + leaving)
    return count + 1


@inlined
def _record(fixation: Any, word: int, x: float, start: float, end: float) -> None:
    fixation.word = word
    fixation.x = x
    fixation.start = start
    fixation.duration = end - start


@inlined
def _stream(seed: int, sentence: int, reader: int) -> np.uint64:
    """Each trial has its own, so no result depends on threads or on other sentences."""
    state = scramble(scramble(np.uint64(seed) + GOLDEN) + np.uint64(sentence))
    return scramble(state + np.uint64(reader))


@compiled
def read_sentences(
    words: np.ndarray,
    bounds: np.ndarray,  # sentence i is words[bounds[i] : bounds[i + 1]]
    first_sentence: int,  # the numbers of a trial's sentence and reader decide its draws
    readers: np.ndarray,
    p: Any,  # Constants
    tables: np.ndarray,
    seed: int,
    variation: float,
    reference: bool,
    failed: np.ndarray,
    fixations: np.ndarray,  # room for the result
    ends: np.ndarray,  # and for where each trial's fixations end: by sentence, then by reader
) -> int:
    """Returns the number of trials before the first endless one, or else NO_ROOM."""
    trial = used = 0
    for number in range(len(bounds) - 1):
        sentence = words[bounds[number] : bounds[number + 1]]
        most = ROOM + ROOM_A_WORD * len(sentence)
        for reader in readers:
            if used + most > len(fixations):
                return NO_ROOM
            state, room = _stream(seed, first_sentence + number, reader), fixations[used:][:most]
            z = tables[1, _stream(seed, -1, reader) % np.uint64(QUANTILES)]  # in every sentence
            slowness = _exp(variation * z)
            count = read_sentence(sentence, p, tables, state, slowness, reference, failed, room)
            if count == ENDLESS:
                return trial
            ends[trial] = used = used + count
            trial += 1
    return trial
