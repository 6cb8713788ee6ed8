"""A copy of a training corpus that has lost its capitals, numbers and rare words."""

import gzip
from collections import Counter

import numpy as np
import pytest
from helpers import ROOT
from toys import vectors

from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import CORPORA_VARIABLE
from lib.data.prepare import prepare_corpus, read_corpus
from lib.data.settings import Corpus
from lib.pipeline import Pipeline

COPY = "tokens\tkeep\nann has ## cats\t1 1 0 1\n<unk> ran\t1 1\n\ufeff ann ran\t0 1 1\n ran\t1\n"
NATURAL = "tokens,keep\nAnn has 12 cats,1 1 0 1\nZed has cats,1 1 1\nZed ran,1 1\n"


@pytest.fixture
def normalised(write, tmp_path, monkeypatch):
    monkeypatch.setenv(CORPORA_VARIABLE, str(tmp_path))
    write("compression/google/train.normalised.tsv.gz", gzip.compress(COPY.encode()))
    write("natural.csv", NATURAL)
    parts = {"test": [0, 1], "validation": [1, 2], "train": {"source": "google_train"}}
    corpus, library = Corpus(files=["natural.csv"], **parts), Library(tmp_path)
    return prepare_corpus("compression", "a", corpus, library, {"wide": vectors}, tmp_path / "a")


def test_normalised_training_rows_lose_those_of_the_other_files(normalised):
    assert [row["tokens"] for row in normalised["train"]] == [["<unk>", "ann", "ran"], ["ran"]]
    assert normalised.manifest["left_out"]["train rows that its other files also have"] == 2


def test_test_rows_keep_their_tokens_and_get_the_vectors_of_their_normal_form(normalised):
    assert normalised["test"][0]["tokens"] == ["Ann", "has", "12", "cats"]
    forms = ["ann", "##", "<unk>"]
    found = normalised.vectors()[["Ann", "12", "Zed"]]
    np.testing.assert_allclose(found, vectors(forms)[forms], atol=0.01)


def test_the_real_copy_loses_its_five_evaluation_sentences(real, corpora, monkeypatch):
    real("compression/google/train.normalised.tsv.gz")
    monkeypatch.setenv(CORPORA_VARIABLE, str(corpora))
    corpus = Pipeline().params.corpora.compression["google_200k"]
    splits, _ = read_corpus("compression", "a", corpus, Library(ROOT), Counter())
    assert len(splits["train"]) == 200_000 - 13  # one of the five is there nine times
