"""Compressing raw text: the model scores each word, and the grammar says which may go.

A word's *core* is the word without the punctuation around it. See `kept_text.Sentence`.
"""

from collections.abc import Iterable, Iterator
from html import escape
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.predict.batches import p_keep_and_attention
from gazenlp.rewrite.cuts import allow_only_true_cuts
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.rewriters import (
    Rewritten,
    chunks_with_examples,
    rewrite_nonblank,
    rewriter,
    warn_about,
)
from gazenlp.rewrite.selection import best_words
from gazenlp.tables.texts import AnyText, read_text
from gazenlp.text.sentences import tokens_of

MAX_SHOWN = 50  # sentences, in a notebook
THRESHOLD = 0.5  # the model alone would keep a word whose probability is above it


class Compression(NamedTuple):
    """One shortened sentence, with the decision on each word of its source."""

    text: str
    words: list[str]  # those of the source
    p_keep: np.ndarray  # the model's probability that each word is kept
    kept: np.ndarray  # whether each word is kept
    kept_characters: np.ndarray  # the same for each character, with one space between words


class Compressions(Rewritten):
    """The shortened sentences. A notebook shows them with the deleted words struck out."""

    scores: pd.DataFrame  # a row for each word: its ids, `word`, `p_keep` and `kept`
    _details: list[Compression]

    def _repr_html_(self) -> str:
        lines = [_struck_out(compression) for compression in self._details[:MAX_SHOWN]]
        if len(self._details) > MAX_SHOWN:
            lines.append(f"… and {len(self._details) - MAX_SHOWN} more")
        body = "".join(f"<p>{line}</p>" for line in lines)
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'  # $ is no formula here


def _struck_out(compression: Compression) -> str:
    """Return the source sentence as HTML, with a line through each deleted word."""
    words = [
        escape(word) if kept else f'<del style="opacity:.6">{escape(word)}</del>'
        for word, kept in zip(compression.words, compression.kept, strict=True)
    ]
    return " ".join(words)


def compress(
    text: AnyText,
    *,
    model: str | Path | None = None,
    lines: bool = False,
    ratio: float | None = None,
    max_words: int | None = None,
    unconstrained: bool = False,
    backbone: str | Path | None = None,
) -> Compressions:
    """Shorten each sentence by deleting words, where it stays true without them.

    Args:
        text: Running text, a `Path`, a list of sentences or a word table, as for `saliency`.
        model: "large" for the shipped adapter on a pretrained backbone, or one's own checkpoint.
        lines: Take each line as one sentence. A blank line gives an empty string.
        ratio: Keep about this share of the words. By default, the model aims at a headline.
        max_words: Keep at most this many words, or warn that the sentence needs more.
        unconstrained: Follow the model alone, whatever becomes of the grammar and the meaning.
        backbone: A folder that holds the large model's backbone, so that nothing is downloaded.

    Returns:
        A list of strings. Its `scores` are a table of each word's probability of being kept.
    """
    source = read_text(text, lines=lines, blanks=True)
    details = list(compressions(source.sentences, model, ratio, max_words, unconstrained, backbone))
    sentences = [compression.words for compression in details]
    is_read_as_stream = not isinstance(source.sentences, list)
    if is_read_as_stream:
        # A blank line has no sentence number, unlike an empty item of a list.
        sentences = [words for words in sentences if words]
    scores = with_scores(source.rows(sentences), details)

    result = Compressions(source, [compression.text for compression in details])
    result.scores = source.ordered_like(text, scores)
    result._details = details
    return result


def with_scores(word_table: pd.DataFrame, details: list[Compression]) -> pd.DataFrame:
    """Add the columns `p_keep` and `kept` to a table that has a row for each word of `details`."""
    p_keep = [probability for compression in details for probability in compression.p_keep]
    kept = [int(is_kept) for compression in details for is_kept in compression.kept]
    return word_table.assign(p_keep=np.round(p_keep, 4), kept=kept)


