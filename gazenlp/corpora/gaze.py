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


def gaze_sentences(
    gaze: pd.DataFrame, measures: Sequence[str]
) -> Iterator[tuple[Row, dict[str, pd.DataFrame]]]:
    """Each sentence, and each measure of it as a table of its readers by its words."""
    for text, rows in gaze[gaze["word"] != ""].groupby("text"):
        positions, firsts, places = np.unique(rows["position"], True, True)
        numbers, readers = pd.factorize(rows["reader"].astype(str), sort=True)
        values = np.full((len(measures), len(readers), len(positions)), np.nan)
        values[:, numbers, places] = rows[measures].to_numpy(float).T
        end = 0
        for words in split_sentences(rows["word"].iloc[firsts].tolist()):
            own, end = slice(end, end + len(words)), end + len(words)
            sentence = {"document": text, "positions": positions[own].tolist(), "words": words}
            tables = (pd.DataFrame(each[:, own], readers) for each in values)
            yield sentence, dict(zip(measures, tables, strict=True))


def by_reader(values: pd.DataFrame) -> dict[str, list[float]]:
    """Of the readers whose value is known for every word."""
    rows = zip(values.index, values.to_numpy(), strict=True)
    return {reader: row.tolist() for reader, row in rows if not np.isnan(row).any()}


def sentence_rows(gaze: pd.DataFrame, file: object, left_out: Counter[str]) -> Iterator[Row]:
    """Each sentence: its words, the readers' mean total time `ms`, and each reader's measures."""
    left_out["rows without a word"] += int((gaze["word"] == "").sum())
    sentences = gaze_sentences(gaze, ["total", "first_pass"])
    for sentence, values in sorted(sentences, key=lambda pair: _reading_order(pair[0]["document"])):
        text, words = sentence["document"], sentence["words"]
        check_limits(words, f"{file}, text {text}", None)
        ms = values["total"].mean().round(1).tolist()
        if not sum(ms) >= 1:  # also where it is NaN
            left_out["sentences never fixated, or with a word of unknown time"] += 1
            continue
        each = {name: by_reader(table) for name, table in values.items()}
        left_out[_IN_PART] += len(values["total"]) - len(each["total"])
        yield {"document": text, "words": words, "ms": ms, **timed_tokens(words, ms), **each}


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
