"""Made-up text with the word frequencies of English, so that a benchmark needs no corpus."""

from collections.abc import Iterator

import numpy as np
from wordfreq import get_frequency_dict


def sentences(count: int, mean_length: float = 19) -> Iterator[list[str]]:
    """Yield the words of `count` sentences, each with a capital, a comma and a full stop."""
    english = get_frequency_dict("en")
    vocabulary = np.array([word for word in english if word.isascii()], object)
    cumulative_frequency = np.cumsum([english[word] for word in vocabulary])

    random = np.random.default_rng(0)
    lengths = random.gamma(4, mean_length / 4, count).round().astype(int).clip(2, 100)
    for length in lengths:
        draws = random.random(length) * cumulative_frequency[-1]
        words = vocabulary[cumulative_frequency.searchsorted(draws)].tolist()
        words[length // 2 - 1] += ","
        words[0] = words[0].capitalize()
        words[-1] += "."
        yield words
