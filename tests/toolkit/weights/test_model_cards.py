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


def stated_scores(model, *first_cells):
    """Return the scores in the row of the model's card that starts with these cells."""
    card = shipped(model).with_suffix(".md").read_text(encoding="utf-8")
    row_start = "".join(rf"\| {cell} +" for cell in first_cells)
    (row,) = re.findall(rf"^{row_start}\|.*", card, re.MULTILINE)
    return [float(number) for number in re.findall(r"\d+\.\d+", row)]


def held_out_rows(kind, name, corpora_folder):
    corpus = Pipeline().params.corpora.used(kind)[name]
    splits, _ = read_corpus(kind, name, corpus, Library(ROOT, corpora_folder), Counter())
    return splits["test"]


def vectors_for(rows, extra_words=()):
    vocabulary = {token for row in rows for token in row["tokens"]}
    vocabulary.update(extra_words)
    look_up = Preparation(Pipeline()).vectors["wide"]
    return look_up(sorted(vocabulary))


def test_the_compressor(corpora):
    rows = held_out_rows("compression", "google", corpora)
    model, settings = load_compressor(shipped("compressor"))
    examples = guided(rows, vectors_for(rows), model.guide, settings)
    keep = predict_keep(model, examples)
    (stated_f1,) = stated_scores("compressor", "Google, test", "small", "the corpus's tokens")
    assert micro_f1(rows, keep) == pytest.approx(stated_f1, abs=0.05)


def test_the_paraphraser(corpora):
    rows = held_out_rows("paraphrase", "quora_50k", corpora)
    model, settings = load_paraphraser(shipped("paraphraser"))
    outputs = generate(model, settings, rows, vectors_for(rows, settings["vocabulary"]), beam=1)
    references = [row["target_text"] for row in rows]
    bleu = corpus_bleu([output.text for output in outputs], [references], lowercase=True)
    stated_bleu, *_ = stated_scores("paraphraser", "4,000 of test", "small")
    assert bleu.score == pytest.approx(stated_bleu, abs=0.1)
