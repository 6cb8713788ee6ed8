"""The one way in for a user's text: a string, a file, a list or a word table."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.lines import Lines, clean, name_of, read_lines
from gazenlp.tables.cells import is_frame
from gazenlp.tables.columns import Layout, header_key
from gazenlp.tables.records import from_polars
from gazenlp.tables.values import factorize_values
from gazenlp.tables.words import WORDS, kind_of_file, read_words
from gazenlp.text.english import warn_unless_english
from gazenlp.text.features import check_language, positions
from gazenlp.text.sentences import (
    check_limits,
    in_chunks,
    read_sentences,
    split_sentences,
    split_words,
)

AnyText: TypeAlias = str | Path | Iterable[str] | Iterable[Iterable[str]] | pd.DataFrame
IDS = ("text", "sentence", "position", "word")
_FILE_NAME = re.compile(r"\S+\.(txt|md|[ct]sv|xlsx|jsonl|parquet|gz)", re.IGNORECASE)
_TOKEN = re.compile(r"\S*\w|[^\w\s]+")  # a word without final punctuation, or punctuation alone
_ID_HEADERS = {"reader", "sentence", "item", *map(header_key, WORDS["text"])}


@dataclass
class Text:
    """A user's text as sentences of words. Running text is streamed, so go through it only once."""

    sentences: Iterable[list[str]]
    language: str
    # The word table, if any, in reading order. Its index is each word's line or row, from 1.
    table: pd.DataFrame | None = None
    line_lengths: list[int] = field(default_factory=list)  # in words, of running text read so far

    def rows(
        self, sentences: list[list[str]], first_sentence: int = 0, first_word: int = 0
    ) -> pd.DataFrame:
        """Return `sentence`, `position` and `word` for each word of these sentences.

        The ids are those of the word table if there is one, and are numbered from 0 otherwise.
        `first_sentence` and `first_word` count what comes before these sentences in the text.
        """
        lengths = np.array([len(words) for words in sentences], int)
        columns = {
            "sentence": np.arange(len(lengths)).repeat(lengths) + first_sentence,
            "position": positions(lengths),
            "word": list(chain(*sentences)),
        }
        if self.table is not None:
            table_rows = self.table.iloc[first_word : first_word + lengths.sum()]
            columns |= {name: table_rows[name].array for name in table_rows}
        return pd.DataFrame({name: columns[name] for name in IDS if name in columns})

    def chunks(self) -> Iterator[tuple[list[list[str]], pd.DataFrame]]:
        """Yield a few thousand sentences at a time, with their `rows`."""
        sentence_count = 0
        word_count = 0
        for sentences in in_chunks(self.sentences):
            rows = self.rows(sentences, sentence_count, word_count)
            sentence_count += len(sentences)
            word_count += len(rows)
            yield sentences, rows

    def ordered_like(self, source: AnyText, result: pd.DataFrame) -> pd.DataFrame:
        """Give a result the order and the index of the source, if that was a DataFrame."""
        if self.table is None or not is_frame(source):
            return result
        result = result.set_axis(self.table.index - 1).sort_index()
        if isinstance(source, pd.DataFrame):
            result.index = source.index[result.index]
        return result


def read_text(
    source: AnyText,
    *,
    lines: bool = False,
    blanks: bool = False,
    kind: str | None = None,
    layout: Layout = Layout(),  # noqa: B008
    language: str = "en",
) -> Text:
    """Read a user's text, in whichever form it comes, as sentences of words.

    Args:
        source: A string, a Path, a list of sentences or of token lists, or a DataFrame of words.
        lines: Whether each line of running text is one sentence.
        blanks: With `lines`, whether a blank line is kept as a sentence of no words.
        kind: Whether a file is `text` or a `table`. By default its name and top lines say which.
        layout: What the user has said about a file or a table.
        language: The code of the text's language.
    """
    check_language(language)
    if is_frame(source):
        return _text_from_words(_words_of_frame(source, layout), "the word table", language)

    if isinstance(source, Path):
        name = name_of(source)
        numbered_lines = read_lines(source, layout.encoding)
        if not kind and not layout.columns:
            kind, numbered_lines = kind_of_file(source, numbered_lines, lines)
        if kind != "text":
            words = _words_of_table(source, layout, numbered_lines)
            return _text_from_words(words, name, language)
    elif isinstance(source, str):
        if _FILE_NAME.fullmatch(source):
            message = f"a string is read as text; for the file, give Path({source!r})"
            warnings.warn(message, stacklevel=3)
        name = "the text"
        numbered_lines = enumerate(clean(source).splitlines(), start=1)
    else:
        sentences = token_lists(source, lines)
        warn_unless_english(chain(*sentences), "the text", language)
        return Text(sentences, language)

    line_lengths: list[int] = []
    if not lines:
        numbered_lines = _recording_lengths(numbered_lines, line_lengths)
    streamed_sentences = read_sentences(numbered_lines, name, lines, blanks, language)
    return Text(streamed_sentences, language, line_lengths=line_lengths)


def _recording_lengths(lines: Lines, lengths: list[int]) -> Lines:
    """Pass the lines on, and append each one's number of words to `lengths`."""
    for number, line in lines:
        lengths.append(len(split_words(line)))
        yield number, line


