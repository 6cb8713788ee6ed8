"""Predicted gaze for the pieces of a Hugging Face tokenizer."""

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import ROOT
from tiny_models import TEXTS, TOKENIZER_KINDS, tiny_tokenizer
from tokenizers import SentencePieceBPETokenizer
from transformers import PreTrainedTokenizerFast

import gazenlp


@pytest.fixture(scope="module", params=TOKENIZER_KINDS)
def tokenizer(request):
    return tiny_tokenizer(request.param)


def pieces_by_word(batch, row, side, text, measure="ms"):
    """List the values of each word's pieces, and check that special pieces and spaces have 0."""
    encoding = batch.encodings[row]
    pieces = zip(batch[measure][row], encoding.sequence_ids, encoding.offsets, strict=True)
    values_of_word = {}
    for value, piece_side, (start, end) in pieces:
        if piece_side == side and text[start:end].strip():
            word_number = len(text[:end].split())
            values_of_word.setdefault(word_number, []).append(float(value))
        elif piece_side in (side, None):
            assert value == 0
    return list(values_of_word.values())


@pytest.mark.parametrize("padding_side", ["right", "left"])
def test_the_pieces_of_a_batch_of_pairs_sum_to_their_words(tokenizer, padding_side):
    sides = TEXTS, [TEXTS[1], "So?"]
    batch = gazenlp.piece_features(tokenizer, *sides, measures="all", padding_side=padding_side)
    plain = tokenizer(*sides, padding=True, padding_side=padding_side)
    assert batch["input_ids"].tolist() == plain["input_ids"]
    assert not batch["attention_mask"].all()
    assert batch["n_fix"].shape == batch["input_ids"].shape
    assert batch["ms"].dtype == torch.float32
    for side, texts in enumerate(sides):
        for row, text in enumerate(texts):
            words = gazenlp.saliency(text, measures="p_fix")
            ms = pieces_by_word(batch, row, side, text)
            p_fix = pieces_by_word(batch, row, side, text, "p_fix")
            assert max(map(len, ms)) > 1
            np.testing.assert_allclose(list(map(sum, ms)), words["ms"], atol=0.11)
            np.testing.assert_allclose(list(map(min, p_fix)), words["p_fix"], atol=0.0011)


def test_truncation_and_overflow_change_no_piece(tokenizer):
    whole = gazenlp.piece_features(tokenizer, TEXTS[1])["ms"][0, 1:-1]
    options = {"truncation": True, "max_length": 4}
    cut = gazenlp.piece_features(tokenizer, TEXTS[1], **options)["ms"]
    torch.testing.assert_close(cut[0, 1:-1], whole[:2])
    parts = gazenlp.piece_features(tokenizer, TEXTS[1], return_overflowing_tokens=True, **options)
    assert len(parts["ms"]) > 1
    torch.testing.assert_close(parts["ms"][parts["ms"] > 0], whole[whole > 0])


def test_pieces_of_token_lists_can_repeat_their_tokens_value(tokenizer):
    tokens = ["The", "keeper", "did", "n't", "."]
    options = {"is_split_into_words": True, "return_tensors": None}
    result = gazenlp.piece_features(tokenizer, tokens, split="repeat", **options)
    ms = gazenlp.saliency(tokens)["ms"]
    assert result["ms"] == [0 if word is None else ms[word] for word in result.word_ids()]
    assert gazenlp.piece_features(tokenizer, ["", " "])["ms"].sum() == 0
    with pytest.raises(gazenlp.InputError, match="is_split_into_words"):
        gazenlp.piece_features(tokenizer, [tokens])


def test_pieces_get_the_controls_of_their_words(tokenizer):
    options = {"control": "shuffled", "seed": 3}
    batch = gazenlp.piece_features(tokenizer, TEXTS, **options)
    sums = [sum(pieces) for pieces in pieces_by_word(batch, 0, 0, TEXTS[0])]
    np.testing.assert_allclose(sums, gazenlp.saliency(TEXTS[0], **options)["ms"], atol=0.11)
    assert not torch.equal(batch["ms"], gazenlp.piece_features(tokenizer, TEXTS)["ms"])


def test_a_piece_that_is_a_space_gets_nothing():
    built = SentencePieceBPETokenizer()
    built.train_from_iterator(["We found a shell."], min_frequency=9, show_progress=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=built._tokenizer)
    result = gazenlp.piece_features(tokenizer, "a shell.", padding=False, return_tensors=None)
    assert result.tokens()[:3] == ["▁", "a", "▁"]
    assert result["ms"][:3] == [0, gazenlp.saliency("a shell.")["ms"][0], 0]


@pytest.mark.parametrize("text", ["The cafe\u0301", "\x07The keeper\x07"])
def test_a_character_that_the_tokenizer_ignores_takes_no_share(tokenizer, text):
    pieces = gazenlp.piece_features(tokenizer, text)["ms"]
    assert pieces.sum() == pytest.approx(gazenlp.saliency(text)["ms"].sum(), abs=0.01)


@pytest.mark.parametrize("text", [None, [], [1], ROOT, pd.DataFrame({"word": ["a"]}), {"a": "b"}])
def test_pieces_are_of_strings(tokenizer, text):
    with pytest.raises(gazenlp.InputError, match="must be a string"):
        gazenlp.piece_features(tokenizer, text)
