"""Passages from running text, a word table, or the corpus format of Reichle's program."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.lines import Lines, name_of, read_lines
from gazenlp.reading.passage import Passage
from gazenlp.tables.cells import is_frame
from gazenlp.tables.columns import Layout, TableSource, header_key
from gazenlp.tables.table import Table
from gazenlp.tables.texts import AnyText, read_text
from gazenlp.tables.words import LIMITS, layout_of, read_words
from gazenlp.text.english import warn_unless_english
from gazenlp.text.sentences import MAX_SENTENCE, in_chunks, read_sentences

_HINTS = {  # a header with this in it looks meant for that column, which has this unit
    "length": (r"(^|_|w|word)len|n_?(char|letter)", "in characters"),
    "frequency": (r"freq|zipf|per_?million", "per million words (no logarithm, and not in bits)"),
    "predictability": (r"cloze|(^|_)pred($|_|ictab)|surprisal|^(cp|prob(ability)?)$", "as a share"),
    "p_fail": (r"fail|^p_?f$", "as a share"),
    "integration_time": (r"integration(?!.*fail)", "in ms"),
}
_CORPUS_LINE = re.compile(r"\s*(?:[-+.,\deE]+\s+){3}\S+(?:\s+@)?\s*")


def passages_of(text: AnyText, layout: Layout, lines: bool, language: str) -> Iterable[Passage]:
    if is_frame(text):
        return [table_passage(text, layout, language=language)]
    if isinstance(text, Path):
        return file_passages(text, None, layout, lines, language)
    sentences = read_text(text, lines=lines, language=language).sentences
    if not (passages := list(text_passages(filter(None, sentences), language))):
        raise InputError("the text: there is no text in it")
    return passages


def file_passages(
    file: Path,
    kind: str | None = None,
    layout: Layout = Layout(),  # noqa: B008
    one_a_line: bool = False,
    language: str = "en",
) -> Iterable[Passage]:
    """Unless `kind` is `text`, `table` or `ezreader`, the file's name and top lines say which."""
    name, lines = name_of(file), read_lines(file, layout.encoding)
    if kind is None:
        kind, lines = ("table", lines) if layout.columns else layout_of(file, lines, one_a_line)
        if kind == "text":
            top = list(islice(lines, 30))
            first = next((line for _, line in top if line.strip()), "")
            kind, lines = "ezreader" if _CORPUS_LINE.fullmatch(first) else kind, chain(top, lines)
    if kind == "text":
        return text_passages(read_sentences(lines, name, one_a_line, language=language), language)
    source = file if kind == "table" else _corpus_table(lines, name)
    return [table_passage(source, layout, lines, language)]


def text_passages(sentences: Iterable[list[str]], language: str = "en") -> Iterator[Passage]:
    number = 0
    for chunk in in_chunks(sentences):
        yield Passage.of(chunk, number, language)
        number += len(chunk)


def table_passage(
    source: TableSource, layout: Layout, lines: Lines | None = None, language: str = "en"
) -> Passage:
    words = read_words(source, layout, lines)
    words.labels("word")
    too_long = words.cells.groupby("text", sort=False).cumcount() >= MAX_SENTENCE
    words.refuse(too_long, f"a sentence has more than {MAX_SENTENCE} words")
    return passage_of(words, language)


def passage_of(words: Table, language: str) -> Passage:
    """Each text is one line for the model. An empty cell leaves what running text gets."""
    for ours, (pattern, unit) in _HINTS.items():
        meant = [header for header in words.unused if re.search(pattern, header_key(header))]
        if meant and ours not in words:
            advice = f"if it is the {ours} {unit}, give --column {ours}={meant[0]}"
            warnings.warn(f"{words.file}: column {meant[0]} is not used; {advice}", stacklevel=2)
    if "frequency" not in words:
        warn_unless_english(words["word"], words.file, language)
    texts = words["word"].groupby(words.id_numbers("text")).agg(list).tolist()
    passage = Passage.of(texts, language=language)
    passage.sentence, passage.position = words["text"].to_numpy(), words["position"].to_numpy()
    given = {column: words.numbers(column) for column in LIMITS if column in words}
    for column, values in given.items():
        least, most = LIMITS[column]
        cause = f"but must be from {least:g} to {most:g}"
        words.refuse_value(column, (values < least) | (values > most), cause)
        if column == "length":
            words.refuse_value(column, values % 1 > 0, "not a whole number")
        if column == "frequency":
            _check_frequencies(words, values.to_numpy(), passage.frequency)
        setattr(passage, column, np.where(values.isna(), getattr(passage, column), values))
    others = words.cells.assign(**given).drop(columns=["text", "position", "word"])
    own_names = {column: words.headers[column] for column in given}
    passage.others = others.rename(columns=own_names).reset_index(drop=True)
    return passage


def _check_frequencies(words: Table, given: np.ndarray, usual: np.ndarray) -> None:
    """Bits and ranks run the wrong way, and in a logarithm even "the" has under 20."""
    both = pd.DataFrame({"given": given, "usual": usual}).dropna().drop_duplicates("usual")
    commonest = both["given"][both["usual"] > 20_000]
    if commonest.max() < 20 or both.corr("spearman", min_periods=8).iloc[0, 1] < -0.7:
        cause = f"too low for so common a word; frequency must be {_HINTS['frequency'][1]}"
        words.refuse_value("frequency", (usual == both["usual"].max()) & (given > 0), cause)


def _corpus_table(lines: Lines, name: str) -> Table:
    """A word a line: frequency, length, predictability, spelling; `@` ends a sentence."""
    rows, sentence, position = {}, 0, 0
    for number, line in lines:
        if cells := line.split(maxsplit=3):
            if len(cells) < 4:
                cause = "it needs frequency, length, predictability and the word"
                raise InputError.at(name, number, cause)
            word = cells[3].strip()
            rows[number] = [sentence, position, word.removesuffix("@"), *cells[:3]]
            sentence, position = (sentence + 1, 0) if word[-1] == "@" else (sentence, position + 1)
    if not rows:
        raise InputError.at(name, None, "it is empty")
    columns = ["text", "position", "word", "frequency", "length", "predictability"]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    return Table(name, table, {column: column for column in columns})
