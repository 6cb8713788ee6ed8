"""Reading files of word vectors, and looking tokens up in them."""

import sys

import pytest

from gazenlp import InputError
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import VectorOrigin
from gazenlp.corpora.vectors import WordVectors, _spacy_vectors

GLOVE = "cat 3 4\n. . . 0 1\n0 -1 0\n"
SENNA = {
    "senna/hash/words.lst": "cat\n. . .\n0\n",
    "senna/embeddings/embeddings.txt": "3 4\n0 1\n-1 0\n",
}


def word_vectors(layout, paths, dimensions=2):
    files = [str(path) for path in paths]
    origin = VectorOrigin(files=files, format=layout, dimensions=dimensions, length=5)
    folder = paths[0].parent
    return WordVectors(origin, Library(folder, downloads=folder))


@pytest.mark.parametrize(
    ("layout", "files", "archive"),
    [
        ("glove", {"v.txt": GLOVE}, None),
        ("glove", {"v.txt": "3 2\n" + GLOVE}, None),
        ("glove", {"v.txt": GLOVE}, "v.zip"),
        ("senna", SENNA, None),
        ("senna", SENNA, "senna.tgz"),
    ],
)
def test_each_layout_gives_the_same_vectors(write, write_archive, layout, files, archive):
    if archive:
        paths = [write_archive(archive, files)]
    else:
        paths = [write(name, text) for name, text in files.items()]
    tokens = ["Cat", ". . .", "1984", "dog"]
    vectors = word_vectors(layout, paths)(tokens)
    assert vectors[tokens].tolist() == [[3, 4], [0, 5], [-5, 0], [0, 0]]


def test_bad_vectors_are_refused(write):
    with pytest.raises(InputError, match=r"v\.txt, line 4: it does not hold a vector of 2"):
        word_vectors("glove", [write("v.txt", GLOVE + "dog 1 x\n")])
    with pytest.raises(InputError, match="have 2 dimensions"):
        word_vectors("glove", [write("v.txt", GLOVE)], dimensions=3)


def test_missing_spacy_vectors_are_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match="spacy download en_core_web_lg"):
        _spacy_vectors.__wrapped__()  # past its cache


def test_a_third_file_of_senna_is_refused(write):
    paths = [write("words.lst", "cat\n"), write("a.txt", "3 4\n"), write("b.txt", "0 1\n")]
    with pytest.raises(InputError, match="two files: the words, then the numbers"):
        word_vectors("senna", paths)
