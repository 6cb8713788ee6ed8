"""Gaze in a user's own model: the torch modules, and the manual's examples."""

import copy
import re

import numpy as np
import pytest
import torch
from helpers import ROOT
from tiny_models import TOKENIZER_KINDS, save_tiny_model, tiny_tokenizer
from transformers import BertConfig

import gazenlp


def code_blocks(heading):
    """Return the Python examples in one section of the manual's page on reading times."""
    page = (ROOT / "docs" / "reading-time.md").read_text(encoding="utf-8")
    section = page.split(f"## {heading}")[1].split("\n## ")[0]
    return re.findall(r"```python\n(.*?)```", section, re.DOTALL)


def test_the_manuals_classifier_learns_and_trains_and_saves_the_tsm(tmp_path, monkeypatch):
    definition, training, saving = code_blocks("The TSM inside your model")
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    variables = {"gazenlp": gazenlp, "torch": torch}
    exec(definition + training + saving, variables)
    model = copy.deepcopy(variables["model"]).eval()
    sentences = variables["sentences"]
    assert len(definition.splitlines()) == 10  # as the manual says
    assert model(sentences, variables["ids"]).argmax(dim=1).tolist() == [1, 0]
    pairs = zip(model.tsm.parameters(), gazenlp.TSM().parameters(), strict=True)
    assert not any(torch.equal(trained, shipped) for trained, shipped in pairs)
    assert torch.equal(variables["tuned"](sentences), model.tsm(sentences))


@pytest.mark.parametrize("kind", TOKENIZER_KINDS)
def test_gaze_reaches_the_model_in_the_manuals_trainer(kind, tmp_path, monkeypatch):
    (code,) = code_blocks("Training with `Trainer`")
    config = BertConfig(intermediate_size=8)
    folder = save_tiny_model(tmp_path / "encoder", tiny_tokenizer(kind), config)
    monkeypatch.chdir(tmp_path)
    variables = {}
    exec(code.replace("sentence-transformers/all-MiniLM-L6-v2", folder), variables)
    losses = variables["losses"]
    assert len(set(losses.values())) == len(losses) == 4  # only the signal differs
    assert variables["validation_loss"]("gaze") == losses["gaze"]


def test_the_tsm_gives_a_share_to_each_token_given():
    tsm = gazenlp.TSM()
    whole, split = tsm(["The keeper didn't.", ["The", "keeper", "did", "n't", "."]]).detach()
    expected = torch.tensor([*split[:2], split[2:].sum(), 0, 0])
    torch.testing.assert_close(whole, expected)
    table = gazenlp.saliency("The keeper didn't. None came.", model="tsm")
    assert list(table) == ["sentence", "position", "word", "saliency"]
    np.testing.assert_allclose(table["saliency"][:3], whole[:3], atol=1e-5)
    assert whole[0] < whole[1]
    assert "2.0×" in table._repr_html_()


@torch.no_grad()
def test_a_changed_tsm_is_saved_and_loaded_again(tmp_path):
    path = tmp_path / "tuned.safetensors"
    sentence = "The keeper watched the horizon."
    tsm = gazenlp.TSM()
    for _ in range(2):  # the second round overwrites a file that `saliency` has read
        before = tsm([sentence])
        tsm.network.output.weight *= -2
        after = tsm([sentence])
        assert not torch.allclose(before, after, atol=1e-3)
        tsm.save(str(path))
        assert torch.equal(gazenlp.TSM(path)([sentence]), after)
        table = gazenlp.saliency(sentence, model=path)
        np.testing.assert_allclose(table["saliency"], after[0], atol=1e-5)


def test_a_tsm_that_was_tuned_in_bfloat16_can_be_used_by_saliency(tmp_path):
    path = tmp_path / "tuned.safetensors"
    gazenlp.TSM().bfloat16().save(path)
    rounded = gazenlp.saliency("None came today.", model=path)
    exact = gazenlp.saliency("None came today.", model="tsm")
    np.testing.assert_allclose(rounded["saliency"], exact["saliency"], atol=0.01)


def test_a_new_tsm_drops_nothing_out_and_its_lstm_can_give_a_gradient():
    tsm = gazenlp.TSM()
    assert torch.equal(tsm(["None came."]), tsm(["None came."]))
    for model in (tsm, torch.nn.Sequential(gazenlp.TSM()).train().eval()):
        (lstm,) = [part for part in model.modules() if isinstance(part, torch.nn.LSTM)]
        assert lstm.training
        assert not lstm.dropout
        assert not model.training


@pytest.mark.parametrize("score", ["general", "concat"])
def test_guided_attention_scales_the_scores_and_skips_padding(score):
    torch.manual_seed(0)
    attention = gazenlp.GuidedAttention(4, score)
    states = torch.randn(1, 3, 4)
    mask = torch.tensor([[1, 1, 0]])
    plain = attention(states, states, torch.full((1, 3), 1.0), mask)
    doubled = attention(states, states, torch.full((1, 3), 2.0), mask)
    assert not plain[..., 2].any()
    # Doubling the scores squares the ratio of two weights.
    plain_ratio = plain[..., 0] / plain[..., 1]
    torch.testing.assert_close(doubled[..., 0] / doubled[..., 1], plain_ratio**2)
    with pytest.raises(gazenlp.InputError, match="as the keys"):
        attention(states, states, torch.ones(1, 2), mask)
