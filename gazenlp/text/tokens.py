"""A user's own tokens, and the words that a reader would see in their place.

A reader sees `didn't,` where a tokenizer gives `did`, `n't` and `,`. A token may also hold white
space, as `New York` does. A *part* is what stands between white space in a token.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gazenlp.lines import clean
from gazenlp.text.features import word_length
from gazenlp.text.sentences import MAX_WORD, split_words

Values = dict[str, np.ndarray]  # for each measure, the values of all sentences one after another

_TREEBANK = {"``": "“", "`": "‘", "''": "”", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
# On which side a mark joins its neighbour. For a quote or a hyphen, `displayed` must decide.
_SIDES = re.compile(
    r"""(?P<quote>["'])  # it may open or close a quotation
    | (?P<left>[.,;:!?%…)\]}”’»"']+ | n['’]t | ['’](?:s|re|ve|ll|d|m))  # joins the word before
    | (?P<right>[(\[{“‘«$£€#]+)  # joins the word after
    | (?P<hyphen>[-/])  # joins both, unless it is a dash""",
    re.VERBOSE | re.IGNORECASE,
)


class Placement(NamedTuple):
    """The token that a part comes from, and the displayed word that it goes into."""

    token_number: int
    word_number: int
    length: int  # of the part, in characters


class _Part(NamedTuple):
    text: str
    side: str | None  # the group of _SIDES that it matches; None for an ordinary word
    length: int


def split_token(token: str) -> list[str]:
    """Split a token at white space, and undo the Penn Treebank's escapes such as -LRB-."""
    return [_TREEBANK.get(part.upper(), part[:MAX_WORD]) for part in split_words(clean(token))]


@lru_cache(maxsize=2**16)
def _parts_of(token: str) -> list[_Part]:
    parts = []
    for text in split_token(token):
        match = _SIDES.fullmatch(text)
        side = match.lastgroup if match else None
        parts.append(_Part(text, side, word_length(text)))
    return parts


def displayed(tokens: Sequence[str], joining: str = "-/") -> tuple[list[str], list[Placement]]:
    """Join a sentence's tokens into the words that a reader would see.

    Args:
        tokens: The sentence's tokens.
        joining: The marks that join both of their neighbours, as in `well - known`. They do so
            only in a sentence that has other detached punctuation, and are dashes in any other.

    Returns:
        The words, and the placement of each part of each token.
    """
    parts = [part for token in tokens for part in _parts_of(token)]
    token_of_part = [number for number, token in enumerate(tokens) for _ in _parts_of(token)]
    words: list[str] = []
    placements = []
    open_quotes: set[str] = set()
    previous_joins_right = False
    for index, (text, side, length) in enumerate(parts):
        if side == "quote":
            if _opens_quotation(parts[index:], words, open_quotes):
                side = "right"
                open_quotes.add(text)
            else:
                side = "left"
                open_quotes.discard(text)
        elif side == "hyphen":
            was_tokenized = any(part.side == "left" for part in parts)
            side = "both" if was_tokenized and text in joining else None

        if words and (previous_joins_right or side in ("left", "both")):
            words[-1] += text
        else:
            words.append(text)
        previous_joins_right = side in ("right", "both")
        placements.append(Placement(token_of_part[index], len(words) - 1, length))
    return words, placements


def _opens_quotation(parts: list[_Part], words_before: list[str], open_quotes: set[str]) -> bool:
    """Tell whether the straight quotation mark with which `parts` starts opens a quotation."""
    mark = parts[0].text
    if not words_before:
        return True
    # For each later mark of the same kind, this has the text that stands before it.
    texts_before_marks = [before.text for before, part in pairwise(parts) if part.text == mark]
    if mark in open_quotes or not texts_before_marks:
        return False
    may_be_possessive = mark == "'" and words_before[-1].endswith("s")  # as in: the boys ' toys
    if not may_be_possessive:
        return True
    # After an s, it opens a quotation only if a later mark must close one: known as ' red '
    later_mark_is_unpaired = len(texts_before_marks) % 2 == 1
    next_may_be_possessive = texts_before_marks[0].endswith("s")
    return later_mark_is_unpaired and not next_may_be_possessive


def token_values(
    sentences: Sequence[Sequence[str]],
    names: Sequence[str],
    predict: Callable[[list[list[str]]], Values],
) -> Values:
    """Predict measures for the displayed words, and share them among the words' tokens.

    A token's share of a word goes by its characters. `p_fix` is a probability and is not shared:
    each token has its word's.

    Args:
        sentences: The tokens of each sentence.
        names: The measures to return.
        predict: A function from sentences of displayed words to those measures.
    """
    displayed_sentences = []
    placements = []  # with tokens and words numbered across all sentences
    token_count = 0
    word_count = 0
    for tokens in sentences:
        words, sentence_placements = displayed(tokens)
        for token, word, length in sentence_placements:
            placements.append((token_count + token, word_count + word, length))
        token_count += len(tokens)
        word_count += len(words)
        if words:
            displayed_sentences.append(words)

    values = {name: np.zeros(token_count) for name in names}
    if not displayed_sentences:
        return values
    token_of_part, word_of_part, part_lengths = np.array(placements).T
    word_lengths = np.bincount(word_of_part, part_lengths)
    shares = part_lengths / word_lengths[word_of_part]
    for name, word_values in predict(displayed_sentences).items():
        part_values = word_values[word_of_part]
        if name == "p_fix":
            np.maximum.at(values[name], token_of_part, part_values.astype(float))
        else:
            values[name] = np.bincount(token_of_part, part_values * shares, token_count)
    return values
