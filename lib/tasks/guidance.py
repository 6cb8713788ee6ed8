"""The conditions of Sood et al.'s ablation, and our controls.

A condition says where a task model gets its saliency u, which guides its attention.
"""

from typing import Any, Literal

from gazenlp.predict.rules import Rule, gaze, hinted, length, oracle, shuffled, uniform
from gazenlp.settings import Settings
from gazenlp.text.vectors import Vectors
from lib.tasks.saliency import TsmSize
from lib.training.identity import function_name


class Condition(Settings):
    """One variant of a task model. The defaults give plain attention, without any saliency."""

    attention: bool = True
    tsm: Literal["random", "gaze", "other task"] | None = None  # the weights its TSM starts from
    rule: Rule | None = None  # fixes u before training; without a rule, the task trains the TSM
    shares_learning_rate: bool = False  # the TSM takes the task's learning rate, and not its own
    layers: int | None = None  # the compressor's BiLSTM layers, in place of those in params.yaml

    @property
    def has_saliency(self) -> bool:
        return self.tsm is not None or self.rule is not None

    @property
    def trains_tsm(self) -> bool:
        return self.tsm is not None and self.rule is None


CONDITIONS = {
    # The rows of the paper's Table 1
    "baseline": Condition(attention=False),
    "no_fixation": Condition(),
    "random_init": Condition(tsm="random"),
    "weight_swap": Condition(tsm="other task"),
    "frozen": Condition(tsm="gaze", rule=gaze),
    "ours": Condition(tsm="gaze"),
    # Our variants and controls
    "ours_one_rate": Condition(tsm="gaze", shares_learning_rate=True),
    "shuffled": Condition(tsm="gaze", rule=shuffled),  # `frozen`, permuted within each sentence
    "uniform": Condition(rule=uniform),
    "length": Condition(rule=length),
    "oracle": Condition(rule=oracle),  # u gives the true labels away
    "hinted": Condition(rule=hinted),  # the oracle, with a tenth of its labels flipped
    "one_layer": Condition(attention=False, layers=1),
}
COMPRESSION_ONLY = ("oracle", "hinted", "one_layer")  # they need a compressor or its labels

# The planned comparisons: a condition, and the one that it should beat. The first is the headline.
PAIRS = [
    ("ours", "no_fixation"),
    ("ours", "baseline"),
    ("ours", "random_init"),
    ("ours", "weight_swap"),
    ("ours", "frozen"),
    ("ours_one_rate", "no_fixation"),
    ("frozen", "no_fixation"),
    ("frozen", "shuffled"),
    ("frozen", "uniform"),
    ("frozen", "length"),
    ("oracle", "uniform"),
]


class Guidance(Settings):
    """A condition with the settings that affect it.

    A setting that does not affect the condition stays at its default here. Changing it in
    params.yaml then leaves the keys of this condition's runs as they are.
    """

    condition: Condition
    tsm_size: TsmSize | None = None
    tsm_learning_rate: float | None = None  # None if the TSM is not trained
    mean_one: bool = False  # scale u to a mean of 1, and not to a sum of 1
    on_queries: bool = False  # use the u of the word that attends, and not of the one attended to

    def settings(self, vectors: Vectors, seed: int) -> dict[str, Any]:
        """Return the part of a checkpoint's settings that all task models share."""
        tsm_arguments = None
        if self.tsm_size:
            tsm_arguments = {"inputs": vectors.dimensions, **self.tsm_size.model_dump()}
        rule = self.condition.rule
        return {
            "attention": self.condition.attention,
            "rule": function_name(rule) if rule else None,
            "mean_one": self.mean_one,
            "tsm": tsm_arguments,
            "vectors": vectors.origin,
            "seed": seed,
            "on_queries": self.on_queries,
        }