def compressions(
    sentences: Iterable[list[str]],
    checkpoint: str | Path | None = None,
    ratio: float | None = None,
    max_words: int | None = None,
    unconstrained: bool = False,
    backbone: str | Path | None = None,
) -> Iterator[Compression]:
    """Yield a `Compression` for each list of words, as a stream. See `compress` for the options."""
    if ratio is not None and not (isinstance(ratio, Real) and 0 < ratio <= 1):
        raise InputError(f"ratio must be above 0 and at most 1, not {ratio!r}")
    if max_words is not None and not (isinstance(max_words, Integral) and max_words > 0):
        raise InputError(f"max_words must be a whole number from 1, not {max_words!r}")
    model, settings = rewriter("compression", checkpoint, backbone)

    def compress_all(nonblank_sentences: Iterable[list[str]]) -> Iterator[Compression]:
        for chunk, examples in chunks_with_examples(nonblank_sentences, model, settings):
            analysed = [Sentence(words) for words in chunk]
            if not unconstrained:
                allow_only_true_cuts(analysed)
            outputs = p_keep_and_attention(model, examples)
            for sentence, (token_p_keep, _) in zip(analysed, outputs, strict=True):
                yield shorten(sentence, token_p_keep, ratio, max_words)

    return rewrite_nonblank(compress_all, sentences, _blank_compression)


def _blank_compression(words: list[str]) -> Compression:
    """Return the result for a sentence that has no characters."""
    return Compression("", words, np.zeros(len(words)), np.zeros(len(words), bool), np.zeros(0))


def shorten(
    sentence: Sentence, token_p_keep: np.ndarray, ratio: float | None, max_words: int | None
) -> Compression:
    """Make the best of the sentence's `cuts`, given the probability that each token is kept."""
    p_keep = _word_probabilities(sentence, token_p_keep)
    with_core = sentence.words_with_core
    keep = np.zeros(len(sentence.words), bool)
    if with_core.size:
        keep[with_core] = _choose_words(sentence, p_keep[with_core], ratio, max_words)
    kept_characters = sentence.kept_characters(keep)

    # A word without a core, such as a dash, counts as kept if any of its characters is.
    kept = np.zeros(len(sentence.words), bool)
    kept[sentence.word_of_printed[kept_characters[sentence.printed]]] = True
    kept[with_core] = keep[with_core]
    text = sentence.kept_text(kept_characters)
    return Compression(text, sentence.words, p_keep, kept, kept_characters)


def _word_probabilities(sentence: Sentence, token_p_keep: np.ndarray) -> np.ndarray:
    """Give each word the mean probability of its core's characters, or of all if it has no core."""
    token_lengths = [len(token) for token in tokens_of(sentence.words)]
    character_p_keep = token_p_keep.repeat(token_lengths)

    word = sentence.word_of_printed
    is_in_core = sentence.core_word[sentence.printed] == word
    has_no_core = ~np.isin(word, sentence.words_with_core)
    is_counted = is_in_core | has_no_core

    sums = np.bincount(word, weights=character_p_keep * is_counted, minlength=len(sentence.words))
    counts = np.bincount(word, weights=is_counted, minlength=len(sentence.words))
    return sums / counts.clip(min=1)


def _choose_words(
    sentence: Sentence, p_keep: np.ndarray, ratio: float | None, max_words: int | None
) -> np.ndarray:
    """Decide which of the words with a core stay, and warn if more stay than were asked for."""
    size = len(p_keep)
    bounds = np.searchsorted(sentence.words_with_core, sentence.cuts)  # counted among those words
    cuts = [range(first, last + 1) for first, last in bounds]
    target_count = max(1, round(ratio * size)) if ratio else None
    max_count = min(max_words, size) if max_words else size
    requested_count = min(target_count, max_count) if target_count else max_count
    if not ratio and p_keep.min() < THRESHOLD:
        # The model would delete a word, so some phrase goes if the grammar allows any.
        max_count = min(max_count, size - 1)

    keep = best_words(p_keep - THRESHOLD, cuts, target_count, max_count)
    if keep.sum() > requested_count:
        cause = f"kept {keep.sum()} words, as no cut to {requested_count} is known to be true"
        warn_about(sentence.text, cause)
    return keep
