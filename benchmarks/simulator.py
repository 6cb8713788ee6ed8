"""The speed of our E-Z Reader against PyPI's `ezreader`, and on two threads against one."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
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

# Each simulator reads this many words in a turn, which takes it under a second.
OUR_WORDS = 3_000_000
THEIR_WORDS = 8_000
TIMINGS = 7  # each rate is the best of so many

Workload = Callable[[], int]  # it simulates some readers, and returns how many words they read


def speed() -> pd.DataFrame:
    """Return the simulated words a second of both programs, with a row for each text."""
    rows = []
    for name, passage in _passages().items():
        rates = _best_rates(passage)
        rows.append(
            {
                "text": name,
                "ezreader, words a second": f"{rates['theirs']:,.0f}",
                "ours, one thread": f"{rates['ours']:,.0f}",
                "ratio": f"{rates['ours'] / rates['theirs']:.0f}",
                "two threads against one": f"{rates['two threads'] / rates['one thread']:.2f}",
            }
        )
    return pd.DataFrame(rows)


def _passages() -> dict[str, Passage]:
    """Return the Schilling corpus if it can be had, and some made-up sentences."""
    passages = {}
    library = Preparation(Pipeline()).library()
    origin = Origin(source="schilling")
    with suppress(MissingCorpusError), library.open("schilling", origin, "ezreader") as corpus:
        (passages["Schilling"],) = file_passages(corpus.files[0], "ezreader")
    passages["random"] = Passage.of(list(sentences(200)))
    return passages


def _best_rates(passage: Passage) -> dict[str, float]:
    """Run the simulators in turns, and return each one's best number of words a second."""
    # The programs are compared by the processor's time, and the threads by the clock on the wall.
    workloads = {
        "theirs": (_their_workload(passage), time.process_time),
        "ours": (_our_workload(passage, threads=1), time.process_time),
        "one thread": (_our_workload(passage, threads=1), time.perf_counter),
        "two threads": (_our_workload(passage, threads=2), time.perf_counter),
    }
    rates = dict.fromkeys(workloads, 0.0)
    for _ in range(TIMINGS):
        for name, (workload, clock) in workloads.items():
            start = clock()
            words_read = workload()
            rates[name] = max(rates[name], words_read / (clock() - start))
    return rates


def _our_workload(passage: Passage, threads: int) -> Workload:
    simulator = Simulator(readers=OUR_WORDS // len(passage.words))

    def read() -> int:
        sums = simulator.sums(passage, threads=threads)
        return int(sums["trials"].sum())

    return read


def _their_workload(passage: Passage) -> Workload:
    sys.path.append(str(Path(__file__).parents[1] / "build" / "peer"))  # see `make bench`
    import ezreader

    integration_time = 25
    p_fail = 0
    frequencies = passage.frequency.tolist()
    predictabilities = passage.predictability.tolist()
    words = [
        ezreader.Word(word, frequency, predictability, integration_time, p_fail)
        for word, frequency, predictability in zip(
            passage.words, frequencies, predictabilities, strict=True
        )
    ]
    lines = [words[start:end] for start, end in pairwise(passage.bounds)]
    readers = THEIR_WORDS // len(words)

    def read() -> int:
        for line in lines * readers:
            ezreader.Simulation(line, trace=False).run(60)  # for at most 60 simulated seconds
        return readers * len(words)

    return read
