"""The dynamic programme that chooses words agrees with trying every choice."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gazenlp.rewrite.selection import best_words

SIZE = 7  # words
WORD_COUNTS = st.none() | st.integers(1, SIZE)


def every_choice(cuts):
    """Yield which words stay, for each set of cuts that do not overlap and that leave a word."""
    for is_made in product([False, True], repeat=len(cuts)):
        deleted = [word for cut, made in zip(cuts, is_made, strict=True) if made for word in cut]
        if len(set(deleted)) == len(deleted) < SIZE:
            yield ~np.isin(range(SIZE), deleted)


@given(seed=st.integers(0, 2**32), wanted=WORD_COUNTS, most=WORD_COUNTS)
def test_the_choice_is_the_best_that_the_cuts_allow(seed, wanted, most):
    random = np.random.default_rng(seed)
    gains = random.normal(size=SIZE)
    cuts = [range(*sorted(random.choice(SIZE + 1, 2, replace=False))) for _ in range(4)]

    def loss(keep):
        excess = max(keep.sum() - most, 0) if most else 0
        distance = abs(keep.sum() - wanted) if wanted else 0
        return excess, distance, -gains @ keep

    expected = min(every_choice(cuts), key=loss)
    assert best_words(gains, cuts, wanted, most).tolist() == expected.tolist()
