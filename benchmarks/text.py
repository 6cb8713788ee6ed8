"""Made-up text with the word frequencies of English, so that a benchmark needs no corpus."""

from collections.abc import Iterator

import numpy as np
from wordfreq import get_frequency_dict


def sentences(count: int, mean_length: float = 19) -> Iterator[list[str]]:
    frequencies = {word: f for word, f in get_frequency_dict("en").items() if word.isascii()}
    words, totals = np.array(list(frequencies), object), np.cumsum(list(frequencies.values()))
    random = np.random.default_rng(0)
    for length in random.gamma(4, mean_length / 4, count).round().astype(int).clip(2, 100):
        drawn = words[totals.searchsorted(random.random(length) * totals[-1])].tolist()
        drawn[length // 2 - 1] += ","
        yield [drawn[0].capitalize(), *drawn[1:-1], f"{drawn[-1]}."]
