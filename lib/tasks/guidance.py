"""The conditions of Sood et al.'s ablation, and our controls: where a task model gets its u."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..data.datasets import Row, Split, Vectors
from ..data.settings import Settings
from ..errors import InputError
from ..models.tsm import Guide, TextSaliencyModel
from ..training.batches import Examples
from ..training.jobs import version
from .saliency import TsmSize, read_tsm, token_saliency

# A rule gives a weight to each of a row's `tokens`; u is their shares. The row has the TSM's u as
# `gaze`, if the condition has a TSM. The generator belongs to the seed and the sentence.
Rule = Callable[[Row, Generator], ArrayLike]


@version(1)
def gaze(row: Row, random: Generator) -> ArrayLike:
    return row["gaze"]


@version(1)
def shuffled(row: Row, random: Generator) -> ArrayLike:
    return random.permutation(row["gaze"])


@version(1)
def uniform(row: Row, random: Generator) -> ArrayLike:
    return np.ones(len(row["tokens"]))


@version(1)
def length(row: Row, random: Generator) -> ArrayLike:
    return [len(token) for token in row["tokens"]]


@version(1)
def oracle(row: Row, random: Generator) -> ArrayLike:
    """A positive control: it gives the answer away, in testing too."""
    return np.add(row["keep"], 0.1)


class Condition(Settings):
    attention: bool = True
    tsm: Literal["random", "gaze", "other task"] | None = None  # what its TSM starts from
    rule: Rule | None = None  # fixes u before training; a TSM without one is trained
    one_rate: bool = False  # the TSM learns at the task's rate, and not at its own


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
}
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
        return _described(self.condition) | own | {"on_queries": self.on_queries}


def _described(condition: Condition) -> dict[str, Any]:
    rule = condition.rule and getattr(condition.rule, "func", condition.rule)  # of a partial
    return {"attention": condition.attention, "rule": rule and rule.__name__}


def migrated(settings: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint of format 1 has only its condition's name."""
    return (
        settings if "rule" in settings else settings | _described(CONDITIONS[settings["condition"]])
    )


def build_guide(settings: dict[str, Any], start: Path | None = None) -> Guide | None:
    if not settings["attention"]:
        return None
    tsm = None
    if settings["tsm"]:
        with torch.random.fork_rng(devices=[]):  # so one seed gives one task model, TSM or not
            torch.default_generator.manual_seed(settings["seed"] + 2**32)
            tsm = TextSaliencyModel(**settings["tsm"])
        if start:
            tsm.load_state_dict(read_tsm(start)[0])
        tsm.requires_grad_(settings["rule"] is None)
    return Guide(tsm, settings["mean_one"], settings.get("on_queries", False))


def guided(
    rows: Split | Sequence[Row],
    vectors: Vectors,
    guide: Guide | None,
    settings: dict[str, Any],
    rule: Rule | None = None,  # by default, the one that `settings` names
) -> Examples:
    """Examples for a task model. Where a rule fixes u, it is applied here, once."""
    examples = Examples(rows, vectors)
    if settings["rule"] is None or guide is None:
        return examples
    rules = {c.rule.__name__: c.rule for c in CONDITIONS.values() if c.rule}
    if not (rule := rule or rules.get(settings["rule"])):
        raise InputError(f"there is no rule {settings['rule']}; there are {', '.join(rules)}")
    if guide.tsm:
        pairs = zip(rows, token_saliency(guide.tsm, examples), strict=True)
        rows = [row | {"gaze": u} for row, u in pairs]
    examples.saliency = [_shares(rule, row, settings) for row in rows]
    return examples


def _shares(rule: Rule, row: Row, settings: dict[str, Any]) -> np.ndarray:
    tokens = row["tokens"]
    random = np.random.default_rng([settings["seed"], zlib.crc32(" ".join(tokens).encode())])
    try:
        u = np.asarray(rule(row, random))
    except KeyError as error:
        raise InputError(f"rule {settings['rule']} needs {error}, which these rows lack") from None
    if u.shape != (len(tokens),) or not (u.min() >= 0 and 0 < u.sum() < np.inf):
        wanted = "one weight for each token, none negative and not all 0"
        raise InputError(f"rule {settings['rule']} must give {wanted}; for {tokens} it gave {u}")
    return u / u.sum()
