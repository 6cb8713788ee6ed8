"""What can be known of a word without word vectors: its length, frequency, shape and place."""

import math
import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gazenlp.errors import InputError
from gazenlp.text.sentences import straighten, tokenize

LONGEST = 20  # characters; the gaze corpora say little about longer words
UNLISTED = 0.01  # per million: the frequency of a word that wordfreq lacks
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"^\W*[A-Z]",
        r"[A-Z]{2}",
        r"\d",
        r"[,;:]\W*$",
        r"[.!?…।؟۔]\W*$",
        r"^\W|[\"')\]]\W*$",
        r"\w[-–—]+\w",
        r"\w'\w",
    )
]


def check_language(language: str) -> None:
    """It must be one of wordfreq's, and be written with spaces."""
    from wordfreq import available_languages

    if language == "en":
        return
    known = sorted(available_languages().keys() - {"ja", "zh"})
    if language not in known:
        other = "a language model is named with --language-model"
        raise InputError(f"the language is one of {', '.join(known)}, not {language!r}; {other}")
    try:
        frequency("a", language)
    except ImportError:  # Korean
        raise InputError(f'the language {language} needs pip install "wordfreq[cjk]"') from None


@lru_cache(maxsize=2**18)
def frequency(word: str, language: str = "en") -> float:
    """Occurrences per million words, by wordfreq. Case and punctuation are ignored."""
    from wordfreq import word_frequency

    return float(word_frequency(word, language)) * 1e6


@lru_cache(maxsize=2**16)
def _word(word: str, language: str) -> bytes:
    """Its own features as float32, since bytes join far faster than tuples stack."""
    word = straighten(word)
    length = min(len(word), LONGEST)
    letters = min(sum(map(str.isalnum, word)), LONGEST)
    zipf = math.log10(max(frequency(word, language), UNLISTED)) + 3
    if language != "en":  # the shapes know the capitals of English alone
        word = "".join("A" if character.isupper() else character for character in word)
    shapes = (float(bool(shape.search(word))) for shape in _SHAPES)
    own = (length - 5) / 3, (zipf - 5.5) / 1.5, math.log1p(letters) * 2 - 3, *shapes
    return array("f", own).tobytes()


def word_features(words: Sequence[str]) -> np.ndarray:
    """A row for each word of a sentence. The first two columns are length and frequency."""
    return text_features([words])


def text_features(sentences: Sequence[Sequence[str]], language: str = "en") -> np.ndarray:
    """A row for each word: its own features, its place, its neighbours' length and frequency."""
    packed = [_word(word, language) for words in sentences for word in words]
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
