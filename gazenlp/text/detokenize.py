"""From tokens back to text that reads normally."""

import re
from collections.abc import Sequence

from gazenlp.text.tokens import displayed

_FIRST_LETTER = re.compile(
    r"""^(?P<punctuation>\W*)
    (?P<letter>[a-z])
    (?=[^\sA-Z]*(?:\s|$))  # the rest of the word has no capital""",
    re.VERBOSE,
)


def detokenize(tokens: Sequence[str]) -> str:
    """Join tokens like those of `tokenize` into a text. A lone hyphen among them is a dash."""
    words, _ = displayed(tokens, joining="/")  # only a slash joins both of its neighbours
    return " ".join(words)


def capitalize(text: str) -> str:
    """Make the text's first letter a capital, unless its word already has one, as iPhone does."""
    return _FIRST_LETTER.sub(lambda match: match["punctuation"] + match["letter"].upper(), text)
