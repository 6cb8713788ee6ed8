"""Choosing the best-scoring words of a sentence, where only some runs of words may go."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np


def best_words(
    gains: np.ndarray, cuts: Iterable[range], wanted: int | None, most: int | None
) -> np.ndarray:
    """Choose the words to keep, by dynamic programming. At least one word stays.

    Args:
        gains: What keeping each word is worth. The choice has the largest sum of them.
        cuts: The runs of words that may be deleted, each only as a whole.
        wanted: The number of words to keep, or to come as near to as the cuts allow.
        most: The largest number of words to keep. If the cuts cannot meet it, the fewest stay.

    Returns:
        For each word, whether it is kept.
    """
    cut_starts: dict[int, list[int]] = defaultdict(list)  # by where the cut ends
    for cut in cuts:
        cut_starts[cut.stop].append(cut.start)
    best_sums = _best_sums(gains, cut_starts)
    count = _choose_count(best_sums[-1], wanted, most)
    return _trace_back(best_sums, cut_starts, count)


def _best_sums(gains: np.ndarray, cut_starts: dict[int, list[int]]) -> np.ndarray:
    """Return a table whose [n, k] is the best sum of gains with k of the first n words kept.

    It is minus infinity where the cuts allow no such choice.
    """
    size = len(gains)
    best_sums = np.full((size + 1, size + 1), -np.inf)
    best_sums[0, 0] = 0
    for end in range(1, size + 1):
        best_sums[end, 1:] = best_sums[end - 1, :-1] + gains[end - 1]  # keep the last word,
        for start in cut_starts[end]:  # or delete a run that ends with it
            best_sums[end] = np.maximum(best_sums[end], best_sums[start])
    return best_sums


def _choose_count(sum_by_count: np.ndarray, wanted: int | None, most: int | None) -> int:
    """Decide how many words to keep, given the best sum of gains for each number of them."""
    possible = [count for count in range(1, len(sum_by_count)) if sum_by_count[count] > -np.inf]
    allowed = [count for count in possible if not most or count <= most]
    if not allowed:
        return possible[0]
    if wanted:
        distance = min(abs(count - wanted) for count in allowed)
        allowed = [count for count in allowed if abs(count - wanted) == distance]
    return max(allowed, key=lambda count: sum_by_count[count])


def _trace_back(best_sums: np.ndarray, cut_starts: dict[int, list[int]], count: int) -> np.ndarray:
    """Walk back from the last word, and recover the `count` words that gave the best sum."""
    end = len(best_sums) - 1
    keep = np.zeros(end, bool)
    while end > 0:
        best_sum = best_sums[end, count]
        starts = [start for start in cut_starts[end] if best_sums[start, count] == best_sum]
        if starts:
            end = starts[0]
        else:
            end -= 1
            count -= 1
            keep[end] = True
    return keep
