"""Reading each kind of corpus into rows, and splitting those so that no sentence leaks."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping

from gazenlp.corpora.compression import compression_rows
from gazenlp.corpora.gaze import sentence_rows
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.paraphrase import paraphrase_rows
from gazenlp.corpora.settings import SPLITS, Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.corpora.supertags import supertag_rows
from gazenlp.errors import InputError
from gazenlp.text.english import warn_unless_english
from gazenlp.text.vectors import Row

Splits = dict[str, list[Row]]
Ranges = Mapping[str, list[int | None]]  # each split's start and end, as in a Python slice


def gaze_rows(corpus_files: CorpusFiles, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    """Yield a row for each sentence of a gaze corpus, and count what is left out."""
    gaze = corpus_gaze(corpus_files, origin, left_out)
    return sentence_rows(gaze, corpus_files.files[0], left_out)


READERS = {
    "gaze": gaze_rows,
    "compression": compression_rows,
    "paraphrase": paraphrase_rows,
    "supertags": supertag_rows,
}


def all_rows(rows: Iterable[Row], corpus_files: CorpusFiles) -> list[Row]:
    """Return a reader's rows as a list. Refuse an empty corpus, and warn if it is not English."""
    rows = list(rows)
    if not rows:
        raise InputError.at(corpus_files.files[0], None, "there are no sentences in it")
    tokens = (token for row in rows for token in row["tokens"])
    warn_unless_english(tokens, corpus_files.files[0])
    return rows


def split_rows(rows: list[Row], ranges: Ranges) -> Splits:
    """Divide the rows among the splits, by whole documents if the rows have a `document`.

    `ranges` counts documents, or else rows. If it is empty, every fifth is for testing, the 4th,
    14th, 24th and so on are for validation, and the rest are for training.
    """
    rows_by_document: dict[Hashable, list[Row]] = {}
    for number, row in enumerate(rows):
        rows_by_document.setdefault(row.get("document", number), []).append(row)
    documents = list(rows_by_document.values())
    if ranges:
        numbers_by_split = _numbers_in_ranges(ranges, len(documents))
    else:
        numbers_by_split = _default_numbers(len(documents))
    return {
        split: [row for number in sorted(numbers) for row in documents[number]]
        for split, numbers in numbers_by_split.items()
    }


def _default_numbers(count: int) -> dict[str, set[int]]:
    test = set(range(4, count, 5))
    validation = set(range(3, count, 10))
    train = set(range(count)) - test - validation
    return {"test": test, "validation": validation, "train": train}


def _numbers_in_ranges(ranges: Ranges, count: int) -> dict[str, set[int]]:
    """Return the numbers of each split's documents. Refuse ranges that do not fit, or overlap."""
    numbers_by_split = {}
    for split, bounds in ranges.items():
        numbers = set(range(count)[slice(*bounds)])
        is_past_end = any(bound is not None and abs(bound) > count for bound in bounds)
        if is_past_end or not numbers:
            raise InputError(f"{split} is {bounds}, but it has {count} rows or documents")
        numbers_by_split[split] = numbers
    all_numbers = [number for numbers in numbers_by_split.values() for number in numbers]
    if len(set(all_numbers)) < len(all_numbers):
        raise InputError("the ranges of its splits overlap")
    return numbers_by_split


def content(row: Row) -> Hashable:
    """Return a key that is equal for rows with the same sentence or pair, in any order and case."""
    sides = [row[side] for side in ("tokens", "target") if side in row]
    return frozenset(" ".join(tokens).lower() for tokens in sides)


def separate(splits: Splits, left_out: Counter[str]) -> Splits:
    """Return the splits without shared rows: test keeps such a row first, and then validation."""
    in_later_splits: set[Hashable] = set()
    separated = {}
    for split in reversed(SPLITS):
        rows = splits.get(split, [])
        separated[split] = [row for row in rows if content(row) not in in_later_splits]
        left_out[f"{split} rows that a later split also has"] += len(rows) - len(separated[split])
        in_later_splits.update(map(content, rows))
    return separated
