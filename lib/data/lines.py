"""The lines of a text file. Every reader starts here."""

from __future__ import annotations

import codecs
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

from ..errors import InputError

File = Path | zipfile.Path
Lines = Iterator[tuple[int, str]]  # with their numbers, from 1

_UNDECODED = re.compile("[\0\udc80-\udcff]")


def clean(text: str) -> str:
    """Drop a byte-order mark and compose accents, so that equal words compare equal."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def name_of(file: File) -> str:
    return "standard input" if str(file) == "-" else str(file)


def read_lines(file: File, encoding: str = "utf-8") -> Lines:
    """Stream a file, gunzipped if its name ends in .gz. `-` is standard input."""
    try:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
            gzipped = file.name.lower().endswith(".gz")
            unpacked = gzip.GzipFile(fileobj=stream) if gzipped else stream
            yield from decode(unpacked, name_of(file), encoding)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError.at(file, None, f"it is damaged or cut off ({error})") from None
    except OSError as error:
        raise InputError.at(file, None, f"it cannot be read ({error.strerror})") from None


def decode(stream: IO[bytes] | Any, name: str, encoding: str) -> Lines:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise InputError.at(name, None, f"{encoding!r} is not the name of an encoding") from None
    wrong = f"it is not {encoding} text; save it as UTF-8 or give its encoding, such as cp1252"
    try:
        for number, line in enumerate(io.TextIOWrapper(stream, encoding, "surrogateescape"), 1):
            if _UNDECODED.search(line):
                raise InputError.at(name, number, f"{wrong} or utf-16")
            yield number, clean(line.removesuffix("\n"))
    except UnicodeError:
        raise InputError.at(name, None, wrong) from None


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
