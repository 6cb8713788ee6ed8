"""The papers' claims against other people's systems, whose figures we take as published."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from lib.metrics.comparisons import Experiment
from lib.metrics.intervals import Estimate, bootstrap
from lib.report.results import published


class Claim(NamedTuple):
    """That an experiment's headline condition is at least as good as `rival`."""

    rival: str
    metrics: list[str]  # the rival's, then any other that it may have been
    stand_ins: tuple[str, ...] = ()  # our corpora that take the place of the rival's


CLAIMS = {
    "tsm": Claim("hahn_keller", ["pos_rho"], ("ucl", "zuco")),
    "compression": Claim("zhao_syntax_evaluator", ["f1", "f1_strings"]),
    "paraphrase": Claim("patro", ["bleu"]),
    "multitask": Claim("filippova", ["f1"]),
}
COLUMNS = "experiment corpus metric trivial here low high rival published ours_is".split()


def against_rivals(
    counts: Iterable[tuple[Experiment, pd.DataFrame]], metrics: pd.DataFrame, resamples: int
) -> pd.DataFrame:
    """A row for each claim, corpus and measure that was run here."""
    rows = []
    for experiment, own in counts:
        claim, (condition, _) = CLAIMS[experiment.name], experiment.pairs[0]
        theirs = published(experiment.name).xs(claim.rival, level="condition")[claim.metrics[0]]
        figures = dict(theirs) | dict.fromkeys(claim.stand_ins, theirs.iloc[0])
        wanted = own[own["condition"].isin([condition, experiment.trivial])]
        for metric in claim.metrics:
            estimates = _estimates(experiment, metric, wanted, metrics, resamples)
            for corpus, figure in figures.items():
                if ours := estimates.get((corpus, condition)):
                    low, high = ours.interval()
                    here = estimates[corpus, experiment.trivial].value, ours.value, low, high
                    side = "above" if low > figure else "below" if high < figure else "level"
                    side += " (one seed)" * (len(ours.observed) == 1)
                    rows.append((experiment.name, corpus, metric, *here, claim.rival, figure, side))
    return pd.DataFrame(rows, columns=COLUMNS)


def _estimates(
    experiment: Experiment, metric: str, counts: pd.DataFrame, metrics: pd.DataFrame, resamples: int
) -> dict[tuple[str, str], Estimate]:
    """A rank correlation is no sum over sentences, so its interval covers the seeds alone."""
    if experiment.name != "tsm":
        return bootstrap(counts, experiment.scorer, metric, resamples)
    rows = metrics[(metrics["experiment"] == experiment.name) & (metrics["metric"] == metric)]
    return {
        (str(corpus), str(condition)): Estimate(values, pd.DataFrame([values, values]))
        for (corpus, condition), values in rows.groupby(["corpus", "condition"])["value"]
    }
