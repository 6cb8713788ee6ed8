"""Turning a sentence and its compression into a label for each token."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gazenlp.text.sentences import straighten


class _Alignment(NamedTuple):
    """Where some tokens of the compression stand in the source. The smaller of two is better."""

    stretches: int  # how many unbroken runs the places form
    places: tuple[int, ...]


def align(source: Sequence[str], compression: Sequence[str]) -> list[int]:
    """Return a 1 for each token of `source` that `compression` keeps, and a 0 for the others.

    Case is ignored. Where a repeated word allows several labellings, this takes the one with the
    fewest unbroken stretches of kept tokens, and of those the leftmost.

    Raises:
        ValueError: The compression cannot be made by deleting tokens of the source.
    """
    places_of_word = defaultdict(list)
    for place, token in enumerate(source):
        places_of_word[straighten(token).lower()].append(place)

    # The empty alignment ends at -2, so that a first token at place 0 starts a stretch too.
    best_by_last_place = {-2: _Alignment(0, ())}
    for token in compression:
        places = places_of_word[straighten(token).lower()]
        best_by_last_place = _extend(best_by_last_place, places)
        if not best_by_last_place:
            raise ValueError(f"the compression is no subsequence of its source, from {token!r} on")
    kept = set(min(best_by_last_place.values()).places)
    return [int(place in kept) for place in range(len(source))]


def _extend(best_by_last_place: dict[int, _Alignment], places: list[int]) -> dict[int, _Alignment]:
    """Add one token to the best alignments so far, at each of the rising `places` that it fits."""
    extended = {}
    last_places_ahead = list(reversed(best_by_last_place))
    best_behind = None  # the best alignment that ends before the current place
    for place in places:
        while last_places_ahead and last_places_ahead[-1] < place:
            passed = best_by_last_place[last_places_ahead.pop()]
            if best_behind is None or passed < best_behind:
                best_behind = passed
        if best_behind is None:
            continue
        best = _Alignment(best_behind.stretches + 1, best_behind.places)  # start a new stretch,
        if place - 1 in best_by_last_place:  # or go on with one
            best = min(best, best_by_last_place[place - 1])
        extended[place] = _Alignment(best.stretches, (*best.places, place))
    return extended
