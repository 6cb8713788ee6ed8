"""The reader of CoNLL files: a token on each line, and a blank line after each sentence.

It also reads CoNLL-U, and CoNLL-U Plus, whose first line names its columns. The `conllu` package
knows their column names and comments. Its parser is not used, since it gives no line numbers and
takes every line that starts with # for a comment, hashtags too.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from conllu.parser import DEFAULT_FIELDS, parse_comment_line

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.lines import File, name_of, read_lines

_DOCUMENT_START = "-DOCSTART-"
_WORD_ID = re.compile(r"\d+([-.]\d+)?")  # CoNLL-U also has ranges (3-4) and empty nodes (8.1)


class ConllSentence(NamedTuple):
    """A sentence's tokens, with the label and the line number of each."""

    tokens: list[str]
    labels: list[str]
    lines: list[int]


class _Line(NamedTuple):
    number: int
    text: str
    cells: list[str]


_Block = list[_Line]  # the lines between two blank ones


def read_conll(
    file: File,
    encoding: str = "utf-8",
    columns: Mapping[str, str] | None = None,
    left_out: Counter[str] | None = None,
) -> Iterator[ConllSentence]:
    """Yield the sentences of a CoNLL, CoNLL-U or CoNLL-U Plus file.

    Args:
        file: The file, which may be gzipped.
        encoding: Its encoding.
        columns: Where the `tokens` and the `labels` stand, each as a number from 1 or as a
            column's name in CoNLL-U (Plus). The default is the first and the last column, and in
            CoNLL-U the word and its universal part of speech.
        left_out: Counts the blank tokens, which are left out.
    """
    name = name_of(file)
    blocks = _read_blocks(file, encoding)
    declared_names = _declared_column_names(blocks[0])
    sentences = _without_comments(blocks, name)
    if not sentences:
        raise InputError.at(name, None, "there are no sentences in it")
    width = len(declared_names) or len(sentences[0][0].cells)
    _check_widths(sentences, width, name)
    numbered = _has_word_ids(sentences)
    column_names = declared_names
    if numbered and not declared_names and width == len(DEFAULT_FIELDS):
        column_names = list(DEFAULT_FIELDS)
    token_column = _token_column(columns or {}, column_names, width, numbered, name)
    label_column = _label_column(columns or {}, column_names, width, name)

    for lines in sentences:
        if numbered:
            lines = [line for line in lines if line.cells[0].isdecimal()]
        filled = [line for line in lines if line.cells[token_column]]
        if left_out is not None and len(filled) < len(lines):
            left_out["blank tokens"] += len(lines) - len(filled)
        if filled:
            tokens = [line.cells[token_column] for line in filled]
            labels = [line.cells[label_column] for line in filled]
            yield ConllSentence(tokens, labels, [line.number for line in filled])


def _read_blocks(file: File, encoding: str) -> list[_Block]:
    """Split a file into blocks, and each line into cells: at tabs if it has any, else at spaces."""
    lines = [(number, text.rstrip()) for number, text in read_lines(file, encoding)]
    tabbed = any("\t" in text for _, text in lines if not text.startswith("#"))
    blocks = []
    for is_filled, group in groupby(lines, key=lambda line: bool(line[1])):
        if is_filled:
            blocks.append([_Line(number, text, _cells(text, tabbed)) for number, text in group])
    if not blocks:
        raise InputError.at(name_of(file), None, "it is empty")
    return blocks


def _cells(text: str, tabbed: bool) -> list[str]:
    if tabbed:
        return [cell.strip() for cell in text.split("\t")]
    return text.split()


def _declared_column_names(first_block: _Block) -> list[str]:
    """Return the names in CoNLL-U Plus's `global.columns` line, in lower case, if there is one."""
    for line in first_block:
        if line.text.startswith("#"):
            for key, value in parse_comment_line(line.text):
                if key == "global.columns" and value:
                    return value.lower().split()
    return []


