"""The reader of each kind of corpus, and splits without leaks."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping

from gazenlp.corpora.compression import compression_rows
from gazenlp.corpora.gaze import sentence_rows
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.paraphrase import paraphrase_rows
from gazenlp.corpora.settings import SPLITS, Origin
from gazenlp.corpora.sources import Found
from gazenlp.corpora.supertags import supertag_rows
from gazenlp.errors import InputError
from gazenlp.text.english import warn_unless_english
from gazenlp.text.vectors import Row


def gaze_rows(found: Found, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    return sentence_rows(corpus_gaze(found, origin, left_out), found.files[0], left_out)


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
