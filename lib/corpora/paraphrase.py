"""Readers of paraphrase pairs. A row has both sides as text, and as `tokens` and `target`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..data.datasets import Row
from ..data.tables import Table, read_table
from ..data.text import check_limits, split_words, straighten, tokens_of
from ..errors import InputError
from .settings import Origin
from .sources import Found

_QUORA = {"source": "question1", "target": "question2"}


def _duplicates(table: Table, origin: Origin, left_out: Counter[str]) -> None:
    """Keep Quora's duplicates whose row ids are in the range."""
    duplicate = table.integers("is_duplicate") == 1
    ids, (first, end) = table.integers("id"), origin.ids
    inside = (ids >= (first or 0)) & (ids < (end or float("inf")))
    left_out["pairs that are not duplicates"] += int((~duplicate).sum())
    left_out["pairs outside the range of ids"] += int((duplicate & ~inside).sum())
    table.cells = table.cells[duplicate & inside]


def paraphrase_rows(found: Found, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    for file in found.files:
        if found.format == "quora":
            columns = ["source", "target", "id", "is_duplicate"]
            table = read_table(file, columns, names=_QUORA, encoding=found.encoding, quoted=True)
            _duplicates(table, origin, left_out)
        else:
            columns = ["source", "target"]
            table = read_table(file, columns, names=origin.columns, encoding=found.encoding)
        sides = zip(table.cells.index, table.labels("source"), table.labels("target"), strict=True)
        for line, *texts in sides:
            source, target = (split_words(straighten(text)) for text in texts)
            for words in (source, target):
                check_limits(words, file, line)
                if not words:
                    raise InputError.at(file, line, "a side of the pair is empty")
            yield {
                "source_text": " ".join(source),
                "target_text": " ".join(target),
                "tokens": tokens_of(source),
                "target": tokens_of(target),
            }
