"""The audit's memory on long texts, and how often `compare` wrongly calls a gain negligible."""

from collections import Counter
from itertools import chain, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import gazenlp
from benchmarks.process import ROOT, measured
from benchmarks.text import sentences
from lib.data.stand_in_encoder import save_stand_in_encoder

TEXTS = 10_000
WORDS = 250
WIDTH = 384  # that of the default encoder
MIN_MEAN_SENTENCE_LENGTH = 18  # an underestimate, so that enough words are made
STUDIES = 400  # simulated comparisons, for each row of the table
SEEDS = 2


def memory() -> pd.DataFrame:
    """Measure the peak memory of an audit of 10,000 made-up texts of 250 words."""
    word_count = TEXTS * WORDS
    sentence_count = word_count // MIN_MEAN_SENTENCE_LENGTH
    words = list(chain.from_iterable(sentences(sentence_count)))[:word_count]
    texts = [" ".join(words[start : start + WORDS]) for start in range(0, len(words), WORDS)]
    table = pd.DataFrame({"text": texts, "label": np.arange(len(texts)) % 2})
    common_words = [word for word, _ in Counter(words).most_common(30_000)]
    with TemporaryDirectory() as folder:
        file = Path(folder, "reviews.csv")
        table.to_csv(file, index=False)
        encoder = save_stand_in_encoder(Path(folder, "encoder"), common_words, WIDTH)
        code = "import sys; from benchmarks.audit import short_audit; short_audit(*sys.argv[1:])"
        _, gigabytes, _ = measured(ROOT, code, file, encoder)
    row = {
        "texts": f"{len(texts):,}",
        "words in each": WORDS,
        "encoder": f"a stand-in of width {WIDTH} with no layers",
        "training": "one pass of one condition and seed in each way",
        "peak memory": f"{gigabytes:.1f} GB",
    }
    return pd.DataFrame([row])


def short_audit(file: str, encoder: str) -> None:
    """Run each step of an audit only once, since repeating a step needs no more memory."""
    from gazenlp.auditing import heads
    from gazenlp.auditing.bench import Bench, Design
    from gazenlp.auditing.examples import read_examples
    from gazenlp.auditing.signals import WAYS
    from gazenlp.auditing.splits import split_examples
    from gazenlp.tables.columns import Layout

    heads.EPOCHS = 1
    rows = read_examples(file, Layout())
    splits = split_examples(rows, None, Counter())
    bench = Bench(splits, Design(encoder=encoder, seeds=6, train_size=500, steps=1))
    for way in WAYS:
        data = bench.conditions(way, 0, "test")["lexical_gaze"]
        head = bench.train(way, data.training, 0, learning_rate=3e-3, weight_decay=2)
        head.logits(data.evaluation)


def error_rates() -> pd.DataFrame:
    """Count the verdicts on two similar models whose true difference is known."""
    rows = []
    for examples, gain in product((30, 100, 1000), (0.5, 1.5)):
        comparisons = _simulated_comparisons(examples, gain)
        is_negligible = comparisons["verdict"] == "negligible"
        is_missed = (comparisons["low"] > gain) | (comparisons["high"] < gain)
        rows.append(
            {
                "test examples": f"{examples:,}",
                "true gain": gain,
                "studies": STUDIES,
                "called negligible": f"{is_negligible.mean():.1%}",
                "plain 95% interval misses": f"{is_missed.mean():.1%}",
            }
        )
    return pd.DataFrame(rows)


def _simulated_comparisons(examples: int, gain: float) -> pd.DataFrame:
    """Compare models that agree on every example but those that make the gain, in every seed.

    That is the hardest case, since the disagreements are fewest and most easily missed.
    """
    random = np.random.default_rng(0)
    baseline = random.random(examples) < 0.8
    is_newly_right = random.random((STUDIES, examples)) < gain / 100 / (1 - baseline.mean())
    is_right = np.vstack([baseline, baseline | is_newly_right])  # (condition, example)
    levels = [range(STUDIES + 1), range(SEEDS), range(examples)]
    rows = pd.MultiIndex.from_product(levels, names=["condition", "seed", "example"])
    scores = is_right.repeat(SEEDS, axis=0).ravel().astype(int)
    return gazenlp.compare(rows.to_frame(index=False).assign(score=scores))
