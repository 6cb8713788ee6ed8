"""Training text that has lost its case, numbers and rare words, as in a copy of Google's corpus.

Other splits keep their own tokens, so that they are scored as ever. They take the training
text's form only to be compared with it, and to look up their word vectors.
"""

import re
from collections.abc import Iterable

from gazenlp.corpora.compression import RARE
from gazenlp.text.vectors import LookUp, Row, Vectors

NUMBER = "##"


class NormalForm:
    """Called with tokens, spells them as the training rows would."""

    def __init__(self, train: Iterable[Row]) -> None:
        self.vocabulary = {token for row in train for token in row["tokens"]}

    def __call__(self, tokens: Iterable[str]) -> list[str]:
        plain = (NUMBER if re.search(r"\d", token) else token.lower() for token in tokens)
        return [token if token in self.vocabulary else RARE for token in plain]

    def before(self, look_up: LookUp) -> LookUp:
        """A look-up that gives each token the vector of its normal form."""

        def normalised(tokens: list[str]) -> Vectors:
            forms = self(tokens)
            vectors = look_up(sorted(set(forms)))
            return Vectors(tokens, vectors[forms], vectors.origin)

        return normalised
