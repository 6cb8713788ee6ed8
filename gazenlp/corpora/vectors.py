"""Pre-trained word vectors: spaCy's, or a GloVe or SENNA file."""

import re
from collections import Counter
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import VectorOrigin
from gazenlp.corpora.vector_files import read_vectors
from gazenlp.errors import InputError
from gazenlp.text.sentences import straighten
from gazenlp.text.vectors import Vectors

SPACY_MODEL = "en_core_web_lg"
COMMON = 20_000  # the commonest words fix the axes along which vectors are narrowed
AT_A_TIME = 50_000  # rows in double precision, to spare memory
_TREEBANK = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}


@cache
def _spacy_vectors() -> tuple[Path, dict[int, int], np.ndarray]:
    """The model's folder, the row of each word's hash, and the rows.

    These are mapped and not read, as a text needs few of their 400 MB.
    """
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
    rows = srsly.read_msgpack(folder / "vocab" / "key2row")
    return folder, rows, np.asarray(np.load(folder / "vocab" / "vectors", mmap_mode="c"))


@cache
def spacy_model(components: tuple[str, ...]) -> Any:
    folder, rows, table = _spacy_vectors()
    import spacy

    everything = {"tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"}
    model = spacy.load(folder, exclude=[*everything - set(components), "strings", "vectors"])
    model.vocab.vectors.key2row, model.vocab.vectors.data = rows, table
    for label in chain(*model.pipe_labels.values()):
        model.vocab.strings.add(label)
    return model


class WordVectors:
    """Called with tokens, gives their vectors at the width and length that params.yaml asks for."""

    def __init__(self, origin: VectorOrigin, library: Library) -> None:
        self.origin = origin
        if origin.format == "spacy":
            _, hashes, self._table = _spacy_vectors()  # commonest first
            from spacy.strings import get_string_id

            self._row = lambda word: hashes.get(get_string_id(word))
            self._common = list(islice(hashes.values(), COMMON))
        else:
            with library.open("of word vectors", origin, "glove") as found:
                rows, self._table = read_vectors(found, Counter())
            self._row, self._common = rows.get, list(islice(rows.values(), COMMON))
        self.checksums = library.checksums
        if origin.dimensions > self._table.shape[1]:
            has = f"the word vectors have {self._table.shape[1]} dimensions"
            raise InputError(f"{has}, so `dimensions` cannot be {origin.dimensions}")

    def __call__(self, tokens: list[str]) -> Vectors:
        rows = {token: row for token in tokens if (row := self._find(token)) is not None}
        parts = np.array_split(np.array(list(rows.values()), int), 1 + len(rows) // AT_A_TIME)
        table = np.vstack([self._fitted(self._table[part]) for part in parts])
        return Vectors(list(rows), table, self.origin.model_dump(exclude_defaults=True))

    def _fitted(self, table: np.ndarray) -> np.ndarray:
        table = self._unit(table)
        if self.origin.dimensions < table.shape[1]:
            mean, axes = self._principal_axes
            table = self._unit((table - mean) @ axes)
        return (table * self.origin.length).astype(np.float16)

    def _find(self, token: str) -> int | None:
        plain = _TREEBANK.get(token) or straighten(token)
        # SENNA writes every number as 0
        spellings = plain, plain.lower(), re.sub(r"\d+(?:[.,]\d+)*", "0", plain.lower())
        rows = (self._row(spelling) for spelling in spellings)
        return next((row for row in rows if row is not None), None)

    @cached_property
    def _principal_axes(self) -> tuple[np.ndarray, np.ndarray]:
        common = self._unit(self._table[self._common])
        axes = np.linalg.eigh(np.cov(common.T))[1][:, ::-1][:, : self.origin.dimensions]
        return common.mean(axis=0), axes * np.sign(axes.sum(axis=0))

    @staticmethod
    def _unit(table: np.ndarray) -> np.ndarray:
        table = table.astype(np.float64)
        return table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-12)
