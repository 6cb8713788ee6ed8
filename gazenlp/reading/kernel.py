"""The rules of E-Z Reader 10.2, by which one simulated reader reads one sentence.

Attention takes the words one at a time. Each goes through a familiarity check (L1) and lexical
access (L2). Attention then shifts to the next word, while the one just read is integrated into
the sentence. The end of L1 also starts the programming of a saccade, which is first labile (M1),
so that a new program can cancel it, and then non-labile (M2).

Each running process has a time at which it will end. `read_sentence` moves the clock to the
earliest of these, and applies the rule for that event. Each rule is a function below it. Times are
in ms, positions are in characters, and `p` holds the parameters under their published names.

Each event gets one set of random `draws`. FIRST, SECOND and THIRD pick three independent values
from that set, so the rules that one event applies must each pick a different one.

The rules are those of Reichle's program, and docs/ezreader.md lists where they differ from the
articles. What serves only speed is in numerics.py.
"""

import math
from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from gazenlp.compiling import compiled, inlined
from gazenlp.reading.numerics import (
    FIRST,
    SECOND,
    STREAM_STEP,
    THIRD,
    Draws,
    at,
    draws_of,
    fast_exp,
    fast_log,
    gamma,
    happens,
    local_record,
    normal,
    reader_normal,
    sum_of_distances,
    trial_stream,
    word_at,
)
from gazenlp.reading.parameters import Parameters

# The parameters as a tuple of floats, which compiled code can read.
ParameterValues = namedtuple("ParameterValues", list(Parameters.model_fields))  # type: ignore[misc]

WORD = np.dtype(
    [
        ("left", float),  # where it starts; each word owns the blank on its left
        ("right", float),
        ("length", float),
        ("centre", float),  # where saccades aim
        ("base_time", float),  # alpha1 - alpha2 * ln(frequency)
        ("predictability", float),
        ("integration_time", float),
        ("p_fail", float),
        ("has_failed", bool),  # in the present trial; a word's integration fails at most once
    ],
    align=True,
)
FIXATION = np.dtype([("word", np.int64), ("x", float), ("start", float), ("duration", float)])

IDLE = math.inf  # the end time of a process that is not running
L1, L2, SHIFT = 0, 1, 2  # the stages of attention, of which one runs at a time

# The state of a trial. A field whose name ends in `_word` or `_target` holds a word's number.
TRIAL = np.dtype(
    [
        # The reader
        ("slowness", float),  # a factor on the times of L1 and L2
        ("ln_epsilon", float),
        # The clock
        ("now", float),
        ("previous_event", float),
        ("finished", bool),  # whether the last word has been integrated
        # The eye
        ("x", float),
        ("fixated_word", np.int64),
        ("fixation_start", float),
        ("fixation_count", np.int64),
        ("visual_delay_end", float),
        # Attention
        ("stage", np.int64),
        ("stage_word", np.int64),  # the word in L1 or L2, or the one that attention shifts to
        ("stage_end", float),
        ("attended_word", np.int64),  # it changes only when a shift ends
        ("eccentricity", float),  # the one that sets the present speed of L1
        # Integration
        ("integration_word", np.int64),
        ("integration_end", float),  # it stays in the past when the integration is over
        ("integration_will_fail", bool),
        # The clock stops at an integration's end only if it fails, or is that of the last word.
        ("integration_event", float),  # `integration_end` in those cases, and otherwise IDLE
        # The labile program
        ("m1_target", np.int64),
        ("m1_length", float),  # as intended; a negative length is leftward
        ("m1_nominal_time", float),  # before any saving from a cancelled program
        ("m1_end", float),
        # The saccade that lands next, from the start of its M2
        ("saccade_target", np.int64),
        ("saccade_length", float),
        ("saccade_launch", float),  # the end of its M2
        ("saccade_end", float),
        # A saccade whose M1 has ended, and which waits for any earlier one to land
        ("is_waiting", bool),
        ("waiting_target", np.int64),
        ("waiting_length", float),
        ("waiting_launch", float),
    ],
    align=True,
)

ENDLESS = -1  # in place of the number of a trial's fixations
NO_ROOM = -1  # in place of the number of trials that were read


class Model(NamedTuple):
    """Everything that is the same in all trials of a simulation."""

    parameters: Any  # ParameterValues
    tables: np.ndarray  # from `numerics.quantile_tables`
    seed: int
    variation: float  # the standard deviation of ln(slowness) between readers
    reference: bool  # whether to treat a sentence's end as Reichle's program does


# The event loop


