"""Compressing and paraphrasing raw text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..corpora.origins import Library
from ..corpora.settings import VectorOrigin
from ..corpora.vectors import WordVectors
from ..data.datasets import Row, Vectors
from ..data.text import in_chunks, sentences_of, tokens_of
from ..errors import InputError
from ..tasks.compression import load_compressor, predict_keep
from ..tasks.decoding import Paraphrase, generate
from ..tasks.guidance import guided
from ..tasks.paraphrase import load_paraphraser
from .kept_text import kept_text
from .weights import load

WIDEST_BEAM = 64


def compress(
    text: str | Path, *, model: str | Path | None = None, lines: bool = False
) -> list[str]:
    """Shorten each sentence by deleting words.

    Args:
        text: Running text, or the `Path` of a UTF-8 file.
        model: A compressor's checkpoint, in place of the shipped one.
        lines: Take each line as one sentence.
    """
    return list(compressions(sentences_of(text, lines), model))


def paraphrase(
    text: str | Path, *, model: str | Path | None = None, lines: bool = False, beam: int = 4
) -> list[str]:
    """Reword each sentence. The shipped model has seen nothing but questions.

    The arguments are those of `compress`, and the width of the beam; 1 is greedy decoding.
    """
    return [output.text for output in paraphrases(sentences_of(text, lines), model, beam)]


def compressions(sentences: Iterable[list[str]], checkpoint: str | Path | None) -> Iterator[str]:
    model, settings = load(load_compressor, checkpoint, "compressor")
    for chunk, rows, vectors in _prepared(sentences, settings):
        examples = guided(rows, vectors, model.guide, settings)
        yield from map(kept_text, chunk, predict_keep(model, examples))


def paraphrases(
    sentences: Iterable[list[str]], checkpoint: str | Path | None, beam: int
) -> Iterator[Paraphrase]:
    if not isinstance(beam, int) or not 1 <= beam <= WIDEST_BEAM:
        raise InputError(f"beam must be a whole number from 1 to {WIDEST_BEAM}, not {beam!r}")
    model, settings = load(load_paraphraser, checkpoint, "paraphraser")
    for _, rows, vectors in _prepared(sentences, settings):
        yield from generate(model, settings, rows, vectors, beam)


def _prepared(
    sentences: Iterable[list[str]], settings: dict[str, Any]
) -> Iterator[tuple[list[list[str]], list[Row], Vectors]]:
    """Chunks of sentences as rows, with the vectors that the model was trained on."""
    origin = VectorOrigin(**settings["vectors"]).model_dump_json()
    for chunk in in_chunks(sentences):
        rows = [{"tokens": tokens_of(words)} for words in chunk]
        tokens = {token for row in rows for token in row["tokens"]}
        look_up = _word_vectors(origin, Path.cwd())
        yield chunk, rows, look_up(sorted(tokens.union(settings.get("vocabulary", ()))))


@cache
def _word_vectors(origin: str, folder: Path) -> Callable[[list[str]], Vectors]:
    """A file of vectors is named from the working folder, as params.yaml names it from its own."""
    return WordVectors(VectorOrigin.model_validate_json(origin), Library(folder))
