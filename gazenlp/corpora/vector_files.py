"""Readers of GloVe, word2vec text and SENNA files."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazenlp.corpora.origins import tar_members, unzipped
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.lines import File, NotTextError, filled_lines, read_lines

Entries = Iterator[tuple[str, np.ndarray]]

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_HEADER = re.compile(r"\s*(\d+)\s+(\d+)\s*")  # word2vec's: how many rows, and how wide
_ONE_MORE = re.compile(rf"[ \t]{_NUMBER}$")


def _numbers(cells: list[str], width: int, file: object, line: int) -> np.ndarray:
    try:
        vector = np.array(cells, dtype=np.float32)
        if len(vector) == width > 0 and np.isfinite(vector).all():
            return vector
    except ValueError:
        pass
    raise InputError.at(file, line, f"it does not hold a vector of {width or 'some'} numbers")


def _glove(file: File, encoding: str) -> Entries:
    """A word and its numbers on each line. Some words hold spaces, so count from the right."""
    promised = width = rows = 0
    try:
        for line, text in read_lines(file, encoding):
            if not text.strip():
                continue
            if not width and (header := _HEADER.fullmatch(text)):
                promised, width = map(int, header.groups())
                continue
            width = width or len(re.findall(rf"\s{_NUMBER}(?!\S)", text))
            rows += 1
            word, *cells = text.rsplit(None, width)
            if len(cells) == width - 1 and text[0].isspace() and re.fullmatch(_NUMBER, word):
                word, cells = "", [word, *cells]  # the word is itself white space
            if _ONE_MORE.search(word):
                raise InputError.at(file, line, f"it has more than the {width} numbers of a vector")
            yield word.strip(), _numbers(cells, width, file, line)
    except NotTextError:
        if rows or not (promised or ".bin" in file.name.lower()):
            raise
        cause = "binary word2vec or fastText is not read; save the vectors in the text format"
        raise InputError.at(file, None, cause) from None
    if promised and rows != promised:
        cause = f"its header promises {promised} rows, and {rows} are there"
        raise InputError.at(file, None, f"{cause}; fetch it again, or correct the header")


def _gloves(files: list[File], encoding: str) -> Entries:
    width, first = 0, files[0]
    for file in files:
        for word, vector in _glove(file, encoding):
            if not width:
                width, first = len(vector), file
            if len(vector) != width:
                cause = f"its vectors have {len(vector)} numbers, and those of {first.name} {width}"
                raise InputError.at(file, None, f"{cause}; give one of the files alone, unzipped")
            yield word, vector


def _senna(files: list[Path], encoding: str) -> Entries:
    """A list of words and a file of their numbers, loose or in the archive."""
    if len(files) == 1:
        members = tar_members(files[0], encoding)
        wanted = ("/hash/words.lst", "/embeddings/embeddings.txt")
        parts = {Path(name).name: list(lines) for name, lines in members if name.endswith(wanted)}
        words, numbers = parts.get("words.lst", []), parts.get("embeddings.txt", [])
    else:
        words, numbers = (list(filled_lines(file, encoding)) for file in files[:2])
    if len(words) != len(numbers):
        raise InputError.at(files[-1], None, f"it has {len(numbers)} rows for {len(words)} words")
    for (_, word), (line, text) in zip(words, numbers, strict=True):
        yield word, _numbers(text.split(), len(numbers[0][1].split()), files[-1], line)


def read_vectors(found: Found, left_out: Counter[str]) -> tuple[dict[str, int], np.ndarray]:
    """Each word's row, and the rows."""
    if found.format == "senna":
        entries = _senna(found.files, found.encoding)
    else:
        entries = _gloves(unzipped(found.files), found.encoding)
    rows: dict[str, int] = {}
    numbers = bytearray()
    for word, vector in entries:
        if not word or word in rows:
            left_out["rows that repeat a word" if word else "rows without a word"] += 1
        else:
            rows[word] = len(rows)
            numbers += vector.tobytes()
    if not rows:
        raise InputError.at(found.files[0], None, "there are no vectors in it")
    return rows, np.frombuffer(numbers, np.float32).reshape(len(rows), -1)
