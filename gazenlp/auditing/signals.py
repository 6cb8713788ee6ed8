"""What each condition tells a head about a sentence, for each way in which gaze can enter."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gazenlp.predict.controls import shuffle

FEATURE_COUNT = 7  # the columns beside each state; every condition has them, even if they stay 0
ATTENTION_HEADS = 4


class Sentence(NamedTuple):
    """A sentence, with everything that some condition may tell a head about it.

    Attributes:
        classes: Its class, or one for each token. 0 is the commonest, and -1 is not scored.
        states: The frozen encoder's states, with a row for each token.
        gaze: Each token's five predicted measures, standardised.
        lexical: Each token's length and frequency, standardised.
        weights: Each token's predicted time, length and rarity, each scaled to a mean of 1.
        path: The tokens that a simulated reader fixates, in order.
        other_path: The path of another sentence, stretched to this one's length.
    """

    classes: np.ndarray
    states: np.ndarray
    gaze: np.ndarray
    lexical: np.ndarray
    weights: np.ndarray
    path: np.ndarray | None = None
    other_path: np.ndarray | None = None

    def class_bits(self) -> np.ndarray:
        """Return each token's class, or its sentence's, in binary digits. Only oracles see it."""
        classes = np.broadcast_to(self.classes.clip(min=0), len(self.states))
        place_values = 2 ** np.arange(FEATURE_COUNT)  # 1, 2, 4, ...
        return classes[:, None] // place_values % 2


class Signal(NamedTuple):
    """What one condition tells a head. The defaults tell it nothing.

    Attributes:
        features: Up to `FEATURE_COUNT` columns that stand beside the states; by default, zeros.
        saliency: Factors on the attention scores, with a row for each token. The attention heads
            take its columns in turn; by default, ones.
        path: The order in which the tokens are read; by default, each once.
    """

    features: np.ndarray | None = None
    saliency: np.ndarray | None = None
    path: np.ndarray | None = None


def attention(sentence: Sentence, random: Generator) -> dict[str, Signal]:
    """Return each condition's weights on the attention scores."""
    time, length, rarity = np.hsplit(sentence.weights, 3)
    is_favoured = sentence.class_bits()  # each attention head sees one of the four lowest digits
    if sentence.classes.ndim == 0:
        # The same weight on every token would say nothing. So the oracle of a whole sentence
        # favours its long words for a digit of 1, and its short words for a digit of 0.
        is_longer_than_mean = length > 1
        is_favoured = is_favoured == is_longer_than_mean
    oracle_saliency = 0.1 + 3 * is_favoured  # far below or far above the usual factor of 1
    return {
        "none": Signal(),
        "gaze": Signal(saliency=time),
        "shuffled": Signal(saliency=shuffle(time, random)),
        "lexical": Signal(saliency=np.hstack([length, rarity])),
        "lexical_gaze": Signal(saliency=np.hstack([length, rarity, time, time])),
        "oracle": Signal(saliency=oracle_saliency),
    }


def feature(sentence: Sentence, random: Generator) -> dict[str, Signal]:
    """Return each condition's features, which stand beside the states."""
    return {
        "none": Signal(),
        "gaze": Signal(features=sentence.gaze),
        "shuffled": Signal(features=shuffle(sentence.gaze, random)),
        "lexical": Signal(features=sentence.lexical),
        "lexical_gaze": Signal(features=np.hstack([sentence.lexical, sentence.gaze])),
        "oracle": Signal(features=sentence.class_bits()),
    }


def order(sentence: Sentence, random: Generator) -> dict[str, Signal]:
    """Return each condition's scan path. Length and frequency make no path, so are features."""
    bits = sentence.class_bits()
    # The oracle fixates a token once for class 0, twice for another even class, and else 3 times.
    is_above_zero = bits.any(axis=1)
    is_odd = bits[:, 0]
    oracle_fixations = 1 + is_above_zero + is_odd
    oracle_path = np.arange(len(bits)).repeat(oracle_fixations)
    return {
        "none": Signal(),
        "gaze": Signal(path=sentence.path),
        "shuffled": Signal(path=sentence.other_path),
        "lexical": Signal(features=sentence.lexical),
        "lexical_gaze": Signal(features=sentence.lexical, path=sentence.path),
        "oracle": Signal(path=oracle_path),
    }


WAYS = {"attention": attention, "feature": feature, "order": order}
