"""Passages from running text, a word table, or the corpus format of Reichle's program."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.lines import Lines, name_of, read_lines
from ..data.tables import Table, read_table
from ..data.text import MAX_SENTENCE, MAX_WORD, in_chunks, read_sentences
from ..errors import InputError
from .passage import Passage

REQUIRED = ["sentence", "position", "word"]
OPTIONAL = ["length", "frequency", "predictability"]
FORMATS = ("text", "table", "ezreader")

_CORPUS_LINE = re.compile(r"\s*(?:[-+.,\deE]+\s+){3}\S+(?:\s+@)?\s*")


def text_passages(sentences: Iterable[list[str]]) -> Iterator[Passage]:
    number = 0
    for chunk in in_chunks(sentences):
        yield Passage.of(chunk, number)
        number += len(chunk)


def table_passage(table: Table) -> Passage:
    """Where an optional cell is empty, the word gets what it would get in running text."""
    table.refuse(
        table.labels("word").str.len() > MAX_WORD, f"a word has over {MAX_WORD} characters"
    )
    keys = pd.DataFrame({"sentence": table.ids("sentence")})
    keys["position"] = table.integers("position")
    table.refuse(keys.duplicated(), "a second row for sentence {sentence}, position {position}")
    keys["number"] = keys["sentence"].factorize()[0]
    too_long = keys.groupby("number").cumcount() >= MAX_SENTENCE
    table.refuse(too_long, f"a sentence has more than {MAX_SENTENCE} words")
    keys = keys.sort_values(["number", "position"])
    sentences = table["word"][keys.index].groupby(keys["number"]).agg(list)
    passage = Passage.of(sentences.tolist())
    passage.sentence, passage.position = keys["sentence"].to_numpy(), keys["position"].to_numpy()
    limits = {"length": (1, MAX_WORD), "frequency": (1e-12, 1e6), "predictability": (0, 1)}
    for column, (least, most) in limits.items():
        if column in table.cells:
            values = table.numbers(column)
            cause = f"but must be from {least:g} to {most:g}"
            table.refuse_value(column, (values < least) | (values > most), cause)
            given = values[keys.index].to_numpy()
            setattr(passage, column, np.where(np.isnan(given), getattr(passage, column), given))
    if "length" in table.cells:
        table.refuse_value("length", table.numbers("length") % 1 > 0, "not a whole number")
    return passage


def frame_passage(frame: pd.DataFrame) -> Passage:
    name = "the word table"
    if absent := [column for column in REQUIRED if column not in frame]:
        raise InputError.at(name, None, f"no column {', '.join(absent)}")
    if frame.empty:
        raise InputError.at(name, None, "it is empty")
    columns = [column for column in REQUIRED + OPTIONAL if column in frame]
    cells = frame[columns].astype("string").fillna("").set_axis(range(1, len(frame) + 1))
    passage = table_passage(Table(name, cells.astype(str), {column: column for column in columns}))
    labels = dict(zip(cells["sentence"], frame["sentence"], strict=True))  # in their own type
    passage.sentence = pd.Series(passage.sentence).map(labels).to_numpy()
    return passage


def _corpus_passage(lines: Lines, name: str) -> Passage:
    """A word a line: frequency, length, predictability, spelling; `@` ends a sentence."""
    rows, sentence, position = {}, 0, 0
    for number, line in lines:
        if cells := line.split(maxsplit=3):
            if len(cells) < 4:
                cause = "it needs frequency, length, predictability and the word"
                raise InputError.at(name, number, cause)
            word = cells[3].strip()
            rows[number] = [sentence, position, word.removesuffix("@").strip(), *cells[:3]]
            sentence, position = (
                (sentence + 1, 0) if word.endswith("@") else (sentence, position + 1)
            )
    if not rows:
        raise InputError.at(name, None, "it is empty")
    columns = [*REQUIRED, "frequency", "length", "predictability"]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns).astype(str)
    passage = table_passage(Table(name, table, {column: column for column in columns}))
    passage.sentence = passage.sentence.astype(int)
    return passage


def _is_header(line: str) -> bool:
    cells = {cell.strip('" ') for cell in re.split("[,;\t|]", line.lower())}
    return len(cells & {*REQUIRED, *OPTIONAL}) >= 3


def file_passages(
    file: Path, layout: str | None = None, encoding: str = "utf-8", one_a_line: bool = False
) -> Iterator[Passage]:
    """Without a `layout`, the file's name and first line say which it has."""
    name, lines = name_of(file), read_lines(file, encoding)
    if layout is None and re.search(r"\.(csv|tsv|xlsx)(\.gz)?$", name, re.IGNORECASE):
        layout = "table"
    if layout is None:
        top = list(islice(lines, 30))
        first = next((line for _, line in top if line.strip()), "")
        layout = "ezreader" if _CORPUS_LINE.fullmatch(first) else "text"
        if any(_is_header(line) for _, line in top):
            layout = "table"
        lines = chain(top, lines)
    if layout == "table":
        yield table_passage(read_table(file, REQUIRED, OPTIONAL, encoding=encoding, lines=lines))
    elif layout == "ezreader":
        yield _corpus_passage(lines, name)
    else:
        yield from text_passages(read_sentences(lines, name, one_a_line))
