"""Readers of the running text that E-Z Reader reads."""

import re
from collections.abc import Iterator
from pathlib import Path

from gazenlp.corpora.origins import tar_members
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.errors import InputError
from gazenlp.lines import blocks
from gazenlp.tables.cells import read_table

Article = list[str]  # its paragraphs

_DATELINE = re.compile(r"^.{0,80}?\(CNN\)\s*(?:--)?")  # "PARIS (CNN) --"
_ADDED_FULL_STOP = re.compile(r"(?<!\.) \.(?: (?!\.)|$)")  # a lone " .", but none of ". . ."


def read_articles(corpus_files: CorpusFiles) -> Iterator[Article]:
    """Yield the paragraphs of each article in the files, without a CNN dateline."""
    if corpus_files.format not in _READERS:
        raise InputError(f"news has format {corpus_files.format}, not one of {', '.join(_READERS)}")
    for file in corpus_files.files:
        for paragraphs in _READERS[corpus_files.format](file, corpus_files.encoding):
            if paragraphs:
                paragraphs[0] = _DATELINE.sub("", paragraphs[0])
            yield paragraphs


def _read_stories(file: Path, encoding: str) -> Iterator[Article]:
    """Read an archive of CNN and Daily Mail stories, each as far as its summary."""
    for name, lines in tar_members(file, encoding):
        if not name.endswith(".story"):
            continue
        paragraphs = []
        for _, text in lines:
            paragraph = text.strip()
            if paragraph == "@highlight":
                break
            if paragraph:
                paragraphs.append(paragraph)
        yield paragraphs


def _read_article_table(file: Path, encoding: str) -> Iterator[Article]:
    """Read the table on Hugging Face, in which " ." closes a paragraph that had no full stop."""
    table = read_table(file, ["article"], encoding=encoding, quoted=True)
    for article in table["article"]:
        yield _ADDED_FULL_STOP.split(article)


def _read_plain_text(file: Path, encoding: str) -> Iterator[Article]:
    """Read plain text, in which each paragraph counts as an article."""
    for lines in blocks(file, encoding):
        yield [" ".join(text for _, text in lines)]


_READERS = {"stories": _read_stories, "articles": _read_article_table, "text": _read_plain_text}
