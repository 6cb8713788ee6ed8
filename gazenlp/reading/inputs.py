"""Making passages from running text, a word table, or a corpus file of Reichle's program."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.lines import Lines, name_of, read_lines
from gazenlp.reading.passage import Passage
from gazenlp.tables.cells import is_frame
from gazenlp.tables.columns import Layout, TableSource, header_key
from gazenlp.tables.table import Table
from gazenlp.tables.texts import AnyText, read_text
from gazenlp.tables.words import LIMITS, kind_of_file, read_words
from gazenlp.text.english import warn_unless_english
from gazenlp.text.sentences import MAX_SENTENCE, in_chunks, read_sentences

# For each column that the model can use, a pattern for the headers that look meant for it.
_SIMILAR_HEADERS = {
    "length": r"(^|_|w|word)len|n_?(char|letter)",
    "frequency": r"freq|zipf|per_?million",
    "predictability": r"cloze|(^|_)pred($|_|ictab)|surprisal|^(cp|prob(ability)?)$",
    "p_fail": r"fail|^p_?f$",
    "integration_time": r"integration(?!.*fail)",
}
_UNITS = {
    "length": "in characters",
    "frequency": "per million words (no logarithm, and not in bits)",
    "predictability": "as a share",
    "p_fail": "as a share",
    "integration_time": "in ms",
}
# Three numbers and a word, as in `181 5 0.2 moved`. An `@` after the word ends a sentence.
_CORPUS_LINE = re.compile(r"\s*(?:[-+.,\deE]+\s+){3}\S+(?:\s+@)?\s*")


def passages_of(
    text: AnyText, layout: Layout, sentence_per_line: bool, language: str
) -> Iterable[Passage]:
    """Return the passages of anything that `simulate` takes as its text."""
    if is_frame(text):
        return [table_passage(text, layout, language=language)]
    if isinstance(text, Path):
        return file_passages(text, None, layout, sentence_per_line, language)
    sentences = read_text(text, lines=sentence_per_line, language=language).sentences
    sentences_with_words = (sentence for sentence in sentences if sentence)
    passages = list(text_passages(sentences_with_words, language))
    if not passages:
        raise InputError("the text: there is no text in it")
    return passages


def file_passages(
    file: Path,
    kind: str | None = None,
    layout: Layout = Layout(),  # noqa: B008
    sentence_per_line: bool = False,
    language: str = "en",
) -> Iterable[Passage]:
    """Return the passages of a file.

    Args:
        file: Running text, a word table, or a corpus file of Reichle's program.
        kind: `text`, `table` or `ezreader`. By default, the file's name and top lines decide.
        layout: The file's encoding, and what a table calls our columns.
        sentence_per_line: Take each line of running text as one sentence.
        language: The language of the words' frequencies.
    """
    name = name_of(file)
    lines = read_lines(file, layout.encoding)
    if kind is None and layout.columns:
        kind = "table"
    if kind is None:
        kind, lines = _detect_format(file, lines, sentence_per_line)

    if kind == "text":
        sentences = read_sentences(lines, name, sentence_per_line, language=language)
        return text_passages(sentences, language)
    source = file if kind == "table" else _read_corpus_file(lines, name)
    return [table_passage(source, layout, lines, language)]


def _detect_format(file: Path, lines: Lines, sentence_per_line: bool) -> tuple[str, Lines]:
    """Return `text`, `table` or `ezreader`, and the file's lines with none of them used up."""
    kind, lines = kind_of_file(file, lines, sentence_per_line)
    if kind != "text":
        return kind, lines
    top_lines = list(islice(lines, 30))
    first_line = next((line for _, line in top_lines if line.strip()), "")
    if _CORPUS_LINE.fullmatch(first_line):
        kind = "ezreader"
    return kind, chain(top_lines, lines)


def text_passages(sentences: Iterable[list[str]], language: str = "en") -> Iterator[Passage]:
    """Yield a stream of sentences as passages of a bounded size."""
    first_sentence = 0
    for chunk in in_chunks(sentences):
        yield Passage.of(chunk, first_sentence, language)
        first_sentence += len(chunk)


def table_passage(
    source: TableSource, layout: Layout, lines: Lines | None = None, language: str = "en"
) -> Passage:
    """Read and check a word table, and return it as one passage.

    `lines` are the lines of its file, if that has been opened already.
    """
    words = read_words(source, layout, lines)
    words.labels("word")  # called only for its check, which refuses a blank word
    place_in_sentence = words.cells.groupby("text", sort=False).cumcount()
    too_long = place_in_sentence >= MAX_SENTENCE
    words.refuse(too_long, f"a sentence has more than {MAX_SENTENCE} words")
    return passage_of_word_table(words, language)


