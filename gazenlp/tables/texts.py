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
from gazenlp.tables.words import WORDS, layout_of, read_words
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


@dataclass
class Text:
    """Running text is streamed, so go through its sentences once."""

    sentences: Iterable[list[str]]
    language: str
    table: pd.DataFrame | None = None  # a word table in reading order, by its line or row from 1
    line_lengths: list[int] = field(default_factory=list)  # in words, of running text read so far

    def rows(
        self, sentences: list[list[str]], first_sentence: int = 0, first_word: int = 0
    ) -> pd.DataFrame:
        """`sentence`, `position` and `word`: with a table's own ids, or else numbered from 0."""
        lengths = np.array([len(words) for words in sentences], int)
        numbers = np.arange(len(lengths)).repeat(lengths) + first_sentence
        rows = {"sentence": numbers, "position": positions(lengths), "word": [*chain(*sentences)]}
        if self.table is not None:
            own = self.table.iloc[first_word : first_word + lengths.sum()]
            rows |= {name: own[name].array for name in own}
        return pd.DataFrame({name: rows[name] for name in IDS if name in rows})

    def chunks(self) -> Iterator[tuple[list[list[str]], pd.DataFrame]]:
        """A few thousand sentences at a time, with their rows."""
        sentences = words = 0
        for chunk in in_chunks(self.sentences):
            rows = self.rows(chunk, sentences, words)
            sentences, words = sentences + len(chunk), words + len(rows)
            yield chunk, rows

    def ordered_like(self, given: AnyText, result: pd.DataFrame) -> pd.DataFrame:
        """Where a frame was given, the result gets its order and its index."""
        if self.table is None or not is_frame(given):
            return result
        result = result.set_axis(self.table.index - 1).sort_index()
        if isinstance(given, pd.DataFrame):
            result.index = given.index[result.index]
        return result


def read_text(
    given: AnyText,
    *,
    lines: bool = False,
    blanks: bool = False,
    kind: str | None = None,
    layout: Layout = Layout(),  # noqa: B008
    language: str = "en",
) -> Text:
    """With `lines`, a line is a sentence; and with `blanks` too, a blank one has no words.

    A file's `kind` is `text` or `table`. Without it, the file says which.
    """
    check_language(language)
    if is_frame(given):
        return _table_text(_frame_words(given, layout), "the word table", language)
    if isinstance(given, Path):
        name, numbered = name_of(given), read_lines(given, layout.encoding)
        if not (kind or layout.columns):
            kind, numbered = layout_of(given, numbered, lines)
        if kind != "text":
            return _table_text(_table_words(given, layout, numbered), name, language)
    elif isinstance(given, str):
        if re.fullmatch(r"(?i)\S+\.(txt|md|[ct]sv|xlsx|gz)", given):
            cause = f"a string is read as text; for the file, give Path({given!r})"
            warnings.warn(cause, stacklevel=3)
        name, numbered = "the text", enumerate(clean(given).splitlines(), start=1)
    else:
        sentences = token_lists(given, lines)
        warn_unless_english(chain(*sentences), "the text", language)
        return Text(sentences, language)
    lengths: list[int] = []
    streamed = read_sentences(_counted(numbered, lengths), name, lines, blanks, language)
    return Text(streamed, language, line_lengths=[] if lines else lengths)


def _counted(lines: Lines, lengths: list[int]) -> Lines:
    for number, line in lines:
        lengths.append(len(split_words(line)))
        yield number, line


def is_list(given: object) -> bool:
    """A tuple, a Series or an iterator is one too."""
    others = isinstance(given, str | bytes | Mapping | Set) or is_frame(given)
    return isinstance(given, Iterable) and not others


def token_lists(given: Any, lines: bool = False) -> list[list[str]]:
    """Each item is a sentence: a string, or its tokens. Strings without spaces are one sentence."""
    if not is_list(given):
        kinds = "a string, a Path, a list of sentences or of token lists, or a DataFrame"
        raise InputError(f"the text must be {kinds}, not {type(given).__name__}")
    items = list(given)
    if items and not lines and all(isinstance(item, str) for item in items):
        if all(len(item.split()) < 2 for item in items):
            items = [items]
        elif 2 * sum(bool(re.fullmatch(r"\S*\w|[^\w\s]+", item)) for item in items) >= len(items):
            remedy = "put one sentence's tokens in a list of their own, or give lines=True"
            raise InputError(f"the strings could be tokens or sentences; {remedy}")
    sentences = []
    for number, item in enumerate(items):
        if isinstance(item, str):
            item = split_words(clean(item))
        tokens = list(item) if is_list(item) else [item]
        for token in tokens:
            if not isinstance(token, str):
                raise InputError.at(f"sentence {number}", None, f"{token!r} is not a string")
        check_limits(tokens, f"sentence {number}", None)
        sentences.append(tokens)
    return sentences


def _table_words(source: Any, layout: Layout, lines: Lines | None = None) -> pd.DataFrame:
    """`word`, the ids that the table has, and the `group` of each word's sentence or text."""
    table = read_words(source, layout, lines)
    others = {header_key(h).removesuffix("_given"): table[h] for h in table.cells if h != "text"}
    if "sentence" not in header_key(table.headers["text"]).split("+"):  # else it only repeats that
        others["text"] = table["text"]
    words = pd.DataFrame({name: others[name] for name in ("text", "sentence") if name in others})
    if "position" in table.headers:
        words["position"] = table["position"]
    words["word"] = [" ".join(split_words(word)) for word in table["word"]]
    ids = [table["text"], words.get("sentence", table["text"])]
    return words.assign(group=words.groupby(ids, dropna=False).ngroup())


def _frame_words(frame: Any, layout: Layout) -> pd.DataFrame:
    """A frame needs no ids, or may have several, and each `reader` keeps their own rows."""
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame(frame.to_dict(as_series=False))
    known = ["reader", "sentence", "item", *map(header_key, WORDS["text"])]
    keys = [header for header in frame if header_key(header) in known]
    one_id = len(keys) == 1 and keys != ["reader"]
    unknown_id = not keys and frame.filter(["position"]).duplicated().any()
    if layout.columns or one_id or unknown_id or "IA_LABEL" in frame:
        return _table_words(frame, layout)
    ids = frame[keys].set_axis(range(1, len(frame) + 1))
    groups = ids.groupby(keys, sort=False, dropna=False).ngroup().to_numpy() if keys else 0
    words = _table_words(frame.drop(columns=keys).assign(text=groups), layout).drop(columns="text")
    ids = ids.rename(columns=header_key)
    return words.join(ids if "text" in ids else ids.rename(columns={"item": "text"}))


def _table_text(table: pd.DataFrame, name: str, language: str) -> Text:
    """Without a column `sentence`, each text is split as running text is."""
    groups = np.split(table["word"].to_numpy(object), np.flatnonzero(np.diff(table["group"])) + 1)
    sentences = [group.tolist() for group in groups]
    if "sentence" not in table:
        sentences = [sentence for words in sentences for sentence in split_sentences(words)]
    firsts = np.cumsum([0, *map(len, sentences[:-1])])
    for line, words in zip(table.index[firsts], sentences, strict=True):
        check_limits(words, name, line)
    warn_unless_english(chain(*sentences), name, language)
    return Text(sentences, language, table)
