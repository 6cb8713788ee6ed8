"""The conditions of Sood et al.'s ablation, and our controls: where a task model gets its u."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import nn

from ..data.datasets import Row, Split, Vectors
from ..models.tsm import Guide, TextSaliencyModel
from ..training.batches import Examples
from .saliency import read_tsm, token_saliency

if TYPE_CHECKING:
    from ..params import Guidance

TRACED = 12  # the first validation sentences, whose u is recorded after each epoch


class Condition(NamedTuple):
    attention: bool
    tsm: str | None  # the weights that its TSM starts from: "random", "gaze" or "other task"
    fixed: str | None  # the rule that fixes u before training; a TSM without one is trained


CONDITIONS = {
    "baseline": Condition(attention=False, tsm=None, fixed=None),
    "no_fixation": Condition(attention=True, tsm=None, fixed=None),
    "random_init": Condition(attention=True, tsm="random", fixed=None),
    "weight_swap": Condition(attention=True, tsm="other task", fixed=None),
    "frozen": Condition(attention=True, tsm="gaze", fixed="tsm"),
    "ours": Condition(attention=True, tsm="gaze", fixed=None),
    "shuffled": Condition(attention=True, tsm="gaze", fixed="shuffled"),
    "uniform": Condition(attention=True, tsm=None, fixed="uniform"),
    "length": Condition(attention=True, tsm=None, fixed="length"),
}


def guide_settings(guidance: Guidance, vectors: Vectors, seed: int) -> dict[str, Any]:
    """The part of a checkpoint's settings that both task models share."""
    sizes = guidance.tsm_size and {"inputs": vectors.dimensions, **guidance.tsm_size.model_dump()}
    return {
        "condition": guidance.condition,
        "mean_one": guidance.mean_one,
        "tsm": sizes,
        "vectors": vectors.origin,
        "seed": seed,
    }


def build_guide(settings: dict[str, Any], start: Path | None = None) -> Guide | None:
    condition = CONDITIONS[settings["condition"]]
    if not condition.attention:
        return None
    tsm = None
    if condition.tsm:
        with torch.random.fork_rng(devices=[]):  # so one seed gives one task model, TSM or not
            torch.default_generator.manual_seed(settings["seed"] + 2**32)
            tsm = TextSaliencyModel(**settings["tsm"])
        if start:
            tsm.load_state_dict(read_tsm(start)[0])
        tsm.requires_grad_(condition.fixed is None)
    return Guide(tsm, settings["mean_one"])


def guided(
    rows: Split | Sequence[Row], vectors: Vectors, guide: Guide | None, settings: dict[str, Any]
) -> Examples:
    """Examples for a task model. Where the condition fixes u, it is computed here, once."""
    examples = Examples(rows, vectors)
    rule = CONDITIONS[settings["condition"]].fixed
    if rule is None or guide is None:
        return examples
    if guide.tsm:
        weights = token_saliency(guide.tsm, examples)
    else:
        lengths = [np.array([len(token) for token in row["tokens"]]) for row in rows]
        weights = lengths if rule == "length" else [np.ones(len(row)) for row in lengths]
    if rule == "shuffled":  # by a permutation that belongs to the sentence, whatever its batch
        keys = [zlib.crc32(" ".join(row["tokens"]).encode()) for row in rows]
        generators = (np.random.default_rng([settings["seed"], key]) for key in keys)
        weights = [random.permutation(u) for random, u in zip(generators, weights, strict=True)]
    examples.saliency = [u / u.sum() for u in weights]
    return examples


def trace(guide: Guide | None, validation: Examples) -> dict[str, Any]:
    """The TSM's present u on a few sentences, for the figures of saliency over the epochs."""
    if guide is None or guide.tsm is None:
        return {}
    rows = [validation.rows[number] for number in range(min(TRACED, len(validation.rows)))]
    saliency = token_saliency(guide.tsm, Examples(rows, validation.vectors))
    return {"saliency": [u.astype(float).round(5).tolist() for u in saliency]}


def count_parameters(model: nn.Module, vectors: Vectors) -> dict[str, int]:
    """Without embeddings, and with one table of the corpus's tokens."""
    own = sum(weight.numel() for weight in model.parameters())
    table = len(vectors.words) * vectors.dimensions
    return {"parameters": own, "parameters_with_embeddings": own + table}
