"""The sheets of an xlsx workbook, as lines of tab-separated cells."""

from python_calamine import CalamineError, CalamineWorkbook

from gazenlp.errors import InputError
from gazenlp.lines import File, Lines


def read_sheets(file: File) -> dict[str, Lines]:
    try:
        with file.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheets = list(map(book.get_sheet_by_name, book.sheet_names))
    except (CalamineError, OSError) as error:
        raise InputError.at(file, None, f"it cannot be read as a workbook ({error})") from None
    return {s.name: enumerate(map(_line, s.iter_rows()), start=1) for s in sheets if s.height}


def _line(cells: list) -> str:
    return "\t".join(map(_text, cells))


def _text(cell: object) -> str:
    if isinstance(cell, bool):  # a spreadsheet turns the word "true" into a value
        return str(cell).lower()
    whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if whole else " ".join(str(cell).split())
