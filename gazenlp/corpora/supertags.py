"""Readers of supertags, which are the categories of words in combinatory categorial grammar (CCG).

A row has `tokens`, and `supertags` with a category for each.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gazenlp.corpora.origins import origin_conll, origin_table
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.errors import InputError
from gazenlp.lines import filled_lines
from gazenlp.tables.conll import read_conll
from gazenlp.text.sentences import check_limits
from gazenlp.text.vectors import Row

Sentences = Iterator[tuple[int, list[str], list[str]]]  # the first line, tokens and categories

_AUTO_LEAF = re.compile(r"\(<L (\S+) \S+ \S+ (\S+) \S+>\)")  # it captures the category and the word
_PMB_COLUMNS = {"labels": "5"}  # the number of the column that has the categories


def supertag_rows(
    corpus_files: CorpusFiles, origin: Origin, left_out: Counter[str]
) -> Iterator[Row]:
    """Yield a row for each sentence in the files, and count what is left out."""
    for file in corpus_files.files:
        match corpus_files.format:
            case "conll":
                sentences = _read_conll(file, corpus_files.encoding, origin, left_out)
            case "pmb":
                sentences = _read_pmb(file, corpus_files.encoding, left_out)
            case "staggered":
                sentences = _read_staggered(file, corpus_files.encoding)
            case "auto":
                sentences = _read_auto(file, corpus_files.encoding)
            case _:
                sentences = _read_table(file, corpus_files.encoding, origin)
        for line, tokens, categories in sentences:
            check_limits(tokens, file, line)
            yield {"tokens": tokens, "supertags": categories}


def _read_conll(file: Path, encoding: str, origin: Origin, left_out: Counter[str]) -> Sentences:
    """Read a token and its category on each line."""
    for sentence in origin_conll(file, encoding, origin, "supertags", left_out):
        yield sentence.lines[0], sentence.tokens, sentence.labels


def _read_pmb(file: Path, encoding: str, left_out: Counter[str]) -> Sentences:
    """Read the Parallel Meaning Bank. Each word of San~Francisco gets the category of the whole."""
    for sentence in read_conll(file, encoding, _PMB_COLUMNS, left_out):
        tokens = []
        categories = []
        for expression, category in zip(sentence.tokens, sentence.labels, strict=True):
            words = expression.replace("~", " ").split()
            tokens += words
            categories += [category] * len(words)
        if tokens:
            yield sentence.lines[0], tokens, categories


def _read_staggered(file: Path, encoding: str) -> Sentences:
    """Read a sentence on each line, with each token written as word|POS|category."""
    for line, text in filled_lines(file, encoding):
        tokens = []
        categories = []
        for item in text.split():
            fields = item.rsplit("|", 2)
            if len(fields) < 3 or not all(fields):
                raise InputError.at(file, line, f"{item!r} is not word|POS|category")
            tokens.append(fields[0])
            categories.append(fields[2])
        yield line, tokens, categories


def _read_auto(file: Path, encoding: str) -> Sentences:
    """Read the leaves of the derivations in CCGbank's AUTO layout, which has one on each line."""
    for line, text in filled_lines(file, encoding):
        if text.startswith("ID="):
            continue
        leaves = _AUTO_LEAF.findall(text)
        if not leaves or len(leaves) != text.count("(<L "):
            raise InputError.at(file, line, "it is not a derivation in the AUTO layout")
        tokens = [word for _, word in leaves]
        categories = [category for category, _ in leaves]
        yield line, tokens, categories


def _read_table(file: Path, encoding: str, origin: Origin) -> Sentences:
    """Read the columns `tokens` and `supertags`, whose cells have spaces between their items."""
    table = origin_table(file, encoding, origin, ["tokens", "supertags"])
    rows = zip(table.cells.index, table.labels("tokens"), table["supertags"], strict=True)
    for line, sentence, supertags in rows:
        tokens = sentence.split()
        categories = supertags.split()
        if len(tokens) != len(categories):
            cause = f"{len(tokens)} tokens have {len(categories)} supertags"
            raise InputError.at(file, line, cause)
        yield line, tokens, categories
