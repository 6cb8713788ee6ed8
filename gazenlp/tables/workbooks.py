"""The visible sheets of an xlsx workbook, as lines of tab-separated cells."""

import io
import re
import warnings
import zlib
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from gazenlp.errors import InputError
from gazenlp.lines import File, Lines

_ERROR_TYPE = b' t="e"'  # in a sheet's XML, the mark of a cell such as #N/A
_ERROR_CELL = re.compile(rb"(<(?:\w+:)?c\b[^<>]*)" + _ERROR_TYPE)
_FIRST_INEXACT_NUMBER = 1e15  # a spreadsheet keeps 15 digits


def read_sheets(file: File) -> dict[str, Lines]:
    """Return the numbered lines of each sheet that has any. A hidden sheet gets a warning."""
    sheets = []
    try:
        with file.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(_with_errors_as_text(stream))
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheets.append(book.get_sheet_by_name(about.name))
            else:
                message = f"{file}, sheet {about.name}: it is not read, as it is hidden"
                warnings.warn(message, stacklevel=2)
    except (CalamineError, BadZipFile, zlib.error, EOFError, OSError) as error:
        raise InputError.at(file, None, f"it cannot be read as a workbook ({error})") from None
    return {
        sheet.name: enumerate(map(_row_as_line, sheet.iter_rows()), start=1)
        for sheet in sheets
        if sheet.height
    }


def _with_errors_as_text(stream: IO[bytes]) -> IO[bytes]:
    """Return the workbook with its error cells, such as #N/A, marked as text.

    calamine, the library that reads workbooks, would otherwise return them as blank cells.
    """
    with ZipFile(stream) as book:
        if not any(_has_error_cells(book, name) for name in book.namelist()):
            stream.seek(0)
            return stream
        copy = io.BytesIO()
        with ZipFile(copy, "w", ZIP_DEFLATED, compresslevel=1) as new_book:
            for name in book.namelist():
                new_book.writestr(name, _ERROR_CELL.sub(rb'\1 t="str"', book.read(name)))
    copy.seek(0)
    return copy


def _has_error_cells(book: ZipFile, name: str) -> bool:
    """Search one part of a workbook in blocks, since a sheet's XML may take gigabytes."""
    with book.open(name) as part:
        overlap = b""
        while block := part.read(2**20):
            if _ERROR_TYPE in overlap + block:
                return True
            overlap = block[-len(_ERROR_TYPE) :]
    return False


def _row_as_line(cells: list) -> str:
    return "\t".join(map(_cell_as_text, cells))


def _cell_as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _FIRST_INEXACT_NUMBER:
        return f"{cell:.0f}"
    if isinstance(cell, bool):  # a spreadsheet turns the word "true" into a value
        return str(cell).lower()
    return " ".join(str(cell).split())