def _without_comments(blocks: list[_Block], file: str) -> list[_Block]:
    """Return the token lines of each sentence. A token may start with #, as a comment does."""
    blocks = [
        [line for line in block if not line.text.startswith(_DOCUMENT_START)] for block in blocks
    ]
    blocks = [block for block in blocks if block]
    plain_lines = [line for block in blocks for line in block if not line.text.startswith("#")]
    if not plain_lines:
        return []
    width = len(plain_lines[0].cells)
    labels = {line.cells[-1] for line in plain_lines}
    commented_block_count = sum(block[0].text.startswith("# ") for block in blocks)
    comments_are_usual = commented_block_count > max(1, len(blocks) / 2)

    def is_comment(line: _Line) -> bool:
        if not line.text.startswith("#"):
            return False
        if len(line.cells) != width:
            return True
        if line.cells[0].startswith("# "):  # between tabs, no token has a space after its #
            return True
        if not line.text.startswith("# "):  # a hashtag, or the token # before a tab
            return " = " in line.text
        # What is left has the width of a token's line and starts with "# ", so it may be either.
        if "=" in line.text or comments_are_usual:
            return True
        if line.cells[-1] not in labels:
            cause = "it may be a comment or the token #; delete it, or put tabs between the columns"
            raise InputError.at(file, line.number, cause)
        return False

    sentences = []
    for block in blocks:
        first_token = 0
        while first_token < len(block) and is_comment(block[first_token]):
            first_token += 1
        if first_token < len(block):
            sentences.append([_with_blank_token(line, width) for line in block[first_token:]])
    return sentences


def _with_blank_token(line: _Line, width: int) -> _Line:
    """Restore the first cell of a line whose token is white space, which splitting has lost."""
    if line.text[0].isspace() and len(line.cells) == width - 1:
        return line._replace(cells=["", *line.cells])
    return line


def _check_widths(sentences: list[_Block], width: int, file: str) -> None:
    for lines in sentences:
        for line in lines:
            if len(line.cells) != width or width < 2:
                cause = "CoNLL has a token and its label on each line, in the same columns"
                advice = "a table's name ends in .csv, .tsv, .xlsx, .jsonl or .parquet"
                raise InputError.at(file, line.number, f"{cause}; {advice}")


def _has_word_ids(sentences: list[_Block]) -> bool:
    """Tell whether the first column numbers the words."""
    return all(_WORD_ID.fullmatch(line.cells[0]) for lines in sentences for line in lines)


def _token_column(
    columns: Mapping[str, str], names: list[str], width: int, numbered: bool, file: str
) -> int:
    """Return the index of the tokens' column."""
    if "tokens" in columns:
        return _column_index(columns["tokens"], names, width, file)
    if "form" in names:
        return names.index("form")
    if numbered or names:
        example = argument("columns", {"tokens": "2", "labels": "3"})
        cause = "its first column does not hold the words"
        raise InputError.at(file, None, f"{cause}; give the columns' numbers, as in {example}")
    return 0


def _label_column(columns: Mapping[str, str], names: list[str], width: int, file: str) -> int:
    """Return the index of the labels' column. In CoNLL-U Plus it is the one that was added."""
    if "labels" in columns:
        return _column_index(columns["labels"], names, width, file)
    if not names:
        return width - 1
    candidates = [name for name in names if name not in DEFAULT_FIELDS]
    if not candidates and "upos" in names:
        candidates = ["upos"]
    if len(candidates) != 1:
        example = argument("columns", {"labels": names[-1].upper()})
        raise InputError.at(file, None, f"say which column has the labels, as in {example}")
    return names.index(candidates[0])


def _column_index(wanted: str, names: list[str], width: int, file: str) -> int:
    """Return the index of a column that the user gave by its name or its number from 1."""
    wanted = str(wanted)
    if wanted.lower() in names:
        return names.index(wanted.lower())
    if wanted.isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    choices = f"a number from 1 to {width}"
    if names:
        choices += f", or one of {', '.join(names).upper()}"
    raise InputError.at(file, None, f"no column {wanted}; give {choices}")
