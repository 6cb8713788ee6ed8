"""From tokens back to text that reads normally."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lib.text import tokenize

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


def kept_text(words: Sequence[str], keep: Sequence[int]) -> str:
    """The text that is left of `words`, as it was typed, once some of their tokens are deleted."""
    labels = iter(keep)
    text, joined = "", True
    for word in words:
        start, pieces = 0, []
        for token in tokenize(word):
            pieces.append(word[start : start + len(token)] if next(labels) else "")
            start += len(token)
        if left := "".join(pieces):
            # Punctuation that has lost its word holds on to the nearest one on its side.
            stranded = left != word and not left[0].isalnum()
            text += left if joined or (stranded and not pieces[0]) else f" {left}"
            joined = stranded and bool(pieces[0]) and not any(map(str.isalnum, left))
    return capitalize(text.lstrip(",;: "))


def capitalize(text: str) -> str:
    """Raise the first letter, unless its word is already spelt with a capital, like iPhone."""
    return re.sub(r"^(\W*)([a-z])(?=[^\sA-Z]*(?:\s|$))", lambda m: m[1] + m[2].upper(), text)
