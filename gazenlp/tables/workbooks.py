"""The rows of an xlsx workbook, in flat memory.

calamine holds a whole sheet, at about 70 bytes a cell. So it is handed one piece of a sheet at a
time, in a copy of the workbook whose other sheets are empty.
"""

import io
import re
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook

from gazenlp.errors import InputError
from gazenlp.tables.lines import File, reading_bar

Records = Iterator[tuple[int, list[Any]]]  # the line that each row starts on, and its cells

PIECE = 2**24  # bytes of XML
_SHEET = re.compile(r".*worksheets/[^/]+\.xml")
_START, _END = b"<worksheet><sheetData>", b"</sheetData></worksheet>"


def read_sheets(file: File) -> Iterator[tuple[str, Records]]:
    """The name and the rows of each sheet that has any."""
    for name, pieces in groupby(_loaded_pieces(file), lambda piece: piece.name):
        yield name, _records(pieces)


def _records(pieces: Iterator[Any]) -> Records:
    line = width = 0
    for piece in pieces:
        top, left = piece.start
        line, width = max(line, top), max(width, left + piece.width)
        before, after = [""] * left, [""] * (width - left - piece.width)
        for cells in piece.to_python():
            line += 1
            yield line, before + cells + after


def _loaded_pieces(file: File) -> Iterator[Any]:
    try:
        with file.open("rb") as stream, ZipFile(stream) as book:
            sizes = {m.filename: m.file_size for m in book.filelist if _SHEET.fullmatch(m.filename)}
            rest = {m: _START + _END if m in sizes else book.read(m) for m in book.namelist()}
            with reading_bar(file, sum(sizes.values())) as bar:
                for member in sizes:
                    for piece in _pieces(book.open(member)):
                        copy = CalamineWorkbook.from_filelike(_zipped(rest | {member: piece}))
                        sheets = map(copy.get_sheet_by_name, copy.sheet_names)
                        yield from (sheet for sheet in sheets if sheet.height)
                        bar.update(len(piece))
    except (CalamineError, BadZipFile, EOFError, OSError, zlib.error) as error:
        raise InputError.at(file, None, f"it cannot be read as a workbook ({error})") from None


def _pieces(sheet: IO[bytes]) -> Iterator[bytes]:
    xml = sheet.read(PIECE)
    while more := sheet.read(PIECE):
        rows, end, rest = xml.rpartition(b"</row>")
        if end:
            yield rows + end + _END
        xml = (_START if end else b"") + rest + more
    yield xml


def _zipped(members: dict[str, bytes]) -> io.BytesIO:
    stream = io.BytesIO()
    with ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    stream.seek(0)
    return stream
