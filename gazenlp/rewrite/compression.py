"""Compressing raw text: the model scores each word, and the grammar says which may go."""

from collections.abc import Iterable, Iterator
from html import escape
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.predict.batches import look_inside
from gazenlp.rewrite.cuts import allow_only_true_cuts
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.rewriters import Rewritten, in_examples, line_for_line, note, rewriter
from gazenlp.rewrite.selection import best_words
from gazenlp.tables.texts import AnyText, read_text
from gazenlp.text.sentences import tokens_of

SHOWN = 50  # sentences, in a notebook


class Compression(NamedTuple):
    text: str
    words: list[str]
    chances: np.ndarray  # each word's probability of being kept
    kept: np.ndarray  # whether it is
    characters: np.ndarray  # the same for each character, with one space between words


class Compressions(Rewritten):
    """The shortened sentences. A notebook shows them with the deleted words struck out."""

    scores: pd.DataFrame  # a row for each word: its ids, `word`, `p_keep` and `kept`
    _found: list[Compression]

    def _repr_html_(self) -> str:
        def shown(word: str, kept: bool) -> str:
            return escape(word) if kept else f'<del style="opacity:.6">{escape(word)}</del>'

        lines = [" ".join(map(shown, one.words, one.kept)) for one in self._found[:SHOWN]]
        lines += [f"… and {len(self._found) - SHOWN} more"] * (len(self._found) > SHOWN)
        body = "".join(f"<p>{line}</p>" for line in lines)
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'  # $ is no formula here


def with_scores(rows: pd.DataFrame, found: list[Compression]) -> pd.DataFrame:
    chances = np.round([chance for one in found for chance in one.chances], 4)
    return rows.assign(p_keep=chances, kept=[int(kept) for one in found for kept in one.kept])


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
        ratio: Keep about this share of the words. Without it, the model cuts towards a headline.
        max_words: Keep at most this many words, or warn that the sentence needs more.
        unconstrained: Follow the model alone, whatever becomes of the grammar and the meaning.
        backbone: A folder that holds the large model's backbone, so that nothing is downloaded.

    Returns:
        A list of strings. Its `scores` are a table of each word's probability of being kept.
    """
    read = read_text(text, lines=lines, blanks=True)
    found = list(compressions(read.sentences, model, ratio, max_words, unconstrained, backbone))
    listed = isinstance(read.sentences, list)  # an empty item has a number, but a blank line none
    rows = read.rows([one.words for one in found if one.words or listed])
    short = Compressions(read, [one.text for one in found])
    short.scores, short._found = read.ordered_like(text, with_scores(rows, found)), found
    return short


def compressions(
    sentences: Iterable[list[str]],
    checkpoint: str | Path | None = None,
    ratio: float | None = None,
    max_words: int | None = None,
    unconstrained: bool = False,
    backbone: str | Path | None = None,
) -> Iterator[Compression]:
    if ratio is not None and not (isinstance(ratio, Real) and 0 < ratio <= 1):
        raise InputError(f"ratio must be above 0 and at most 1, not {ratio!r}")
    if max_words is not None and not (isinstance(max_words, Integral) and max_words > 0):
        raise InputError(f"max_words must be a whole number from 1, not {max_words!r}")
    model, settings = rewriter("compression", checkpoint, backbone)

    def rewrite(filled: Iterable[list[str]]) -> Iterator[Compression]:
        for chunk, examples in in_examples(filled, model, settings):
            whole = list(map(Sentence, chunk))
            if not unconstrained:
                allow_only_true_cuts(whole)
            for sentence, (chances, _) in zip(whole, look_inside(model, examples), strict=True):
                yield shorten(sentence, chances, ratio, max_words)

    def blank(words: list[str]) -> Compression:
        return Compression("", words, np.zeros(len(words)), np.zeros(len(words), bool), np.zeros(0))

    return line_for_line(rewrite, sentences, blank)


def shorten(
    sentence: Sentence, token_chances: np.ndarray, ratio: float | None, max_words: int | None
) -> Compression:
    """A word's chance is the mean over the characters of its core."""
    word, places, size = sentence.word, sentence.places, len(sentence.words)
    each = token_chances.repeat(list(map(len, tokens_of(sentence.words))))
    counted = (sentence.owner[places] == word) | ~np.isin(word, sentence.cores)
    chances = np.bincount(word, each * counted, size) / np.bincount(word, counted, size).clip(min=1)

    keep = np.zeros(size, bool)
    if (cores := sentence.cores).size:
        cuts = [range(a, b + 1) for a, b in np.searchsorted(cores, sentence.cuts)]
        wanted = max(1, round(ratio * len(cores))) if ratio else None
        most = max_words or len(cores)
        cutting = not ratio and chances[cores].min() < 0.5  # then some phrase goes, if any may
        keep[cores] = best_words(
            chances[cores] - 0.5, cuts, wanted, min(most, len(cores) - cutting)
        )
        if keep.sum() > (asked := min(wanted or most, most)):
            note(
                sentence.text, f"kept {keep.sum()} words, as no cut to {asked} is known to be true"
            )
    characters = sentence.characters(keep)
    shown = np.where(np.isin(range(size), cores), keep, np.bincount(word, characters[places], size))
    return Compression(sentence.left(characters), sentence.words, chances, shown > 0, characters)
