"""Turns a gaze table, with a row for each reader and word, into a row for each sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from gazenlp.text.sentences import check_limits, split_sentences, tokenize, tokens_of
from gazenlp.text.vectors import Row

# One of the reasons under which a corpus's manifest counts what was left out.
INCOMPLETE = "sentences of a trial in which a word has no time (the other words count in the mean)"


def sentence_rows(gaze: pd.DataFrame, file: object, left_out: Counter[str]) -> Iterator[Row]:
    """Yield a row for each sentence of a gaze table, with the texts sorted by their ids.

    A row has its text's id as `document`; its `words` and their mean total times `ms`; its
    `tokens` and their `token_ms`; and each reader's times under `total` and `first_pass`. `file` is
    named in errors, and `left_out` gets a count of what is left out.
    """
    left_out["rows without a word"] += int((gaze["word"] == "").sum())
    sentences = list(gaze_sentences(gaze, ["total", "first_pass"]))
    sentences.sort(key=lambda pair: _natural_order(pair[0]["document"]))
    for sentence, times in sentences:
        text_id = sentence["document"]
        words = sentence["words"]
        check_limits(words, f"{file}, text {text_id}", None)
        mean_ms = times["total"].mean().round(1).tolist()
        is_timed = sum(mean_ms) >= 1  # at least 1 ms in all; false if any time is NaN
        if not is_timed:
            left_out["sentences never fixated, or with a word of unknown time"] += 1
            continue
        readers_times = {measure: by_reader(table) for measure, table in times.items()}
        left_out[INCOMPLETE] += len(times["total"]) - len(readers_times["total"])
        row = {"document": text_id, "words": words, "ms": mean_ms}
        yield row | timed_tokens(words, mean_ms) | readers_times


def _natural_order(text_id: str) -> list[int | str]:
    """Return a key by which `text2` sorts before `text10`."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", text_id)]


def gaze_sentences(
    gaze: pd.DataFrame, measures: Sequence[str]
) -> Iterator[tuple[Row, dict[str, pd.DataFrame]]]:
    """Split each text of a gaze table into sentences, and yield each with its measures.

    A sentence has its `document`, `positions` and `words`. Each of the `measures` is a table with a
    row for each reader and a column for each word, and is NaN where it is not known.
    """
    for text_id, rows in gaze[gaze["word"] != ""].groupby("text"):
        positions, first_rows, word_of_row = np.unique(
            rows["position"], return_index=True, return_inverse=True
        )
        reader_of_row, readers = pd.factorize(rows["reader"].astype(str), sort=True)
        values = np.full((len(measures), len(readers), len(positions)), np.nan)
        values[:, reader_of_row, word_of_row] = rows[measures].to_numpy(float).T

        start = 0
        for words in split_sentences(rows["word"].iloc[first_rows].tolist()):
            span = slice(start, start + len(words))
            sentence = {"document": text_id, "positions": positions[span].tolist(), "words": words}
            tables = {
                measure: pd.DataFrame(values[number, :, span], index=readers)
                for number, measure in enumerate(measures)
            }
            yield sentence, tables
            start += len(words)


def by_reader(values: pd.DataFrame) -> dict[str, list[float]]:
    """Turn a table of readers by words into a list for each reader who has no missing value."""
    rows = zip(values.index, values.to_numpy(), strict=True)
    return {reader: row.tolist() for reader, row in rows if not np.isnan(row).any()}


def timed_tokens(words: Sequence[str], ms: Sequence[float]) -> Row:
    """Split timed words into `tokens`, and share out each word's time by length as `token_ms`."""
    token_ms = []
    for word, word_ms in zip(words, ms, strict=True):
        token_ms += [int(word_ms * share + 0.5) for share in _token_shares(word)]
    return {"tokens": tokens_of(words), "token_ms": token_ms}


@lru_cache(maxsize=2**18)
def _token_shares(word: str) -> tuple[float, ...]:
    """Return each token's share of the word's characters."""
    lengths = [len(token) for token in tokenize(word)]
    return tuple(length / sum(lengths) for length in lengths)


def word_sums(words: Sequence[str], token_values: Sequence[float] | np.ndarray) -> np.ndarray:
    """Take a value for each token of these words, and return the sum for each word."""
    token_counts = [len(tokenize(word)) for word in words]
    word_of_token = np.arange(len(words)).repeat(token_counts)
    return np.bincount(word_of_token, token_values)


def add_tags(rows: list[Row]) -> None:
    """Add `tags` to each sentence's row: the universal part of speech of each of its words.

    A word gets the tag of its first token that is not punctuation.
    """
    from spacy.tokens import Doc

    from gazenlp.corpora.vectors import spacy_model

    tagger = spacy_model(("tok2vec", "tagger", "attribute_ruler"))
    documents = tagger.pipe(Doc(tagger.vocab, words=row["tokens"]) for row in rows)
    for row, document in zip(rows, documents, strict=True):
        token_tags = (token.pos_ for token in document)
        row["tags"] = []
        for word in row["words"]:
            tags_of_word = [next(token_tags) for _ in tokenize(word)]
            content_tags = [tag for tag in tags_of_word if tag != "PUNCT"]
            row["tags"].append(content_tags[0] if content_tags else "PUNCT")
