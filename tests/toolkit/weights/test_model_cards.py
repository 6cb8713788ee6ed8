"""The small shipped models score what their model cards say. This needs the real corpora."""

import re
from collections import Counter

import pytest
from helpers import ROOT
from sacrebleu import corpus_bleu

from gazenlp.corpora.origins import Library
from gazenlp.predict.rules import guided
from gazenlp.rewrite.decoding import generate
from gazenlp.weights.checkpoint import shipped
from gazenlp.weights.networks import load_compressor, load_paraphraser
from lib.data.prepare import read_corpus
from lib.metrics.compression import micro_f1
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.tasks.compression import predict_keep


def card(model, *first_cells):
    text = shipped(model).with_suffix(".md").read_text(encoding="utf-8")
    start = "".join(rf"\| {cell} +" for cell in first_cells)
    (line,) = re.findall(rf"^{start}\|.*", text, re.MULTILINE)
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
    (stated,) = card("compressor", "Google, test", "small", "the corpus's tokens")
    assert micro_f1(rows, keep) == pytest.approx(stated, abs=0.05)


def test_the_paraphraser(held_out):
    rows = held_out("paraphrase", "quora_50k")
    model, settings = load_paraphraser(shipped("paraphraser"))
    outputs = generate(model, settings, rows, vectors_for(rows, settings["vocabulary"]), beam=1)
    references = [row["target_text"] for row in rows]
    bleu = corpus_bleu([output.text for output in outputs], [references], lowercase=True)
    stated, *_ = card("paraphraser", "4,000 of test", "small")
    assert bleu.score == pytest.approx(stated, abs=0.1)
