"""Predicted gaze for the pieces of a Hugging Face tokenizer."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from gazenlp.errors import InputError
from gazenlp.predict.reading_time import GazePredictor
from gazenlp.tables.texts import is_list
from gazenlp.text.sentences import split_sentences


class Spans(NamedTuple):
    """A text's words, and where they stand among its characters."""

    sentences: list[list[str]]
    starts: np.ndarray  # of each word
    owner: np.ndarray  # each character's word, or -1 for white space
    in_words: bool  # whether a piece's offsets count from the start of its word

    @classmethod
    def of(cls, given: str | Sequence[str]) -> Spans:
        if isinstance(given, str):
            found = list(re.finditer(r"\S+", given))
            starts = [word.start() for word in found]
            sentences = [
                sentence
                for paragraph in re.split(r"\n\s*\n", given)
                for sentence in split_sentences(paragraph.split())
            ]
            words, size = [word[0] for word in found], len(given)
        else:
            words, sentences = list(given), [list(given)]
            *starts, size = np.cumsum([0, *map(len, words)])
        owner = np.full(size, -1)
        for number, (start, word) in enumerate(zip(starts, words, strict=True)):
            owner[start : start + len(word)] = number
        return cls(sentences, np.array(starts, int), owner, not isinstance(given, str))

    def covered(self, encoding: Any, side: int) -> np.ndarray:
        """For each character of each piece that is not blank: the piece, and the character."""
        about = encoding.tokens, encoding.sequence_ids, encoding.word_ids, encoding.offsets
        pairs = [
            (piece, character + (self.starts[word] if self.in_words else 0))
            for piece, (token, sequence, word, span) in enumerate(zip(*about, strict=True))
            if sequence == side and token not in ("▁", "Ġ")  # as tokenizers write a space
            for character in range(*span)
        ]
        return np.array([pair for pair in pairs if self.owner[pair[1]] >= 0], int).reshape(-1, 2).T

    def shares(self, covered: np.ndarray) -> np.ndarray:
        """What a piece gets of a word for each character. One that no piece covers has no share."""
        pieces = np.bincount(covered, minlength=len(self.owner))  # a character may be several bytes
        sizes = np.bincount(self.owner[pieces > 0], minlength=len(self.starts) + 1)
        return 1 / (pieces * sizes[self.owner]).clip(min=1)


def piece_features(
    tokenizer: Any,
    text: Any,
    text_pair: Any = None,
    *,
    measures: str | Sequence[str] = (),
    split: Literal["share", "repeat"] = "share",
    model: str | Path | None = None,
    language_model: str | None = None,
    device: str = "cpu",
    language: str = "en",
    control: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Any:
    """Call a tokenizer, and add predicted gaze in the shape of its `input_ids`.

    Special tokens, padding and pieces of white space get 0. Gaze is predicted on the whole text,
    so truncation drops pieces with their values and changes no other.

    Args:
        tokenizer: A fast Hugging Face tokenizer.
        text: A string or a list of strings; with `is_split_into_words=True`, tokens for each.
        text_pair: The second of each pair, in the same form.
        measures: As for `saliency`, and so are `model`, `language_model`, `device`, `language`,
            `control` and `seed`.
        split: "share" divides a word's value among its pieces by characters, and "repeat" gives
            each piece all of it. `p_fix` is always repeated.
        options: For the tokenizer. `padding=True` and `return_tensors="pt"` unless given.

    Returns:
        The tokenizer's result, with `saliency`, `ms` and the measures asked for as further keys.
    """
    if not getattr(tokenizer, "is_fast", False):
        raise InputError("piece_features needs a fast tokenizer, which knows where its pieces are")
    if split not in ("share", "repeat"):
        raise InputError(f"split must be share or repeat, not {split!r}")
    predictor = GazePredictor(model, measures, language_model, device, language, control, seed)
    tensors, in_words = options.pop("return_tensors", "pt"), options.get("is_split_into_words")
    sides = [side for side in (text, text_pair) if side is not None] or [None]
    sides = [list(side) if is_list(side) else side for side in sides]
    first = sides[0]
    single = not isinstance(first, list) or bool(in_words and first and isinstance(first[0], str))
    sides = [[side] for side in sides] if single else sides
    kind = list if in_words else str
    sides = [[list(item) if is_list(item) else item for item in side] for side in sides]
    if not (sides[0] and all(isinstance(item, kind) for side in sides for item in side)):
        cause = "give pairs as text and text_pair, and token lists with is_split_into_words=True"
        raise InputError(f"the text must be a string or a list of strings; {cause}")
    encoded = tokenizer(*sides, **{"padding": True} | options)

    texts = [[Spans.of(item) for item in side] for side in sides]
    alone = {"add_special_tokens": False, "is_split_into_words": bool(in_words), "verbose": False}
    uncut = [tokenizer(side, **alone).encodings for side in sides]
    values = predictor.values([s for side in texts for one in side for s in one.sentences])
    firsts = np.cumsum([0, *(len(one.starts) for side in texts for one in side)])
    columns: dict[str, list[list[float]]] = {name: [] for name in values}
    samples = encoded.get("overflow_to_sample_mapping", range(len(encoded.encodings)))
    for sample, encoding in zip(samples, encoded.encodings, strict=True):
        rows = {name: np.zeros(len(encoding)) for name in values}
        for number, side in enumerate(texts):
            spans = side[sample]
            piece, character = spans.covered(encoding, number)
            share = spans.shares(spans.covered(uncut[number][sample], 0)[1])[character]
            word = spans.owner[character] + firsts[number * len(side) + sample]
            for name, row in rows.items():
                if split == "repeat" or name == "p_fix":
                    np.maximum.at(row, piece, values[name][word])
                else:
                    np.add.at(row, piece, values[name][word] * share)
        for name, row in rows.items():
            columns[name].append(row.tolist())
    encoded.update(columns)
    if single and not tensors and "overflow_to_sample_mapping" not in encoded:
        encoded.update({name: rows[0] for name, rows in encoded.items()})
    return encoded.convert_to_tensors(tensors)
