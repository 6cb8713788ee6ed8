"""What can be known of a word without word vectors: its length, frequency, shape and place."""

import math
import re
import unicodedata
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.text.sentences import straighten, tokenize

MAX_LENGTH = 20  # characters; the gaze corpora say little about longer words
MAX_DISTANCE = 30  # words from a sentence's edge; a word that is further away counts as this far
MAX_SURPRISAL = 20  # the highest surprisal that counts, in units of the natural logarithm

_WITHOUT_SPACES = {"ja", "zh"}  # wordfreq has these languages, but we split words at spaces
_SHARED_LISTS = {"bs": "sh", "hr": "sh", "sr": "sh"}  # wordfreq has one list for Serbo-Croatian
_JOINERS = "\u200c\u200d"  # invisible; they decide how two letters connect, as in Persian
_SHAPES = {
    "starts with a capital": re.compile(r"^\W*[A-Z]"),
    "has two capitals in a row": re.compile(r"[A-Z]{2}"),
    "has a digit": re.compile(r"\d"),
    "ends a clause": re.compile(r"[,;:]\W*$"),
    "ends a sentence": re.compile(r"[.!?…।؟۔]\W*$"),
    "opens or closes a quotation or a bracket": re.compile(r"^\W|[\"')\]]\W*$"),
    "has a hyphen": re.compile(r"\w[-–—]+\w"),
    "has an apostrophe": re.compile(r"\w'\w"),
}


class Scaling(NamedTuple):
    """A fixed standardisation, which brings a feature to about a mean of 0 and a spread of 1."""

    centre: float
    spread: float

    def apply(self, values: Any) -> Any:
        return (values - self.centre) / self.spread

    def undo(self, scaled: Any) -> Any:
        return scaled * self.spread + self.centre


_LENGTH = Scaling(centre=5, spread=3)
_LOG_LETTERS = Scaling(centre=1.5, spread=0.5)
_LOG_DISTANCE = Scaling(centre=2, spread=1)
_ZIPF = Scaling(centre=5.5, spread=1.5)
_SURPRISAL = Scaling(centre=6, spread=4)


def check_language(language: str) -> None:
    """Refuse a language code unless wordfreq has the language and it is written with spaces."""
    from wordfreq import available_languages

    if language == "en":
        return
    supported = sorted({*available_languages(), *_SHARED_LISTS} - _WITHOUT_SPACES)
    if language not in supported:
        # A user may have taken `language` for the option that names a language model.
        hint = f"a language model is named with {argument('language_model')}"
        raise InputError(f"the language is one of {', '.join(supported)}, not {language!r}; {hint}")
    try:
        frequency("a", language)
    except ImportError:  # Korean needs a tokenizer of its own
        raise InputError(f'the language {language} needs pip install "wordfreq[cjk]"') from None


def word_length(word: str) -> int:
    """Count a word's characters as they are displayed.

    A mark above or below a letter, such as a Hebrew or Arabic vowel, takes no room of its own.
    """
    if word.isascii():
        return len(word)
    length = 0
    follows_letter = False
    for character in word:
        category = unicodedata.category(character)
        takes_no_room = category == "Mn" or character in _JOINERS  # Mn is a non-spacing mark
        if not (follows_letter and takes_no_room):
            length += 1
            follows_letter = character.isalpha() or category == "Mc"  # Mc is a spacing vowel sign
    return length


@lru_cache(maxsize=2**18)
def frequency(word: str, language: str = "en") -> float:
    """Return a word's occurrences per million words by wordfreq, or 0 if it is not listed.

    Case and punctuation are ignored.
    """
    from wordfreq import word_frequency

    word = word.replace("’", "'")  # wordfreq finds the two words in l'eau, but not in l’eau
    return float(word_frequency(word, _SHARED_LISTS.get(language, language))) * 1e6


