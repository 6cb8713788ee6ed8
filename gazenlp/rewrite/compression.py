"""Compressing raw text: the model scores each word, and the grammar says which may go."""

import warnings
from collections.abc import Iterable, Iterator
from html import escape
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.predict.batches import look_inside
from gazenlp.rewrite.grammar import Grammar, grammar_of, parse
from gazenlp.rewrite.kept_text import Sentence
from gazenlp.rewrite.rewriters import in_examples, line_for_line, rewriter
from gazenlp.rewrite.selection import best_words
from gazenlp.text.sentences import sentences_of, tokens_of

SHOWN = 50  # sentences, in a notebook


class Compression(NamedTuple):
    text: str
    words: list[str]
    chances: np.ndarray  # each word's probability of being kept
    kept: np.ndarray  # whether it is
    characters: np.ndarray  # the same for each character, with one space between words


BLANK = Compression("", [], np.zeros(0), np.zeros(0, bool), np.zeros(0, bool))


class Compressions(list[str]):
    """The shortened sentences. A notebook shows them with the deleted words struck out."""

    def __init__(self, found: Iterable[Compression]) -> None:
        self._found = list(found)
        super().__init__(one.text for one in self._found)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each word: `sentence`, `position`, `word`, `p_keep` and `kept`."""
        return pd.concat(score_tables(self._found), ignore_index=True)

    def _repr_html_(self) -> str:
        def shown(word: str, kept: bool) -> str:
            return escape(word) if kept else f'<del style="opacity:.6">{escape(word)}</del>'

        lines = [" ".join(map(shown, one.words, one.kept)) for one in self._found[:SHOWN]]
        lines += [f"… and {len(self._found) - SHOWN} more"] * (len(self._found) > SHOWN)
        body = "".join(f"<p>{line}</p>" for line in lines)
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'  # $ is no formula here


def score_tables(found: Iterable[Compression]) -> Iterator[pd.DataFrame]:
    """Sentences are numbered as `saliency` numbers them, without the blank lines."""
    for number, one in enumerate(one for one in found if one.words):
        place = {"sentence": number, "position": range(len(one.words)), "word": one.words}
        yield pd.DataFrame(place | {"p_keep": one.chances.round(4), "kept": one.kept.astype(int)})


def compress(
    text: str | Path,
    *,
    model: str | Path | None = None,
    lines: bool = False,
    ratio: float | None = None,
    max_words: int | None = None,
    unconstrained: bool = False,
    backbone: str | Path | None = None,
) -> Compressions:
    """Shorten each sentence by deleting words.

    Args:
        text: Running text, or the `Path` of a UTF-8 file.
        model: "large" for the shipped adapter on a pretrained backbone, or one's own checkpoint.
        lines: Take each line as one sentence. A blank line gives an empty string.
        ratio: Keep about this share of the words. Without it, the model cuts towards a headline.
        max_words: Keep at most this many words.
        unconstrained: Follow the model alone, whatever becomes of the grammar and the meaning.
        backbone: A folder that holds the large model's backbone, so that nothing is downloaded.

    Returns:
        A list of strings. Its `scores` are a table of each word's probability of being kept.
    """
    sentences = sentences_of(text, lines, blanks=True)
    return Compressions(compressions(sentences, model, ratio, max_words, unconstrained, backbone))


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
            grammars = None if unconstrained else map(grammar_of, whole, parse(whole))
            for sentence, (chances, _) in zip(whole, look_inside(model, examples), strict=True):
                grammar = next(grammars) if grammars else Grammar([], [], [])
                yield shorten(sentence, chances, grammar, ratio, max_words)

    return line_for_line(rewrite, sentences, BLANK)


def shorten(
    sentence: Sentence,
    token_chances: np.ndarray,
    grammar: Grammar,
    ratio: float | None = None,
    max_words: int | None = None,
) -> Compression:
    """A word's chance is the mean over the characters of its core."""
    places = np.flatnonzero([character != " " for character in sentence.text])
    word = np.repeat(range(len(sentence.words)), list(map(len, sentence.words)))
    each = token_chances.repeat(list(map(len, tokens_of(sentence.words))))
    counted = (sentence.owner[places] == word) | ~np.isin(word, sentence.cores)
    chances = np.bincount(word, each * counted) / np.bincount(word, counted).clip(min=1)

    keep = np.zeros(len(sentence.words), bool)
    if (cores := sentence.cores).size:
        ties = [pair for a, b in sentence.ties for pair in [(a, b), (b, a)]]
        wanted = max(1, round(ratio * len(cores))) if ratio else None
        safe = ties + grammar.guarantees
        for needs in (safe + grammar.style, safe, ties, []):  # only `max_words` can rule one out
            numbered = np.searchsorted(cores, needs).tolist()
            if (best := best_words(chances[cores] - 0.5, numbered, wanted, max_words)) is not None:
                break
        if len(needs) < len(safe):
            cause = f"no compression of at most {max_words} words keeps the guarantees"
            warnings.warn(f"{sentence.text[:60]}: {cause}, so this one does not", stacklevel=2)
        keep[cores] = best
    characters = sentence.characters(keep, grammar.firm)
    shown = np.where(np.isin(range(len(keep)), cores), keep, np.bincount(word, characters[places]))
    text = sentence.left(keep, grammar.firm)
    return Compression(text, sentence.words, chances, shown.astype(bool), characters)
