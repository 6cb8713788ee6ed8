"""Marking words as salient, and measuring whether a compressor then keeps them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gazenlp.metrics.intervals import bootstrap
from gazenlp.predict.batches import p_keep_and_attention
from gazenlp.predict.rules import LEAST_WEIGHT
from gazenlp.rewrite.compression import THRESHOLD
from gazenlp.rewrite.explanation import SHIPPED_MODELS
from gazenlp.rewrite.rewriters import chunks_with_examples, rewriter
from gazenlp.text.sentences import tokenize, tokens_of
from gazenlp.weights.checkpoint import shipped

# These sentences are model-written, and no model was trained on them.
SENTENCES = Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines()
PARTS = 5  # into which a sentence is divided
MARKED_PARTS = 2  # that are marked at a time
RESAMPLES = 2000


class KeptShares(NamedTuple):
    """The share of the marked words that a compressor keeps, and the share of the other words."""

    marked: float
    others: float
    lead_interval: tuple[float, float]  # 95%, over the choice of sentences

    @property
    def lead(self) -> float:
        """By how many percentage points the marked words are kept more often."""
        return _lead(self.marked, self.others)

    @property
    def favours_marked_words(self) -> bool:
        """Whether the interval shows that the marked words are kept more often."""
        low, _ = self.lead_interval
        return low > 0


def marked_weights(words: Sequence[str], is_marked: np.ndarray) -> np.ndarray:
    """Return a weight for each token, high in a marked word and low elsewhere.

    These are the two weights of the hint that the hinted compressor was trained with.
    """
    return _for_each_token(words, is_marked) + LEAST_WEIGHT


def _for_each_token(words: Sequence[str], word_values: np.ndarray) -> np.ndarray:
    """Give each token the value of its word."""
    return word_values.repeat([len(tokenize(word)) for word in words])


def markings(word_count: int) -> list[np.ndarray]:
    """Return several ways to mark a run of a sentence's words, as a truth value for each word.

    A run may go on from the end of the sentence to its start, so every word is marked equally
    often. A compressor that ignores the marks thus keeps the same share of marked and other words.
    """
    part_of_word = np.arange(word_count) * PARTS // word_count
    return [(part_of_word - first_part) % PARTS < MARKED_PARTS for first_part in range(PARTS)]


def kept_shares(model: str) -> KeptShares:
    """Measure how often a compressor of `explain` keeps marked words, and other words."""
    counts = _kept_counts(model)
    one_run = counts.assign(corpus="sentences", condition=model, seed=0)
    (lead,) = bootstrap(one_run, _shares, "lead", RESAMPLES).values()
    shares = _shares(counts.sum())
    return KeptShares(shares["marked"], shares["others"], lead.interval())


def _shares(counts: Mapping[str, Any]) -> dict[str, Any]:
    """Turn the sums of `_kept_counts` into the two shares, and their difference in points."""
    marked = counts["marked_kept"] / counts["marked"]
    others = counts["others_kept"] / counts["others"]
    return {"marked": marked, "others": others, "lead": _lead(marked, others)}


def _lead(marked_share: float, other_share: float) -> float:
    return 100 * (marked_share - other_share)


def _kept_counts(model: str) -> pd.DataFrame:
    """Run a compressor on every marking of the SENTENCES, and count the words of each sentence."""
    trials = [
        (words, is_marked)
        for words in map(str.split, SENTENCES)
        for is_marked in markings(len(words))
    ]
    sentences = [words for words, _ in trials]
    weights = [marked_weights(*trial) for trial in trials]

    network, settings = rewriter("compression", shipped(SHIPPED_MODELS[model]), backbone=None)
    ((_, examples),) = chunks_with_examples(sentences, network, settings | {"rule": None})
    examples = replace(examples, saliency=[each / each.sum() for each in weights])
    results = p_keep_and_attention(network, examples)

    rows = []
    for (words, is_marked_word), (p_keep, _) in zip(trials, results, strict=True):
        is_word = np.array([token[0].isalnum() for token in tokens_of(words)])
        is_marked = _for_each_token(words, is_marked_word)[is_word]
        is_kept = p_keep[is_word] > THRESHOLD
        rows.append(
            {
                "sentence": " ".join(words),
                "marked": is_marked.sum(),
                "marked_kept": is_kept[is_marked].sum(),
                "others": (~is_marked).sum(),
                "others_kept": is_kept[~is_marked].sum(),
            }
        )
    return pd.DataFrame(rows).groupby("sentence", sort=False).sum()


def finding(gaze: KeptShares, hinted: KeptShares) -> str:
    """Say in one sentence how the two compressors respond to marked words."""
    stronger = "the hinted one" if hinted.lead > gaze.lead else "the one trained with gaze"
    conclusions = {  # by whether `gaze` favours marked words, and whether `hinted` does
        (False, True): "only the hinted one clearly favours marked words",
        (True, True): f"on average both favour marked words, {stronger} more so",
        (True, False): "only the one trained with gaze clearly favours marked words",
        (False, False): "neither clearly favours marked words",
    }
    conclusion = conclusions[gaze.favours_marked_words, hinted.favours_marked_words]
    return (
        f"On {len(SENTENCES)} sentences with {MARKED_PARTS} words in {PARTS} marked, the hinted "
        f"compressor keeps {hinted.marked:.0%} of the marked words and {hinted.others:.0%} of the "
        f"others, while the one trained with gaze keeps {gaze.marked:.0%} and {gaze.others:.0%}: "
        f"{conclusion}."
    )
