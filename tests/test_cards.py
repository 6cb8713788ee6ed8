"""The shipped weights score what their model cards say. This needs the real corpora."""

import re
from collections import Counter

import pytest
from conftest import ROOT
from sacrebleu import corpus_bleu

from lib.corpora.origins import Library
from lib.corpora.prepare import read_corpus
from lib.metrics.compression import micro_f1
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.tasks.compression import load_compressor, predict_keep
from lib.tasks.decoding import generate
from lib.tasks.guidance import guided
from lib.tasks.paraphrase import load_paraphraser
from lib.tools.weights import shipped


def stated(model, pattern):
    text = shipped(model).with_suffix(".md").read_text(encoding="utf-8")
    (found,) = re.findall(pattern, text, re.MULTILINE)
    return found


def card(model, row):
    line = stated(model, rf"^\| {row} .*")
    return [float(number) for number in re.findall(r"\d+\.\d+", line)]


@pytest.fixture
def held_out(corpora):
    def read(kind, name):
        corpus = Pipeline().params.corpora.used(kind)[name]
        return read_corpus(kind, name, corpus, Library(ROOT, corpora), Counter())[0]["test"]

    return read


def vectors_for(rows, words=()):
    return Preparation(Pipeline()).vectors["wide"](
        sorted({t for row in rows for t in row["tokens"]} | {*words})
    )


def test_the_compressor(held_out):
    rows = held_out("compression", "google")
    model, settings = load_compressor(shipped("compressor"))
    keep = predict_keep(model, guided(rows, vectors_for(rows), model.guide, settings))
    assert micro_f1(rows, keep) == pytest.approx(card("compressor", "ours")[0], abs=0.05)


def test_the_paraphraser(held_out):
    rows = held_out("paraphrase", "quora_50k")
    model, settings = load_paraphraser(shipped("paraphraser"))
    beam = int(stated("paraphraser", r"`--beam (\d+)`"))
    outputs = generate(model, settings, rows, vectors_for(rows, settings["vocabulary"]), beam)
    references = [row["target_text"] for row in rows]
    bleu = corpus_bleu([output.text for output in outputs], [references], lowercase=True)
    assert bleu.score == pytest.approx(card("paraphraser", "ours")[0], abs=0.1)
