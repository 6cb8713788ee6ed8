"""The reading-time model, which is behind `gazenlp saliency`. It is ours, and not from the papers.

Its networks are written once for both NumPy and torch; `xp` stands for either module. torch trains
them and runs them on a GPU. NumPy runs them on a CPU, without the seconds that torch takes to load.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from gazenlp.predict.trees import Trees

LAYOUT = 2  # the version of this model's design; first_ensemble.py runs checkpoints of layout 1
# The total time, the time of the first pass, the first fixation's duration, the probability of a
# fixation, and the number of fixations:
MEASURES = ("ms", "first_pass", "ffd", "p_fix", "n_fix")
REACH = 3  # a network sees this many words on each side of a word, within the sentence
VECTOR_SCALE = 0.3  # keeps the many numbers of a word vector from drowning the few features
TREES_SHARE = 1 / 3  # of a prediction; the networks give the rest
TYPICAL_MS = 280  # the total time on a fixated word, for which a network's score is 0


class ModelInputs(NamedTuple):
    """The model's input for some sentences, whose words follow one another in the rows."""

    features: np.ndarray  # (words, features)
    vectors: np.ndarray  # (words, dimensions)
    lengths: np.ndarray  # (sentences,)


def networks(
    xp: Any, weights: Mapping[str, Any], inputs: Any, is_word: Any, dropout: Callable[..., Any]
) -> Any:
    """Run all networks on `inputs` (rows, inputs), and return (networks, rows, measures).

    Each sentence is followed by REACH rows of padding, in which `is_word` is 0. Each weight has
    an axis for the networks, and then the shape that `shapes` gives.
    """
    word_states = (inputs @ weights["word"] + weights["word_bias"]).clip(min=0)  # ReLU
    word_states = dropout(word_states)

    # Each word also sees its neighbours' states, which the weight "brief" shrinks to summaries.
    summaries = word_states @ weights["brief"] * is_word[:, None]
    shifts = [shift for shift in range(-REACH, REACH + 1) if shift != 0]
    neighbours = [xp.roll(summaries, shift, 1) for shift in shifts]
    context = xp.concatenate([word_states, *neighbours], -1)
    states = (context @ weights["context"] + weights["context_bias"]).clip(min=0)
    scores = states @ weights["output"] + inputs @ weights["direct"]

    # Each measure builds on another, so all learn from a corpus that records only some.
    time_score = scores[..., 0]
    first_pass_score = scores[..., 1]
    ffd_score = scores[..., 2]
    fixation_score = scores[..., 3]
    refixation_score = scores[..., 4]
    # 1 / (1 + exp(-x)) is the logistic function. The constants make scores of 0 a plausible word.
    p_fix = 1 / (1 + xp.exp(-0.5 - fixation_score))
    ms = p_fix * TYPICAL_MS * xp.exp(time_score)
    first_pass = ms / (1 + xp.exp(-1 - first_pass_score))  # a share of ms
    ffd = first_pass / (1 + xp.exp(-1.5 - ffd_score))  # a share of first_pass
    n_fix = p_fix * (1 + xp.exp(refixation_score + 2 * time_score - 1))
    return xp.stack([ms, first_pass, ffd, p_fix, n_fix], -1)


def shapes(inputs: int, hidden: int) -> dict[str, tuple[int, int]]:
    """Return the shape of each weight of one network, for these numbers of inputs and units."""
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


def network_inputs(model_inputs: ModelInputs, corpora: int) -> np.ndarray:
    """Return a row for each word: its features, its vector, and a column for each corpus.

    In training, the last columns have a 1 for the corpus that a word is from. A new text is from
    none of them, so each gets an equal share of the 1. `corpora` is their number.
    """
    corpus_shares = np.full((len(model_inputs.features), corpora), 1 / corpora, np.float32)
    return np.hstack([model_inputs.features, model_inputs.vectors * VECTOR_SCALE, corpus_shares])


class Ensemble:
    """Networks, and boosted trees for each measure. They err differently, so averaging helps."""

    def __init__(self, arrays: Mapping[str, np.ndarray], corpora: int, device: str = "cpu") -> None:
        self.corpora = corpora
        self.device = device
        self.xp = np if device == "cpu" else import_module("torch")
        weight_names = shapes(inputs=1, hidden=1).keys()  # the names are the same at any size
        self.weights = {name: self._on_device(arrays[f"networks.{name}"]) for name in weight_names}
        self.trees: dict[str, Trees] = {}
        for measure in MEASURES:
            if f"trees.{measure}.value" in arrays:  # otherwise no training corpus recorded it
                parts = ("feature", "threshold", "right", "value")
                self.trees[measure] = Trees(*(arrays[f"trees.{measure}.{part}"] for part in parts))

    def __call__(self, model_inputs: ModelInputs, wanted: Sequence[str]) -> dict[str, np.ndarray]:
        """Return each of the `wanted` measures, with a value for each word."""
        values = self.by_networks(model_inputs)
        # The other measures are bounded by one another, so any of them needs all the trees.
        needed = ["ms"] if list(wanted) == ["ms"] else list(self.trees)
        for measure in needed:
            by_trees = self.trees[measure](model_inputs.features).clip(min=0)
            values[measure] = (1 - TREES_SHARE) * values[measure] + TREES_SHARE * by_trees

        # Each measure has its own trees, which may contradict those of another.
        values["first_pass"] = np.minimum(values["first_pass"], values["ms"])
        values["ffd"] = np.minimum(values["ffd"], values["first_pass"])
        values["p_fix"] = np.minimum(values["p_fix"], 1)
        values["n_fix"] = np.maximum(values["n_fix"], values["p_fix"])
        return {measure: values[measure] for measure in wanted}

    def by_networks(self, model_inputs: ModelInputs) -> dict[str, np.ndarray]:
        """Return the networks' mean prediction of every measure, without the trees."""
        word_inputs = network_inputs(model_inputs, self.corpora)
        sentence_of_word = np.arange(len(model_inputs.lengths)).repeat(model_inputs.lengths)
        row_of_word = np.arange(len(word_inputs)) + REACH * sentence_of_word

        rows = row_of_word[-1] + 1 + REACH
        inputs = np.zeros((rows, word_inputs.shape[1]), np.float32)
        inputs[row_of_word] = word_inputs
        is_word = np.zeros(rows, np.float32)
        is_word[row_of_word] = 1

        predictions = networks(
            self.xp, self.weights, self._on_device(inputs), self._on_device(is_word), _no_dropout
        )
        mean = predictions.mean(0)
        if self.xp is not np:
            mean = mean.cpu().numpy()
        return dict(zip(MEASURES, mean[row_of_word].T, strict=True))

    def _on_device(self, values: np.ndarray) -> Any:
        return self.xp.asarray(values.astype(np.float32, copy=False), device=self.device)


def _no_dropout(states: Any) -> Any:
    return states
