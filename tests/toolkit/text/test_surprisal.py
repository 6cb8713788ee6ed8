"""Surprisal from a causal language model, and the calls that use it."""

import numpy as np
import pandas as pd
import pytest
import torch
from tiny_models import TEXTS, TOKENIZER_KINDS, save_tiny_model, tiny_tokenizer
from transformers import BertConfig, GPT2Config

import gazenlp
from gazenlp.text import surprisal


@pytest.fixture(scope="module", params=TOKENIZER_KINDS)
def tokenizer(request):
    return tiny_tokenizer(request.param)


@pytest.fixture(scope="module")
def causal(tokenizer, tmp_path_factory):
    """The folder of a tiny GPT-2 that reads 16 pieces at a time."""
    return save_tiny_model(tmp_path_factory.mktemp("causal"), tokenizer, GPT2Config(n_positions=16))


def test_a_sentences_surprisal_is_the_language_models_loss_in_any_batch(tokenizer, causal):
    long, short = (text.split() for text in TEXTS)
    nats = surprisal.surprisals([long, [], short], causal)
    assert len(nats) == len(long + short)
    assert nats.min() > 0

    _, model = surprisal.load_language_model(causal)
    pieces = tokenizer(TEXTS[1], add_special_tokens=False)["input_ids"]
    ids = torch.tensor([[tokenizer.eos_token_id, *pieces]])
    mean_loss = model(ids, labels=ids).loss.item()
    assert nats[-2:].sum() == pytest.approx(mean_loss * len(pieces), rel=1e-4)

    probabilities = surprisal.word_probabilities([short, ["None", "came"]], causal)
    np.testing.assert_allclose(probabilities[:2], probabilities[2:], rtol=1e-3)
    assert probabilities[0] == pytest.approx(np.exp(-nats[-2]), rel=1e-3)


def test_a_final_vowel_sign_is_not_left_out_as_punctuation(tmp_path):
    model = save_tiny_model(tmp_path, tiny_tokenizer("bytes"), GPT2Config(n_positions=32))
    without_full_stop = surprisal.surprisals([["गया।"]], model, punctuation=False)
    assert without_full_stop == pytest.approx(surprisal.surprisals([["गया"]], model), rel=1e-4)


@pytest.mark.parametrize("length", [1, 2, 16, 17, 24, 25, 41])
def test_the_window_slides_over_a_long_text(causal, length):
    _, model = surprisal.load_language_model(causal)
    ids = np.random.default_rng(length).integers(30, size=length).tolist()
    half_window = 8
    expected = []
    for place in range(1, length):
        # Each piece has at least half a window before it.
        start = max(place // half_window - 1, 0) * half_window
        logits = model(torch.tensor([ids[start:place]])).logits[0, -1]
        expected.append(-logits.log_softmax(-1)[ids[place]].item())
    (nats,) = surprisal._piece_surprisals([ids], model)
    np.testing.assert_allclose(nats, expected, atol=1e-3)


def test_a_predictors_surprisal_is_in_bits_and_runs_over_the_text(causal):
    words = ["None", "came.", "Gulls", "circled"]
    by_text = gazenlp.predictors(" ".join(words), language_model=causal)
    by_sentence = gazenlp.predictors(" ".join(words), language_model=causal, context="sentence")
    for table, contexts in [(by_text, [words]), (by_sentence, [words[:2], words[2:]])]:
        probabilities = surprisal.word_probabilities(contexts, causal)
        np.testing.assert_allclose(table["predictability"], probabilities, rtol=1e-3)
        np.testing.assert_allclose(table["surprisal"], -np.log2(probabilities), rtol=1e-3)
    assert by_text["previous_surprisal"][2] == by_text["surprisal"][1]
    assert by_text["surprisal"][2] != pytest.approx(by_sentence["surprisal"][2])

    items = pd.DataFrame({"text": [9, 9, 1, 1], "position": [1, 2, 1, 2], "word": words})
    backwards = gazenlp.predictors(items[::-1], language_model=causal)
    np.testing.assert_allclose(
        backwards["surprisal"].sort_index(), by_sentence["surprisal"], rtol=1e-3
    )


def test_a_curly_apostrophe_is_no_more_surprising(causal):
    straight = gazenlp.saliency("I don't.", language_model=causal)
    curly = gazenlp.saliency("I don’t.", language_model=causal)
    assert straight["ms"].equals(curly["ms"])
    straight_nats, curly_nats = surprisal.surprisals([["don't"], ["don’t"]], causal, as_typed=True)
    assert straight_nats != pytest.approx(curly_nats)


@pytest.mark.parametrize("call", [gazenlp.simulate, gazenlp.saliency])
def test_a_masked_language_model_is_refused(tokenizer, tmp_path, call):
    masked = save_tiny_model(tmp_path, tokenizer, BertConfig(intermediate_size=8))
    with pytest.raises(gazenlp.InputError, match="is not a causal language model"):
        call("None came.", language_model=masked)
