"""From the gaze table to one row for each sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from gazenlp.text.sentences import check_limits, split_sentences, tokenize, tokens_of
from gazenlp.text.vectors import Row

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


def sentence_rows(gaze: pd.DataFrame, file: object, left_out: Counter[str]) -> Iterator[Row]:
    """Each sentence: its words, the readers' mean total time `ms`, and each reader's measures."""
    empty = gaze["word"] == ""
    left_out["rows without a word"] += int(empty.sum())
    gaze = gaze[~empty]
    texts = gaze.groupby("text").indices
    reader, position, word, *measures = (
        gaze[column].to_numpy() for column in ("reader", "position", "word", "total", "first_pass")
    )
    for text in sorted(texts, key=_reading_order):
        rows = texts[text]
        _, first, places = np.unique(position[rows], return_index=True, return_inverse=True)
        columns, readers = pd.factorize(reader[rows], sort=True)
        total, first_pass = times = np.full((2, len(readers), len(first)), np.nan)
        times[:, columns, places] = [measure[rows] for measure in measures]
        means = pd.DataFrame(total.T).mean(axis=1).round(1).tolist()
        end = 0
        for sentence in split_sentences(word[rows[first]].tolist()):
            check_limits(sentence, f"{file}, text {text}", None)
            start, end = end, end + len(sentence)
            ms = means[start:end]
            if not sum(ms) >= 1:  # also where it is NaN
                left_out["sentences never fixated, or with a word of unknown time"] += 1
                continue
            whole = _by_reader(readers, total[:, start:end])
            left_out[_IN_PART] += len(readers) - len(whole)
            yield {
                "document": text,
                "words": sentence,
                "ms": ms,
                **timed_tokens(sentence, ms),
                "total": whole,
                "first_pass": _by_reader(readers, first_pass[:, start:end]),
            }


def _by_reader(readers: np.ndarray, times: np.ndarray) -> dict[str, list[float]]:
    """Of the readers whose time is known for every word."""
    known = ~np.isnan(times).any(axis=1)
    return dict(zip(readers[known], times[known].tolist(), strict=True))


def add_tags(rows: list[Row]) -> None:
    """Give each word the universal part of speech of its first token that is not punctuation."""
    from spacy.tokens import Doc

    from gazenlp.corpora.vectors import spacy_model

    tagger = spacy_model(("tok2vec", "tagger", "attribute_ruler"))
    documents = tagger.pipe(Doc(tagger.vocab, words=row["tokens"]) for row in rows)
    for row, document in zip(rows, documents, strict=True):
        tags = (token.pos_ for token in document)
        by_word = [[next(tags) for _ in tokenize(word)] for word in row["words"]]
        row["tags"] = [next((t for t in word if t != "PUNCT"), "PUNCT") for word in by_word]
