"""Our E-Z Reader against PyPI's `ezreader`, and on two threads against one."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd

from benchmarks.text import sentences
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import MissingCorpusError
from gazenlp.reading.inputs import file_passages
from gazenlp.reading.passage import Passage
from gazenlp.reading.simulator import Simulator
from lib.pipeline import Pipeline
from lib.preparation import Preparation

OUR_WORDS, THEIR_WORDS = 3_000_000, 8_000  # in each turn; under a second for either


def _rates(passage: Passage) -> list[float]:
    """Simulated words a second. Theirs and ours by the processor's time; then ours by the clock."""
    sys.path.append(str(Path(__file__).parents[1] / "build" / "peer"))  # see `make bench`
    import ezreader

    size = len(passage.words)
    values = zip(passage.frequency.tolist(), passage.predictability.tolist(), strict=True)
    lines = [[ezreader.Word(w, *next(values), 25, 0) for w in s] for s in passage.sentences()]

    def theirs() -> int:
        for line in lines * (THEIR_WORDS // size):
            ezreader.Simulation(line, trace=False).run(60)
        return THEIR_WORDS // size

    def ours(threads: int) -> int:
        return int(Simulator(OUR_WORDS // size).sums(passage, threads=threads)["trials"][0])

    runs = [(theirs, time.process_time), (lambda: ours(1), time.process_time)]
    runs += [(lambda: ours(1), time.perf_counter), (lambda: ours(2), time.perf_counter)]
    rates = [0.0] * len(runs)
    for _ in range(7):  # in turns, keeping each one's best
        for number, (read, clock) in enumerate(runs):
            start = clock()
            rates[number] = max(rates[number], read() * size / (clock() - start))
    return rates


def speed() -> pd.DataFrame:
    texts, schilling = {}, Origin(source="schilling")
    library = Preparation(Pipeline()).library()
    with suppress(MissingCorpusError), library.open("", schilling, "") as found:
        (texts["Schilling"],) = file_passages(found.files[0], "ezreader")
    texts["random"] = Passage.of(list(sentences(200)))
    rows = []
    for name, passage in texts.items():
        theirs, ours, one, two = _rates(passage)
        rows.append(
            (name, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.0f}", f"{two / one:.2f}")
        )
    columns = ["ezreader, words a second", "ours, one thread", "ratio", "two threads against one"]
    return pd.DataFrame(rows, columns=["text", *columns])
