"""From the gaze table to one row for each sentence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from ..data.datasets import Row
from ..data.text import check_limits, split_sentences, tokenize, tokens_of
from .gaze_formats import read_gaze
from .settings import Origin
from .sources import Found

_IN_PART = "readings of a sentence with a word of unknown time (they count only in the mean)"


@lru_cache(maxsize=2**18)
def _token_shares(word: str) -> tuple[float, ...]:
    lengths = [len(token) for token in tokenize(word)]
    return tuple(length / sum(lengths) for length in lengths)


def timed_tokens(words: Sequence[str], ms: Sequence[float]) -> Row:
    """The one mapping from words to tokens: a word's time is shared out by characters."""
    pairs = zip(words, ms, strict=True)
    token_ms = [int(time * share + 0.5) for word, time in pairs for share in _token_shares(word)]
    return {"tokens": tokens_of(words), "token_ms": token_ms}


def word_sums(words: Sequence[str], token_values: Sequence[float] | np.ndarray) -> np.ndarray:
    """And back: each word gets the sum over its tokens."""
    counts = [len(tokenize(word)) for word in words]
    return np.bincount(np.repeat(np.arange(len(words)), counts), token_values)


def _reading_order(text: str) -> list[int | str]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]


def gaze_rows(found: Found, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    """Each sentence: its words, the readers' mean total time `ms`, and each reader's measures."""
    gaze = read_gaze(found, origin, left_out)
    empty = gaze["word"] == ""
    left_out["rows without a word"] += int(empty.sum())
    texts = dict(iter(gaze[~empty].groupby("text")))
    for text in sorted(texts, key=_reading_order):
        table = texts[text]
        times = table.pivot(index="position", columns="reader", values=["total", "first_pass"])
        total, first_pass = times["total"], times["first_pass"]
        words = table.groupby("position")["word"].first().tolist()
        means = total.mean(axis=1).round(1).tolist()
        end = 0
        for sentence in split_sentences(words):
            check_limits(sentence, f"{found.files[0]}, text {text}", None)
            start, end = end, end + len(sentence)
            ms = means[start:end]
            if not sum(ms) >= 1:  # also where it is NaN
                left_out["sentences never fixated, or with a word of unknown time"] += 1
                continue
            whole = _by_reader(total, start, end)
            left_out[_IN_PART] += total.shape[1] - len(whole)
            yield {
                "document": text,
                "words": sentence,
                "ms": ms,
                **timed_tokens(sentence, ms),
                "total": whole,
                "first_pass": _by_reader(first_pass, start, end),
            }


def _by_reader(times: pd.DataFrame, start: int, end: int) -> dict[str, list[float]]:
    """Of the readers whose time is known for every word."""
    columns = zip(times.columns, times.to_numpy()[start:end].T, strict=True)
    return {reader: ms.tolist() for reader, ms in columns if not np.isnan(ms).any()}


def add_tags(rows: list[Row]) -> None:
    """Give each word the universal part of speech of its first token that is not punctuation."""
    from spacy.tokens import Doc

    from .vectors import spacy_model

    tagger = spacy_model(("tok2vec", "tagger", "attribute_ruler"))
    documents = tagger.pipe(Doc(tagger.vocab, words=row["tokens"]) for row in rows)
    for row, document in zip(rows, documents, strict=True):
        tags = (token.pos_ for token in document)
        by_word = [[next(tags) for _ in tokenize(word)] for word in row["words"]]
        row["tags"] = [next((t for t in word if t != "PUNCT"), "PUNCT") for word in by_word]
