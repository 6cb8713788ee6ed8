"""Compressing and paraphrasing raw text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..corpora.settings import VectorOrigin
from ..data.datasets import Row, Vectors
from ..data.text import in_chunks, sentences_of, tokens_of
from ..errors import InputError
from ..tasks.compression import load_compressor, predict_keep
from ..tasks.decoding import Paraphrase, generate
from ..tasks.guidance import guided
from ..tasks.paraphrase import load_paraphraser
from .kept_text import kept_text
from .modules import word_vectors
from .weights import load

WIDEST_BEAM = 64

T = TypeVar("T")


def compress(
    text: str | Path, *, model: str | Path | None = None, lines: bool = False
) -> list[str]:
    """Shorten each sentence by deleting words.

    Args:
        text: Running text, or the `Path` of a UTF-8 file.
        model: A compressor's checkpoint, in place of the shipped one.
        lines: Take each line as one sentence. A blank line gives an empty string.
    """
    return list(compressions(sentences_of(text, lines, blanks=True), model))


def paraphrase(
    text: str | Path, *, model: str | Path | None = None, lines: bool = False, beam: int = 4
) -> list[str]:
    """Reword each sentence. The shipped model has seen nothing but questions.

    The arguments are those of `compress`, and the width of the beam; 1 is greedy decoding.
    """
    sentences = sentences_of(text, lines, blanks=True)
    return [output.text for output in paraphrases(sentences, model, beam)]


def compressions(sentences: Iterable[list[str]], checkpoint: str | Path | None) -> Iterator[str]:
    model, settings = load(load_compressor, checkpoint, "compressor")

    def rewrite(filled: Iterable[list[str]]) -> Iterator[str]:
        for chunk, rows, vectors in _prepared(filled, settings):
            examples = guided(rows, vectors, model.guide, settings)
            yield from map(kept_text, chunk, predict_keep(model, examples))

    return _line_for_line(rewrite, sentences, "")


def paraphrases(
    sentences: Iterable[list[str]], checkpoint: str | Path | None, beam: int
) -> Iterator[Paraphrase]:
    if not isinstance(beam, int) or not 1 <= beam <= WIDEST_BEAM:
        raise InputError(f"beam must be a whole number from 1 to {WIDEST_BEAM}, not {beam!r}")
    model, settings = load(load_paraphraser, checkpoint, "paraphraser")

    def rewrite(filled: Iterable[list[str]]) -> Iterator[Paraphrase]:
        for _, rows, vectors in _prepared(filled, settings):
            yield from generate(model, settings, rows, vectors, beam)

    return _line_for_line(rewrite, sentences, Paraphrase([], np.zeros((0, 0))))


def _line_for_line(
    rewrite: Callable[[Iterable[list[str]]], Iterator[T]], sentences: Iterable[list[str]], blank: T
) -> Iterator[T]:
    """A sentence of no words, which is a blank line, passes the model by."""
    ahead, behind = tee(sentences)
    for output in rewrite(filter(None, ahead)):
        while not next(behind):
            yield blank
        yield output
    yield from (blank for _ in behind)


def _prepared(
    sentences: Iterable[list[str]], settings: dict[str, Any]
) -> Iterator[tuple[list[list[str]], list[Row], Vectors]]:
    """Chunks of sentences as rows, with the vectors that the model was trained on."""
    origin = VectorOrigin(**settings["vectors"]).model_dump_json()
    for chunk in in_chunks(sentences):
        rows = [{"tokens": tokens_of(words)} for words in chunk]
        tokens = {token for row in rows for token in row["tokens"]}
        look_up = word_vectors(origin, Path.cwd())
        yield chunk, rows, look_up(sorted(tokens.union(settings.get("vocabulary", ()))))
