"""Choosing the best-scoring words, where only some runs of them may go."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np


def best_words(
    gains: np.ndarray, cuts: Iterable[range], wanted: int | None, most: int | None
) -> np.ndarray:
    """Which to keep for the largest sum of `gains`, by dynamic programming.

    At least one word stays, and at `most` so many if the `cuts` can do that; else as few as they
    can. Within that, the count comes as near to `wanted` as they allow.
    """
    size, starts = len(gains), defaultdict(list)
    for cut in cuts:
        starts[cut.stop].append(cut.start)
    best = np.full((size + 1, size + 1), -np.inf)  # (words read, words kept)
    best[0, 0] = 0
    for end in range(1, size + 1):
        best[end, 1:] = best[end - 1, :-1] + gains[end - 1]
        best[end] = best[[end, *starts[end]]].max(axis=0)

    counts = [n for n in range(1, size + 1) if best[size, n] > -np.inf]
    counts = [n for n in counts if n <= (most or size)] or counts[:1]
    count = min(counts, key=lambda n: (abs(n - (wanted or n)), -best[size, n]))
    keep, end = np.zeros(size, bool), size
    while end:
        if cut_from := [start for start in starts[end] if best[start, count] == best[end, count]]:
            end = cut_from[0]
        else:
            end, count = end - 1, count - 1
            keep[end] = True
    return keep
