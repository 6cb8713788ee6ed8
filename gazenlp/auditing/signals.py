"""What each condition tells a head about a sentence, for each way in which gaze can enter."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gazenlp.predict.controls import shuffle

FEATURES = 7  # the columns beside each state; every condition has them, even if they stay 0
ATTENTION_HEADS = 4


class Sentence(NamedTuple):
    """A sentence, with everything that some condition may tell a head about it.

    Attributes:
        classes: Its class, or one for each token. 0 is the commonest, and -1 is not scored.
        states: The frozen encoder's states. Like the next three, it has a row for each token.
        gaze: The five predicted measures, standardised.
        lexical: Length and frequency, standardised.
        weights: Predicted time, length and rarity, each scaled to a mean of 1.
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
        return classes[:, None] // 2 ** np.arange(FEATURES) % 2


class Signal(NamedTuple):
    """What one condition tells a head. The defaults tell it nothing.

    Attributes:
        features: Up to `FEATURES` columns that stand beside the states; by default, zeros.
        saliency: Sood et al.'s u. The attention heads take its columns in turn; by default, ones.
        path: The order in which the tokens are read; by default, each once.
    """

    features: np.ndarray | None = None
    saliency: np.ndarray | None = None
    path: np.ndarray | None = None


def attention(sentence: Sentence, random: Generator) -> dict[str, Signal]:
    """Return each condition's weights on the attention scores."""
    time, length, rarity = np.hsplit(sentence.weights, 3)
    is_favoured = sentence.class_bits()
    if sentence.classes.ndim == 0:
        # The same weight on every token would say nothing. So the oracle of a whole sentence
        # favours its long words for a digit of 1, and its short words for a digit of 0.
        is_favoured = is_favoured == (length > 1)
    return {
        "none": Signal(),
        "gaze": Signal(saliency=time),
        "shuffled": Signal(saliency=shuffle(time, random)),
        "lexical": Signal(saliency=np.hstack([length, rarity])),
        "lexical_gaze": Signal(saliency=np.hstack([length, rarity, time, time])),
        "oracle": Signal(saliency=0.1 + 3 * is_favoured),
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
    oracle_fixations = 1 + bits.any(axis=1) + bits[:, 0]  # 1 for class 0, 2 if even, 3 if odd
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
