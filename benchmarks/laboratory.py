"""`measures` and `simulate --trials` from CSV to CSV, beside pandas and pymovements."""

import os
import time
import timeit
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import polars as pl

from benchmarks.process import ROOT, measured
from benchmarks.text import sentences
from gazenlp import measures, scan_paths, trials

WORDS, READERS = 10_000, 200
COMMAND = """import sys; from gazenlp.cli import main; status = main()
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)
sys.exit(status)"""  # its last word on standard error is its own peak memory, in KiB


def _seconds(work: Callable[[], object]) -> float:
    """Of the processor, in the better of two turns."""
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=2))


def _pandas_alone(files: list[Path], result: pd.DataFrame) -> float:
    """Reading the same files and writing the same rows, with nothing computed or checked."""
    with Path(os.devnull).open("w") as nowhere:
        read = _seconds(lambda: [pd.read_csv(file) for file in files])
        return read + _seconds(lambda: result.to_csv(nowhere, index=False))


def _tables(readers: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Random words with the frequencies of English, and simulated fixations on them."""
    rows = [(s, n, word) for s, line in enumerate(sentences(1000)) for n, word in enumerate(line)]
    words = pd.DataFrame(rows[:WORDS], columns=["text", "position", "word"])
    paths = scan_paths(words, readers).rename(columns={"sentence": "text"})
    return words, paths[["reader", "text", "position", "duration"]].round().astype(int)


def _beside_pymovements() -> tuple[str, ...]:
    """Both on frames in memory. It gives 22 measures and ours 11; the total times must agree."""
    from pymovements.measure.reading import compute_reading_measures

    words, fixations = _tables(READERS // 10)
    shown = fixations[["reader"]].drop_duplicates().merge(words, "cross")
    looks, areas = (pl.DataFrame(table.to_dict("list")) for table in (fixations, shown))
    options = {"word_index_column": "position", "group_columns": ["reader", "text"]}
    results: list[Any] = [measures(fixations[:999], words)]  # loads the compiled code
    ours = _seconds(lambda: results.append(measures(fixations, words)))
    theirs = _seconds(lambda: results.append(compute_reading_measures(looks, areas, **options)))
    if results[1]["tt"].sum() != results[-1]["TFT"].sum():
        raise RuntimeError("the total times differ")
    title = f"`gazenlp.measures`, {len(fixations):,} fixations in memory"
    return title, f"{ours:.1f}", "pymovements", f"{theirs:.1f}", f"{ours / theirs:.2f}", ""


def speed() -> pd.DataFrame:
    words, fixations = _tables(READERS)
    with TemporaryDirectory() as name:
        word_file, fixation_file = Path(name, "words.csv"), Path(name, "fixations.csv")
        words.to_csv(word_file, index=False)
        fixations.to_csv(fixation_file, index=False)
        cases = {
            f"`measures`, {len(fixations):,} fixations": (
                ["measures", fixation_file, "--words", word_file],
                lambda: _pandas_alone([fixation_file, word_file], measures(fixations, words)),
            ),
            f"`simulate --trials`, {READERS} × {WORDS:,} words": (
                ["simulate", word_file, "--trials", "--readers", READERS],
                lambda: _pandas_alone([word_file], trials(words, READERS)),
            ),
        }
        results = []
        for title, (arguments, pandas_alone) in cases.items():
            ours, _, said = min(measured(ROOT, COMMAND, *arguments) for _ in range(2))
            theirs = pandas_alone()
            times = f"{ours:.1f}", "pandas, only to read and write", f"{theirs:.1f}"
            results.append(
                (title, *times, f"{ours / theirs:.2f}", f"{int(said.split()[-1]) * 1024 / 1e9:.2f}")
            )
    if find_spec("pymovements"):  # no dependency of ours: pip install pymovements
        results.append(_beside_pymovements())
    columns = ["work", "CPU-seconds", "beside", "its CPU-seconds", "ratio", "peak memory (GB)"]
    return pd.DataFrame(results, columns=columns)
