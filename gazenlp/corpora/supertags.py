"""Readers of CCG supertags. A row has `tokens` and `supertags`."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gazenlp.corpora.origins import origin_table
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.lines import blocks, filled_lines
from gazenlp.text.sentences import check_limits
from gazenlp.text.vectors import Row

Sentences = Iterator[tuple[int, list[tuple[str, str]]]]  # the line, and (token, category) pairs

_LEAF = re.compile(r"\(<L (\S+) \S+ \S+ (\S+) \S+>\)")


def _conll(file: Path, encoding: str) -> Sentences:
    for block in blocks(file, encoding):
        for line, text in block:
            if len(text.split()) < 2:
                raise InputError.at(file, line, "it needs a token and a category")
        yield block[0][0], [(text.split()[0], text.split()[-1]) for _, text in block]


def _pmb(file: Path, encoding: str) -> Sentences:
    """Each word of an expression such as San~Francisco gets the category of the whole."""
    for block in blocks(file, encoding):
        pairs = []
        for line, text in block:
            if text.startswith("#"):
                continue
            cells = text.split("\t")
            if len(cells) < 5:
                raise InputError.at(file, line, "it has no category in a fifth column")
            pairs += [(word, cells[4]) for word in cells[0].replace("~", " ").split()]
        if pairs:
            yield block[0][0], pairs


def _staggered(file: Path, encoding: str) -> Sentences:
    for line, text in filled_lines(file, encoding):
        items = [item.rsplit("|", 2) for item in text.split()]
        for item in items:
            if len(item) < 3 or not all(item):
                raise InputError.at(file, line, f"{'|'.join(item)!r} is not word|POS|category")
        yield line, [(word, category) for word, _, category in items]


def _auto(file: Path, encoding: str) -> Sentences:
    for line, text in filled_lines(file, encoding):
        if not text.startswith("ID="):
            leaves = _LEAF.findall(text)
            if not leaves or len(leaves) != text.count("(<L "):
                raise InputError.at(file, line, "it is not a derivation in the AUTO layout")
            yield line, [(word, category) for category, word in leaves]


def _table(file: Path, encoding: str, origin: Origin) -> Sentences:
    table = origin_table(file, encoding, origin, ["tokens", "supertags"])
    table.labels("tokens")
    for line, *cells in table.cells[["tokens", "supertags"]].itertuples():
        tokens, categories = (cell.split() for cell in cells)
        if len(tokens) != len(categories):
            cause = f"{len(tokens)} tokens have {len(categories)} supertags"
            raise InputError.at(file, line, cause)
        yield line, list(zip(tokens, categories, strict=True))


_READERS = {"conll": _conll, "pmb": _pmb, "staggered": _staggered, "auto": _auto}


def supertag_rows(found: Found, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    for file in found.files:
        read = partial(_table, origin=origin) if found.format == "table" else _READERS[found.format]
        for line, pairs in read(file, found.encoding):
            tokens = [token for token, _ in pairs]
            check_limits(tokens, file, line)
            yield {"tokens": tokens, "supertags": [category for _, category in pairs]}
