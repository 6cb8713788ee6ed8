"""Time and peak memory of reading big corpora, on made-up files in their official layouts."""

import gzip
import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.utils import get_column_letter

from benchmarks.process import measure_call
from benchmarks.text import sentences

ONESTOP = """participant_id article_batch article_id paragraph_id difficulty_level IA_ID IA_LABEL
    IA_FIRST_RUN_DWELL_TIME IA_DWELL_TIME""".split()
GECO = "PP_NR WORD_ID WORD_ID_WITHIN_TRIAL WORD WORD_GAZE_DURATION WORD_TOTAL_READING_TIME".split()
GECO_LETTERS = [get_column_letter(number) for number in range(1, 58)]  # of its 57 columns
SENTENCES_IN_TEXT = 5
SKIP_RATE = 0.3
ONESTOP_TEXTS = 324
GECO_TEXTS = 588
GECO_ROWS = 774_015


def _gaze_rows(text_count: int) -> Iterator[tuple[str, int, int, str, int]]:
    """Yield the reader, text, position, word and time in ms, reader after reader without end."""
    all_sentences = sentences(text_count * SENTENCES_IN_TEXT)
    texts = [list(chain(*islice(all_sentences, SENTENCES_IN_TEXT))) for _ in range(text_count)]
    random = np.random.default_rng(0)
    for reader in count():
        for text, words in enumerate(texts):
            times = random.integers(80, 800, len(words))
            times[random.random(len(words)) <= SKIP_RATE] = 0
            for position, (word, ms) in enumerate(zip(words, times.tolist(), strict=True), 1):
                yield f"p{reader}", text, position, word, ms


def write_report(path: Path, size: int = 10**9) -> None:
    """Write `size` bytes of a report like OneStop's, which has 157 columns and 2.1 kB a row."""
    other_headers = [f"IA_{number}" for number in range(148)]
    other_cells = ',"a paragraph, ' + "and so on " * 110 + '"' + ",1234.5" * 147
    with path.open("w") as file:
        size_so_far = file.write(",".join([*ONESTOP, *other_headers]) + "\n")
        for reader, text, position, word, ms in _gaze_rows(ONESTOP_TEXTS):
            if size_so_far >= size and position == 1:
                break
            row = f'{reader},1,{text},1,Adv,{position},"{word}",{ms},{ms}{other_cells}\n'
            size_so_far += file.write(row)


def write_workbook(path: Path, row_count: int = GECO_ROWS // 4) -> None:
    """Write a workbook like GECO's. Its sheet is written as XML, since openpyxl takes minutes."""
    empty_path = path.with_name("empty.xlsx")
    openpyxl.Workbook().save(empty_path)
    sheet_name = "xl/worksheets/sheet1.xml"
    with ZipFile(empty_path) as empty, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in set(empty.namelist()) - {sheet_name}:
            book.writestr(name, empty.read(name))
        with book.open(sheet_name, "w", force_zip64=True) as sheet:
            _write_sheet(sheet, row_count)


def _write_sheet(sheet: IO[bytes], row_count: int) -> None:
    other_letters = GECO_LETTERS[len(GECO) :]
    # Each row replaces the # with its own number.
    other_cells = "".join(f'<c r="{letter}#"><v>1234</v></c>' for letter in other_letters)
    header = _cells_as_xml(1, [*GECO, *other_letters])
    sheet.write(f'<worksheet><sheetData><row r="1">{header}</row>'.encode())
    rows = islice(_gaze_rows(GECO_TEXTS), row_count)
    for line, (reader, text, position, word, ms) in enumerate(rows, start=2):
        time = ms if ms > 0 else "."
        cells = _cells_as_xml(line, [reader, f"1-{text}-{position}", position, word, time, time])
        cells += other_cells.replace("#", str(line))
        sheet.write(f'<row r="{line}">{cells}</row>'.encode())
    sheet.write(b"</sheetData></worksheet>")


def _cells_as_xml(line: int, cells: list[object]) -> str:
    elements = []
    for letter, cell in zip(GECO_LETTERS, cells, strict=False):
        if isinstance(cell, str):
            elements.append(f'<c r="{letter}{line}" t="inlineStr"><is><t>{cell}</t></is></c>')
        else:
            elements.append(f'<c r="{letter}{line}"><v>{cell}</v></c>')
    return "".join(elements)


def write_trees(path: Path, record_count: int = 20_000) -> None:
    """Write as many compression records as each of Google's ten training files has."""
    records = [_google_record(words) for words in sentences(100, mean_length=27)]
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines(records * (record_count // len(records)))


def _google_record(words: list[str]) -> str:
    nodes = []
    edges = []
    for number, word in enumerate(words):
        leaf = {"id": number, "form": word, "stem": word, "tag": "NN"}
        nodes.append({"form": word, "word": [leaf], "gender": 0, "head_word_index": 0})
        edges.append({"parent_id": -1, "child_id": number, "label": "dep"})
    tree = {"node": nodes, "edge": edges}
    compression = {"text": " ".join(words), "edge": edges[::2]}
    record = {"graph": tree, "source_tree": tree, "compression_untransformed": compression}
    return json.dumps(record, indent=2) + "\n\n"


def _read_corpus(path: Path, kind: str, file_format: str) -> None:
    from gazenlp.corpora.settings import Origin
    from gazenlp.corpora.sources import CorpusFiles
    from gazenlp.corpora.splits import READERS

    list(READERS[kind](CorpusFiles([path], file_format, "utf-8"), Origin(), Counter()))


def _load_table(path: Path) -> None:
    pd.read_csv(path)


def _load_sheet(path: Path) -> None:
    from python_calamine import CalamineWorkbook

    CalamineWorkbook.from_path(path).get_sheet_by_index(0)


def _load_json(path: Path) -> None:
    for record in gzip.decompress(path.read_bytes()).rstrip().split(b"\n\n"):
        json.loads(record)


class Case(NamedTuple):
    """A made-up file, how the project reads it, and the library call that only loads it."""

    file_name: str
    write: Callable[[Path], None]
    kind: str
    file_format: str
    load_whole: Callable[[Path], None]


CASES = {
    "OneStop's report, 1 GB": Case("report.csv", write_report, "gaze", "onestop", _load_table),
    "a quarter of GECO's workbook": Case("book.xlsx", write_workbook, "gaze", "geco", _load_sheet),
    "a tenth of Google's JSON": Case("a.json.gz", write_trees, "compression", "google", _load_json),
}


def reports() -> pd.DataFrame:
    """Return the cost of reading each file into sentences, beside that of only loading it."""
    rows = []
    for title, case in CASES.items():
        with TemporaryDirectory() as folder:
            path = Path(folder, case.file_name)
            case.write(path)
            reading = measure_call(_read_corpus, path, case.kind, case.file_format)
            loading = measure_call(case.load_whole, path)
        rows.append(
            {
                "file": title,
                "CPU seconds": round(reading.cpu_seconds),
                "peak memory (GB)": f"{reading.gigabytes:.2f}",
                "loading it whole: CPU seconds": round(loading.cpu_seconds),
                "loading it whole: peak memory (GB)": f"{loading.gigabytes:.2f}",
            }
        )
    return pd.DataFrame(rows)
