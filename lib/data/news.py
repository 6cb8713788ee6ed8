"""Readers of the running text that E-Z Reader reads. An article is a list of paragraphs."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from gazenlp.corpora.origins import tar_members
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.lines import blocks
from gazenlp.tables.cells import read_table

_DATELINE = re.compile(r"^.{0,80}?\(CNN\)\s*(?:--)?")


def _stories(file: Path, encoding: str) -> Iterator[list[str]]:
    for name, lines in tar_members(file, encoding):
        if name.endswith(".story"):
            texts = (text.strip() for _, text in lines)
            yield list(filter(None, takewhile(lambda text: text != "@highlight", texts)))


def _articles(file: Path, encoding: str) -> Iterator[list[str]]:
    """The Hugging Face form, where ` .` closes a paragraph that had no full stop."""
    for article in read_table(file, ["article"], encoding=encoding, quoted=True)["article"]:
        yield re.split(r"(?<!\.) \.(?: (?!\.)|$)", article)


def _text(file: Path, encoding: str) -> Iterator[list[str]]:
    """Plain text, in which each paragraph counts as an article."""
    for block in blocks(file, encoding):
        yield [" ".join(text for _, text in block)]


_READERS = {"stories": _stories, "articles": _articles, "text": _text}


def read_articles(found: Found) -> Iterator[list[str]]:
    if found.format not in _READERS:
        raise InputError(f"news has format {found.format}, not one of {', '.join(_READERS)}")
    for file in found.files:
        for paragraphs in _READERS[found.format](file, found.encoding):
            yield [_DATELINE.sub("", text) for text in paragraphs[:1]] + paragraphs[1:]
