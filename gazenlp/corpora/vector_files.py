"""Readers of word vectors in the text formats of GloVe, word2vec and SENNA."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazenlp.corpora.origins import tar_members, unzipped
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.errors import InputError
from gazenlp.lines import File, NotTextError, filled_lines, read_lines

Entries = Iterator[tuple[str, np.ndarray]]  # words, each with its vector

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER_AFTER_SPACE = re.compile(rf"\s{_NUMBER}(?!\S)")
_NUMBER_AT_END = re.compile(rf"[ \t]{_NUMBER}$")
_WORD2VEC_HEADER = re.compile(r"\s*(\d+)\s+(\d+)\s*")  # how many rows, and how wide


def read_vectors(
    corpus_files: CorpusFiles, left_out: Counter[str]
) -> tuple[dict[str, int], np.ndarray]:
    """Return the row number of each word, and the matrix whose rows are the vectors."""
    if corpus_files.format == "senna":
        entries = _read_senna(corpus_files.files, corpus_files.encoding)
    else:
        entries = _read_glove_files(unzipped(corpus_files.files), corpus_files.encoding)
    row_of_word: dict[str, int] = {}
    matrix_bytes = bytearray()  # it grows in place, where a list of arrays would double the memory
    for word, vector in entries:
        if not word:
            left_out["rows without a word"] += 1
        elif word in row_of_word:
            left_out["rows that repeat a word"] += 1
        else:
            row_of_word[word] = len(row_of_word)
            matrix_bytes += vector.tobytes()
    if not row_of_word:
        raise InputError.at(corpus_files.files[0], None, "there are no vectors in it")
    matrix = np.frombuffer(matrix_bytes, np.float32).reshape(len(row_of_word), -1)
    return row_of_word, matrix


def _read_glove_files(files: list[File], encoding: str) -> Entries:
    """Read several files as one, and refuse vectors of two widths."""
    width = 0
    first_file = files[0]
    for file in files:
        for word, vector in _read_glove(file, encoding):
            if not width:
                width = len(vector)
                first_file = file
            if len(vector) != width:
                cause = (
                    f"its vectors have {len(vector)} numbers, and those of {first_file.name}"
                    f" {width}; give one of the files alone, unzipped"
                )
                raise InputError.at(file, None, cause)
            yield word, vector


def _read_glove(file: File, encoding: str) -> Entries:
    """Read a word and its numbers on each line, below word2vec's header if there is one."""
    promised_rows = 0
    rows = 0
    width = 0  # not known until the first line is read
    try:
        for line, text in read_lines(file, encoding):
            if not text.strip():
                continue
            if not width:
                header = _WORD2VEC_HEADER.fullmatch(text)
                if header:
                    promised_rows, width = map(int, header.groups())
                    continue
                width = len(_NUMBER_AFTER_SPACE.findall(text))
            rows += 1
            yield _parse_glove_line(text, width, file, line)
    except NotTextError:
        seems_binary = rows == 0 and (promised_rows > 0 or ".bin" in file.name.lower())
        if not seems_binary:
            raise
        cause = "binary word2vec or fastText is not read; save the vectors in the text format"
        raise InputError.at(file, None, cause) from None
    if promised_rows and rows != promised_rows:
        cause = f"its header promises {promised_rows} rows, and {rows} are there"
        raise InputError.at(file, None, f"{cause}; fetch it again, or correct the header")


def _parse_glove_line(text: str, width: int, file: File, line: int) -> tuple[str, np.ndarray]:
    """Return a line's word and vector. A word may hold spaces, so this counts from the right."""
    word, *cells = text.rsplit(None, width)
    lacks_one_number = len(cells) == width - 1
    if lacks_one_number and text[0].isspace() and re.fullmatch(_NUMBER, word):
        # The line's word is blank, so its first number has been taken for the word.
        cells.insert(0, word)
        word = ""
    if _NUMBER_AT_END.search(word):
        raise InputError.at(file, line, f"it has more than the {width} numbers of a vector")
    return word.strip(), _parse_vector(cells, width, file, line)


def _read_senna(files: list[Path], encoding: str) -> Entries:
    """Read SENNA's list of words and its file of numbers, as two files or from its archive."""
    if len(files) > 2:
        raise InputError(
            "format senna takes its archive, or two files: the words, then the numbers"
        )
    if len(files) == 1:
        word_lines = []
        number_lines = []
        for name, lines in tar_members(files[0], encoding):
            if name.endswith("/hash/words.lst"):
                word_lines = list(lines)
            elif name.endswith("/embeddings/embeddings.txt"):
                number_lines = list(lines)
    else:
        word_lines = list(filled_lines(files[0], encoding))
        number_lines = list(filled_lines(files[1], encoding))
    if len(word_lines) != len(number_lines):
        cause = f"it has {len(number_lines)} rows for {len(word_lines)} words"
        raise InputError.at(files[-1], None, cause)
    width = 0
    for (_, word), (line, text) in zip(word_lines, number_lines, strict=True):
        cells = text.split()
        width = width or len(cells)
        yield word, _parse_vector(cells, width, files[-1], line)


def _parse_vector(cells: list[str], width: int, file: File, line: int) -> np.ndarray:
    """Convert cells to a vector of `width` finite numbers. `file` and `line` are for errors."""
    try:
        vector = np.array(cells, dtype=np.float32)
        if width > 0 and len(vector) == width and np.isfinite(vector).all():
            return vector
    except ValueError:
        pass
    raise InputError.at(file, line, f"it does not hold a vector of {width or 'some'} numbers")
