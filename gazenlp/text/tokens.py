"""A user's own tokens, and the words that a reader would see in their place."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from gazenlp.lines import clean
from gazenlp.text.sentences import MAX_WORD, split_words

Values = dict[str, np.ndarray]  # for each measure, the values of all sentences in a row

_TREEBANK = {"``": "“", "`": "‘", "''": "”", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
_SIDES = re.compile(
    r"""(?P<quote>["'])
    | (?P<left>[.,;:!?%…)\]}”’»"']+ | n['’]t | ['’](?:s|re|ve|ll|d|m))
    | (?P<right>[(\[{“‘«$£€#]+)
    | (?P<hyphen>[-/])""",
    re.VERBOSE | re.IGNORECASE,
)


def spelt(token: str) -> list[str]:
    """What stands between white space in a token, with the Penn Treebank's escapes undone."""
    return [_TREEBANK.get(part.upper(), part[:MAX_WORD]) for part in split_words(clean(token))]


@lru_cache(maxsize=2**16)
def _parts(token: str) -> list[tuple[str, str | None]]:
    """Each with the side on which it joins a word."""
    return [(part, (found := _SIDES.fullmatch(part)) and found.lastgroup) for part in spelt(token)]


def displayed(
    tokens: Sequence[str], joining: str = "-/"
) -> tuple[list[str], list[tuple[int, int, int]]]:
    """The words; and for each part of a token, the token's number, its word's, and its length."""
    parts = [(number, *part) for number, token in enumerate(tokens) for part in _parts(token)]
    words: list[str] = []
    owners, joins, opened = [], False, set[str]()
    for place, (number, part, side) in enumerate(parts):
        if side == "quote":
            # What stands before each later mark of its kind:
            before = [last[1] for last, mark in pairwise(parts[place:]) if mark[1] == part]
            paired = len(before) % 2 and not before[0].endswith("s")  # as in: known as ' red '
            possessive = part == "'" and words and words[-1].endswith("s") and not paired
            opens = not words or (before and part not in opened and not possessive)
            side, opened = ("right", opened | {part}) if opens else ("left", opened - {part})
        elif side == "hyphen":  # a dash, unless the sentence has plainly been through a tokenizer
            side = "both" if part in joining and any(p[2] == "left" for p in parts) else None
        if words and (joins or side in ("left", "both")):
            words[-1] += part
        else:
            words.append(part)
        joins = side in ("right", "both")
        owners.append((number, len(words) - 1, len(part)))
    return words, owners


def token_values(
    sentences: Sequence[Sequence[str]],
    names: Sequence[str],
    predict: Callable[[list[list[str]]], Values],
) -> Values:
    """Share out by characters what `predict` says of the words. `p_fix` stays the whole word's."""
    shown, owners, tokens, words = [], [], 0, 0
    for sentence in sentences:
        own, parts = displayed(sentence)
        owners += [(tokens + token, words + word, length) for token, word, length in parts]
        tokens, words = tokens + len(sentence), words + len(own)
        shown += [own] if own else []
    results = {name: np.zeros(tokens) for name in names}
    if shown:
        token, word, length = np.array(owners).T
        share = length / np.bincount(word, length)[word]
        for name, values in predict(shown).items():
            if name == "p_fix":
                np.maximum.at(results[name], token, values[word].astype(float))
            else:
                results[name] = np.bincount(token, values[word] * share, tokens)
    return results