def passage_of_word_table(words: Table, language: str) -> Passage:
    """Return a passage in which each text of the word table is one sentence.

    Where the table gives no value for a word, the word gets the one that it would in running text.
    """
    _warn_of_unused_columns(words)
    if "frequency" not in words:
        warn_unless_english(words["word"], words.file, language)
    texts = words["word"].groupby(words.id_numbers("text")).agg(list).tolist()
    passage = Passage.of(texts, language=language)
    passage.sentence = words["text"].to_numpy()
    passage.position = words["position"].to_numpy()

    model_columns = {column: words.numbers(column) for column in LIMITS if column in words}
    for column, values in model_columns.items():
        defaults = getattr(passage, column)
        _check_values(words, column, values, defaults)
        setattr(passage, column, np.where(values.isna(), defaults, values))

    other_columns = words.cells.assign(**model_columns).drop(columns=["text", "position", "word"])
    users_headers = {column: words.headers[column] for column in model_columns}
    passage.other_columns = other_columns.rename(columns=users_headers).reset_index(drop=True)
    return passage


def _warn_of_unused_columns(words: Table) -> None:
    """Warn of a column such as `cloze`, which the user probably expects the model to use."""
    for column, pattern in _SIMILAR_HEADERS.items():
        similar = [header for header in words.unused if re.search(pattern, header_key(header))]
        if similar and column not in words:
            header = similar[0]
            option = argument("columns", {column: header})
            advice = f"if it is the {column} {_UNITS[column]}, give {option}"
            warnings.warn(f"{words.file}: column {header} is not used; {advice}", stacklevel=3)


def _check_values(words: Table, column: str, values: pd.Series, defaults: np.ndarray) -> None:
    """Refuse the first value in one of the model's columns that the model cannot use."""
    least, most = LIMITS[column]
    out_of_range = (values < least) | (values > most)
    words.refuse_value(column, out_of_range, f"but must be from {least:g} to {most:g}")
    if column == "length":
        words.refuse_value(column, values % 1 > 0, "not a whole number")
    if column == "frequency":
        _check_frequency_unit(words, values.to_numpy(), defaults)


def _check_frequency_unit(words: Table, in_table: np.ndarray, usual: np.ndarray) -> None:
    """Refuse frequencies that look like logarithms, ranks or bits beside the usual ones."""
    frequencies = pd.DataFrame({"in_table": in_table, "usual": usual})
    frequencies = frequencies.dropna().drop_duplicates("usual")
    # As a logarithm, even a word as common as "the" has a value under 20.
    of_commonest_words = frequencies["in_table"][frequencies["usual"] > 20_000]
    look_logarithmic = of_commonest_words.max() < 20
    # Ranks and bits fall as words get commoner.
    correlation = frequencies.corr("spearman", min_periods=8).iloc[0, 1]
    run_backwards = correlation < -0.7
    if look_logarithmic or run_backwards:
        is_commonest_word = (usual == frequencies["usual"].max()) & (in_table > 0)
        cause = f"too low for so common a word; frequency must be {_UNITS['frequency']}"
        words.refuse_value("frequency", is_commonest_word, cause)


def _read_corpus_file(lines: Lines, name: str) -> Table:
    """Read a corpus file of Reichle's program as a word table.

    Each line has a word's frequency, length, predictability and spelling. `@` ends a sentence.
    """
    rows_by_line = {}
    sentence = 0
    position = 0
    for line_number, line in lines:
        cells = line.split(maxsplit=3)
        if not cells:
            continue
        if len(cells) < 4:
            cause = "it needs frequency, length, predictability and the word"
            raise InputError.at(name, line_number, cause)
        *numbers, word = cells
        word = word.strip()
        rows_by_line[line_number] = [sentence, position, word.removesuffix("@"), *numbers]
        position += 1
        if word.endswith("@"):
            sentence += 1
            position = 0
    if not rows_by_line:
        raise InputError.at(name, None, "it is empty")
    columns = ["text", "position", "word", "frequency", "length", "predictability"]
    table = pd.DataFrame.from_dict(rows_by_line, orient="index", columns=columns)
    return Table(name, table, {column: column for column in columns})
