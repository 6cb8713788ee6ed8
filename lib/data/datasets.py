"""Prepared data: what the corpus readers write and the models train on.

A dataset is a folder that needs nothing outside it: a JSON-lines file for each split, the word
vectors of its tokens, and a manifest. Rows are read from disk on demand, so a split may be
larger than memory.
"""

import hashlib
import json
import mmap
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from gazenlp.files import atomic, checksum, parse_versioned, write_json
from gazenlp.text.vectors import LookUp, Row, Vectors

FORMAT = 1
NO_VECTORS = {"wide": lambda _: Vectors([], np.zeros((0, 1), np.float32), {})}


class Split(Sequence[Row]):
    """The rows of one split, read from disk by number."""

    def __init__(self, path: Path) -> None:
        self._ends, self.lengths = np.load(path.with_suffix(".npy"), mmap_mode="r")
        with path.open("rb") as file:
            self._text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if self else b""

    def __len__(self) -> int:
        return len(self.lengths)

    @overload
    def __getitem__(self, number: int | np.integer) -> Row: ...
    @overload
    def __getitem__(self, number: slice) -> list[Row]: ...
    def __getitem__(self, number: Any) -> Any:
        if isinstance(number, slice):
            return [self[n] for n in range(len(self))[number]]
        start = self._ends[number - 1] if number % len(self) else 0
        row: Row = json.loads(self._text[start : self._ends[number]])
        return row

    def __iter__(self) -> Iterator[Row]:
        return (self[number] for number in range(len(self)))


@dataclass(frozen=True)
class Dataset:
    """A prepared corpus. `dataset["train"][0]` is its first training row."""

    folder: Path
    width: str = "wide"  # which word vectors to use, by their name in params.yaml

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """Its source files with their checksums, the rows kept, and those left out and why."""
        path = self.folder / "manifest.json"
        return parse_versioned(path.read_text(encoding="utf-8"), path, FORMAT)

    def __getitem__(self, split: str) -> Split:
        return Split(self.folder / f"{split}.jsonl")

    def require(self, *splits: str) -> None:
        for split in splits:
            if not self.manifest["rows"][split]:
                raise InputError(f"corpus {self.name} has no {split} rows, and this run needs some")

    def vectors(self) -> Vectors:
        return Vectors.load(self.folder / f"{self.width}.safetensors")

    def digest(self) -> str:
        """A checksum of all that a model can see of it."""
        names = [f"{split}.jsonl" for split in SPLITS] + [f"{self.width}.safetensors"]
        paths = [self.folder / name for name in names]
        return digest([_content_checksum(path, path.stat().st_ctime_ns) for path in paths])


def digest(description: Any) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _content_checksum(path: Path, changed: int) -> str:
    """Vectors count by their words and numbers, however safetensors lays them out."""
    if path.suffix != ".safetensors":
        return checksum(path)
    vectors = Vectors.load(path)
    table = vectors[vectors.words].tobytes()
    return hashlib.sha256(json.dumps(vectors.words).encode() + table).hexdigest()


def write_dataset(
    folder: Path,
    rows: Iterable[tuple[str, Row]],
    vectors: Mapping[str, LookUp],
    about: Mapping[str, Any],
) -> Dataset:
    """Stream (split, row) pairs into a dataset. The manifest comes last and marks it as whole."""
    (folder / "manifest.json").unlink(missing_ok=True)
    index = {split: (array("q"), array("q")) for split in SPLITS}
    words: set[str] = set()
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
    with ExitStack() as stack:
        paths = {split: stack.enter_context(atomic(folder / f"{split}.jsonl")) for split in SPLITS}
        files = {split: stack.enter_context(path.open("wb")) for split, path in paths.items()}
        for split, row in rows:
            ends, lengths = index[split]
            written = files[split].write(encode(row).encode() + b"\n")
            ends.append(written + (ends[-1] if ends else 0))
            lengths.append(len(row["tokens"]))
            words.update(row["tokens"], row.get("target", ()))
    for split, columns in index.items():
        with atomic(folder / f"{split}.npy") as partial:
            np.save(partial, np.array(columns, dtype=np.int64))
    for width, look_up in vectors.items():
        look_up(sorted(words)).save(folder / f"{width}.safetensors")
    counts = {split: len(lengths) for split, (_, lengths) in index.items()}
    write_json(folder / "manifest.json", {"format": FORMAT, **about, "rows": counts})
    return Dataset(folder)