@inlined
def read_sentence(
    words: np.ndarray, model: Model, slowness: float, stream: np.uint64, fixations: np.ndarray
) -> int:
    """Simulate one trial, and write its fixations into the array `fixations`.

    Returns:
        The number of fixations, or ENDLESS if they would not fit in the array.
    """
    p = model.parameters
    trial: Any = local_record(TRIAL)  # type: ignore[call-arg]
    start_trial(trial, words, p, slowness)

    while True:
        advance_clock(trial)
        stream += STREAM_STEP
        draws = draws_of(model.tables, stream)

        if trial.now == IDLE:
            break
        elif trial.now == trial.stage_end:
            if trial.stage == SHIFT:
                end_attention_shift(trial, words, p, draws)
            elif trial.stage == L1:
                end_familiarity_check(trial, words, p, draws)
            else:
                end_lexical_access(trial, words, p, draws)
        elif trial.now == trial.m1_end:
            end_labile_program(trial, p, draws)
        elif trial.now == trial.saccade_end:
            if trial.fixation_count == len(fixations) - 1:
                return ENDLESS
            record_fixation(trial, fixations, end_of_fixation(trial))
            end_saccade(trial, words, p, draws, model.reference)
        elif trial.now == trial.visual_delay_end:
            end_visual_delay(trial, words)
        else:
            end_integration(trial, words, p, draws)
            if trial.finished and model.reference:
                return trial.fixation_count  # Reichle's program loses the fixation in progress

        if trial.is_waiting and trial.saccade_end == IDLE:
            start_waiting_saccade(trial, p)

    if not trial.finished:  # a time has overflowed to infinity
        return ENDLESS
    # The last fixation lasts until one more saccade, off the line, has been programmed.
    programming_time = gamma(p.M1, draws, FIRST) + gamma(p.M2, draws, SECOND)
    record_fixation(trial, fixations, trial.previous_event + programming_time)
    return trial.fixation_count


@inlined
def start_trial(trial: Any, words: np.ndarray, p: Any, slowness: float) -> None:
    """At time 0, the eye is on the centre of the first word, and attention arrives there."""
    trial.slowness = slowness
    trial.ln_epsilon = math.log(p.epsilon)
    trial.x = words[0].centre
    trial.stage = SHIFT
    trial.stage_end = 0.0
    trial.integration_event = IDLE
    trial.m1_end = IDLE
    trial.saccade_end = IDLE
    trial.visual_delay_end = IDLE
    for number in range(len(words)):
        at(words, number).has_failed = False


@inlined
def advance_clock(trial: Any) -> None:
    """Move the clock to the earliest end of a running process."""
    trial.previous_event = trial.now
    next_delay_end = min(trial.integration_event, trial.visual_delay_end)
    next_motor_end = min(trial.m1_end, trial.saccade_end)
    trial.now = min(min(next_delay_end, next_motor_end), trial.stage_end)


# Recognising words


@inlined
def is_integrating(trial: Any) -> bool:
    """Tell whether the integration of a word is running."""
    return trial.now < trial.integration_end


@inlined
def lexical_time(trial: Any, word: Any, p: Any) -> float:
    """Return the base time of L1 and L2. Context does not help while an integration runs."""
    is_start_of_trial = trial.now == 0
    has_no_context = is_integrating(trial) or is_start_of_trial
    predictability = 0.0 if has_no_context else word.predictability
    return (word.base_time - p.alpha3 * predictability) * trial.slowness


@inlined
def eccentricity(word: Any, x: float) -> float:
    """Return how far a word is from the eye, in characters.

    For a word of n letters, it is the sum of the distances to the n + 1 letter boundaries, divided
    by n.
    """
    x_from_first_letter = x - word.left - 1
    return sum_of_distances(x_from_first_letter, word.length) / word.length


@inlined
def slowing(trial: Any, characters: float) -> float:
    """Return epsilon ** characters, the factor by which so large an eccentricity slows L1."""
    return fast_exp(trial.ln_epsilon * characters)


@inlined
def shift_attention(trial: Any, target: int, p: Any, draws: Draws) -> None:
    """Start a shift of attention to a word, in place of any stage that is running."""
    trial.stage = SHIFT
    trial.stage_word = target
    trial.stage_end = trial.now + gamma(p.A, draws, SECOND)


