"""What E-Z Reader knows of a text: each word's length, frequency and predictability."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.features import frequency

RAREST = 1.0  # per million; the corpus that the model was fitted to gives this to unattested words
LONGEST = 49  # characters, as in Reichle's program; an address or a formula counts as this long


@dataclass
class Passage:
    """Sentence i is words[bounds[i] : bounds[i + 1]]. The other arrays have a value a word."""

    words: list[str]
    bounds: np.ndarray
    length: np.ndarray
    frequency: np.ndarray
    predictability: np.ndarray
    sentence: np.ndarray  # `sentence` and `position` only label the results
    position: np.ndarray
    first_number: int = 0  # of its first sentence, where it is part of a longer text

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]], first_number: int = 0) -> Passage:
        words = [word for sentence in sentences for word in sentence]
        sizes = np.array([len(sentence) for sentence in sentences])
        bounds = np.concatenate([[0], sizes.cumsum()])
        return cls(
            words,
            bounds,
            length=np.fromiter(map(len, words), float).clip(max=LONGEST),
            frequency=np.fromiter(map(frequency, words), float).clip(min=RAREST),
            predictability=np.zeros(len(words)),
            sentence=np.repeat(np.arange(len(sizes)) + first_number, sizes),
            position=np.arange(len(words)) - np.repeat(bounds[:-1], sizes),
            first_number=first_number,
        )

    def sentences(self) -> list[list[str]]:
        return [self.words[a:b] for a, b in pairwise(self.bounds)]

    def describe(self, word: int) -> str:
        return (
            f"{self.words[word]!r} (sentence {self.sentence[word]}, position {self.position[word]})"
        )
