"""What E-Z Reader knows of a text: each word's length, frequency and predictability."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
import pandas as pd

from gazenlp.text.features import check_language, frequency

RAREST = 1.0  # per million; the corpus that the model was fitted to gives this to unattested words
LONGEST = 49  # characters, as in Reichle's program; an address or a formula counts as this long
_OF_A_WORD = "length frequency predictability integration_time p_fail sentence position".split()


@dataclass
class Passage:
    """Sentence i is words[bounds[i] : bounds[i + 1]]. The other arrays have a value a word."""

    words: list[str]
    bounds: np.ndarray
    length: np.ndarray
    frequency: np.ndarray
    predictability: np.ndarray
    integration_time: np.ndarray  # these two are NaN where the parameters `I` and `p_fail` hold
    p_fail: np.ndarray
    sentence: np.ndarray  # `sentence` and `position` only label the results
    position: np.ndarray
    first_number: int = 0  # of its first sentence, where it is part of a longer text
    others: pd.DataFrame | None = None  # the further columns of its word table

    @classmethod
    def of(
        cls, sentences: Sequence[Sequence[str]], first_number: int = 0, language: str = "en"
    ) -> Passage:
        check_language(language)
        words = [word for sentence in sentences for word in sentence]
        sizes = np.array([len(sentence) for sentence in sentences])
        bounds = np.concatenate([[0], sizes.cumsum()])
        return cls(
            words,
            bounds,
            length=np.fromiter(map(len, words), float).clip(1, LONGEST),
            frequency=np.array([frequency(word, language) for word in words]).clip(min=RAREST),
            predictability=np.zeros(len(words)),
            integration_time=np.full(len(words), np.nan),
            p_fail=np.full(len(words), np.nan),
            sentence=np.repeat(np.arange(len(sizes)) + first_number, sizes),
            position=np.arange(len(words)) - np.repeat(bounds[:-1], sizes),
            first_number=first_number,
        )

    def sentences(self) -> list[list[str]]:
        return [self.words[a:b] for a, b in pairwise(self.bounds)]

    def part(self, sentences: np.ndarray) -> Passage:
        """The sentences that this mask picks."""
        sizes = np.diff(self.bounds)
        kept = sentences.repeat(sizes)
        arrays = {name: getattr(self, name)[kept] for name in _OF_A_WORD}
        words, bounds = list(compress(self.words, kept)), np.append(0, sizes[sentences].cumsum())
        return Passage(words, bounds, **arrays)

    def table(self) -> pd.DataFrame:
        """A row for each word, with its sentence as `text`."""
        labels = {"text": self.sentence, "position": self.position, "word": self.words}
        others = pd.DataFrame({"sentence": self.sentence}) if self.others is None else self.others
        return pd.DataFrame(labels).join(others)

    def describe(self, word: int) -> str:
        return (
            f"{self.words[word]!r} (sentence {self.sentence[word]}, position {self.position[word]})"
        )
