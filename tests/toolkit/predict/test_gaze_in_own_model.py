"""Predicted gaze in a user's own model: tokenizers' pieces, the torch modules, and scoring."""

import copy
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import ROOT
from tokenizers import (
    BertWordPieceTokenizer,
    ByteLevelBPETokenizer,
    SentencePieceBPETokenizer,
    processors,
)
from transformers import (
    AutoModelForCausalLM,
    BertConfig,
    GPT2Config,
    PreTrainedTokenizerFast,
    RobertaConfig,
    RobertaTokenizerFast,
)

import gazenlp
from gazenlp.corpora.gaze import sentence_rows
from gazenlp.predict.predictors import predictors
from gazenlp.text import hub, surprisal
from lib.metrics.saliency import noise_ceiling, saliency_scores

TEXTS = ["The keeper didn't watch the horizon.  Gulls circled 🙂 the café.", "None came."]


@pytest.fixture(scope="module", params=["wordpiece", "bytes"])
def tokenizer(request):
    built = BertWordPieceTokenizer() if request.param == "wordpiece" else ByteLevelBPETokenizer()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    built.train_from_iterator(TEXTS, min_frequency=2, special_tokens=special, show_progress=False)
    built.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return PreTrainedTokenizerFast(
        tokenizer_object=built._tokenizer, pad_token="[PAD]", eos_token="[SEP]"
    )


def by_word(batch, row, side, text, name="ms"):
    """The values of each word's pieces."""
    encoding, words = batch.encodings[row], {}
    for value, sequence, (start, end) in zip(
        batch[name][row], encoding.sequence_ids, encoding.offsets, strict=True
    ):
        if sequence == side and text[start:end].strip():
            words.setdefault(len(text[:end].split()), []).append(float(value))
        elif sequence in (side, None):
            assert value == 0
    return list(words.values())


@pytest.mark.parametrize("padding_side", ["right", "left"])
def test_the_pieces_of_a_batch_of_pairs_sum_to_their_words(tokenizer, padding_side):
    pairs = TEXTS, [TEXTS[1], "So?"]
    batch = gazenlp.piece_features(tokenizer, *pairs, measures="all", padding_side=padding_side)
    plain = tokenizer(*pairs, padding=True, padding_side=padding_side)
    assert batch["input_ids"].tolist() == plain["input_ids"] and not batch["attention_mask"].all()
    assert batch["n_fix"].shape == batch["input_ids"].shape and batch["ms"].dtype == torch.float32
    for side, texts in enumerate(pairs):
        for row, text in enumerate(texts):
            words, pieces = (
                gazenlp.saliency(text, measures="p_fix"),
                by_word(batch, row, side, text),
            )
            assert max(map(len, pieces)) > 1
            np.testing.assert_allclose(list(map(sum, pieces)), words["ms"], atol=0.11)
            least = list(map(min, by_word(batch, row, side, text, "p_fix")))
            np.testing.assert_allclose(least, words["p_fix"], atol=0.0011)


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
    sums = list(map(sum, by_word(batch, 0, 0, TEXTS[0])))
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