def is_list(source: object) -> bool:
    """Tell whether this holds items in an order, as a list, tuple, Series or iterator does."""
    if isinstance(source, str | bytes | Mapping | Set) or is_frame(source):
        return False
    return isinstance(source, Iterable)


def token_lists(source: Any, lines: bool = False) -> list[list[str]]:
    """Return the tokens of each sentence in a list, whose items are strings or lists of tokens.

    Strings without any space are the tokens of one sentence, unless `lines` is set.
    """
    if not is_list(source):
        kinds = "a string, a Path, a list of sentences or of token lists, or a DataFrame"
        raise InputError(f"the text must be {kinds}, not {type(source).__name__}")
    items = list(source)
    if not lines and _are_tokens(items):
        items = [items]
    return [_tokens_of(item, f"sentence {number}") for number, item in enumerate(items)]


def _are_tokens(items: list[Any]) -> bool:
    """Tell whether a list is the tokens of one sentence, and refuse it if that is unclear."""
    if not items or not all(isinstance(item, str) for item in items):
        return False
    if all(len(item.split()) < 2 for item in items):
        return True
    token_count = sum(_TOKEN.fullmatch(item) is not None for item in items)
    if 2 * token_count >= len(items):
        remedy = "put one sentence's tokens in a list of their own, or give lines=True"
        raise InputError(f"the strings could be tokens or sentences; {remedy}")
    return False


def _tokens_of(sentence: Any, name: str) -> list[str]:
    """Return the checked tokens of a sentence that is a string or a list of strings."""
    if isinstance(sentence, str):
        sentence = split_words(clean(sentence))
    tokens = list(sentence) if is_list(sentence) else [sentence]
    for token in tokens:
        if not isinstance(token, str):
            raise InputError.at(name, None, f"{token!r} is not a string")
    check_limits(tokens, name, None)
    return tokens


def _words_of_table(
    source: Any, layout: Layout, numbered_lines: Lines | None = None
) -> pd.DataFrame:
    """Return a word table's `word`, the ids that it has, and the `group` of each word.

    A group is a sentence, or a whole text if the table does not divide it into sentences.
    """
    table = read_words(source, layout, numbered_lines)
    user_columns = {
        header_key(name).removesuffix("_given"): table[name]
        for name in table.cells
        if name != "text"
    }
    text_id_is_from_sentence = "sentence" in header_key(table.headers["text"]).split("+")
    if not text_id_is_from_sentence:
        user_columns["text"] = table["text"]
    id_names = [name for name in ("text", "sentence") if name in user_columns]
    words = pd.DataFrame({name: user_columns[name] for name in id_names})
    if "position" in table.headers:
        words["position"] = table["position"]
    words["word"] = [" ".join(split_words(word)) for word in table["word"]]
    group_ids = [table["text"], words.get("sentence", table["text"])]
    return words.assign(group=words.groupby(group_ids, dropna=False).ngroup())


def _words_of_frame(frame: Any, layout: Layout) -> pd.DataFrame:
    """Return the `word`, ids and `group` of each row of a DataFrame, which has any number of ids.

    Each `reader` keeps their own rows, so that the result lines up with the DataFrame.
    """
    if not isinstance(frame, pd.DataFrame):
        frame = from_polars(frame)
    id_headers = [header for header in frame if header_key(header) in _ID_HEADERS]
    has_one_id = len(id_headers) == 1 and id_headers != ["reader"]
    # Positions that repeat show that there is an id, under a header that we do not know.
    has_unknown_id = not id_headers and frame.filter(["position"]).duplicated().any()
    if layout.columns or has_one_id or has_unknown_id or "IA_LABEL" in frame:
        return _words_of_table(frame, layout)

    # The table reader takes one id, so it gets a number for each combination of the ids.
    ids = frame[id_headers].set_axis(range(1, len(frame) + 1))
    numbered_frame = frame.drop(columns=id_headers).assign(text=_number_combinations(ids))
    words = _words_of_table(numbered_frame, layout).drop(columns="text")
    ids = ids.rename(columns=header_key)
    if "text" not in ids:
        ids = ids.rename(columns={"item": "text"})
    return words.join(ids)


def _number_combinations(ids: pd.DataFrame) -> np.ndarray:
    """Number the distinct rows by value, in the order in which they first occur."""
    codes = [factorize_values(column)[0] for _, column in ids.items()]
    if not codes:
        return np.zeros(len(ids), int)
    return ids.groupby(codes, sort=False).ngroup().to_numpy()


def _text_from_words(table: pd.DataFrame, name: str, language: str) -> Text:
    """Gather a table's words into sentences. Without `sentence`, texts are split as prose is."""
    group_starts = np.flatnonzero(np.diff(table["group"])) + 1
    sentences = [group.tolist() for group in np.split(table["word"].to_numpy(object), group_starts)]
    if "sentence" not in table:
        sentences = [sentence for words in sentences for sentence in split_sentences(words)]
    first_words = np.cumsum([0, *map(len, sentences[:-1])])
    for line, words in zip(table.index[first_words], sentences, strict=True):
        check_limits(words, name, line)
    warn_unless_english(chain(*sentences), name, language)
    return Text(sentences, language, table)
