"""The learned reader's speed against E-Z Reader's, and whether the score's intervals hold."""

import time

import pandas as pd

from benchmarks.text import sentences
from gazenlp import scan_paths
from gazenlp.reading.learned import LearnedReader
from gazenlp.reading.passage import Passage
from gazenlp.reading.scan_scores import distances, simulated


def speed() -> pd.DataFrame:
    """Fixations that `scan_paths` gives in a CPU-second, on 200 sentences."""
    words, rows = Passage.of(list(sentences(200))).table().drop(columns="text"), []
    for readers in (1, 100, 500):
        rates = {"ezreader": 0.0, "learned": 0.0}
        for model in list(rates) * 3:  # in turns, keeping each one's best
            start = time.process_time()
            count = len(scan_paths(words, readers, model=model))
            rates[model] = max(rates[model], count / (time.process_time() - start))
        shown = (f"{rate:,.0f}" for rate in rates.values())
        rows.append((str(readers), *shown, f"{rates['learned'] / rates['ezreader']:.2f}"))
    return pd.DataFrame(rows, columns=["readers", "E-Z Reader", "learned reader", "ratio"])


def coverage(repeats: int = 100) -> pd.DataFrame:
    """How often a 95% interval has the true distance: 0, or that of readers who never go back.

    Learned readers stand in for people. Each repeat draws other texts and other readers.
    """
    pool, rows = pd.Series(list(sentences(400))), []
    for regressions in (True, False):
        found = []
        for seed in range(repeats):
            passage = Passage.of(pool.sample(10, random_state=seed).tolist())
            people = simulated(LearnedReader(20, 2 * seed), passage)
            paths = simulated(LearnedReader(40, 2 * seed + 1), passage)
            if not regressions:
                furthest = paths.groupby(["sentence", "reader"])["position"].cummax()
                paths = paths[paths["position"] == furthest]
            found.append(distances(paths, people, passage, seed))
        table = pd.DataFrame(found)
        for score in ("order", "time"):
            truth = 0 if regressions else table[score].mean()
            held = (table[f"{score}_low"] <= truth) & (truth <= table[f"{score}_high"])
            name = "the true one" if regressions else "one that never goes back"
            rows.append((name, score, f"{held.sum()} of {repeats}"))
    return pd.DataFrame(rows, columns=["generator", "score", "intervals with the true value"])
