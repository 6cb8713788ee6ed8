"""Predicted gaze for a user's own text and tokens."""

import io
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

import gazenlp
from gazenlp.cli import main
from gazenlp.corpora.origins import Library
from gazenlp.predict import reading_time
from gazenlp.predict.controls import CONTROLS
from gazenlp.predict.ensemble import MEASURES, Seen
from gazenlp.predict.word_measures import corpus_measures, measured_sentences
from gazenlp.text.features import text_features
from gazenlp.text.tokens import displayed
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint, shipped
from lib.extensions.reading_time import Section
from lib.pipeline import Pipeline

TEXT = "After a long debate, the council approved a controversial bridge. None came."
FIRST = ROOT / "tests" / "formats" / "1" / "reading_time.safetensors"


def test_more_measures_come_after_the_default_columns(write, capsys):
    main(["saliency", str(write("a.txt", TEXT)), "--measures", "all"])
    table, plain = pd.read_csv(io.StringIO(capsys.readouterr().out)), gazenlp.saliency(TEXT)
    assert list(table) == [*plain, "first_pass", "ffd", "p_fix", "n_fix"]
    np.testing.assert_allclose(table["ms"], plain["ms"])
    assert table.eval("0 < ffd <= first_pass <= ms and 0 < p_fix <= 1 and p_fix <= n_fix").all()
    words = table.set_index("word")[list(MEASURES)]
    assert (words.loc["the"] * 1.5 < words.loc["controversial"]).all()
    some = gazenlp.saliency(TEXT, measures="n_fix,ffd")
    pd.testing.assert_frame_equal(some.iloc[:, 5:], table[["n_fix", "ffd"]])


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (TEXT, {"measures": ["gd"]}, "'gd' is not a measure of this model; it has ms, first_pass"),
        (TEXT, {"measures": "all", "model": FIRST}, "it has ms$"),
        (TEXT, {"language_model": "any", "model": FIRST}, "without a language model"),
        (TEXT, {"device": "abacus"}, "device abacus cannot be used"),
        (TEXT, {"language": "xx"}, "one of ar, .*, not 'xx'"),
        (TEXT, {"language": "zh"}, "not 'zh'"),
        (TEXT, {"language": "de", "model": FIRST}, "for English alone"),
        (TEXT, {"control": "random"}, "one of shuffled, uniform"),
        (None, {}, "not NoneType"),
        ({"a": "b"}, {}, "not dict"),
        ([b"ab"], {}, "b'ab' is not a string"),
        ([["a"], ["b", None]], {}, "sentence 1: None is not a string"),
        (pd.DataFrame({"text": [TEXT]}), {}, "no column word"),
        (pd.DataFrame({"word": ["a", None]}), {}, "line 2: the word is missing"),
    ],
)
def test_bad_arguments_are_explained(text, options, cause):
    with pytest.raises(gazenlp.InputError, match=cause):
        gazenlp.saliency(text, **options)


@pytest.mark.parametrize(
    ("tokens", "words"),
    [
        ("I did n't , and she 's ( maybe ) right ...", "I didn't, and she's (maybe) right..."),
        ("`` Pay $ 5 , '' he said -LRB- twice -RRB-", "“Pay $5,” he said (twice)"),
        ('" Go , " she said , " now . "', '"Go," she said, "now."'),
        ("the boys ' toys and the girls ' books", "the boys' toys and the girls' books"),
        ("seen as ' bad ' by some", "seen as 'bad' by some"),
        ("the boys ' toys are ' fine '", "the boys' toys are 'fine'"),
        ("a well - known fact .", "a well-known fact."),
        ("a fact - or not.", "a fact - or not."),
        (", so (", ", so ("),
    ],
)
def test_tokens_are_joined_as_a_reader_would_see_them(tokens, words):
    assert displayed(tokens.split())[0] == words.split()


def test_detached_punctuation_shares_its_words_time():
    apart = gazenlp.saliency("Hello there , my friend .", measures="all")
    whole = gazenlp.saliency("Hello there, my friend.", measures="all")
    sums = apart.groupby([0, 1, 1, 2, 3, 3])[["saliency", "ms", "ffd", "n_fix"]].sum()
    np.testing.assert_allclose(sums, whole[list(sums)], rtol=0.005)
    assert apart["ms"][2] == pytest.approx(whole["ms"][1] / 6, abs=0.1)
    assert apart["p_fix"][1] == apart["p_fix"][2] == whole["p_fix"][1]


TOKENS = st.sampled_from([*"\"'(),.-", "n't", "New York", "", "\n", "\u200b", "the"]) | st.text(
    "aZ9é\u0301 .’-\t字🙂"
)


