"""Reading a corpus, splitting it without leaks, and storing it with its word vectors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path

from ..data.datasets import SPLITS, Dataset, Row, Vectors, write_dataset
from ..data.english import warn_unless_english
from ..errors import InputError
from .compression import compression_rows
from .gaze import add_tags, sentence_rows
from .gaze_formats import read_gaze
from .normalised import LookUp, NormalForm
from .origins import Library
from .paraphrase import paraphrase_rows
from .settings import FORMATS, Corpus, Origin
from .sources import Found
from .supertags import supertag_rows


def gaze_rows(found: Found, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    return sentence_rows(read_gaze(found, origin, left_out), found.files[0], left_out)


READERS = {
    "gaze": gaze_rows,
    "compression": compression_rows,
    "paraphrase": paraphrase_rows,
    "supertags": supertag_rows,
}

Splits = dict[str, list[Row]]


def all_rows(rows: Iterable[Row], found: Found) -> list[Row]:
    """There must be some, and they should be English."""
    if not (rows := list(rows)):
        raise InputError.at(found.files[0], None, "there are no sentences in it")
    warn_unless_english((token for row in rows for token in row["tokens"]), found.files[0])
    return rows


def split_rows(rows: list[Row], ranges: Mapping[str, list[int | None]]) -> Splits:
    """Split by document where rows have one, else by row.

    Without `ranges`, every fifth is for testing and the 4th, 14th, ... for validation.
    """
    groups: dict[Hashable, list[Row]] = {}
    for number, row in enumerate(rows):
        groups.setdefault(row.get("document", number), []).append(row)
    numbers = range(len(groups))
    chosen = {split: set(numbers[slice(*bounds)]) for split, bounds in ranges.items()}
    for split, bounds in ranges.items():
        if not chosen[split] or any(abs(bound or 0) > len(groups) for bound in bounds):
            raise InputError(f"{split} is {bounds}, but it has {len(groups)} rows or documents")
    if sum(map(len, chosen.values())) > len(set().union(*chosen.values())):
        raise InputError("the ranges of its splits overlap")
    if not ranges:
        chosen = {"test": set(numbers[4::5]), "validation": set(numbers[3::10])}
        chosen["train"] = set(numbers) - chosen["test"] - chosen["validation"]
    members = list(groups.values())
    return {split: [row for n in sorted(ns) for row in members[n]] for split, ns in chosen.items()}


def content(row: Row) -> Hashable:
    """What makes two rows the same: the sentence or the pair, either way round, in any case."""
    return frozenset(" ".join(row[side]).lower() for side in ("tokens", "target") if side in row)


def separate(splits: Splits, left_out: Counter[str]) -> Splits:
    """Leave a row that occurs in several splits only in the last of them."""
    later: set[Hashable] = set()
    separated = {}
    for split in reversed(SPLITS):
        rows = splits.get(split, [])
        separated[split] = [row for row in rows if content(row) not in later]
        left_out[f"{split} rows that a later split also has"] += len(rows) - len(separated[split])
        later.update(map(content, rows))
    return separated


def read_corpus(
    kind: str, name: str, corpus: Corpus, library: Library, left_out: Counter[str]
) -> tuple[Splits, NormalForm | None]:
    """The splits, and the form of the training text if that is normalised."""
    natural: list[Row] = []  # every row, in a split or not, that is not normalised
    formats = set()

    def read(origin: Origin, ranges: Mapping[str, list[int | None]]) -> Splits:
        with library.open(name, origin, FORMATS[kind][0]) as found:
            rows = all_rows(READERS[kind](found, origin, left_out), found)
            splits = split_rows(rows, ranges)
        formats.add(found.format)
        if found.format != "normalised":
            natural.extend(rows)
        left_out["rows in no split"] += len(rows) - sum(map(len, splits.values()))
        return splits

    ranges = {split: part for split, part in corpus.parts.items() if isinstance(part, list)}
    splits = read(corpus, ranges) if ranges or not corpus.parts else {}
    for split, part in corpus.parts.items():
        if isinstance(part, Origin):
            splits |= read(part, {split: [None, None]})
    if "normalised" not in formats:
        return separate(splits, left_out), None
    train = splits.get("train", [])
    form = NormalForm(train)
    known = {content({"tokens": form(row["tokens"])}) for row in natural}
    splits["train"] = [row for row in train if content(row) not in known]
    left_out["train rows that its other files also have"] += len(train) - len(splits["train"])
    return separate(splits, left_out), form


def _matching(look_up: LookUp, name: str, width: str) -> LookUp:
    """Vectors for no word at all, such as those of `the_DET`, would train a blind model."""

    def checked(tokens: list[str]) -> Vectors:
        vectors = look_up(tokens)
        if not any(map(str.isalpha, vectors.words)):
            files = ", ".join(vectors.origin.get("files", [])) or "its file"
            cause = f"no word of it has a vector in {files}; give vectors.{width} plain words"
            raise InputError(f"corpus {name}: {cause}")
        return vectors

    return checked


def prepare_corpus(
    kind: str,
    name: str,
    corpus: Corpus,
    library: Library,
    vectors: Mapping[str, LookUp],
    folder: Path,
) -> Dataset:
    left_out: Counter[str] = Counter()
    splits, form = read_corpus(kind, name, corpus, library, left_out)
    vectors = {width: _matching(look_up, name, width) for width, look_up in vectors.items()}
    if form:
        vectors = {width: form.before(look_up) for width, look_up in vectors.items()}
    if kind == "gaze":
        add_tags(splits["validation"] + splits["test"])
    about = {"sources": library.checksums, "simulated": corpus.simulated, "left_out": +left_out}
    rows = ((split, row) for split in SPLITS for row in splits[split])
    return write_dataset(folder, rows, vectors, about)