@inlined
def end_attention_shift(trial: Any, words: np.ndarray, p: Any, draws: Draws) -> None:
    """Attention arrives at a word, and L1 starts. If the word is guessed, L1 takes no time."""
    word = at(words, trial.stage_word)
    trial.attended_word = trial.stage_word
    trial.stage = L1
    trial.eccentricity = eccentricity(word, trial.x)
    is_guessed = happens(word.predictability, draws)
    if not is_guessed:
        time_in_clear_view = gamma(lexical_time(trial, word, p), draws, FIRST)
        trial.stage_end += time_in_clear_view * slowing(trial, trial.eccentricity)


@inlined
def end_familiarity_check(trial: Any, words: np.ndarray, p: Any, draws: Draws) -> None:
    """L2 starts, and so does the programming of a saccade to the next word."""
    word = at(words, trial.stage_word)
    trial.stage = L2
    trial.stage_end = trial.now + gamma(p.delta * lexical_time(trial, word, p), draws, FIRST)
    next_word = trial.stage_word + 1
    if next_word < len(words):
        plan_saccade(trial, words, next_word, p, draws)


@inlined
def end_lexical_access(trial: Any, words: np.ndarray, p: Any, draws: Draws) -> None:
    """The word's integration starts, and attention moves on.

    But if the word before it is still being integrated, that integration fails (a slow failure).
    The sentence's first word cannot fail in this way, and no word fails twice.
    """
    earlier_word = trial.integration_word
    if is_integrating(trial) and earlier_word > 0 and not at(words, earlier_word).has_failed:
        trial.integration_end = trial.now
        trial.integration_event = IDLE
        go_back(trial, words, p, draws)
        return

    word = at(words, trial.stage_word)
    is_last = trial.stage_word == len(words) - 1
    will_fail = happens(word.p_fail, draws) and not word.has_failed
    trial.integration_word = trial.stage_word
    trial.integration_end = trial.now + gamma(word.integration_time, draws, FIRST)
    trial.integration_will_fail = will_fail
    trial.integration_event = trial.integration_end if will_fail or is_last else IDLE
    if is_last:
        trial.stage_end = IDLE
    else:
        shift_attention(trial, trial.stage_word + 1, p, draws)


@inlined
def end_integration(trial: Any, words: np.ndarray, p: Any, draws: Draws) -> None:
    """The integration fails (a rapid failure), or else that of the last word ends the reading."""
    trial.integration_event = IDLE
    # While attention is still on the first word, there is nothing to go back to.
    has_left_first_word = trial.integration_word > 0 or trial.attended_word > 0
    if trial.integration_will_fail and has_left_first_word:
        go_back(trial, words, p, draws)
    elif trial.integration_word == len(words) - 1:
        trial.finished = True  # saccades that are under way still land
        trial.stage = SHIFT  # any stage but L1, which `end_visual_delay` would go on with
        trial.stage_end = IDLE


@inlined
def go_back(trial: Any, words: np.ndarray, p: Any, draws: Draws) -> None:
    """Send both attention and the eye back to the word whose integration has failed."""
    at(words, trial.integration_word).has_failed = True
    shift_attention(trial, trial.integration_word, p, draws)
    plan_saccade(trial, words, trial.integration_word, p, draws)


@inlined
def end_visual_delay(trial: Any, words: np.ndarray) -> None:
    """The new view reaches the brain, and a running L1 goes on at the speed that it allows."""
    trial.visual_delay_end = IDLE
    if trial.stage == L1:
        new_eccentricity = eccentricity(at(words, trial.stage_word), trial.x)
        remaining_time = trial.stage_end - trial.now
        change = slowing(trial, new_eccentricity - trial.eccentricity)
        trial.stage_end = trial.now + remaining_time * change
        trial.eccentricity = new_eccentricity


# Moving the eye


@inlined
def plan_saccade(trial: Any, words: np.ndarray, target: int, p: Any, draws: Draws) -> None:
    """Start M1 for a saccade to a word's centre.

    This cancels a running M1, and inherits some of its progress. That is how words are skipped.
    """
    nominal_time = gamma(p.M1, draws, THIRD)
    inherited_time = 0.0
    if trial.m1_end != IDLE:
        progress = trial.m1_nominal_time - (trial.m1_end - trial.now)
        inherited_time = min(progress, p.xi * nominal_time)
    trial.m1_target = target
    trial.m1_length = at(words, target).centre - trial.x
    trial.m1_nominal_time = nominal_time
    trial.m1_end = trial.now + nominal_time - inherited_time


