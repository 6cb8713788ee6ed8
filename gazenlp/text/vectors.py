"""Rows of tokens, and the frozen word vectors in which a model looks them up."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from gazenlp.files import atomic

Row = dict[str, Any]  # one example: its `tokens`, and whatever its task needs


class Vectors:
    """Frozen word vectors. `vectors[tokens]` has a row for each token, of zeros if it is unknown.

    Args:
        words: The words that have a vector.
        table: Their vectors, as (words, dimensions).
        origin: The entry of params.yaml from which the vectors were made.
    """

    def __init__(self, words: list[str], table: np.ndarray, origin: dict[str, Any]) -> None:
        self.words = words
        self.origin = origin
        self.dimensions: int = table.shape[1]
        unknown_word = np.zeros((1, self.dimensions), np.float32)
        self._table = np.vstack([unknown_word, table])
        self._row_of_word = {word: row for row, word in enumerate(words, start=1)}

    def __getitem__(self, words: Iterable[str]) -> np.ndarray:
        rows = [self._row_of_word.get(word, 0) for word in words]
        return self._table[rows]

    def save(self, path: Path) -> None:
        """Write the vectors to a safetensors file, as 16-bit floats."""
        header = json.dumps({"words": self.words, "origin": self.origin})
        table = self._table[1:].astype(np.float16)
        with atomic(path) as partial:
            partial.write_bytes(save({"table": table}, {"gazenlp": header}))

    @classmethod
    def load(cls, path: Path) -> Vectors:
        """Read the vectors that `save` wrote."""
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["gazenlp"])
            return cls(header["words"], file.get_tensor("table"), header["origin"])


# A function that takes words, and reads only their vectors from a large file such as GloVe's.
LookUp = Callable[[list[str]], Vectors]
