"""Time and peak memory of reading big corpora, on made-up files in their official layouts."""

import gzip
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.utils import get_column_letter

from benchmarks.streams import _apart
from benchmarks.text import sentences

ONESTOP = """participant_id article_batch article_id paragraph_id difficulty_level IA_ID IA_LABEL
    IA_FIRST_RUN_DWELL_TIME IA_DWELL_TIME""".split()
GECO = "PP_NR WORD_ID WORD_ID_WITHIN_TRIAL WORD WORD_GAZE_DURATION WORD_TOTAL_READING_TIME".split()


def _gaze(texts: int) -> Iterator[tuple[str, int, int, str, int]]:
    """Reader after reader, without end: the reader, text, position, word and time."""
    written, random = sentences(texts * 5), np.random.default_rng(0)
    pages = [[word for words in islice(written, 5) for word in words] for _ in range(texts)]
    for reader in range(10**6):
        for text, words in enumerate(pages):
            times = random.integers(80, 800, len(words)) * (random.random(len(words)) > 0.3)
            for position, (word, ms) in enumerate(zip(words, times.tolist(), strict=True), 1):
                yield f"p{reader}", text, position, word, ms


def write_report(path: Path, size: int = 10**9) -> Path:
    """157 columns and 2.1 kB a row, as in OneStop's report of 5.6 GB and 2.6 million words."""
    others = ',"a paragraph, ' + "and so on " * 110 + '"' + ",1234.5" * 147
    with path.open("w") as file:
        written = file.write(",".join([*ONESTOP, *map("IA_{}".format, range(148))]) + "\n")
        for reader, text, position, word, ms in _gaze(324):
            if written >= size and position == 1:
                break
            written += file.write(
                f'{reader},1,{text},1,Adv,{position},"{word}",{ms},{ms}{others}\n'
            )
    return path


def write_workbook(path: Path, count: int = 774_015 // 4) -> Path:
    """GECO's 57 columns. Its sheet is written as text, since a library would take many minutes."""
    letters = list(map(get_column_letter, range(1, 58)))

    def row(line: int, cells: list[object]) -> str:
        text, number = 't="inlineStr"><is><t>{}</t></is>', "><v>{}</v>"
        xml = (
            f'<c r="{letter}{line}" {(text if isinstance(cell, str) else number).format(cell)}</c>'
            for letter, cell in zip(letters, cells, strict=False)
        )
        return f'<row r="{line}">{"".join(xml)}'

    others = "".join(f'<c r="{letter}#"><v>1234</v></c>' for letter in letters[len(GECO) :])
    empty, member = path.with_name("empty.xlsx"), "xl/worksheets/sheet1.xml"
    openpyxl.Workbook().save(empty)
    with ZipFile(empty) as model, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in set(model.namelist()) - {member}:
            book.writestr(name, model.read(name))
        with book.open(member, "w", force_zip64=True) as sheet:
            header = row(1, [*GECO, *letters[len(GECO) :]])
            sheet.write(f"<worksheet><sheetData>{header}</row>".encode())
            for line, (reader, text, place, word, ms) in enumerate(islice(_gaze(588), count), 2):
                cells = [reader, f"1-{text}-{place}", place, word, ms or ".", ms or "."]
                sheet.write(f"{row(line, cells)}{others.replace('#', str(line))}</row>".encode())
            sheet.write(b"</sheetData></worksheet>")
    return path


def write_trees(path: Path, count: int = 20_000) -> Path:
    """As many records as in each of Google's ten training files."""

    def record(words: list[str]) -> str:
        leaves = [{"id": n, "form": w, "stem": w, "tag": "NN"} for n, w in enumerate(words)]
        nodes = [
            {"form": w["form"], "word": [w], "gender": 0, "head_word_index": 0} for w in leaves
        ]
        edges = [{"parent_id": -1, "child_id": n, "label": "dep"} for n in range(len(words))]
        tree, short = {"node": nodes, "edge": edges}, {"text": " ".join(words), "edge": edges[::2]}
        parts = {"graph": tree, "source_tree": tree, "compression_untransformed": short}
        return json.dumps(parts, indent=2) + "\n\n"

    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines(list(map(record, sentences(100, 27))) * (count // 100))
    return path


def _ours(kind: str, layout: str, path: Path) -> None:
    from gazenlp.corpora.settings import Origin
    from gazenlp.corpora.sources import Found
    from gazenlp.corpora.splits import READERS

    list(READERS[kind](Found([path], layout, "utf-8"), Origin(), Counter()))


def _whole_table(path: Path) -> None:
    pd.read_csv(path)


def _whole_sheet(path: Path) -> None:
    from python_calamine import CalamineWorkbook

    CalamineWorkbook.from_path(path).get_sheet_by_index(0)


def _whole_json(path: Path) -> None:
    for record in gzip.decompress(path.read_bytes()).rstrip().split(b"\n\n"):
        json.loads(record)


def _cpu_seconds(work: Callable[[Path], None], path: Path) -> int:
    work(path)
    return round(time.process_time())


def reports() -> pd.DataFrame:
    cases = [
        ("OneStop's report, 1 GB", "report.csv", write_report, "gaze", "onestop", _whole_table),
        ("a quarter of GECO's workbook", "book.xlsx", write_workbook, "gaze", "geco", _whole_sheet),
        (
            "a tenth of Google's JSON",
            "a.json.gz",
            write_trees,
            "compression",
            "google",
            _whole_json,
        ),
    ]
    rows = []
    for title, name, write, kind, layout, whole in cases:
        with TemporaryDirectory() as folder:
            path, works = write(Path(folder, name)), (partial(_ours, kind, layout), whole)
            ours, plain = (_apart(partial(_cpu_seconds, work), path) for work in works)
        rows.append((title, ours[0], f"{ours[2]:.2f}", plain[0], f"{plain[2]:.2f}"))
    costs = ["CPU seconds", "peak memory (GB)"]
    return pd.DataFrame(rows, columns=["file", *costs, *(f"loading it whole: {c}" for c in costs)])
