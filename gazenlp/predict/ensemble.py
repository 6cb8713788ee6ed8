"""The model behind `gazenlp saliency`. It is ours, not one of the papers'.

Its networks are written once for NumPy and torch, as `xp`: torch trains them and runs them on a
GPU, and NumPy runs them on a CPU without the seconds that torch takes to load.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from gazenlp.predict.trees import Trees

LAYOUT = 2  # of its checkpoints; gazenlp's migrations run those of layout 1
MEASURES = ("ms", "first_pass", "ffd", "p_fix", "n_fix")
REACH = 3  # a network sees so many words on each side, within the sentence
VECTOR_SCALE = 0.3  # keeps the many numbers of a word vector from drowning the few features
TREES_SHARE = 1 / 3


class Seen(NamedTuple):
    """What the model sees of some sentences, whose words follow one another."""

    features: np.ndarray  # (words, features)
    vectors: np.ndarray  # (words, dimensions)
    lengths: np.ndarray  # (sentences,)


def networks(
    xp: Any, weights: Mapping[str, Any], inputs: Any, real: Any, dropout: Callable[..., Any]
) -> Any:
    """From (rows, inputs) to (networks, rows, measures).

    The sentences follow one another, each with REACH rows after it in which `real` is 0.
    """
    alone = dropout((inputs @ weights["word"] + weights["word_bias"]).clip(min=0))
    brief = alone @ weights["brief"] * real[:, None]  # what a word's neighbours learn of it
    around = [xp.roll(brief, shift, 1) for shift in range(-REACH, REACH + 1) if shift]
    states = xp.concatenate([alone, *around], -1) @ weights["context"] + weights["context_bias"]
    scores = states.clip(min=0) @ weights["output"] + inputs @ weights["direct"]

    # Each measure builds on the last, so all learn from a corpus that records only some.
    time, first, single, fixated, again = (scores[..., n] for n in range(len(MEASURES)))
    p_fix = 1 / (1 + xp.exp(-0.5 - fixated))
    ms = p_fix * 280 * xp.exp(time)
    first_pass = ms / (1 + xp.exp(-1 - first))
    ffd = first_pass / (1 + xp.exp(-1.5 - single))
    n_fix = p_fix * (1 + xp.exp(again + 2 * time - 1))
    return xp.stack([ms, first_pass, ffd, p_fix, n_fix], -1)


def shapes(inputs: int, hidden: int) -> dict[str, tuple[int, int]]:
    """Of one network's weights."""
    brief = max(hidden // 4, 1)
    return {
        "word": (inputs, hidden),
        "word_bias": (1, hidden),
        "brief": (hidden, brief),
        "context": (hidden + 2 * REACH * brief, hidden),
        "context_bias": (1, hidden),
        "output": (hidden, len(MEASURES)),
        "direct": (inputs, len(MEASURES)),  # most of reading time is linear in the features
    }


class Ensemble:
    """Networks, and boosted trees for each measure. Their errors differ, so their mean gains."""

    def __init__(self, arrays: Mapping[str, np.ndarray], corpora: int, device: str = "cpu") -> None:
        self.corpora, self.device = corpora, device
        self.xp = np if device == "cpu" else import_module("torch")
        self.weights = {name: self._array(arrays[f"networks.{name}"]) for name in shapes(1, 1)}
        parts = "feature", "threshold", "right", "value"
        self.trees = {
            measure: Trees(*(arrays[f"trees.{measure}.{part}"] for part in parts))
            for measure in MEASURES
            if f"trees.{measure}.value" in arrays  # else no corpus recorded it
        }

    def __call__(self, seen: Seen, wanted: Sequence[str]) -> dict[str, np.ndarray]:
        """A value for each word."""
        values = self.by_networks(seen)
        for name in ["ms"] if list(wanted) == ["ms"] else self.trees:
            by_trees = self.trees[name](seen.features).clip(min=0)
            values[name] = (1 - TREES_SHARE) * values[name] + TREES_SHARE * by_trees
        # One measure's trees know nothing of another's.
        values["first_pass"] = np.minimum(values["first_pass"], values["ms"])
        values["ffd"] = np.minimum(values["ffd"], values["first_pass"])
        values["p_fix"] = np.minimum(values["p_fix"], 1)
        values["n_fix"] = np.maximum(values["n_fix"], values["p_fix"])
        return {name: values[name] for name in wanted}

    def by_networks(self, seen: Seen) -> dict[str, np.ndarray]:
        """Their mean, for a blend of the corpora that they were trained on."""
        features, vectors, lengths = seen
        rows = np.arange(len(features)) + REACH * np.arange(len(lengths)).repeat(lengths)
        blend = np.full((len(rows), self.corpora), 1 / self.corpora, np.float32)
        own = np.hstack([features, vectors * VECTOR_SCALE, blend])
        inputs = np.zeros((rows[-1] + 1 + REACH, own.shape[1]), np.float32)
        inputs[rows] = own
        real = self._array(inputs[:, -1] > 0)
        mean = networks(self.xp, self.weights, self._array(inputs), real, lambda x: x).mean(0)
        return dict(
            zip(MEASURES, (mean if self.xp is np else mean.cpu().numpy())[rows].T, strict=True)
        )

    def _array(self, values: np.ndarray) -> Any:
        return self.xp.asarray(values.astype(np.float32, copy=False), device=self.device)
