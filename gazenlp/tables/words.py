"""Telling a word table from prose, and reading its sentences."""

import re
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from typing import Any

import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.cells import DELIMITERS, HEADER_WITHIN, Table
from gazenlp.tables.columns import Layout, check_given, whole_table
from gazenlp.tables.lines import File, Lines, name_of

COLUMNS = ("sentence", "position", "word")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def layout_of(
    file: File, lines: Lines, one_a_line: bool = False, columns: Sequence[str] = COLUMNS
) -> tuple[str, Lines]:
    """`table` or `text`, and the lines with none used up. The last of `columns` holds the words.

    A table has a header with that column and, below it, as many cells with a number among them.
    A file that has only a table's name or header is refused.
    """
    if file.name.lower().endswith(".xlsx"):
        return "table", lines
    top, wanted = list(islice(lines, HEADER_WITHIN + 1)), [column.lower() for column in columns]
    filled = [line.lower() for _, line in top if line.strip(f"{DELIMITERS} ")]
    named = re.search(r"\.[ct]sv(\.gz)?$", file.name, re.IGNORECASE)
    unclear = named and filled and not one_a_line
    for pair in pairwise([*filled, ""]):
        for mark in DELIMITERS:
            header, row = ([cell.strip('" ') for cell in line.split(mark)] for line in pair)
            below = len(row) >= len(header) > 1 and any(map(_NUMBER.fullmatch, row))
            whole = set(wanted) <= set(header)
            if (below and wanted[-1] in header) or (named and whole):
                return "table", chain(top, lines)
            unclear = unclear or whole
    if unclear:
        needs = f"a word table needs the columns {', '.join(columns)} and rows below them"
        raise InputError.at(name_of(file), None, f"{needs}; give --format text if it is prose")
    return "text", chain(top, lines)


def table_sentences(table: Table) -> list[tuple[object, list[str]]]:
    """Each sentence's first line and its words, by position, in the order of first mention."""
    keys = table.ids("sentence").to_frame().assign(position=table.integers("position"))
    table.refuse(keys.duplicated(), "a second row for sentence {sentence}, position {position}")
    keys["sentence"] = keys["sentence"].factorize()[0]
    keys = keys.assign(word=table.labels("word"), line=keys.index).sort_values(list(COLUMNS[:2]))
    sentences = keys.groupby("sentence").agg({"line": "first", "word": list})
    return list(zip(sentences["line"], sentences["word"], strict=True))


def is_frame(source: object) -> bool:
    """Of pandas or of polars."""
    return type(source).__name__ == "DataFrame" or isinstance(source, pd.DataFrame)


def read_words(source: Any, layout: Layout = Layout(), lines: Lines | None = None) -> Table:  # noqa: B008
    """A word table in reading order: `text`, `position`, `word`, and any other columns."""
    if is_frame(source) and not isinstance(source, pd.DataFrame):
        source = pd.DataFrame(source.to_dict(as_series=False))
    names = {"text": ["sentence", "text", "item"], "position": ["position"], "word": ["word"]}
    table = whole_table(source, "the word table", names, list(names), layout, lines=lines)
    check_given(layout, names, table)
    words = table.cells.assign(position=table.integers("position"), word=table.labels("word"))
    keys = words[["position"]].assign(text=table.ids("text").factorize()[0])
    table.refuse(keys.duplicated(), "a second row for sentence {text}, position {position}")
    table.cells = words.loc[keys.sort_values(["text", "position"]).index]
    return table