@pytest.mark.filterwarnings("ignore:.*not English")
@settings(max_examples=40)
@given(st.lists(st.lists(TOKENS, max_size=6), max_size=4))
def test_each_token_given_has_one_row(sentences):
    table = gazenlp.saliency(sentences, measures="all")
    expected = [(s, p, t) for s, tokens in enumerate(sentences) for p, t in enumerate(tokens)]
    assert list(table.iloc[:, :3].itertuples(index=False, name=None)) == expected
    assert (table[["saliency", *MEASURES]] >= 0).all(axis=None)


def test_every_form_of_a_text_gives_the_same_times():
    table = pd.DataFrame(gazenlp.saliency(TEXT))
    lists = table.groupby("sentence")["word"].agg(list)
    for form in (lists, lists.str.join(" ").tolist(), table[["word"]], map(tuple, lists)):
        pd.testing.assert_frame_equal(pd.DataFrame(gazenlp.saliency(form)), table)
    assert gazenlp.saliency(["None", "came."])["sentence"].tolist() == [0, 0]
    assert gazenlp.saliency(["None", "came."], lines=True)["sentence"].tolist() == [0, 1]
    own = table.assign(sentence=table["sentence"].map("ba".__getitem__)).sample(
        frac=1, random_state=0
    )
    result = gazenlp.saliency(own[["sentence", "position", "word"]])
    pd.testing.assert_frame_equal(pd.DataFrame(result), own, atol=0.11)


def test_a_checkpoint_is_read_again_only_when_it_changes(tmp_path, monkeypatch):
    reads, read = [], reading_time.load_arrays
    monkeypatch.setattr(reading_time, "load_arrays", lambda *a: reads.append(a) or read(*a))
    weights, about = load_checkpoint(FIRST, "reading-time model")
    times = []
    for scale in (1, 2):
        scaled = weights | {"trees.value": weights["trees.value"] * scale}
        save_checkpoint(tmp_path / "own", "reading-time model", scaled, about)
        times += [gazenlp.saliency("A cat.", model=tmp_path / "own")["ms"][1] for _ in range(2)]
    assert len(reads) == 2 and times[0] == times[1] < times[2] == times[3]


def test_torch_gives_what_numpy_does():
    """Any device but plain `cpu` takes a GPU's path."""
    device = "cuda" if torch.cuda.is_available() else "cpu:0"
    ours, theirs = (gazenlp.saliency(TEXT, measures="all", device=d) for d in ("cpu", device))
    np.testing.assert_allclose(ours[list(MEASURES)], theirs[list(MEASURES)], rtol=0.005)


def test_a_surprising_word_takes_longer(monkeypatch):
    def ms(nats):
        monkeypatch.setattr(reading_time, "surprisals", lambda *_: np.array([4, 6, 3, nats, 3, 5]))
        return gazenlp.saliency("They saw the harbour at dawn.", language_model="any")["ms"][3]

    assert ms(16) > ms(2) + 10


def test_a_control_keeps_each_sentences_total_and_shares_it_in_another_way():
    real = gazenlp.saliency(TEXT, measures="all")
    made = {c: gazenlp.saliency(TEXT, measures="all", control=c) for c in CONTROLS}
    for table in made.values():
        assert list(table) == list(real) and table["word"].equals(real["word"])
        sums = (t.groupby("sentence")[["saliency", "ms", "n_fix"]].sum() for t in (table, real))
        np.testing.assert_allclose(*sums, rtol=0.002)
        assert not table["ms"].equals(real["ms"]) and table["p_fix"].max() <= 1
    rows = (
        sorted(t[["sentence", *MEASURES]].to_numpy().tolist()) for t in (made["shuffled"], real)
    )
    assert next(rows) == next(rows)
    np.testing.assert_allclose(made["uniform"]["saliency"], [0.1] * 10 + [0.5] * 2)
    np.testing.assert_allclose(made["length"]["saliency"][-2:], [4 / 9, 5 / 9])
    rarity = dict(zip(TEXT.split(), made["frequency"]["ms"], strict=True))
    assert rarity["the"] < rarity["a"] < rarity["After"] < rarity["controversial"]


def test_a_sentence_is_shuffled_by_the_seed_and_alike_in_any_batch():
    def shuffled(text, seed):
        return gazenlp.saliency(text, control="shuffled", seed=seed)["ms"].tolist()[-12:]

    np.testing.assert_allclose(shuffled(TEXT, 1), shuffled(f"Go on. {TEXT}", 1), atol=0.11)
    assert shuffled(TEXT, 1) != shuffled(TEXT, 2)


