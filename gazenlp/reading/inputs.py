"""Passages from running text, a word table, or the corpus format of Reichle's program."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.reading.passage import Passage
from gazenlp.tables.cells import HEADER_WITHIN, Table
from gazenlp.tables.columns import Layout, Source, check_given, whole_table
from gazenlp.tables.lines import Lines, name_of, read_lines
from gazenlp.tables.words import COLUMNS, layout_of
from gazenlp.text.english import warn_unless_english
from gazenlp.text.sentences import MAX_SENTENCE, MAX_WORD, in_chunks, read_sentences

LIMITS = {  # the columns that the model takes a word's values from
    "length": (1, MAX_WORD),
    "frequency": (1e-12, 1e6),
    "predictability": (0, 1),
    "p_fail": (0, 1),
    "integration_time": (0, 10_000),
}
HINTS = {  # a header with this in it looks meant for that column
    "length": r"(^|_|w|word)len|n_?(char|letter)",
    "frequency": r"freq|zipf|per_?million",
    "predictability": r"cloze|(^|_)pred($|_|ictab)|surprisal|^(cp|prob|probability)$",
    "p_fail": r"fail|^p_?f$",
    "integration_time": r"integration(?!.*fail)",
}
NAMES = {column: [column] for column in (*COLUMNS, *LIMITS, "region")}
NAMES["sentence"].append("text")

_CORPUS_LINE = re.compile(r"\s*(?:[-+.,\deE]+\s+){3}\S+(?:\s+@)?\s*")


def text_passages(sentences: Iterable[list[str]]) -> Iterator[Passage]:
    number = 0
    for chunk in in_chunks(sentences):
        yield Passage.of(chunk, number)
        number += len(chunk)


def table_passage(
    source: Source, layout: Layout, carry: bool = False, lines: Lines | None = None
) -> Passage:
    """With `carry`, the passage keeps the table's other columns."""
    table = whole_table(
        source, "the word table", NAMES, COLUMNS, layout, others=carry, hints=HINTS, lines=lines
    )
    check_given(layout, NAMES, table)
    if "frequency" not in table.cells:
        warn_unless_english(table.labels("word"), table.file)
    return _passage(table)


def _passage(table: Table) -> Passage:
    words = table.labels("word")
    table.refuse(words.str.len() > MAX_WORD, f"a word has over {MAX_WORD} characters")
    keys = pd.DataFrame({"sentence": table.ids("sentence"), "position": table.integers("position")})
    table.refuse(keys.duplicated(), "a second row for sentence {sentence}, position {position}")
    keys["number"] = keys["sentence"].factorize()[0]
    too_long = keys.groupby("number").cumcount() >= MAX_SENTENCE
    table.refuse(too_long, f"a sentence has more than {MAX_SENTENCE} words")
    keys = keys.sort_values(["number", "position"])
    passage = Passage.of(words[keys.index].groupby(keys["number"]).agg(list).tolist())
    passage.sentence, passage.position = keys["sentence"].to_numpy(), keys["position"].to_numpy()
    given = set_values(passage, table, keys.index)
    others = table.cells.loc[keys.index].assign(**given).drop(columns=["position", "word"])
    own = {ours: table.headers[ours] for ours in ("sentence", *given)}
    others = others.rename(columns={"text": "text_given"} | own)
    passage.others = others.drop(columns="text", errors="ignore").reset_index(drop=True)
    return passage


def set_values(passage: Passage, table: Table, lines: pd.Index) -> dict[str, pd.Series]:
    """Give the words the values on these lines. An empty cell leaves what running text gets."""
    given = {column: table.numbers(column) for column in LIMITS if column in table.cells}
    for column, values in given.items():
        least, most = LIMITS[column]
        cause = f"but must be from {least:g} to {most:g}"
        table.refuse_value(column, (values < least) | (values > most), cause)
        own = values[lines].to_numpy()
        setattr(passage, column, np.where(np.isnan(own), getattr(passage, column), own))
    if "length" in given:
        table.refuse_value("length", given["length"] % 1 > 0, "not a whole number")
    return given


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
    columns = [*COLUMNS, "frequency", "length", "predictability"]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns).astype(str)
    passage = _passage(Table(name, table, {column: column for column in columns}))
    passage.sentence = passage.sentence.astype(int)
    return passage


def file_passages(
    file: Path,
    kind: str | None = None,
    layout: Layout = Layout(),  # noqa: B008
    one_a_line: bool = False,
    carry: bool = False,
) -> Iterator[Passage]:
    """Unless `kind` is `text`, `table` or `ezreader`, the file's name and top lines say which."""
    name, lines = name_of(file), read_lines(file, layout.encoding)
    if kind is None:
        kind, lines = ("table", lines) if layout.columns else layout_of(file, lines, one_a_line)
        if kind == "text":
            top = list(islice(lines, HEADER_WITHIN))
            first = next((line for _, line in top if line.strip()), "")
            kind, lines = "ezreader" if _CORPUS_LINE.fullmatch(first) else kind, chain(top, lines)
    if kind == "table":
        yield table_passage(file, layout, carry, lines)
    elif kind == "ezreader":
        yield _corpus_passage(lines, name)
    else:
        yield from text_passages(read_sentences(lines, name, one_a_line))
