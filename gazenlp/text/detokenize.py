"""From tokens back to text that reads normally."""

import re
from collections.abc import Sequence

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}/…]+|n't|'(?:s|re|ve|ll|d|m)", re.IGNORECASE)
_JOINS_RIGHT = frozenset("([{$£€#/")


def detokenize(tokens: Sequence[str]) -> str:
    """Join tokens whose spacing is not known."""
    text, joined = "", True
    open_quotes: set[str] = set()
    for place, token in enumerate(tokens):
        left, right = bool(_JOINS_LEFT.fullmatch(token)), token in _JOINS_RIGHT
        if token in ("'", '"'):
            right = token not in open_quotes and token in tokens[place + 1 :]
            left = not right
            open_quotes = open_quotes | {token} if right else open_quotes - {token}
        text += token if joined or left else f" {token}"
        joined = right
    return text


def capitalize(text: str) -> str:
    """Raise the first letter, unless its word is already spelt with a capital, like iPhone."""
    return re.sub(r"^(\W*)([a-z])(?=[^\sA-Z]*(?:\s|$))", lambda m: m[1] + m[2].upper(), text)
