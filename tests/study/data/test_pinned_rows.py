"""The study's real corpora give the rows that its runs were trained on."""

import hashlib
import json
from collections import Counter
from itertools import combinations

import pytest
from helpers import ROOT

from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import CORPORA_VARIABLE, SOURCES, CorpusFiles
from gazenlp.corpora.splits import content
from gazenlp.text.sentences import split_sentences, split_words
from lib.data.news import read_articles
from lib.data.prepare import read_corpus
from lib.pipeline import Pipeline


def digest(rows):
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12]


def sentences_and_documents(rows):
    documents = {row["document"] for row in rows if "document" in row}
    return {content(row) for row in rows} | documents


# A run's key has the checksum of its data, so whatever changes one of these makes it train again.
@pytest.mark.parametrize(
    ("kind", "name", "pinned"),
    [
        ("gaze", "provo", "e42b90ea5460"),
        ("gaze", "geco", "7a8b4703af14"),
        ("gaze", "ucl", "3a4c646795e1"),
        ("gaze", "zuco", "c5bcfdbf5c8a"),
        ("compression", "google", "7858bc9d532a"),
        ("compression", "broadcast_1", "458b98953d04"),
        ("compression", "broadcast_2", "c5e88bf39c30"),
        ("compression", "broadcast_3", "6bc52d0bf341"),
        ("paraphrase", "quora_50k", "9efdf1fe5b8b"),
        ("supertags", "pmb", "56cce122644a"),
    ],
)
def test_the_rows_are_as_pinned_and_none_is_in_two_splits(
    real, corpora, monkeypatch, kind, name, pinned
):
    monkeypatch.setenv(CORPORA_VARIABLE, str(corpora))
    corpus = getattr(Pipeline().params.corpora, kind)[name]
    source = SOURCES[corpus.origins[0].source]
    stand_in = real(f"{source.folder}/{source.stand_in.names[0]}")
    library = Library(ROOT)
    splits, _ = read_corpus(kind, name, corpus, library, Counter())

    assert all(splits[split] for split in corpus.parts or splits)
    for first, second in combinations(map(sentences_and_documents, splits.values()), 2):
        assert first.isdisjoint(second)
    if stand_in.name in library.checksums:  # the official files give other gaze and labels
        assert digest(splits) == pinned


def test_the_news_sentences_are_as_pinned(real):
    corpus_files = CorpusFiles(
        [real("news/cnn_dailymail/validation_first1000.csv.gz")], "articles", "utf-8"
    )
    sentences = []
    for article in read_articles(corpus_files):
        for paragraph in article:
            sentences += split_sentences(split_words(paragraph))
    assert digest(sentences) == "fb527b205c80"
