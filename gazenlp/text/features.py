"""What can be known of a word without word vectors: its length, frequency, shape and place."""

import math
import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gazenlp.text.sentences import straighten, tokenize

LONGEST = 20  # characters; the gaze corpora say little about longer words
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"^\W*[A-Z]",
        r"[A-Z]{2}",
        r"\d",
        r"[,;:]\W*$",
        r"[.!?…]\W*$",
        r"^\W|[\"')\]]\W*$",
        r"\w[-–—]+\w",
        r"\w'\w",
    )
]


@lru_cache(maxsize=2**18)
def frequency(word: str) -> float:
    """Occurrences per million words of English, by wordfreq. Case and punctuation are ignored."""
    from wordfreq import word_frequency

    return float(word_frequency(word, "en")) * 1e6


@lru_cache(maxsize=2**16)
def _word(word: str) -> bytes:
    """Its own features as float32, since bytes join far faster than tuples stack."""
    word = straighten(word)
    length = min(len(word), LONGEST)
    letters = min(sum(map(str.isalnum, word)), LONGEST)
    zipf = math.log10(max(frequency(word), 0.01)) + 3
    shapes = (float(bool(shape.search(word))) for shape in _SHAPES)
    own = (length - 5) / 3, (zipf - 5.5) / 1.5, math.log1p(letters) * 2 - 3, *shapes
    return array("f", own).tobytes()


def word_features(words: Sequence[str]) -> np.ndarray:
    """A row for each word of a sentence. The first two columns are length and frequency."""
    return text_features([words])


def text_features(sentences: Sequence[Sequence[str]]) -> np.ndarray:
    """A row for each word: its own features, its place, its neighbours' length and frequency."""
    packed = [_word(word) for words in sentences for word in words]
    own = np.frombuffer(b"".join(packed), np.float32).reshape(len(packed), -1)
    lengths = np.array([len(words) for words in sentences])
    before = positions(lengths)
    after = lengths.repeat(lengths) - 1 - before
    place = [before == 0, after == 0, *(np.log1p(n.clip(max=30)) - 2 for n in (before, after))]
    previous, following = np.zeros((2, len(own), 2))
    previous[1:], following[:-1] = own[:-1, :2], own[1:, :2]
    previous[before == 0] = following[after == 0] = 0
    return np.column_stack([own, *place, previous, following]).astype(np.float32)


def surprisal_features(nats: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A row for each word: its surprisal, and that of the word before, which spills over."""
    own = (nats.clip(max=20) - 6) / 4
    return np.column_stack([own, np.roll(own, 1) * (positions(lengths) > 0)]).astype(np.float32)


def positions(lengths: np.ndarray) -> np.ndarray:
    """Each word's number in its sentence, for sentences of these lengths."""
    return np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)


@lru_cache(maxsize=2**16)
def vector_key(word: str) -> str:
    """A word's longest token finds its vector."""
    return (
        word.lower() if word.isascii() and word.isalnum() else max(tokenize(word), key=len).lower()
    )
