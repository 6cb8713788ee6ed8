"""The lines of a text file. Every reader starts here."""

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
Lines = Iterator[tuple[int, str]]  # with their numbers, from 1

PIECE = 2**20  # characters read at a time
_UNDECODED = re.compile("[\0\udc80-\udcff]")
# What a spreadsheet would run. A number such as -5, and marks alone such as --, are no formula.
FORMULA = re.compile(r"(?![-+][\d.,]+%?\W*$)[-+=@]\W*\w")


class NotTextError(InputError):
    """A file that is binary, or in another encoding."""


def clean(text: str) -> str:
    """Drop a byte-order mark and compose accents, so that equal words compare equal."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def name_of(file: File) -> str:
    return "standard input" if str(file) == "-" else str(file)


def read_lines(file: File, encoding: str = "utf-8") -> Lines:
    """Stream a file, gunzipped if its name ends in .gz. `-` is standard input."""
    return _split(read_pieces(file, encoding))


def _split(pieces: Lines) -> Lines:
    for first, text in pieces:
        yield from enumerate(map(clean, text.removesuffix("\n").split("\n")), first)


def read_pieces(file: File, encoding: str) -> Lines:
    """The same in runs of whole lines, each with the number of its first."""
    try:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
            gzipped = file.name.lower().endswith(".gz")
            unpacked = gzip.GzipFile(fileobj=stream) if gzipped else stream
            size = _size(file)
            style = {"unit": "B", "unit_scale": True, "disable": None if size > PIECE else True}
            with progress_bar(desc=file.name, total=size, delay=1, **style) as bar:
                for piece in _decoded(unpacked, name_of(file), encoding):
                    yield piece
                    if not bar.disable:
                        bar.update(stream.tell() - bar.n)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError.at(file, None, f"it is damaged or cut off ({error})") from None
    except OSError as error:
        raise InputError.at(file, None, f"it cannot be read ({error.strerror})") from None


def _size(file: File) -> int:
    if isinstance(file, zipfile.Path):
        return file.root.getinfo(file.at).file_size
    return 0 if str(file) == "-" else file.stat().st_size


def decode(stream: IO[bytes] | Any, name: str, encoding: str) -> Lines:
    return _split(_decoded(stream, name, encoding))


def _decoded(stream: IO[bytes] | Any, name: str, encoding: str) -> Lines:
    """Runs of whole lines. The lines before one that is not text come before its error."""
    try:
        reader = io.TextIOWrapper(stream, encoding, "surrogateescape")
    except LookupError:
        raise InputError.at(name, None, f"{encoding!r} is not the name of an encoding") from None
    others = " or ".join(other for other in ("cp1252", "utf-16") if other != encoding.lower())
    wrong = f"it is not {encoding} text; save it as UTF-8 or give its encoding, such as {others}"
    first = 1
    try:
        while text := reader.read(PIECE) + reader.readline():
            bad = ("\0" in text or not text.isascii()) and _UNDECODED.search(text)
            if good := text[: text.rfind("\n", 0, bad.start()) + 1] if bad else text:
                yield first, good
            first += good.count("\n")
            if bad:
                raise NotTextError.at(name, first, wrong)
    except UnicodeError:
        raise NotTextError.at(name, None, wrong) from None


def filled_lines(file: File, encoding: str) -> Lines:
    """The lines that hold something, without the white space around them. There must be one."""
    empty = True
    for number, line in read_lines(file, encoding):
        if line.strip():
            empty = False
            yield number, line.strip()
    if empty:
        raise InputError.at(name_of(file), None, "it is empty")


def blocks(file: File, encoding: str) -> Iterator[list[tuple[int, str]]]:
    """The runs of lines between blank ones."""
    block: list[tuple[int, str]] = []
    for number, line in filled_lines(file, encoding):
        if block and number > block[-1][0] + 1:
            yield block
            block = []
        block.append((number, line))
    yield block
