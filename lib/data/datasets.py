"""Prepared data: what the corpus readers write and the models train on.

A dataset is a folder that needs nothing outside it. For each split it has a JSON-lines file and
an index of that file. It also has the word vectors of its tokens, and a manifest. Rows are read
from disk on demand, so a split may be larger than memory.
"""

import hashlib
import json
import mmap
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypedDict, overload

import numpy as np

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from gazenlp.files import atomic, checksum, parse_versioned, write_json
from gazenlp.text.vectors import LookUp, Row, Vectors

FORMAT = 1
MANIFEST = "manifest.json"
# What to give `write_dataset` for a dataset whose models use no word vectors.
NO_VECTORS = {"wide": lambda tokens: Vectors([], np.zeros((0, 1), np.float32), {})}

_ROW_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False)


class Split(Sequence[Row]):
    """The rows of one split, read from disk by number. `lengths` has each one's count of tokens."""

    def __init__(self, path: Path) -> None:
        self._end_offsets, self.lengths = np.load(path.with_suffix(".npy"), mmap_mode="r")
        self._text: mmap.mmap | bytes = b""  # an empty file cannot be mapped
        if len(self) > 0:
            with path.open("rb") as file:
                self._text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def __len__(self) -> int:
        return len(self.lengths)

    @overload
    def __getitem__(self, number: int | np.integer) -> Row: ...
    @overload
    def __getitem__(self, number: slice) -> list[Row]: ...
    def __getitem__(self, number: Any) -> Any:
        if isinstance(number, slice):
            return [self[index] for index in range(len(self))[number]]
        end = self._end_offsets[number]
        is_first_row = number in (0, -len(self))
        start = 0 if is_first_row else self._end_offsets[number - 1]
        return json.loads(self._text[start:end])

    def __iter__(self) -> Iterator[Row]:
        return (self[number] for number in range(len(self)))


@dataclass(frozen=True)
class Dataset:
    """A prepared corpus. `dataset["train"][0]` is its first training row."""

    folder: Path
    width: str = "wide"  # which word vectors of params.yaml to use: "wide" or "narrow"

    @property
    def name(self) -> str:
        """The name of the corpus, which is that of its folder."""
        return self.folder.name

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The entries of the dataset's `Provenance`, and under `rows` the size of each split."""
        path = self.folder / MANIFEST
        return parse_versioned(path.read_text(encoding="utf-8"), path, FORMAT)

    def __getitem__(self, split: str) -> Split:
        return Split(self.folder / f"{split}.jsonl")

    def require(self, *splits: str) -> None:
        """Raise an InputError if one of these splits has no rows."""
        for split in splits:
            if not self.manifest["rows"][split]:
                raise InputError(f"corpus {self.name} has no {split} rows, and this run needs some")

    def vectors(self) -> Vectors:
        """Load the word vectors of the dataset's tokens."""
        return Vectors.load(self.folder / f"{self.width}.safetensors")

    def digest(self) -> str:
        """Return a checksum of all that a model can see: the rows and the word vectors."""
        paths = [self.folder / f"{split}.jsonl" for split in SPLITS]
        paths.append(self.folder / f"{self.width}.safetensors")
        return digest([_content_checksum(path, path.stat().st_ctime_ns) for path in paths])


def digest(description: Any) -> str:
    """Return a short checksum of any value that JSON can hold."""
    text = json.dumps(description, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _content_checksum(path: Path, changed_at: int) -> str:
    """Return a file's checksum. `changed_at` only keeps the cache from answering for an old file.

    Word vectors count by their words and numbers, however safetensors lays them out.
    """
    if path.suffix != ".safetensors":
        return checksum(path)
    vectors = Vectors.load(path)
    words = json.dumps(vectors.words).encode()
    numbers = vectors[vectors.words].tobytes()
    return hashlib.sha256(words + numbers).hexdigest()


class Provenance(TypedDict, total=False):
    """Where a dataset's rows come from. A dataset that was made up for a test needs none of it."""

    sources: Mapping[str, str]  # the checksum of each file that was read: `Library.checksums`
    simulated: bool  # whether any gaze in it is simulated
    left_out: Counter[str]  # for each reason, how much was left out


def rows_with_split(splits: Mapping[str, Iterable[Row]]) -> Iterator[tuple[str, Row]]:
    """Turn the rows of each split into the (split, row) pairs that `write_dataset` takes."""
    for split, rows in splits.items():
        for row in rows:
            yield split, row


def write_dataset(
    folder: Path,
    rows: Iterable[tuple[str, Row]],
    vectors: Mapping[str, LookUp],
    provenance: Provenance,
) -> Dataset:
    """Write (split, row) pairs to `folder`, and return the dataset.

    `vectors` has a look-up of word vectors for each width, such as "wide". `rows` may be a stream
    that fills in the provenance as it goes, since the manifest is written last. A folder without
    a manifest is therefore an unfinished dataset.
    """
    (folder / MANIFEST).unlink(missing_ok=True)
    row_counts, vocabulary = _write_splits(folder, rows)
    for width, look_up in vectors.items():
        look_up(sorted(vocabulary)).save(folder / f"{width}.safetensors")
    write_json(folder / MANIFEST, _manifest(provenance, row_counts))
    return Dataset(folder)


def _write_splits(folder: Path, rows: Iterable[tuple[str, Row]]) -> tuple[dict[str, int], set[str]]:
    """Write each split's rows and index. Return the size of each split, and the set of tokens."""
    end_offsets = {split: array("q") for split in SPLITS}  # 64-bit integers, smaller than a list
    token_counts = {split: array("q") for split in SPLITS}
    vocabulary: set[str] = set()
    with ExitStack() as stack:
        files = {}
        for split in SPLITS:
            partial_path = stack.enter_context(atomic(folder / f"{split}.jsonl"))
            files[split] = stack.enter_context(partial_path.open("wb"))
        for split, row in rows:
            files[split].write(_ROW_ENCODER.encode(row).encode() + b"\n")
            end_offsets[split].append(files[split].tell())
            token_counts[split].append(len(row["tokens"]))
            vocabulary.update(row["tokens"], row.get("target", ()))
    for split in SPLITS:
        index = np.array([end_offsets[split], token_counts[split]], dtype=np.int64)
        with atomic(folder / f"{split}.npy") as partial_path:
            np.save(partial_path, index)
    row_counts = {split: len(token_counts[split]) for split in SPLITS}
    return row_counts, vocabulary


def _manifest(provenance: Provenance, row_counts: dict[str, int]) -> dict[str, Any]:
    """Build a manifest. It names only the reasons for which something was left out."""
    manifest: dict[str, Any] = {"format": FORMAT, **provenance, "rows": row_counts}
    if "left_out" in provenance:
        counts = provenance["left_out"]
        manifest["left_out"] = {reason: count for reason, count in counts.items() if count > 0}
    return manifest
