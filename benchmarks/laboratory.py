"""The speed of `measures`, and the memory of `simulate --trials`."""

import os
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.streams import _apart
from benchmarks.text import sentences
from gazenlp import measures, scan_paths
from gazenlp.cli import main

WORDS, READERS = 10_000, 1000


def _seconds(work: Callable[[], object], turns: int = 1) -> float:
    """Of the processor, in the best turn."""
    times = []
    for _ in range(turns):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def _command(*arguments: object) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        if main(list(map(str, arguments))):
            raise RuntimeError(f"gazenlp {arguments[0]} failed")


def _trials(file: Path) -> int:
    return round(_seconds(lambda: _command("simulate", file, "--trials", "--readers", READERS)))


def speed() -> pd.DataFrame:
    rows = [(s, n, word) for s, line in enumerate(sentences(1000)) for n, word in enumerate(line)]
    words = pd.DataFrame(rows[:WORDS], columns=["text", "position", "word"])
    paths = scan_paths(words, readers=100).rename(columns={"sentence": "text"})
    fixations = paths[["reader", "text", "position", "duration"]].astype({"reader": str})
    with TemporaryDirectory() as name:
        word_file, fixation_file = Path(name, "words.csv"), Path(name, "fixations.csv")
        words.to_csv(word_file, index=False)
        few = fixations[paths["reader"] < 10]
        few.round().to_csv(fixation_file, index=False)
        call = _seconds(lambda: measures(fixations, words), turns=3)
        command = _seconds(lambda: _command("measures", fixation_file, "--words", word_file))
        seconds, _, gb = _apart(_trials, word_file)
    size = f"{len(fixations):,} fixations"
    rows = [
        ("`measures` on DataFrames", size, f"{call:.2f}", f"{len(fixations) / call:,.0f}", ""),
        (
            "the command, CSV to CSV",
            f"{len(few):,} fixations",
            f"{command:.2f}",
            f"{len(few) / command:,.0f}",
            "",
        ),
        ("`simulate --trials`", f"{READERS:,} × {WORDS:,} words", f"{seconds}", "", f"{gb:.2f}"),
    ]
    columns = ["work", "size", "CPU-seconds", "fixations a second", "peak memory (GB)"]
    return pd.DataFrame(rows, columns=columns)
