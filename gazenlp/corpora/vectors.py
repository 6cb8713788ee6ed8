"""Pre-trained word vectors: spaCy's, or those of a GloVe or SENNA file."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import VectorOrigin
from gazenlp.corpora.vector_files import read_vectors
from gazenlp.errors import InputError
from gazenlp.text.sentences import straighten
from gazenlp.text.vectors import Vectors

SPACY_MODEL = "en_core_web_lg"
SPACY_COMPONENTS = {"tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"}
PCA_WORDS = 20_000  # the commonest words, which fix the axes along which vectors are narrowed
CHUNK_ROWS = 50_000  # how many rows are held in double precision at a time
_TREEBANK_MARKS = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class _SpacyVectors(NamedTuple):
    folder: Path  # of the installed model
    row_of_hash: dict[int, int]  # by the hash of each word, with the commonest first
    matrix: np.ndarray


@cache
def _spacy_vectors() -> _SpacyVectors:
    """Open spaCy's vectors. Their 400 MB are memory-mapped, since a text needs few of them."""
    try:
        import spacy
        import srsly

        package = spacy.util.get_package_path(SPACY_MODEL)
    except ImportError:
        raise InputError(
            "the word vectors are not installed; get them with: "
            f"pip install spacy && python -m spacy download {SPACY_MODEL}"
        ) from None
    folder = next(package.glob(f"{SPACY_MODEL}-*"))
    row_of_hash = srsly.read_msgpack(folder / "vocab" / "key2row")
    matrix = np.asarray(np.load(folder / "vocab" / "vectors", mmap_mode="c"))
    return _SpacyVectors(folder, row_of_hash, matrix)


@cache
def spacy_model(components: tuple[str, ...]) -> Any:
    """Return spaCy's pipeline with only these components, such as ("tok2vec", "tagger").

    It shares the mapped vectors, and skips its table of strings, so that it loads quickly.
    """
    vectors = _spacy_vectors()  # first, since it explains what to install
    import spacy

    unused_components = SPACY_COMPONENTS - set(components)
    model = spacy.load(vectors.folder, exclude=[*unused_components, "strings", "vectors"])
    model.vocab.vectors.key2row = vectors.row_of_hash
    model.vocab.vectors.data = vectors.matrix
    for label in chain(*model.pipe_labels.values()):
        model.vocab.strings.add(label)
    return model


class WordVectors:
    """A look-up of word vectors, at the width and the length that params.yaml asks for.

    Call it with a list of tokens, to get the `Vectors` of those that have one. Vectors that are
    too wide are narrowed by principal component analysis.
    """

    def __init__(self, origin: VectorOrigin, library: Library) -> None:
        self.origin = origin
        self._row_of_word: Callable[[str], int | None]
        if origin.format == "spacy":
            _, rows, self._matrix = _spacy_vectors()
            from spacy.strings import get_string_id

            self._row_of_word = lambda word: rows.get(get_string_id(word))
            self._pca_rows = list(islice(rows.values(), PCA_WORDS))
        else:
            with library.open("of word vectors", origin, "glove") as corpus_files:
                row_of_word, self._matrix = read_vectors(corpus_files, Counter())
            self._row_of_word = row_of_word.get
            self._pca_rows = list(islice(row_of_word.values(), PCA_WORDS))
        self.checksums = library.checksums
        if origin.dimensions > self._matrix.shape[1]:
            cause = f"the word vectors have {self._matrix.shape[1]} dimensions"
            raise InputError(f"{cause}, so `dimensions` cannot be {origin.dimensions}")

    def __call__(self, tokens: list[str]) -> Vectors:
        row_of_token = {}
        for token in tokens:
            row = self._find_row(token)
            if row is not None:
                row_of_token[token] = row
        rows = np.array(list(row_of_token.values()), int)
        chunks = np.array_split(rows, 1 + len(rows) // CHUNK_ROWS)
        matrix = np.vstack([self._narrow_and_scale(self._matrix[chunk]) for chunk in chunks])
        return Vectors(list(row_of_token), matrix, self.origin.model_dump(exclude_defaults=True))

    def _find_row(self, token: str) -> int | None:
        """Look a token up as it is, then in lower case, then with 0 for a number, as in SENNA."""
        plain = _TREEBANK_MARKS.get(token) or straighten(token)
        for spelling in (plain, plain.lower(), _NUMBER.sub("0", plain.lower())):
            row = self._row_of_word(spelling)
            if row is not None:
                return row
        return None

    def _narrow_and_scale(self, vectors: np.ndarray) -> np.ndarray:
        vectors = _unit_length(vectors)
        if self.origin.dimensions < vectors.shape[1]:
            mean, axes = self._principal_axes
            vectors = _unit_length((vectors - mean) @ axes)
        return (vectors * self.origin.length).astype(np.float16)

    @cached_property
    def _principal_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean of the commonest words' vectors, and the axes along which those vary most."""
        vectors = _unit_length(self._matrix[self._pca_rows])
        _, eigenvectors = np.linalg.eigh(np.cov(vectors.T))  # in the order of rising variance
        axes = eigenvectors[:, ::-1][:, : self.origin.dimensions]
        signs = np.sign(axes.sum(axis=0))  # an eigenvector's sign is arbitrary, so fix it
        return vectors.mean(axis=0), axes * signs


def _unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to a length of 1, in double precision. A row of zeros stays as it is."""
    vectors = vectors.astype(np.float64)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / lengths.clip(min=1e-12)
