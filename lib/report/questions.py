"""The comparisons that decide whether gaze helps. They were fixed before any test score."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..metrics.compression import compression_scores
from ..metrics.paraphrase import paraphrase_scores
from .results import published
from .statistics import Estimate, Scorer, compare, verdict

Pairs = list[tuple[str, str]]  # the first of each is supposed to be the better


class Experiment(NamedTuple):
    scorer: Scorer
    metric: str
    claims: Pairs  # a paper's
    controls: Pairs  # ours


def _closeness(sums: Mapping[str, Any]) -> dict[str, Any]:
    return {"closeness": -1000 * sums["jsd"] / sums["sentences"]}


_ABLATIONS = ["baseline", "no_fixation", "random_init", "weight_swap", "frozen"]
_SOOD = [("ours", other) for other in _ABLATIONS]
_CONTROLS = [("frozen", other) for other in ("shuffled", "uniform", "length")]
_MEASURES = "first_pass", "regression"
_KLERKE = [(f"{how}_{what}", "baseline") for how in ("multitask", "cascaded") for what in _MEASURES]
_KLERKE += [(f"cascaded_{what}", f"multitask_{what}") for what in _MEASURES]

EXPERIMENTS = {
    "tsm": Experiment(
        _closeness,
        "closeness",
        [("hybrid", "no_pretraining"), ("hybrid", "no_finetuning")],
        [("hybrid", "length"), ("hybrid", "trees")],
    ),
    "compression": Experiment(compression_scores, "f1", _SOOD, _CONTROLS),
    "paraphrase": Experiment(paraphrase_scores, "bleu", _SOOD, _CONTROLS),
    "multitask": Experiment(
        compression_scores, "f1", _KLERKE, [("cascaded_first_pass", "cascaded_shuffled")]
    ),
}


def their_figures(name: str) -> pd.DataFrame:
    """The published figures. Sood et al.'s for Google also stand beside our smaller `google`."""
    table = published(name)
    if name == "compression":
        return pd.concat([table, table.rename(index={"google_200k": "google"})])
    return table


def answer(name: str, estimates: Mapping[tuple[str, str], Estimate]) -> pd.DataFrame:
    """An experiment's differences, beside the published ones, with a verdict on each."""
    experiment = EXPERIMENTS[name]
    table = compare(estimates, experiment.claims + experiment.controls)
    theirs = dict(their_figures(name).get(experiment.metric, {}))
    keys = list(zip(table["corpus"], table["condition"], table["against"], strict=True))
    table["published"] = [
        theirs.get((c, a), np.nan) - theirs.get((c, b), np.nan) for c, a, b in keys
    ]
    table["verdict"] = [
        verdict(row, claimed=(row["condition"], row["against"]) in experiment.claims)
        for row in table.to_dict("records")
    ]
    return table


def side_by_side(name: str, estimates: Mapping[tuple[str, str], Estimate]) -> pd.DataFrame:
    """Each condition's score with its 95% interval, and the published score."""
    rows = {key: (e.value, *e.interval()) for key, e in estimates.items()}
    table = pd.DataFrame(rows, index=["here", "low", "high"]).T.rename_axis(["corpus", "condition"])
    return table.assign(published=their_figures(name)[EXPERIMENTS[name].metric])
