"""A user's own tokens, and the words that a reader would see in their place."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.lines import clean
from gazenlp.text.sentences import MAX_WORD, check_limits, split_sentences, split_words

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


def displayed(tokens: Sequence[str]) -> tuple[list[str], list[tuple[int, int, int]]]:
    """The words; and for each part of a token, the token's number, its word's, and its length."""
    parts = [(number, *part) for number, token in enumerate(tokens) for part in _parts(token)]
    words: list[str] = []
    owners, joins, opened = [], False, set[str]()
    for place, (number, part, side) in enumerate(parts):
        if side == "quote":
            again = any(later == part for _, later, _ in parts[place + 1 :])
            possessive = part == "'" and words and words[-1].endswith("s")
            opens = not words or (again and part not in opened and not possessive)
            side, opened = ("right", opened | {part}) if opens else ("left", opened - {part})
        elif side == "hyphen":  # a dash, unless the sentence has plainly been through a tokenizer
            side = "both" if any(other == "left" for *_, other in parts) else None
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


def token_lists(given: Iterable[Any], lines: bool = False) -> list[list[str]]:
    """Each item is a sentence: a string, or its tokens. Strings without spaces are one sentence."""
    if isinstance(given, bytes | dict | set) or not isinstance(given, Iterable):
        kinds = "a string, a Path, a list of sentences or of token lists, or a DataFrame"
        raise InputError(f"the text must be {kinds}, not {type(given).__name__}")
    items = list(given)
    if items and not lines and all(isinstance(i, str) and len(i.split()) < 2 for i in items):
        items = [items]
    sentences = []
    for number, item in enumerate(items):
        if isinstance(item, str):
            item = split_words(clean(item))
        tokens = list(item) if isinstance(item, Iterable) else [item]
        for token in tokens:
            if not isinstance(token, str):
                raise InputError.at(f"sentence {number}", None, f"{token!r} is not a string")
        check_limits(tokens, f"sentence {number}", None)
        sentences.append(tokens)
    return sentences


def frame_sentences(frame: pd.DataFrame) -> tuple[list[list[str]], np.ndarray]:
    """The sentences of a table with a row for each token, and the row of each of their tokens."""
    name = "the word table"
    column = next((column for column in ("word", "token") if column in frame), None)
    if column is None:
        raise InputError.at(name, None, "no column word; for whole sentences, give their column")
    frame = frame.reset_index(drop=True)
    if (missing := frame[column].isna()).any():
        cause = "the word is missing; pandas keeps NA and null as words with keep_default_na=False"
        raise InputError.at(name, missing.argmax() + 1, cause)
    keys = [key for key in ("reader", "text", "sentence") if key in frame]
    group = frame.groupby(keys or frame.index * 0, sort=False, dropna=False).ngroup().to_numpy()
    position = pd.to_numeric(frame.get("position", frame.index), errors="coerce")
    rows = np.lexsort((np.asarray(position, float), group))
    words = frame[column].astype(str).to_numpy(object)[rows]
    sentences = [part.tolist() for part in np.split(words, np.bincount(group).cumsum())[:-1]]
    if "sentence" not in frame:
        sentences = [sentence for text in sentences for sentence in split_sentences(text)]
    return token_lists(sentences), rows