@cache
def frequency_floor(language: str = "en") -> float:
    """Return the frequency per million at which wordfreq's list for a language stops.

    An unlisted word is given this frequency. It is 0.01 for a large list, and 1 for a small one.
    """
    from wordfreq import get_frequency_list

    # The list is in bands: the words of band n have a probability of 10 ** (-n / 100).
    bands = get_frequency_list(_SHARED_LISTS.get(language, language), "best")
    return float(10 ** (6 - len(bands) / 100))


def zipf(word: str, language: str = "en") -> float:
    """Return a word's Zipf frequency, which is log10 of its occurrences per billion words."""
    per_million = max(frequency(word, language), frequency_floor(language))
    return math.log10(per_million) + 3


@lru_cache(maxsize=2**16)
def _packed_features(word: str, language: str) -> bytes:
    """Return the features that depend on the word alone, as the bytes of float32 numbers.

    Joining bytes is far faster than stacking an array for each word.
    """
    word = straighten(word)
    length = min(word_length(word), MAX_LENGTH)
    letters = min(sum(map(str.isalnum, word)), MAX_LENGTH)
    features = [
        _LENGTH.apply(length),
        _ZIPF.apply(zipf(word, language)),
        _LOG_LETTERS.apply(math.log1p(letters)),
    ]
    if language != "en":  # the patterns know only the capitals A to Z
        word = "".join("A" if character.isupper() else character for character in word)
    features += [pattern.search(word) is not None for pattern in _SHAPES.values()]
    return array("f", features).tobytes()


def word_features(words: Sequence[str]) -> np.ndarray:
    """Return `text_features` for the words of one English sentence."""
    return text_features([words])


def text_features(sentences: Sequence[Sequence[str]], language: str = "en") -> np.ndarray:
    """Return a row of features for each word of the sentences, in order.

    The first two columns are its scaled length and frequency. Its shape and its place in the
    sentence follow, and then the length and frequency of the words before and after it.
    """
    packed = [_packed_features(word, language) for words in sentences for word in words]
    of_word = np.frombuffer(b"".join(packed), np.float32).reshape(len(packed), -1)

    lengths = np.array([len(words) for words in sentences])
    words_before = positions(lengths)
    words_after = lengths.repeat(lengths) - 1 - words_before
    is_first = words_before == 0
    is_last = words_after == 0
    from_start = _LOG_DISTANCE.apply(np.log1p(words_before.clip(max=MAX_DISTANCE)))
    from_end = _LOG_DISTANCE.apply(np.log1p(words_after.clip(max=MAX_DISTANCE)))

    length_and_frequency = of_word[:, :2]
    of_previous = np.zeros_like(length_and_frequency)
    of_previous[1:] = length_and_frequency[:-1]
    of_previous[is_first] = 0
    of_next = np.zeros_like(length_and_frequency)
    of_next[:-1] = length_and_frequency[1:]
    of_next[is_last] = 0

    columns = [of_word, is_first, is_last, from_start, from_end, of_previous, of_next]
    return np.column_stack(columns).astype(np.float32)


def lengths_and_zipfs(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's length, up to MAX_LENGTH, and Zipf frequency from its `text_features`."""
    return _LENGTH.undo(features[:, 0]), _ZIPF.undo(features[:, 1])


def surprisal_features(nats: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return two columns: each word's scaled surprisal, and that of the word before it.

    `nats` has each word's surprisal, and `lengths` the number of words in each sentence. The word
    before matters because its difficulty spills over.
    """
    scaled = _SURPRISAL.apply(nats.clip(max=MAX_SURPRISAL))
    has_previous = positions(lengths) > 0
    of_previous = np.roll(scaled, 1) * has_previous
    return np.column_stack([scaled, of_previous]).astype(np.float32)


def positions(lengths: np.ndarray) -> np.ndarray:
    """Number each word within its sentence, from 0, for sentences of these lengths."""
    sentence_starts = lengths.cumsum() - lengths
    return np.arange(lengths.sum()) - sentence_starts.repeat(lengths)


@lru_cache(maxsize=2**16)
def vector_key(word: str) -> str:
    """Return the spelling under which a word's vector is stored: its longest token, lowercased."""
    if word.isascii() and word.isalnum():
        return word.lower()
    return max(tokenize(word), key=len).lower()
