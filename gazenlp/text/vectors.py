"""Rows of tokens, and the frozen word vectors that a model looks them up in."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from gazenlp.files import atomic

Row = dict[str, Any]  # `tokens`, and whatever its task needs


class Vectors:
    """Frozen word vectors. A word that has none gets zeros."""

    def __init__(self, words: list[str], table: np.ndarray, origin: dict[str, Any]) -> None:
        self.words = words
        self.origin = origin  # the entry of params.yaml that makes them
        self.dimensions: int = table.shape[1]
        self._table = np.vstack([np.zeros((1, self.dimensions), np.float32), table])
        self._row = {word: row for row, word in enumerate(words, start=1)}

    def __getitem__(self, words: Iterable[str]) -> np.ndarray:
        return self._table[[self._row.get(word, 0) for word in words]]

    def save(self, path: Path) -> None:
        about = json.dumps({"words": self.words, "origin": self.origin})
        with atomic(path) as partial:
            table = self._table[1:].astype(np.float16)
            partial.write_bytes(save({"table": table}, {"gazenlp": about}))

    @classmethod
    def load(cls, path: Path) -> Vectors:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["gazenlp"])
            return cls(about["words"], file.get_tensor("table"), about["origin"])


LookUp = Callable[[list[str]], Vectors]
