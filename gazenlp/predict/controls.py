"""Controls: signals that have the shape of gaze, but not its content.

A gain from gaze means little until these have failed to give it. The functions here serve
rules.py, `gazenlp.audit` and `saliency(control=...)`.
"""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gazenlp.text.features import word_length, zipf
from gazenlp.text.tokens import Values

CONTROLS = ("shuffled", "uniform", "length", "frequency")
ZIPF_OF_CERTAINTY = 9  # the Zipf frequency of a word whose probability is 1


def sentence_generator(seed: int, sentence: str) -> Generator:
    """Return a random generator that depends only on the seed and the sentence's text.

    A sentence thus gets the same draws in any batch.
    """
    return np.random.default_rng([seed, zlib.crc32(sentence.encode())])


def shuffle(values: ArrayLike, random: Generator) -> np.ndarray:
    """Return a sentence's values in a random order. A token's row of several values stays whole."""
    return random.permutation(np.asarray(values))


def uniform_weights(tokens: Sequence[str]) -> np.ndarray:
    """Give each token a weight of 1."""
    return np.ones(len(tokens))


def length_weights(tokens: Sequence[str]) -> np.ndarray:
    """Weigh each token by its number of characters."""
    return np.array([word_length(token.strip()) for token in tokens])


def rarity(zipfs: np.ndarray) -> np.ndarray:
    """Turn Zipf frequencies into rarities: minus log10 of each word's probability."""
    return ZIPF_OF_CERTAINTY - zipfs


def rarity_weights(tokens: Sequence[str], language: str = "en") -> np.ndarray:
    """Weigh each word by minus the natural logarithm of its probability, and punctuation by 1."""
    zipfs = np.array([zipf(token, language) for token in tokens])
    is_word = [any(map(str.isalnum, token)) for token in tokens]
    rarity_in_nats = rarity(zipfs) * np.log(10)
    return np.where(is_word, rarity_in_nats, 1)


def controlled(
    values: Values, sentences: Sequence[Sequence[str]], control: str, seed: int, language: str
) -> Values:
    """Replace the predicted `values` of the sentences' tokens by one of the CONTROLS.

    Each sentence keeps its total of each measure, but its tokens share the total in another way.
    """
    replaced = {name: column.copy() for name, column in values.items()}
    start = 0
    for tokens in sentences:
        end = start + len(tokens)
        sentence_views = [column[start:end] for column in replaced.values()]
        if control == "shuffled":
            _shuffle_together(sentence_views, tokens, seed)
        else:
            _share_out(sentence_views, _weights(control, tokens, language))
        start = end
    if "p_fix" in replaced:
        replaced["p_fix"] = replaced["p_fix"].clip(max=1)
    return replaced


def _shuffle_together(columns: list[np.ndarray], tokens: Sequence[str], seed: int) -> None:
    """Put all of a sentence's measures into the same random order, in place."""
    tokens_as_text = ascii(list(tokens))  # it can be encoded, whatever characters the tokens have
    random = sentence_generator(seed, tokens_as_text)
    order = shuffle(np.arange(len(tokens)), random)
    for column in columns:
        column[:] = column[order]


def _share_out(columns: list[np.ndarray], weights: np.ndarray) -> None:
    """Divide each measure's total in proportion to the weights, in place."""
    if weights.any():
        for column in columns:
            column[:] = column.sum() * weights / weights.sum()


def _weights(control: str, tokens: Sequence[str], language: str) -> np.ndarray:
    """Return each token's weight under a control. A blank token gets 0."""
    if control == "length":
        weights = length_weights(tokens)
    elif control == "frequency":
        weights = rarity_weights(tokens, language)
    else:
        weights = uniform_weights(tokens)
    is_written = [bool(token.strip()) for token in tokens]
    return weights * is_written
