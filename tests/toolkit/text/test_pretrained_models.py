"""Loading pretrained models, and each token's state from any kind of encoder."""

import logging
import os
import re
import socket
from pathlib import Path
from unittest.mock import Mock

import huggingface_hub
import pytest
import tokenizers
import torch
import transformers
from helpers import ROOT
from tiny_models import save_tiny_model, tiny_tokenizer

from gazenlp import InputError
from gazenlp.models.layers import Words
from gazenlp.predict.batches import padding_mask
from gazenlp.text.hub import load_pretrained
from gazenlp.weights.pretrained import token_states

TOKENS = "the council did n't approve the bridge".split()
TRAINING_TEXTS = [" ".join(TOKENS)] * 2  # so that each of these words is one piece
SPECIAL_IDS = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}


def gpt2_tokenizer():
    """Like GPT-2's, it adds no special piece and has none for padding."""
    trained = tokenizers.ByteLevelBPETokenizer()
    trained.train_from_iterator(TRAINING_TEXTS, special_tokens=["<end>"], show_progress=False)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, eos_token="<end>", padding_side="left"
    )


def t5_tokenizer():
    trained = tokenizers.SentencePieceBPETokenizer()
    trained.train_from_iterator(
        TRAINING_TEXTS, special_tokens=["<pad>", "<unk>"], show_progress=False
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, pad_token="<pad>"
    )


def save_encoder(folder, family):
    """Save a tiny model of a family. All but T5 and ModernBERT can read only 16 pieces at once."""
    if family == "bert":
        tokenizer = tiny_tokenizer("wordpiece", TRAINING_TEXTS)
        config = transformers.BertConfig(intermediate_size=8, max_position_embeddings=16)
    elif family == "roberta":
        tokenizer = tiny_tokenizer("bytes", TRAINING_TEXTS)
        config = transformers.RobertaConfig(
            intermediate_size=8, max_position_embeddings=17, **SPECIAL_IDS
        )
    elif family == "modernbert":
        tokenizer = tiny_tokenizer("bytes", TRAINING_TEXTS)
        config = transformers.ModernBertConfig(
            intermediate_size=8, num_hidden_layers=1, cls_token_id=2, sep_token_id=3, **SPECIAL_IDS
        )
    elif family == "t5":
        tokenizer = t5_tokenizer()
        config = transformers.T5Config(d_kv=8, d_ff=8, num_layers=1)
    else:
        tokenizer = gpt2_tokenizer()
        config = transformers.GPT2Config(n_positions=16)
    return save_tiny_model(folder, tokenizer, config, "AutoModel")


@pytest.fixture(scope="module", params=["bert", "roberta", "modernbert", "t5", "gpt2"])
def pretrained(request, tmp_path_factory):
    folder = save_encoder(tmp_path_factory.mktemp(request.param), request.param)
    return load_pretrained(folder, "AutoModel")


@torch.no_grad()
def states_of(sentences, tokenizer, encoder):
    mask = padding_mask(sentences, torch.device("cpu"))
    words = Words(torch.empty(0), mask, mask.sum(dim=1), None, sentences)
    return token_states(encoder, tokenizer, words)


def first_pieces(tokens, tokenizer):
    """Tokenize the running text, and return its pieces and the place of each token's first."""
    pieces = tokenizer(" ".join(tokens), return_tensors="pt")
    starts = [match.start() for match in re.finditer(r"\S+", " ".join(tokens))]
    return pieces.input_ids, [pieces.char_to_token(start) for start in starts]


def test_a_token_has_the_state_of_its_first_piece_in_the_running_text(pretrained):
    tokenizer, encoder = pretrained
    sentences = [TOKENS, TOKENS[:2]]
    states = states_of(sentences, tokenizer, encoder)
    for row, tokens in enumerate(sentences):
        ids, places = first_pieces(tokens, tokenizer)
        expected = encoder(input_ids=ids).last_hidden_state[0, places]
        torch.testing.assert_close(states[row, : len(tokens)], expected, atol=1e-4, rtol=1e-4)


def test_a_sentence_with_more_pieces_than_positions_is_read_in_windows(pretrained):
    tokenizer, encoder = pretrained
    tokens = TOKENS * 80
    assert states_of([tokens], tokenizer, encoder).isfinite().all()

    def report_piece_ids(module, arguments, inputs, output):
        output.last_hidden_state = inputs["input_ids"][..., None]

    with encoder.register_forward_hook(report_piece_ids, with_kwargs=True):
        chosen_ids = states_of([TOKENS[:2], tokens], tokenizer, encoder)[1, :, 0]
    ids, places = first_pieces(tokens, tokenizer)
    assert chosen_ids.tolist() == ids[0, places].tolist()


def test_an_encoder_of_bytes_gets_a_word_as_it_stands_in_a_text(tmp_path):
    tokenizer, encoder = load_pretrained(save_encoder(tmp_path, "modernbert"), "AutoModel")
    spy = Mock(return_value=None)
    encoder.register_forward_pre_hook(spy, with_kwargs=True)
    states_of([["the", "council"]], tokenizer, encoder)
    _, _, inputs = spy.call_args.args
    assert tokenizer.convert_ids_to_tokens(inputs["input_ids"][0])[1:-1] == ["the", "Ġcouncil"]


