"""The conditions of Sood et al.'s ablation, and our controls: where a task model gets its u."""

from typing import Any, Literal

from gazenlp.predict.rules import Rule, gaze, hinted, length, oracle, shuffled, uniform
from gazenlp.settings import Settings
from gazenlp.text.vectors import Vectors
from lib.tasks.saliency import TsmSize


class Condition(Settings):
    attention: bool = True
    tsm: Literal["random", "gaze", "other task"] | None = None  # what its TSM starts from
    rule: Rule | None = None  # fixes u before training; a TSM without one is trained
    one_rate: bool = False  # the TSM learns at the task's rate, and not at its own
    layers: int | None = None  # the compressor's BiLSTM layers, in place of those in params.yaml

    @property
    def has_saliency(self) -> bool:
        return self.tsm is not None or self.rule is not None


CONDITIONS = {
    "baseline": Condition(attention=False),
    "no_fixation": Condition(),
    "random_init": Condition(tsm="random"),
    "weight_swap": Condition(tsm="other task"),
    "frozen": Condition(tsm="gaze", rule=gaze),
    "ours": Condition(tsm="gaze"),
    "ours_one_rate": Condition(tsm="gaze", one_rate=True),
    "shuffled": Condition(tsm="gaze", rule=shuffled),
    "uniform": Condition(rule=uniform),
    "length": Condition(rule=length),
    "oracle": Condition(rule=oracle),
    "hinted": Condition(rule=hinted),
    "one_layer": Condition(attention=False, layers=1),
}
COMPRESSION_ONLY = ("oracle", "hinted", "one_layer")  # they need a compressor or its labels
PAIRS = [
    *(("ours", c) for c in ("no_fixation", "baseline", "random_init", "weight_swap", "frozen")),
    ("ours_one_rate", "no_fixation"),
    *(("frozen", c) for c in ("no_fixation", "shuffled", "uniform", "length")),
    ("oracle", "uniform"),
]


class Guidance(Settings):
    """A condition with those settings that bear on it, and no others."""

    condition: Condition
    tsm_size: TsmSize | None = None
    tsm_rate: float | None = None
    mean_one: bool = False
    on_queries: bool = False  # for the compressor, whose queries are words of the sentence too

    def settings(self, vectors: Vectors, seed: int) -> dict[str, Any]:
        """The part of a checkpoint's settings that all task models share."""
        sizes = self.tsm_size and {"inputs": vectors.dimensions, **self.tsm_size.model_dump()}
        own = {"mean_one": self.mean_one, "tsm": sizes, "vectors": vectors.origin, "seed": seed}
        rule: Any = getattr(self.condition.rule, "func", self.condition.rule)  # of a partial
        described = {"attention": self.condition.attention, "rule": rule and rule.__name__}
        return described | own | {"on_queries": self.on_queries}
