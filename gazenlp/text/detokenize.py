"""From tokens back to text that reads normally."""

import re
from collections.abc import Sequence

from gazenlp.text.tokens import displayed


def detokenize(tokens: Sequence[str]) -> str:
    """Join tokens like those of `tokenize`, among which a lone hyphen is a dash."""
    return " ".join(displayed(tokens, joining="/")[0])


def capitalize(text: str) -> str:
    """Raise the first letter, unless its word is already spelt with a capital, like iPhone."""
    return re.sub(r"^(\W*)([a-z])(?=[^\sA-Z]*(?:\s|$))", lambda m: m[1] + m[2].upper(), text)
