"""The speed of `measures` and `simulate --trials`, beside that of pandas and pymovements."""

import os
import time
import timeit
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.process import COMMAND, ROOT, measured
from benchmarks.text import sentences
from gazenlp import measures, scan_paths, trials

WORD_COUNT = 10_000
READER_COUNT = 200
TIMINGS = 2  # each time is the best of so many


def speed() -> pd.DataFrame:
    """Time the two commands from CSV to CSV, and `gazenlp.measures` on tables in memory."""
    words = _random_words()
    fixations = _simulated_fixations(words, READER_COUNT)
    with TemporaryDirectory() as folder:
        word_file = Path(folder, "words.csv")
        fixation_file = Path(folder, "fixations.csv")
        words.to_csv(word_file, index=False)
        fixations.to_csv(fixation_file, index=False)
        rows = [
            _command_beside_pandas(
                f"`measures`, {len(fixations):,} fixations",
                arguments=["measures", fixation_file, "--words", word_file],
                input_files=[fixation_file, word_file],
                output=measures(fixations, words),
            ),
            _command_beside_pandas(
                f"`simulate --trials`, {READER_COUNT} × {WORD_COUNT:,} words",
                arguments=["simulate", word_file, "--trials", "--readers", READER_COUNT],
                input_files=[word_file],
                output=trials(words, READER_COUNT),
            ),
        ]
    if find_spec("pymovements"):  # it is no dependency of ours: pip install pymovements
        rows.append(_measures_beside_pymovements(words))
    return pd.DataFrame(rows)


def _random_words() -> pd.DataFrame:
    """Return a word table of random words with the frequencies of English."""
    rows = [
        (text, position, word)
        for text, sentence in enumerate(sentences(1000))
        for position, word in enumerate(sentence)
    ]
    return pd.DataFrame(rows[:WORD_COUNT], columns=["text", "position", "word"])


def _simulated_fixations(words: pd.DataFrame, reader_count: int) -> pd.DataFrame:
    fixations = scan_paths(words, reader_count).rename(columns={"sentence": "text"})
    return fixations[["reader", "text", "position", "duration"]].round().astype(int)


def _command_beside_pandas(
    work: str, arguments: list[object], input_files: list[Path], output: pd.DataFrame
) -> dict[str, str]:
    """Time a command, and pandas reading its input and writing its output with nothing computed."""
    our_seconds, gigabytes, _ = min(measured(ROOT, COMMAND, *arguments) for _ in range(TIMINGS))
    reading_seconds = _cpu_seconds(lambda: [pd.read_csv(file) for file in input_files])
    with Path(os.devnull).open("w") as nowhere:
        writing_seconds = _cpu_seconds(lambda: output.to_csv(nowhere, index=False))
    peer = "pandas, only to read and write"
    return _row(work, our_seconds, peer, reading_seconds + writing_seconds, f"{gigabytes:.2f}")


def _measures_beside_pymovements(words: pd.DataFrame) -> dict[str, str]:
    """Time both libraries on the same tables in memory, and check that their total times agree."""
    from pymovements.measure.reading import compute_reading_measures

    fixations = _simulated_fixations(words, READER_COUNT // 10)
    words_of_each_reader = fixations[["reader"]].drop_duplicates().merge(words, "cross")
    polars_fixations = pl.DataFrame(fixations.to_dict("list"))
    polars_words = pl.DataFrame(words_of_each_reader.to_dict("list"))

    def ours() -> pd.DataFrame:
        return measures(fixations, words)

    def theirs() -> pl.DataFrame:
        return compute_reading_measures(
            polars_fixations,
            polars_words,
            word_index_column="position",
            group_columns=["reader", "text"],
        )

    if ours()["tt"].sum() != theirs()["TFT"].sum():
        raise RuntimeError("the total times differ")
    work = f"`gazenlp.measures`, {len(fixations):,} fixations in memory"
    return _row(work, _cpu_seconds(ours), "pymovements", _cpu_seconds(theirs), gigabytes="")


def _row(
    work: str, our_seconds: float, peer: str, peer_seconds: float, gigabytes: str
) -> dict[str, str]:
    return {
        "work": work,
        "CPU-seconds": f"{our_seconds:.1f}",
        "beside": peer,
        "its CPU-seconds": f"{peer_seconds:.1f}",
        "ratio": f"{our_seconds / peer_seconds:.2f}",
        "peak memory (GB)": gigabytes,
    }


def word_boxes() -> pd.DataFrame:
    """Time `gazenlp.measures` on ever longer texts, where each fixation must find its box."""
    measures(*_long_page(10))  # this loads the compiled code
    rows = []
    for word_count in (500, 5_000, 50_000):
        fixations, words = _long_page(word_count)
        seconds = _cpu_seconds(partial(measures, fixations, words))
        rows.append((word_count, len(fixations), seconds))

    timings = pd.DataFrame(rows, columns=["words", "fixations", "seconds"])
    seconds_a_word = timings["seconds"] / timings["words"]
    relative_time = seconds_a_word / seconds_a_word.iloc[0]
    return pd.DataFrame(
        {
            "words in the text": timings["words"].map("{:,}".format),
            "fixations": timings["fixations"].map("{:,}".format),
            "CPU-seconds": timings["seconds"].map("{:.2f}".format),
            "time a word, against 500 words": relative_time.map("{:.2f}".format),
        }
    )


def _long_page(word_count: int, reader_count: int = 40) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return fixations and words of one text, with 12 words a line and a fixation on each word."""
    width, height = 80, 40
    words = pd.DataFrame({"text": 1, "position": range(word_count), "word": "word"})
    words["left"] = words["position"] % 12 * width
    words["right"] = words["left"] + width
    words["top"] = words["position"] // 12 * height
    words["bottom"] = words["top"] + height

    random = np.random.default_rng(0)
    boxes = pd.DataFrame({"reader": range(reader_count)}).merge(words, "cross")
    fixations = boxes[["reader", "text"]].assign(
        x=boxes["left"] + random.uniform(0, width, len(boxes)),
        y=boxes["top"] + random.uniform(0, height, len(boxes)),
        duration=200,
        fixation_index=range(len(boxes)),
    )
    return fixations, words


def _cpu_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=TIMINGS))
