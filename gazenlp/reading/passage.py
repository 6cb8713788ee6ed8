"""What a simulated reader knows of a text: each word's length, frequency and predictability."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
import pandas as pd

from gazenlp.text.features import check_language, frequency, positions, word_length

# Per million. The corpus that E-Z Reader was fitted to gives this frequency to unattested words.
LOWEST_FREQUENCY = 1.0
# In characters, as in Reichle's program. An address or a formula counts as this long.
LONGEST_WORD = 49


@dataclass
class Passage:
    """Some sentences, with the words of all of them in one list."""

    words: list[str]
    bounds: np.ndarray  # sentence i is words[bounds[i] : bounds[i + 1]]

    # A value for each word:
    length: np.ndarray
    frequency: np.ndarray  # per million
    predictability: np.ndarray
    integration_time: np.ndarray  # NaN where the parameter `I` holds
    p_fail: np.ndarray  # NaN where the parameter `p_fail` holds
    sentence: np.ndarray  # `sentence` and `position` only label the results
    position: np.ndarray

    first_sentence: int = 0  # the number of its first sentence, if it is part of a longer text
    other_columns: pd.DataFrame | None = None  # those of its word table, which results carry along

    @classmethod
    def of(
        cls, sentences: Sequence[Sequence[str]], first_sentence: int = 0, language: str = "en"
    ) -> Passage:
        """Make a passage from lists of words, with that language's word frequencies."""
        check_language(language)
        words = [word for sentence in sentences for word in sentence]
        word_counts = np.array([len(sentence) for sentence in sentences])
        lengths = np.fromiter(map(word_length, words), float)
        frequencies = np.array([frequency(word, language) for word in words])
        sentence_numbers = first_sentence + np.arange(len(sentences))
        return cls(
            words=words,
            bounds=np.append(0, word_counts.cumsum()),
            length=lengths.clip(1, LONGEST_WORD),
            frequency=frequencies.clip(min=LOWEST_FREQUENCY),
            predictability=np.zeros(len(words)),
            integration_time=np.full(len(words), np.nan),
            p_fail=np.full(len(words), np.nan),
            sentence=sentence_numbers.repeat(word_counts),
            position=positions(word_counts),
            first_sentence=first_sentence,
        )

    @property
    def sentence_count(self) -> int:
        return len(self.bounds) - 1

    @property
    def word_counts(self) -> np.ndarray:
        """The number of words in each sentence."""
        return np.diff(self.bounds)

    def sentences(self) -> list[list[str]]:
        """Return a list of words for each sentence."""
        return [self.words[start:end] for start, end in pairwise(self.bounds)]

    def left_edges(self) -> np.ndarray:
        """Return where each word starts on its sentence's line. It owns the blank on its left."""
        widths = self.length + 1
        in_passage = widths.cumsum() - widths
        line_starts = in_passage[self.bounds[:-1]]
        return in_passage - line_starts.repeat(self.word_counts)

    def centres(self) -> np.ndarray:
        """Return the middle of each word's letters, in characters from the start of its line."""
        return self.left_edges() + 1 + self.length / 2

    def select_sentences(self, keep: np.ndarray) -> Passage:
        """Return a passage of only the sentences for which `keep` is true.

        It stands alone: its `first_sentence` is 0, and it has no `other_columns`.
        """
        keep_word = keep.repeat(self.word_counts)
        return Passage(
            words=list(compress(self.words, keep_word)),
            bounds=np.append(0, self.word_counts[keep].cumsum()),
            length=self.length[keep_word],
            frequency=self.frequency[keep_word],
            predictability=self.predictability[keep_word],
            integration_time=self.integration_time[keep_word],
            p_fail=self.p_fail[keep_word],
            sentence=self.sentence[keep_word],
            position=self.position[keep_word],
        )

    def table(self) -> pd.DataFrame:
        """Return a word table, in which each sentence is one `text`."""
        table = pd.DataFrame({"text": self.sentence, "position": self.position, "word": self.words})
        if self.other_columns is None:
            return table.assign(sentence=self.sentence)
        return table.join(self.other_columns)

    def describe(self, word: int) -> str:
        """Return the word with this number and its place, as an error message names it."""
        place = f"sentence {self.sentence[word]}, position {self.position[word]}"
        return f"{self.words[word]!r} ({place})"
