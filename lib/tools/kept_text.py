"""From a label for each token back to text that reads normally, as it was typed."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..data.detokenize import capitalize
from ..data.text import straighten, tokens_of

_SIGNS = r"(?<![\w.-])[<>≤≥~≈]?[-+−–±]?[$£€¥]?[-−]?\.?(?=\d)(?<!--)"  # they belong to a number
_CORE = re.compile(rf"(?:{_SIGNS}|[$£€#@°]?)\w(?:\S*\w)?[%°]?")  # a word without its punctuation
_CLOSING = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'"}
_FULL_STOP = re.compile(r"[.!?…]+(?=[\"')\]]*$)")
_STRANDED = re.compile(r"^[,;:\s]+|[,;:\s]+(?=[,;:.!?][\"'”’)]*$|[,;:] |$)")


def kept_text(words: Sequence[str], keep: Sequence[int]) -> str:
    """A word stays whole or goes, and a pair of marks likewise. With no word left, all stay."""
    text = " ".join(words)
    plain = straighten(text)
    spaces = np.array([character == " " for character in text])
    kept, in_word = np.zeros((2, len(text)), bool)
    kept[~spaces] = np.repeat(keep, [len(token) for token in tokens_of(words)])
    for span in (slice(*found.span()) for found in _CORE.finditer(plain)):
        kept[span], in_word[span] = kept[span].any(), True
    if not (kept & in_word).any():
        return text
    for start, end in _pairs(plain, in_word):
        kept[[start, end]] = (kept[start] or kept[end]) and (kept & in_word)[start:end].any()
    if stop := _FULL_STOP.search(plain):
        kept[slice(*stop.span())] = True

    output, space = "", ""
    for word in re.finditer(r"\S+", text):
        places = np.flatnonzero(kept[slice(*word.span())]) + word.start()
        core = np.flatnonzero(in_word[slice(*word.span())]) + word.start()
        if core.size and not kept[core[0]]:  # its marks hold on to the nearest word on their side
            opening, closing = places[places < core[0]], places[places > core[0]]
            output += "".join(text[n] for n in closing)
            if opening.size:
                output, space = output + space + "".join(text[n] for n in opening), ""
        elif places.size:
            output, space = output + space + "".join(text[n] for n in places), " "
    return capitalize(output if kept[~spaces].all() else _STRANDED.sub("", output))


def _pairs(plain: str, in_word: np.ndarray) -> list[tuple[int, int]]:
    """The places of brackets and quotation marks that belong together."""
    pairs: list[tuple[int, int]] = []
    unclosed: list[int] = []
    for place in np.flatnonzero(~in_word).tolist():
        if unclosed and plain[place] == _CLOSING[plain[unclosed[-1]]]:
            pairs.append((unclosed.pop(), place))
        elif plain[place] in _CLOSING and not (place and in_word[place - 1]):
            unclosed.append(place)
    return pairs
