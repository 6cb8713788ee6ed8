"""The numbered lines of a text file. Every reader of text starts here."""

import gzip
import io
import re
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from gazenlp.errors import InputError
from gazenlp.progress import progress_bar

File = Path | zipfile.Path
Lines = Iterator[tuple[int, str]]  # each line with its number, from 1
Pieces = Iterator[tuple[int, str]]  # runs of whole lines, each with the number of its first line

PIECE_SIZE = 2**20  # characters read at a time
# A NUL byte, or a byte that the decoder could not read and has kept as a surrogate.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
# What a spreadsheet would run. A number such as -5, and marks alone such as --, are no formula.
FORMULA = re.compile(r"(?![-+][\d.,]+%?\W*$)[-+=@]\W*\w")


class NotTextError(InputError):
    """A file is binary, or is in another encoding than the one that was given."""


def clean(text: str) -> str:
    """Drop a byte-order mark and compose accents, so that equal words compare equal."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def name_of(file: File) -> str:
    """Return what a message calls this file."""
    return "standard input" if _is_standard_input(file) else str(file)


def read_lines(file: File, encoding: str = "utf-8") -> Lines:
    """Yield the number and the text of each line, without its line break.

    A file whose name ends in .gz is decompressed, and `-` is standard input.
    """
    return _split_pieces(read_pieces(file, encoding))


def read_pieces(file: File, encoding: str) -> Pieces:
    """Yield a file in runs of whole lines, each with the number of its first line.

    This is the fast form of `read_lines`. It shows a progress bar for a large file.
    """
    try:
        with sys.stdin.buffer if _is_standard_input(file) else file.open("rb") as stream:
            is_gzipped = file.name.lower().endswith(".gz")
            content = gzip.GzipFile(fileobj=stream) if is_gzipped else stream
            with _reading_bar(file) as bar:
                for piece in _decode_pieces(content, name_of(file), encoding):
                    yield piece
                    if not bar.disable:
                        bar.update(stream.tell() - bar.n)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError.at(file, None, f"it is damaged or cut off ({error})") from None
    except OSError as error:
        raise InputError.at(file, None, f"it cannot be read ({error.strerror})") from None


def decode(stream: IO[bytes] | Any, name: str, encoding: str) -> Lines:
    """Yield the numbered lines of an open stream of bytes, which messages call `name`."""
    return _split_pieces(_decode_pieces(stream, name, encoding))


def filled_lines(file: File, encoding: str) -> Lines:
    """Yield the lines that are not blank, stripped. A file without any is refused."""
    is_empty = True
    for number, line in read_lines(file, encoding):
        if line.strip():
            is_empty = False
            yield number, line.strip()
    if is_empty:
        raise InputError.at(name_of(file), None, "it is empty")


def blocks(file: File, encoding: str) -> Iterator[list[tuple[int, str]]]:
    """Yield each run of numbered lines that stands between blank lines."""
    block: list[tuple[int, str]] = []
    previous_number = 0
    for number, line in filled_lines(file, encoding):
        if block and number > previous_number + 1:
            yield block
            block = []
        block.append((number, line))
        previous_number = number
    yield block


def _is_standard_input(file: File) -> bool:
    return str(file) == "-"


def _reading_bar(file: File) -> Any:
    """Return a progress bar in bytes, which is hidden for a file of one piece."""
    if isinstance(file, zipfile.Path):
        size = file.root.getinfo(file.at).file_size
    else:
        size = 0 if _is_standard_input(file) else file.stat().st_size
    disable = None if size > PIECE_SIZE else True  # None leaves it to whether there is a terminal
    return progress_bar(
        desc=file.name, total=size, delay=1, unit="B", unit_scale=True, disable=disable
    )


def _split_pieces(pieces: Pieces) -> Lines:
    for first_line, text in pieces:
        lines = text.removesuffix("\n").split("\n")
        yield from enumerate(map(clean, lines), first_line)


def _decode_pieces(stream: IO[bytes] | Any, name: str, encoding: str) -> Pieces:
    """Decode a stream in pieces. The lines above one that is not text come before its error."""
    try:
        reader = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    except LookupError:
        raise InputError.at(name, None, f"{encoding!r} is not the name of an encoding") from None
    next_line = 1
    try:
        while text := reader.read(PIECE_SIZE) + reader.readline():
            readable = _readable_lines(text)
            if readable:
                yield next_line, readable
            next_line += readable.count("\n")
            if len(readable) < len(text):
                raise _not_text_error(name, next_line, encoding)
    except UnicodeError:
        raise _not_text_error(name, None, encoding) from None


def _readable_lines(text: str) -> str:
    """Return the text up to the first line that could not be decoded."""
    if text.isascii() and "\0" not in text:  # far quicker than the search
        return text
    bad_character = _NOT_TEXT.search(text)
    if bad_character is None:
        return text
    start_of_line = text.rfind("\n", 0, bad_character.start()) + 1
    return text[:start_of_line]


def _not_text_error(name: str, line: int | None, encoding: str) -> InputError:
    examples = " or ".join(other for other in ("cp1252", "utf-16") if other != encoding.lower())
    advice = f"save it as UTF-8 or give its encoding, such as {examples}"
    return NotTextError.at(name, line, f"it is not {encoding} text; {advice}")