@pytest.mark.filterwarnings("error::UserWarning")
def test_another_language_has_its_own_frequencies_and_no_english_vectors(
    write, capsys, monkeypatch
):
    assert main(["saliency", str(write("a.txt", "Er sah nicht Dachs")), "--language", "de"]) == 0
    ms = pd.read_csv(io.StringIO(capsys.readouterr().out))["ms"]
    rare = gazenlp.saliency("Er sah ficht Dachs", language="de")["ms"]
    assert rare[2] > ms[2] + 20
    before = [gazenlp.saliency("die war", language=code)["ms"] for code in ("de", "en")]
    monkeypatch.setattr(reading_time, "vector_key", lambda word: "the")
    after = [gazenlp.saliency("die war", language=code)["ms"] for code in ("de", "en")]
    assert before[0].equals(after[0]) and not before[1].equals(after[1])


def test_capitals_and_sentence_ends_are_known_in_other_scripts():
    capital, small = text_features([["Корабль", "корабль"]], "ru")[:, 3]
    assert (capital, small) == (1, 0)
    for language, text in {"hi": "वह आया। वह गया।", "de": "„Komm her.“ Er kam."}.items():
        assert gazenlp.saliency(text, language=language)["sentence"].tolist() == [0, 0, 1, 1]


def test_language_is_not_short_for_language_model(write, capsys):
    assert main(["saliency", str(write("a.txt", TEXT)), "--language", "distilbert/distilgpt2"]) == 1
    assert "named with --language-model" in capsys.readouterr().err


def page_of(write, text, *options):
    path = write("a.txt", text)
    assert main(["saliency", str(path), "--html", str(path.with_suffix(".html")), *options]) == 0
    return path.with_suffix(".html").read_text(encoding="utf-8")


def paragraphs(page):
    return [" ".join(re.findall(r">([^<]*)</span>", part)) for part in page.split("<p>")[1:]]


def test_the_heat_map_keeps_paragraphs(write, monkeypatch):
    text, expected = (
        "\nOne here.\nTwo\nhere.\n\n\nThree here.",
        ["One here. Two here.", "Three here."],
    )
    page = page_of(write, text)
    assert paragraphs(page) == paragraphs(gazenlp.saliency(text)._repr_html_()) == expected
    assert 'name="viewport"' in page and page.count('tabindex="0"') == 6 and "≥ 450 ms" in page
    assert paragraphs(page_of(write, "One. Two.\nThree.")) == ["One. Two.", "Three."]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    path = write("b.html", "")
    main(["saliency", "-", "--html", str(path)])
    assert path.read_text(encoding="utf-8") == page


def test_the_page_is_whole_when_the_output_is_cut_short_and_torch_is_not_loaded(write):
    path = write("long.txt", f"{TEXT}\n" * 2000)
    command = [sys.executable, "-X", "importtime", "-m", "gazenlp", "saliency", path]
    closed, pipe = os.pipe()
    os.close(closed)
    options = {"stdout": pipe, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
    done = subprocess.run([*command, "--html", path.with_suffix(".html")], **options)
    os.close(pipe)
    assert done.returncode == 141 and "wordfreq" in done.stderr and "torch" not in done.stderr
    assert path.with_suffix(".html").read_text(encoding="utf-8").count("<span") == 24_000


def test_the_card_has_the_shipped_models_scores(corpora):
    pipeline = Pipeline()
    sources = (
        pipeline.params.corpora.gaze["ucl"].origins,
        pipeline.section(Section).fixations["ucl"],
    )
    rows = list(measured_sentences(corpus_measures("ucl", *sources, Library(ROOT, corpora))))
    sentences, model = [row["words"] for row in rows], reading_time.load_model()
    card = shipped("reading_time").with_suffix(".md").read_text(encoding="utf-8")
    for name, values in model.predict(sentences, MEASURES).items():
        human = np.concatenate([row["measures"][name]["ms"] for row in rows])
        trees = model.ensembles["plain"].trees[name](text_features(sentences))
        stated = re.search(rf"\| {name} +\| ucl +\|.*", card)[0].split("|")[4:6]
        found = [spearmanr(human, guess).statistic for guess in (trees, values)]
        assert found == pytest.approx(list(map(float, stated)), abs=0.001)
    # The part for other languages, which is given English frequencies here.
    seen = Seen(
        text_features(sentences), np.zeros((len(human), 50)), np.array([*map(len, sentences)])
    )
    human = np.concatenate([row["measures"]["ms"]["ms"] for row in rows])
    found = spearmanr(
        human, reading_time.load_model(language="de").ensembles["plain"](seen, ["ms"])["ms"]
    ).statistic
    assert f"that part has a ρ of {found:.3f}" in " ".join(card.split())
