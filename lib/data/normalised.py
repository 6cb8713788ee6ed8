"""Training text that has lost its case, numbers and rare words, as in a copy of Google's corpus.

The other splits keep their own tokens, so that they are scored as usual. They are put into the
training text's *normal form* only to be compared with it, and to look up their word vectors.
"""

import re
from collections.abc import Iterable

from gazenlp.corpora.compression import RARE
from gazenlp.text.vectors import LookUp, Row, Vectors

NUMBER = "##"  # how normalised text writes any token with a digit


class NormalForm:
    """The way in which some normalised training rows spell their tokens."""

    def __init__(self, train: Iterable[Row]) -> None:
        self.vocabulary = {token for row in train for token in row["tokens"]}

    def __call__(self, tokens: Iterable[str]) -> list[str]:
        """Return the tokens as the training rows would spell them."""
        spellings = [NUMBER if re.search(r"\d", token) else token.lower() for token in tokens]
        return [spelling if spelling in self.vocabulary else RARE for spelling in spellings]

    def before(self, look_up: LookUp) -> LookUp:
        """Return a look-up that gives each token the vector of its normal form."""

        def normalised_look_up(tokens: list[str]) -> Vectors:
            forms = self(tokens)
            vectors = look_up(sorted(set(forms)))
            return Vectors(tokens, vectors[forms], vectors.origin)

        return normalised_look_up
