"""Reading a file of many JSON values, which may be indented and larger than memory."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gazenlp.errors import InputError
from gazenlp.lines import clean, read_pieces

_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder()


def json_values(file: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Yield each JSON value in a file, with the number of the line that it starts on."""
    buffer = ""  # what has been read and not yet parsed
    line = 1
    is_empty = True
    for _, piece in read_pieces(file, encoding):  # a piece is a run of whole lines
        buffer += clean(piece)
        position = 0
        while first_character := _NOT_SPACE.search(buffer, position):
            line += buffer.count("\n", position, first_character.start())
            position = first_character.start()
            try:
                value, end = _DECODER.raw_decode(buffer, position)
            except json.JSONDecodeError as error:
                if not _NOT_SPACE.search(buffer, error.pos):
                    break  # the value goes on in the next piece
                line += buffer.count("\n", position, error.pos)
                raise InputError.at(file, line, f"it is not JSON ({error.msg})") from None
            yield line, value
            is_empty = False
            line += buffer.count("\n", position, end)
            position = end
        buffer = buffer[position:]
    if buffer.strip():
        raise InputError.at(file, line, "it is cut off in this record")
    if is_empty:
        raise InputError.at(file, None, "it is empty")
