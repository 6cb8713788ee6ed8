"""The papers' claims against other people's systems, whose figures we take as published."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from .questions import EXPERIMENTS
from .results import published
from .statistics import Estimate, bootstrap, verdict


class Claim(NamedTuple):
    """That `condition` is at least as good as `rival`."""

    experiment: str
    condition: str
    trivial: str
    metrics: list[str]  # the rival's, then any other that it may have been
    rival: str
    stand_ins: tuple[str, ...] = ()  # our corpora that take the place of the rival's


CLAIMS = [
    Claim("tsm", "hybrid", "length", ["pos_rho"], "hahn_keller", ("ucl", "zuco")),
    Claim("compression", "ours", "keep_all", ["f1", "f1_strings"], "zhao_syntax_evaluator"),
    Claim("paraphrase", "ours", "copy", ["bleu"], "patro"),
    Claim("multitask", "cascaded_first_pass", "keep_all", ["f1"], "filippova"),
]
COLUMNS = "experiment corpus metric trivial here low high rival published verdict".split()


def against_rivals(
    counts: Mapping[str, pd.DataFrame], metrics: pd.DataFrame, resamples: int
) -> pd.DataFrame:
    """A row for each claim, corpus and measure that was run here."""
    rows = []
    for claim in CLAIMS:
        theirs = published(claim.experiment).xs(claim.rival, level="condition")[claim.metrics[0]]
        figures = dict(theirs) | dict.fromkeys(claim.stand_ins, theirs.iloc[0])
        for metric in claim.metrics:
            estimates = _estimates(claim, metric, counts[claim.experiment], metrics, resamples)
            for corpus, figure in figures.items():
                if ours := estimates.get((corpus, claim.condition)):
                    here = estimates[corpus, claim.trivial].value, ours.value, *ours.interval()
                    outcome = claim.rival, figure, _verdict(ours, figure)
                    rows.append((claim.experiment, corpus, metric, *here, *outcome))
    return pd.DataFrame(rows, columns=COLUMNS)


def _estimates(
    claim: Claim, metric: str, counts: pd.DataFrame, metrics: pd.DataFrame, resamples: int
) -> dict[tuple[str, str], Estimate]:
    """A rank correlation is no sum over sentences, so its interval covers the seeds alone."""
    if claim.experiment != "tsm":
        wanted = counts[counts["condition"].isin([claim.condition, claim.trivial])]
        return bootstrap(wanted, EXPERIMENTS[claim.experiment].scorer, metric, resamples)
    rows = metrics[(metrics["experiment"] == claim.experiment) & (metrics["metric"] == metric)]
    return {
        (str(corpus), str(condition)): Estimate(values, pd.DataFrame([values, values]))
        for (corpus, condition), values in rows.groupby(["corpus", "condition"])["value"]
    }


def _verdict(estimate: Estimate, figure: float) -> str:
    low, high = np.subtract(estimate.interval(), figure)
    seeds = len(estimate.observed)
    lead = {"low_corrected": low, "high_corrected": high, "published": 0, "seeds": seeds}
    return verdict(lead, claimed=True)
