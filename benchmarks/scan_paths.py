"""The learned reader's speed against E-Z Reader's, and whether the score's intervals hold."""

import time

import pandas as pd

from benchmarks.text import sentences
from gazenlp import scan_paths
from gazenlp.reading.learned import LearnedReader
from gazenlp.reading.passage import Passage
from gazenlp.reading.scan_distances import distances
from gazenlp.reading.scan_scores import simulated_fixations

TIMINGS = 3  # each rate is the best of so many


def speed() -> pd.DataFrame:
    """Return how many fixations `scan_paths` gives in a CPU-second, on 200 sentences."""
    words = Passage.of(list(sentences(200))).table().drop(columns="text")
    rows = []
    for readers in (1, 100, 500):
        rates = _best_rates(words, readers)
        rows.append(
            {
                "readers": str(readers),
                "E-Z Reader": f"{rates['ezreader']:,.0f}",
                "learned reader": f"{rates['learned']:,.0f}",
                "ratio": f"{rates['learned'] / rates['ezreader']:.2f}",
            }
        )
    return pd.DataFrame(rows)


def _best_rates(words: pd.DataFrame, readers: int) -> dict[str, float]:
    """Run both models in turns, and return each one's best number of fixations a CPU-second."""
    rates = {"ezreader": 0.0, "learned": 0.0}
    for _ in range(TIMINGS):
        for model in rates:
            start = time.process_time()
            fixation_count = len(scan_paths(words, readers, model=model))
            seconds = time.process_time() - start
            rates[model] = max(rates[model], fixation_count / seconds)
    return rates


def coverage(repeats: int = 100) -> pd.DataFrame:
    """Return how often a 95% interval includes the true distance.

    Learned readers stand in for people, and each repeat draws other texts and other readers. The
    *generator* is the model that is scored. If it is the same learned reader, its true distance is
    0. If its regressions are removed, the mean of all repeats is taken as its true distance.
    """
    all_sentences = pd.Series(list(sentences(400)))
    rows = []
    for generator, goes_back in {"the true one": True, "one that never goes back": False}.items():
        scores = pd.DataFrame(_scores(all_sentences, goes_back, seed) for seed in range(repeats))
        for score in ("order", "time"):
            truth = 0 if goes_back else scores[score].mean()
            includes_truth = (scores[f"{score}_low"] <= truth) & (truth <= scores[f"{score}_high"])
            rows.append((generator, score, f"{includes_truth.sum()} of {repeats}"))
    return pd.DataFrame(rows, columns=["generator", "score", "intervals with the true value"])


def _scores(all_sentences: pd.Series, goes_back: bool, seed: int) -> dict[str, float]:
    """Score 40 generated readers against 20 stand-ins for people, on ten random sentences."""
    passage = Passage.of(all_sentences.sample(10, random_state=seed).tolist())
    stand_ins = simulated_fixations(LearnedReader(20, 2 * seed), passage)
    paths = simulated_fixations(LearnedReader(40, 2 * seed + 1), passage)
    if not goes_back:
        furthest = paths.groupby(["sentence", "reader"])["position"].cummax()
        paths = paths[paths["position"] == furthest]
    return distances(paths, stand_ins, passage, seed)
