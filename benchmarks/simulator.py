"""Our E-Z Reader against PyPI's `ezreader`, and on two threads against one."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.text import sentences
from lib.ezreader.passage import Passage
from lib.ezreader.simulator import Simulator


def speed() -> pd.DataFrame:
    sys.path.append(str(Path(__file__).parents[1] / "build" / "peer"))  # see `make bench`
    import ezreader

    passage, readers = Passage.of(list(sentences(200))), 2000
    frequencies = iter(passage.frequency)
    theirs = [
        [ezreader.Word(word, next(frequencies), 0, 25, 0.01) for word in words]
        for words in passage.sentences()
    ]

    def peer() -> int:
        for sentence in theirs:
            ezreader.Simulation(sentence, trace=False).run(60)
        return 1

    def ours(threads: int) -> Callable[[], int]:
        return lambda: int(Simulator(readers).sums(passage, threads=threads)["trials"][0])

    runs = {"PyPI's ezreader": peer, "ours, one thread": ours(1), "ours, two threads": ours(2)}
    rates = dict.fromkeys(runs, 0.0)
    for _ in range(7):  # in turns, keeping each one's best
        for name, run in runs.items():
            start = time.perf_counter()
            words = run() * len(passage.words)
            rates[name] = max(rates[name], words / (time.perf_counter() - start))
    slowest, one, _ = rates.values()
    rows = [(n, f"{r:,.0f}", f"{r / slowest:,.0f}", f"{r / one:.3f}") for n, r in rates.items()]
    columns = ["simulator", "simulated words a second", "against ezreader", "against one thread"]
    return pd.DataFrame(rows, columns=columns)