def saved(folder, tokenizer, config):
    """A tiny model with random weights, by the name under which it loads."""
    torch.manual_seed(0)
    config.update({"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1})
    config.update({"vocab_size": len(tokenizer), "initializer_range": 1.0})
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def causal(tokenizer, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("causal"), tokenizer, GPT2Config(n_positions=16))


def test_a_sentences_surprisal_is_the_language_models_loss_in_any_batch(tokenizer, causal):
    long, short = (text.split() for text in TEXTS)
    nats = surprisal.surprisals([long, [], short], causal)
    assert len(nats) == len(long + short) and nats.min() > 0
    ids = torch.tensor([[3, *tokenizer(TEXTS[1], add_special_tokens=False)["input_ids"]]])
    loss = surprisal.load_language_model(causal)[1](ids, labels=ids).loss.item()
    assert nats[-2:].sum() == pytest.approx(loss * (ids.numel() - 1), rel=1e-4)
    chances = surprisal.word_probabilities([short, ["None", "came"]], causal)
    np.testing.assert_allclose(chances[:2], chances[2:], rtol=1e-3)
    assert chances[0] == pytest.approx(np.exp(-nats[-2]), rel=1e-3)


@pytest.mark.parametrize("length", [1, 2, 16, 17, 24, 25, 41])
def test_the_window_slides_over_a_long_text(causal, length):
    model = surprisal.load_language_model(causal)[1]
    ids = np.random.default_rng(length).integers(30, size=length).tolist()
    expected = []
    for place in range(1, length):  # each piece has at least half a window before it
        context = torch.tensor([ids[max(place // 8 - 1, 0) * 8 : place]])
        expected.append(-model(context).logits[0, -1].log_softmax(-1)[ids[place]].item())
    np.testing.assert_allclose(surprisal._piece_surprisals([ids], model)[0], expected, atol=1e-3)


def test_a_predictors_surprisal_is_in_bits_and_runs_over_the_text(causal):
    words = ["None", "came.", "Gulls", "circled"]
    whole = predictors(" ".join(words), language_model=causal)
    apart = predictors(" ".join(words), language_model=causal, context="sentence")
    for table, texts in (whole, [words]), (apart, [words[:2], words[2:]]):
        chances = surprisal.word_probabilities(texts, causal)
        np.testing.assert_allclose(table["predictability"], chances, rtol=1e-3)
        np.testing.assert_allclose(table["surprisal"], -np.log2(chances), rtol=1e-3)
    assert whole["previous_surprisal"][2] == whole["surprisal"][1]
    assert whole["surprisal"][2] != pytest.approx(apart["surprisal"][2])
    items = pd.DataFrame({"text": [9, 9, 1, 1], "position": [1, 2, 1, 2], "word": words})[::-1]
    mixed = predictors(items, language_model=causal)
    np.testing.assert_allclose(mixed["surprisal"].sort_index(), apart["surprisal"], rtol=1e-3)


def test_a_curly_apostrophe_is_no_more_surprising(causal):
    straight, curly = (gazenlp.saliency(f"I don{mark}t.", language_model=causal) for mark in "'’")
    assert straight["ms"].equals(curly["ms"])
    straight, curly = surprisal.surprisals([["don't"], ["don’t"]], causal, as_typed=True)
    assert straight != pytest.approx(curly)


@pytest.mark.parametrize("call", [gazenlp.simulate, gazenlp.saliency])
def test_a_masked_language_model_is_refused(tokenizer, tmp_path, call):
    masked = saved(tmp_path, tokenizer, BertConfig(intermediate_size=8))
    with pytest.raises(gazenlp.InputError, match="is not a causal language model"):
        call("None came.", language_model=masked)


def test_an_encoder_of_bytes_gets_a_word_as_it_stands_in_a_text(tmp_path):
    built = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    built.train_from_iterator(["the council"] * 2, special_tokens=special, show_progress=False)
    built.save_model(str(tmp_path))
    saved(
        tmp_path, RobertaTokenizerFast.from_pretrained(tmp_path), RobertaConfig(intermediate_size=8)
    )
    tokenizer, _ = hub.load_pretrained(str(tmp_path), "AutoModel")
    assert tokenizer(["council"], is_split_into_words=True).tokens()[1:-1] == ["Ġcouncil"]


def test_each_model_that_the_study_names_is_loaded_at_a_fixed_revision(monkeypatch):
    settings = (ROOT / "params.yaml").read_text(encoding="utf-8")
    names = re.findall(r"(?:backbone|encoder|language_model): ([\w./-]+/[\w.-]+)", settings)

    def refuse(name, revision):
        raise OSError(f"revision {revision}")

    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", refuse)
    assert names
    for name in names:
        with pytest.raises(gazenlp.InputError, match=r"revision [0-9a-f]{40}"):
            hub.load_pretrained(name, "AutoModel")


def test_the_manuals_classifier_learns_and_trains_the_tsm():
    page = (ROOT / "docs" / "reading-time.md").read_text(encoding="utf-8")
    section = page.split("## The TSM inside your model")[1].split("\n## ")[0]
    definition, training = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    torch.manual_seed(0)
    made = {"gazenlp": gazenlp, "torch": torch}
    exec(definition + training, made)
    model = copy.deepcopy(made["model"]).eval()
    assert len(definition.splitlines()) == 10
    assert model(made["sentences"], made["ids"]).argmax(dim=1).tolist() == [1, 0]
    pairs = zip(model.tsm.parameters(), gazenlp.TSM().parameters(), strict=True)
    assert not any(torch.equal(trained, shipped) for trained, shipped in pairs)


def test_the_tsm_gives_a_share_to_each_token_given():
    tsm = gazenlp.TSM()
    whole, split = tsm(["The keeper didn't.", ["The", "keeper", "did", "n't", "."]]).detach()
    expected = torch.tensor([*split[:2], split[2:].sum(), 0, 0])
    torch.testing.assert_close(whole, expected)
    table = gazenlp.saliency("The keeper didn't. None came.", model="tsm")
    assert list(table) == ["sentence", "position", "word", "saliency"]
    np.testing.assert_allclose(table["saliency"][:3], whole[:3], atol=1e-5)
    assert whole[0] < whole[1] and "2.0×" in table._repr_html_()


def test_gaze_reaches_the_model_in_the_manuals_trainer(tokenizer, tmp_path, monkeypatch):
    page = (ROOT / "docs" / "reading-time.md").read_text(encoding="utf-8")
    section = page.split("## Training with `Trainer`")[1].split("\n## ")[0]
    (code,) = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    folder = saved(tmp_path / "encoder", tokenizer, BertConfig(intermediate_size=8))
    monkeypatch.chdir(tmp_path)
    made = {}
    exec(code.replace("sentence-transformers/all-MiniLM-L6-v2", folder), made)
    losses = made["losses"]
    assert len(set(losses.values())) == len(losses) == 4  # only the signal differs
    assert made["validation_loss"]("gaze") == losses["gaze"]


def test_a_new_tsm_drops_nothing_out_and_its_lstm_can_give_a_gradient():
    tsm = gazenlp.TSM()
    assert torch.equal(tsm(["None came."]), tsm(["None came."]))
    for model in (tsm, torch.nn.Sequential(gazenlp.TSM()).train().eval()):
        (lstm,) = [part for part in model.modules() if isinstance(part, torch.nn.LSTM)]
        assert lstm.training and not lstm.dropout and not model.training  # as cuDNN asks


@pytest.mark.parametrize("score", ["general", "concat"])
def test_guided_attention_scales_the_scores_and_skips_padding(score):
    attention, states = gazenlp.GuidedAttention(4, score), torch.randn(1, 3, 4)
    mask = torch.tensor([[1, 1, 0]])
    once, twice = (attention(states, states, torch.full((1, 3), u), mask) for u in (1.0, 2.0))
    assert not once[..., 2].any()
    torch.testing.assert_close(twice[..., 0] / twice[..., 1], (once[..., 0] / once[..., 1]) ** 2)
    with pytest.raises(gazenlp.InputError, match="as the keys"):
        attention(states, states, torch.ones(1, 2), mask)


@pytest.fixture(scope="module")
def gaze():
    """Made-up readers, who are slower on longer words."""
    random = np.random.default_rng(0)
    rows = [
        (f"r{reader}", text, position, word, max(0, round(random.normal(40 * len(word), 90))))
        for reader in range(6)
        for text, words in enumerate(TEXTS)
        for position, word in enumerate(words.split(), start=1)
    ]
    return pd.DataFrame(rows, columns=["reader", "text", "position", "word", "total"])


def test_scores_are_the_studys(gaze, tmp_path):
    gaze.to_csv(tmp_path / "gaze.csv", index=False)
    scores = gazenlp.score_gaze(lambda words: [len(word) for word in words], tmp_path / "gaze.csv")
    assert scores.loc["yours"].equals(scores.loc["length"])
    table = gaze.assign(text=gaze["text"].astype(str), first_pass=np.nan)
    rows = [row | {"tags": row["words"]} for row in sentence_rows(table, "", Counter())]
    study = saliency_scores(rows, [np.array([len(word) for word in row["words"]]) for row in rows])
    assert scores.loc["length"].to_dict() == pytest.approx({name: study[name] for name in scores})
    assert scores.loc["ceiling", "word_rho"] == pytest.approx(noise_ceiling(rows)["word_rho"])
    assert (scores.loc[["frequency", "trees", "reading_time"], "word_rho"] > 0.2).all()


def test_a_table_of_predictions_is_matched_by_text_and_position(gaze):
    means = (
        gaze.groupby(["text", "position"])["total"].mean().round(1).reset_index(name="prediction")
    )
    perfect = gazenlp.score_gaze(means[::-1].query("text == 0"), gaze).loc["yours"]
    assert perfect[["word_rho", "jsd"]].tolist() == pytest.approx([1, 0])
    signed = gazenlp.score_gaze(means.eval("prediction = -prediction"), gaze).loc["yours"]
    assert signed["word_rho"] == pytest.approx(-1) and np.isnan(signed["jsd"])
    for predictions, table, cause in [
        (means[1:], gaze, "no row for text 0, position 1"),
        (lambda words: [1], gaze, "one for each word"),
        (means, gaze.drop(columns="total"), "no column total"),
        (means, pd.concat([gaze, gaze[:1]]), "a second row for reader r0"),
    ]:
        with pytest.raises(gazenlp.InputError, match=cause):
            gazenlp.score_gaze(predictions, table)


def test_a_word_read_after_a_skip_has_a_first_pass_but_no_first_fixation():
    words = pd.DataFrame({"text": 1, "position": [1, 2, 3], "word": ["We", "saw", "gulls."]})
    fixations = pd.DataFrame(
        {"reader": "a", "text": 1, "position": [1, 3, 2], "duration": [100, 200, 300]}
    )
    table = gazenlp.measures(fixations, words)
    for measure, times in {
        "ms": [100, 300, 200],
        "first_pass": [100, 300, 200],
        "ffd": [100, 0, 200],
    }.items():
        scores = gazenlp.score_gaze(words.assign(prediction=times), table, measure=measure)
        assert scores.loc["yours", "jsd"] == pytest.approx(0)


def test_the_card_has_the_shipped_tsms_scores(real):
    gaze = pd.read_csv(real("gaze/provo.csv.gz"), keep_default_na=False).query("text % 5 == 0")
    tsm = gazenlp.TSM().requires_grad_(False)
    scores = gazenlp.score_gaze(lambda words: tsm([words])[0].numpy() * len(words), gaze)
    card = (ROOT / "gazenlp" / "weights" / "tsm.md").read_text(encoding="utf-8")
    stated = list(map(float, re.search(r"\| provo .*", card)[0].split("|")[2:-1]))
    found = [*scores.loc[["length", "yours"], "word_rho"], *scores.loc[["length", "yours"], "jsd"]]
    assert found == pytest.approx(stated, rel=0.01)
