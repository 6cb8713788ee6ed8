"""What each condition tells a head about a sentence, for each way in which gaze can enter."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

FEATURES, HEADS = 7, 4  # the room for a signal, which is the same in every condition


class KnownSentence(NamedTuple):
    """A sentence, with all that is known of it."""

    classes: np.ndarray  # one number, or one for each token; 0 is the commonest, -1 is not scored
    states: np.ndarray  # from the frozen encoder; like the next three, with a row for each token
    gaze: np.ndarray  # the five predicted measures, standardised
    lexical: np.ndarray  # length and frequency, standardised
    weights: np.ndarray  # predicted time, length and rarity, each with a mean of 1
    path: np.ndarray | None = None  # the tokens that a simulated reader fixates, in order
    other_path: np.ndarray | None = None  # that of another sentence, of about the same length

    def code(self) -> np.ndarray:
        """For the oracle: each token's class, or its sentence's, in binary digits."""
        classes = np.broadcast_to(self.classes.clip(min=0), len(self.states))
        return classes[:, None] // 2 ** np.arange(FEATURES) % 2


class Signal(NamedTuple):
    """What is not given says nothing: no features, even attention, and every word once."""

    features: np.ndarray | None = None  # up to FEATURES columns, set beside the states
    saliency: np.ndarray | None = None  # Sood et al.'s u; its columns are dealt to the HEADS
    path: np.ndarray | None = None


def attention(sentence: KnownSentence, random: Generator) -> dict[str, Signal]:
    """A sentence's oracle favours its short words for one class, and its long ones for another."""
    time, length, rarity = np.hsplit(sentence.weights, 3)
    favoured = sentence.code() if sentence.classes.ndim else sentence.code() == (length > 1)
    return {
        "none": Signal(),
        "gaze": Signal(saliency=time),
        "shuffled": Signal(saliency=random.permutation(time)),
        "lexical": Signal(saliency=np.hstack([length, rarity])),
        "lexical_gaze": Signal(saliency=np.hstack([length, rarity, time, time])),
        "oracle": Signal(saliency=0.1 + 3 * favoured),
    }


def feature(sentence: KnownSentence, random: Generator) -> dict[str, Signal]:
    return {
        "none": Signal(),
        "gaze": Signal(sentence.gaze),
        "shuffled": Signal(random.permutation(sentence.gaze)),
        "lexical": Signal(sentence.lexical),
        "lexical_gaze": Signal(np.hstack([sentence.lexical, sentence.gaze])),
        "oracle": Signal(sentence.code()),
    }


def order(sentence: KnownSentence, random: Generator) -> dict[str, Signal]:
    """Length and frequency make no path, so they stand beside the states."""
    looks = 1 + sentence.code().any(axis=1) + sentence.code()[:, 0]  # from 1 to 3, by the class
    return {
        "none": Signal(),
        "gaze": Signal(path=sentence.path),
        "shuffled": Signal(path=sentence.other_path),
        "lexical": Signal(sentence.lexical),
        "lexical_gaze": Signal(sentence.lexical, path=sentence.path),
        "oracle": Signal(path=np.arange(len(looks)).repeat(looks)),
    }


WAYS = {way.__name__: way for way in (attention, feature, order)}
