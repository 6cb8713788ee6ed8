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
from gazenlp.text.tokens import Values

_SPACE_PIECES = ("▁", "Ġ")  # as tokenizers write a space
_WHITE_SPACE = -1  # in place of the number of a character's word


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
    tensor_type = options.pop("return_tensors", "pt")
    is_token_lists = bool(options.get("is_split_into_words"))

    # A *side* is the first texts of the batch, or the second texts of its pairs.
    sides, is_single = _as_batches(text, text_pair, is_token_lists)
    encoded = tokenizer(*sides, **{"padding": True, **options})
    predicted_sides = [_predict(side, predictor, tokenizer, is_token_lists) for side in sides]

    overflows = "overflow_to_sample_mapping" in encoded  # then a text may have several rows
    text_of_row = encoded["overflow_to_sample_mapping"] if overflows else range(len(sides[0]))
    rows = []
    for number, encoding in zip(text_of_row, encoded.encodings, strict=True):
        texts = [side[number] for side in predicted_sides]
        rows.append(_piece_values(encoding, texts, split))
    for name in rows[0]:
        encoded[name] = [row[name].tolist() for row in rows]

    if is_single and not tensor_type and not overflows:  # a tokenizer then gives flat lists
        encoded.update({name: column[0] for name, column in encoded.items()})
    return encoded.convert_to_tensors(tensor_type)


def _as_batches(text: Any, text_pair: Any, is_token_lists: bool) -> tuple[list[list[Any]], bool]:
    """Return each side as a list of texts, and whether one text was given and not a batch."""
    sides = [text] if text_pair is None else [text, text_pair]
    sides = [_listed(side) for side in sides]
    first = sides[0]
    if not isinstance(first, list):
        is_single = True
    else:
        is_single = is_token_lists and len(first) > 0 and isinstance(first[0], str)
    if is_single:
        sides = [[side] for side in sides]

    text_type = list if is_token_lists else str
    batches = []
    for side in sides:
        texts = [_listed(item) for item in side] if is_list(side) else []
        if not texts or not all(isinstance(item, text_type) for item in texts):
            hint = "give pairs as text and text_pair, and token lists with is_split_into_words=True"
            raise InputError(f"the text must be a string or a list of strings; {hint}")
        batches.append(texts)
    return batches, is_single


def _listed(value: Any) -> Any:
    """Turn a tuple, a Series or an iterator into a list, and leave anything else as it is."""
    return list(value) if is_list(value) else value


class _WordSpans(NamedTuple):
    """A text's words, and where they stand among its characters."""

    sentences: list[list[str]]
    starts: np.ndarray  # each word's first character
    word_of_character: np.ndarray
    is_token_list: bool  # if so, a piece's offsets count from the start of its word

    @classmethod
    def of(cls, text: str | list[str]) -> _WordSpans:
        """Find the words of a running text, or lay the tokens of one sentence end to end."""
        if isinstance(text, str):
            matches = list(re.finditer(r"\S+", text))
            words = [match.group() for match in matches]
            starts = [match.start() for match in matches]
            character_count = len(text)
            sentences = []
            for paragraph in re.split(r"\n\s*\n", text):
                sentences += split_sentences(paragraph.split())
        else:
            words = text
            boundaries = np.cumsum([0, *map(len, words)]).tolist()
            starts = boundaries[:-1]
            character_count = boundaries[-1]
            sentences = [words]

        word_of_character = np.full(character_count, _WHITE_SPACE)
        for number, (start, word) in enumerate(zip(starts, words, strict=True)):
            word_of_character[start : start + len(word)] = number
        return cls(sentences, np.array(starts, int), word_of_character, isinstance(text, list))

    def coverage(self, encoding: Any, side: int) -> tuple[np.ndarray, np.ndarray]:
        """Pair each piece of this text with each character of a word that it covers.

        Returns:
            Two arrays with an entry for each pair: the piece's number, and the character's.
        """
        pairs = []
        pieces = zip(
            encoding.tokens, encoding.sequence_ids, encoding.word_ids, encoding.offsets, strict=True
        )
        for number, (piece, piece_side, word, (start, end)) in enumerate(pieces):
            if piece_side != side or piece in _SPACE_PIECES:
                continue
            origin = self.starts[word] if self.is_token_list else 0
            for character in range(origin + start, origin + end):
                if self.word_of_character[character] != _WHITE_SPACE:
                    pairs.append((number, character))
        piece_numbers, characters = np.array(pairs, int).reshape(-1, 2).T
        return piece_numbers, characters

    def character_shares(self, whole_encoding: Any) -> np.ndarray:
        """Return for each character the share of its word that a piece gets for covering it.

        A character that the tokenizer drops takes no share. A tokenizer of bytes may cut one
        character, such as an emoji, into several pieces, and these divide its share.
        """
        _, characters = self.coverage(whole_encoding, side=0)
        pieces_of_character = np.bincount(characters, minlength=len(self.word_of_character))
        words_of_covered = self.word_of_character[pieces_of_character > 0]
        # White space has the word number -1, so a last count of 0 is added for it to look up.
        covered_in_word = np.bincount(words_of_covered, minlength=len(self.starts) + 1)
        word_length_of_character = covered_in_word[self.word_of_character]
        return 1 / (pieces_of_character * word_length_of_character).clip(min=1)


class _PredictedText(NamedTuple):
    """A text with its words' predicted gaze, and all that is needed to pass that on to pieces."""

    spans: _WordSpans
    word_values: Values
    character_shares: np.ndarray


def _predict(
    texts: list[Any], predictor: GazePredictor, tokenizer: Any, is_token_lists: bool
) -> list[_PredictedText]:
    """Predict gaze for the words of whole texts, however the tokenizer is to truncate them."""
    all_spans = [_WordSpans.of(text) for text in texts]
    values = predictor.values([sentence for spans in all_spans for sentence in spans.sentences])
    untruncated = tokenizer(
        texts, add_special_tokens=False, is_split_into_words=is_token_lists, verbose=False
    )
    predicted = []
    start = 0
    for spans, encoding in zip(all_spans, untruncated.encodings, strict=True):
        end = start + len(spans.starts)
        word_values = {name: column[start:end] for name, column in values.items()}
        predicted.append(_PredictedText(spans, word_values, spans.character_shares(encoding)))
        start = end
    return predicted


def _piece_values(encoding: Any, texts: list[_PredictedText], split: str) -> Values:
    """Give the pieces of one row of the batch their values, from its text or its pair of texts."""
    piece_values = {name: np.zeros(len(encoding)) for name in texts[0].word_values}
    for side, (spans, word_values, character_shares) in enumerate(texts):
        pieces, characters = spans.coverage(encoding, side)
        words = spans.word_of_character[characters]
        for name, row in piece_values.items():
            if split == "repeat" or name == "p_fix":
                np.maximum.at(row, pieces, word_values[name][words])
            else:
                np.add.at(row, pieces, word_values[name][words] * character_shares[characters])
    return piece_values