def test_a_model_that_does_not_encode_text_is_refused(tmp_path):
    config = transformers.ViTConfig(intermediate_size=8, image_size=4, patch_size=2)
    folder = save_tiny_model(tmp_path, tiny_tokenizer("wordpiece"), config, "AutoModel")
    with pytest.raises(InputError, match="cannot be used as an encoder"):
        load_pretrained(folder, "AutoModel")


def test_a_model_without_its_tokenizer_is_refused(tmp_path):
    folder = save_encoder(tmp_path, "bert")
    for file in tmp_path.glob("*token*"):
        file.unlink()
    with pytest.raises(InputError, match="tokenizer"):
        load_pretrained(folder, "AutoModel")


@pytest.fixture
def only_bin_weights(tmp_path):
    folder = Path(save_encoder(tmp_path, "bert"))
    weights = transformers.AutoModel.from_pretrained(folder).state_dict()
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    return str(folder)


def test_a_folder_with_only_bin_weights_is_refused(only_bin_weights):
    with pytest.raises(InputError, match="has no weights in the safetensors format"):
        load_pretrained(only_bin_weights, "AutoModel")


def test_the_hub_is_not_asked_to_convert_bin_weights(only_bin_weights, monkeypatch):
    fetch_files = transformers.utils.hub.cached_files

    def fetch_from_folder(path_or_repo_id, filenames, **options):
        return fetch_files(only_bin_weights, filenames, **options)

    conversion = Mock(side_effect=OSError("a conversion was requested"))
    monkeypatch.setattr(socket, "getaddrinfo", Mock(side_effect=AssertionError("no network")))
    monkeypatch.setattr("transformers.utils.hub.cached_files", fetch_from_folder)
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", conversion)
    monkeypatch.setattr("transformers.modeling_utils.is_offline_mode", lambda: False)
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)

    with pytest.raises(InputError, match="has no weights in the safetensors format"):
        load_pretrained("example/model", "AutoModel")
    assert not conversion.called
    assert "DISABLE_SAFETENSORS_CONVERSION" not in os.environ

    # Left to itself, transformers does ask.
    with pytest.raises(OSError, match="a conversion was requested"):
        transformers.AutoModel.from_pretrained("example/model", use_safetensors=True)


def test_loading_is_quiet_and_leaves_the_users_logging_as_it_was(tmp_path, caplog, capsys):
    folder = save_encoder(tmp_path, "bert")
    for library in ("transformers", "huggingface_hub"):
        caplog.set_level(logging.INFO, library)
    transformers.logging.enable_progress_bar()
    capsys.readouterr()

    load_pretrained(folder, "AutoModel")
    with pytest.raises(InputError):
        load_pretrained(str(tmp_path / "missing"), "AutoModel")

    assert capsys.readouterr().err == ""
    assert transformers.logging.get_verbosity() == logging.INFO
    assert huggingface_hub.logging.get_verbosity() == logging.INFO
    assert transformers.logging.is_progress_bar_enabled()
    assert not huggingface_hub.utils.are_progress_bars_disabled()


def test_loading_leaves_the_hubs_progress_bars_off_if_the_user_turned_off_only_those(tmp_path):
    folder = save_encoder(tmp_path, "bert")
    transformers.logging.enable_progress_bar()

    with huggingface_hub.utils.disable_progress_bars():
        load_pretrained(folder, "AutoModel")
        assert huggingface_hub.utils.are_progress_bars_disabled()
    assert transformers.logging.is_progress_bar_enabled()


def test_loading_hides_the_hubs_progress_bars_if_the_user_turned_on_only_those(
    tmp_path, monkeypatch, request
):
    folder = save_encoder(tmp_path, "bert")
    request.addfinalizer(transformers.logging.enable_progress_bar)
    transformers.logging.disable_progress_bar()
    huggingface_hub.utils.enable_progress_bars()
    read_config = transformers.AutoConfig.from_pretrained
    hidden_while_loading = []

    def watched_read_config(*arguments, **options):
        hidden_while_loading.append(huggingface_hub.utils.are_progress_bars_disabled())
        return read_config(*arguments, **options)

    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", watched_read_config)
    load_pretrained(folder, "AutoModel")

    assert set(hidden_while_loading) == {True}
    assert not huggingface_hub.utils.are_progress_bars_disabled()
    assert not transformers.logging.is_progress_bar_enabled()


def test_each_model_that_the_study_names_is_loaded_at_a_fixed_revision(monkeypatch):
    settings = (ROOT / "params.yaml").read_text(encoding="utf-8")
    names = re.findall(r"(?:backbone|encoder|language_model): ([\w./-]+/[\w.-]+)", settings)

    def refuse(name, revision):
        raise OSError(f"revision {revision}")

    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", refuse)
    assert names
    for name in names:
        with pytest.raises(InputError, match=r"revision [0-9a-f]{40}"):
            load_pretrained(name, "AutoModel")
