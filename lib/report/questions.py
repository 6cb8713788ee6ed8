"""An experiment's comparisons and scores, beside the published ones."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lib.metrics.comparisons import Experiment, compare, verdict
from lib.metrics.intervals import Estimate
from lib.report.results import published

Estimates = Mapping[tuple[str, str], Estimate]


def their_figures(name: str) -> pd.DataFrame:
    """The published figures. Sood et al.'s for Google also stand beside our smaller `google`."""
    table = published(name)
    if name == "compression":
        return pd.concat([table, table.rename(index={"google_200k": "google"})])
    if name == "multitask":  # Klerke et al. do not define their F1, and it may be an accuracy
        return table.assign(accuracy=table["f1"])
    return table


def answer(
    experiment: Experiment, estimates: Estimates, metric: str | None = None, sample: bool = False
) -> pd.DataFrame:
    """The differences, beside the published ones. Each gets a verdict, except on the sample."""
    table = compare(estimates, experiment.pairs)
    theirs = dict(their_figures(experiment.name).get(metric or experiment.metric, {}))
    keys = list(zip(table["corpus"], table["condition"], table["against"], strict=True))
    table["published"] = [
        theirs.get((c, a), np.nan) - theirs.get((c, b), np.nan) for c, a, b in keys
    ]
    verdicts = [("", "") if sample else verdict(row) for row in table.to_dict("records")]
    return table.join(pd.DataFrame(verdicts, columns=["verdict", "rests_on"]))


def side_by_side(experiment: Experiment, estimates: Estimates) -> pd.DataFrame:
    """Each condition's score with its 95% interval, and the published score."""
    rows = {key: (e.value, *e.interval()) for key, e in estimates.items()}
    table = pd.DataFrame(rows, index=["here", "low", "high"]).T.rename_axis(["corpus", "condition"])
    return table.assign(published=their_figures(experiment.name)[experiment.metric])
