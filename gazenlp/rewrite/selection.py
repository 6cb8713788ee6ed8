"""Choosing the best-scoring words under constraints, as an integer linear program."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array


def best_words(
    gains: np.ndarray, needs: Sequence[tuple[int, int]], wanted: int | None, most: int | None
) -> np.ndarray | None:
    """Which to keep for the largest sum of `gains`, or None if no choice is allowed.

    At least one word stays, and at `most` so many. Of each pair in `needs`, the first stays only
    with the second. The count comes as near to `wanted` as those allow.
    """
    size, pairs = len(gains), np.array(needs, int).reshape(-1, 2)
    # The variables are the words, and how many too few and too many there are.
    rows = np.arange(len(pairs)).repeat(2)
    needing = coo_array(([1, -1] * len(pairs), (rows, pairs.ravel())), (len(pairs), size + 2))
    constraints = [
        LinearConstraint(needing, ub=0),
        LinearConstraint([1] * size + [0, 0], 1, most or size),
        LinearConstraint([1] * size + [1, -1], wanted or 0, wanted or size),
    ]
    miss = 1 + np.abs(gains).sum()
    found = milp(
        np.append(-gains, [miss, miss]),
        integrality=[1] * size + [0, 0],
        bounds=Bounds(0, [1] * size + [size, size]),
        constraints=constraints,
        options={"mip_rel_gap": 0},
    )
    return found.x[:size] > 0.5 if found.success else None
