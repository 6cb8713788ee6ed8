"""What can be known of a word without word vectors: its length, frequency, shape and place."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .text import straighten, tokenize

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
def _word(word: str) -> tuple[float, ...]:
    word = straighten(word)
    length = min(len(word), LONGEST)
    letters = min(sum(map(str.isalnum, word)), LONGEST)
    zipf = math.log10(max(frequency(word), 0.01)) + 3
    shapes = (float(bool(shape.search(word))) for shape in _SHAPES)
    return (length - 5) / 3, (zipf - 5.5) / 1.5, math.log1p(letters) * 2 - 3, *shapes


def word_features(words: Sequence[str]) -> np.ndarray:
    """A row for each word of a sentence. The first two columns are length and frequency."""
    before = np.arange(len(words))
    after = before[::-1]
    place = [before == 0, after == 0, *(np.log1p(n.clip(max=30)) - 2 for n in (before, after))]
    own = np.array([_word(word) for word in words])
    neighbours = np.pad(own[:, :2], ((1, 1), (0, 0)))
    return np.column_stack([own, *place, neighbours[:-2], neighbours[2:]]).astype(np.float32)


def word_row(words: Sequence[str]) -> dict[str, Any]:
    """A sentence as the reading-time model takes it. A word's longest token finds its vector."""
    keys = [max(tokenize(word), key=len).lower() for word in words]
    return {"tokens": keys, "features": word_features(words)}