@inlined
def end_labile_program(trial: Any, p: Any, draws: Draws) -> None:
    """The saccade gets its true length, and M2 starts.

    A saccade shorter than psi tends to overshoot, and a longer one to undershoot. This bias is
    larger after a short fixation. The random scatter grows with the length.
    """
    distance = abs(trial.m1_length)
    time_fixated = trial.now - trial.fixation_start
    overshoot = (p.psi - distance) * (p.omega1 - fast_log(time_fixated)) / p.omega2
    bias = -overshoot if trial.m1_length < 0 else overshoot
    scatter = normal(p.eta1 + p.eta2 * distance, draws, SECOND)
    trial.m1_end = IDLE
    trial.is_waiting = True
    trial.waiting_target = trial.m1_target
    trial.waiting_length = trial.m1_length + bias + scatter
    trial.waiting_launch = trial.now + gamma(p.M2, draws, FIRST)


@inlined
def start_waiting_saccade(trial: Any, p: Any) -> None:
    """The waiting saccade becomes the next one. It will land S ms after its M2 ends."""
    trial.is_waiting = False
    trial.saccade_target = trial.waiting_target
    trial.saccade_length = trial.waiting_length
    trial.saccade_launch = trial.waiting_launch
    trial.saccade_end = max(trial.now, trial.saccade_launch + p.S)


@inlined
def end_saccade(trial: Any, words: np.ndarray, p: Any, draws: Draws, reference: bool) -> None:
    """The eye lands. The further it is from its target's centre, the likelier is a refixation."""
    line_end = at(words, len(words) - 1).right
    trial.x = min(max(trial.x + trial.saccade_length, 0.0), line_end)
    if reference and trial.x == line_end:
        trial.fixated_word = 0  # Reichle's program counts this position as the first word
    else:
        trial.fixated_word = word_at(words, trial.x, trial.saccade_target)
    trial.fixation_start = trial.now
    trial.saccade_end = IDLE
    trial.visual_delay_end = trial.now + p.V

    miss = abs(at(words, trial.saccade_target).centre - trial.x)
    if happens(p.lambda_ * miss, draws) and not trial.finished:
        plan_saccade(trial, words, trial.saccade_target, p, draws)


@inlined
def end_of_fixation(trial: Any) -> float:
    """Return the end of the fixation that this landing follows.

    That is the last time at which any process ended, so never before the saccade's launch.
    The loop does not stop at the end of M2 or of a successful integration, so both are added here.
    """
    last_integration_end = 0.0 if is_integrating(trial) else trial.integration_end
    return max(trial.previous_event, trial.saccade_launch, last_integration_end)


@inlined
def record_fixation(trial: Any, fixations: np.ndarray, end: float) -> None:
    """Add the present fixation, which lasts until `end`, to the trial's fixations."""
    fixation = at(fixations, trial.fixation_count)
    fixation.word = trial.fixated_word
    fixation.x = trial.x
    fixation.start = trial.fixation_start
    fixation.duration = end - trial.fixation_start
    trial.fixation_count += 1


# Many trials

# A trial with more fixations than these allow is taken to be endless.
MOST_FIXATIONS, MOST_FIXATIONS_PER_WORD = 2000, 50


@compiled
def read_sentences(
    words: np.ndarray,
    bounds: np.ndarray,
    first_sentence: int,
    readers: np.ndarray,
    model: Model,
    fixations: np.ndarray,
    trial_ends: np.ndarray,
) -> int:
    """Let each reader read each sentence. The trials are in order of sentence, then of reader.

    Args:
        words: An array of WORD.
        bounds: Sentence i is `words[bounds[i] : bounds[i + 1]]`.
        first_sentence: The number of the first of these sentences in the whole text.
        readers: The readers' numbers. With the sentence's, they decide a trial's random draws.
        model: The parameters and options.
        fixations: An array of FIXATION, which receives the fixations of all trials.
        trial_ends: Receives the place in `fixations` at which each trial ends.

    Returns:
        The number of trials that were read, which stops short at an endless one; or NO_ROOM if
        `fixations` is too small.
    """
    trial_count = 0
    fixation_count = 0
    for number in range(len(bounds) - 1):
        sentence = words[bounds[number] : bounds[number + 1]]
        most_fixations = MOST_FIXATIONS + MOST_FIXATIONS_PER_WORD * len(sentence)
        for reader in readers:
            if fixation_count + most_fixations > len(fixations):
                return NO_ROOM
            room = fixations[fixation_count:][:most_fixations]
            stream = trial_stream(model.seed, first_sentence + number, reader)
            slowness = fast_exp(model.variation * reader_normal(model.tables, model.seed, reader))
            new_fixations = read_sentence(sentence, model, slowness, stream, room)
            if new_fixations == ENDLESS:
                return trial_count
            fixation_count += new_fixations
            trial_ends[trial_count] = fixation_count
            trial_count += 1
    return trial_count
