"""An experiment's scores and comparisons, from the records of its runs and from nothing else."""

from functools import cached_property

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from lib.experiment import Experiment
from lib.extensions import follow_ups
from lib.metrics.comparisons import Pairs, compare, judged, worded
from lib.metrics.intervals import LABELS, Estimate, bootstrap
from lib.params import wanted_tasks
from lib.pipeline import Pipeline
from lib.report.tables import as_metrics, labelled, published
from lib.tasks import ablation
from lib.training.store import Run

FACTS = "parameters", "parameters_with_embeddings"


class Findings:
    """Making one reads the records, and trains any run that has none."""

    def __init__(self, pipeline: Pipeline, experiment: Experiment) -> None:
        self.pipeline, self.experiment = pipeline, experiment
        self.runs = pipeline.run([*experiment.jobs, *experiment.others])
        self._estimates: dict[str, dict[tuple[str, str], Estimate]] = {}

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each run."""
        rows = [labelled(run.labels, [self._scores(run)]) for run in self.runs]
        return pd.concat(rows, ignore_index=True)

    @cached_property
    def means(self) -> pd.DataFrame:
        """Over the seeds, by corpus and condition."""
        means = self.scores.drop(columns="seed").groupby(LABELS[:2], sort=False).mean()
        return means.loc[means.index.unique("corpus")]

    @property
    def metrics(self) -> pd.DataFrame:
        return as_metrics(self.experiment.name, self.scores)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """A row for each compared run and test sentence."""
        runs = [run for run in self.runs if run.job in self.experiment.jobs]
        self._refuse_mixed_editions(runs)
        tables = [labelled(run.labels, run.sentences.select_dtypes("number")) for run in runs]
        return pd.concat(tables, join="inner", ignore_index=True)

    def estimates(self, metric: str) -> dict[tuple[str, str], Estimate]:
        """By corpus and condition."""
        if metric not in self._estimates:
            scorer, resamples = self.experiment.scorer, self.pipeline.params.evaluation.resamples
            self._estimates[metric] = bootstrap(self.counts, scorer, metric, resamples)
        return self._estimates[metric]

    def compared(self, metric: str | None = None, pairs: Pairs | None = None) -> pd.DataFrame:
        """The planned pairs, or others, corrected for all that are planned on all its corpora.

        Each gets the published gain and a verdict; on the sample, the verdict is empty.
        """
        experiment, metric = self.experiment, metric or next(iter(self.experiment.metrics))
        family = len(experiment.pairs) * self.counts["corpus"].nunique()
        table = compare(self.estimates(metric), pairs or experiment.pairs, family)
        theirs = dict(published(experiment.repeats or experiment.name).get(metric, {}))
        table["published"] = [
            theirs.get((corpus, first), np.nan) - theirs.get((corpus, second), np.nan)
            for corpus, first, second in table[["corpus", "condition", "against"]].to_numpy()
        ]
        table.insert(0, "metric", metric)
        sample = self.pipeline.params.sample
        return table.assign(verdict="", rests_on="") if sample else judged(table)

    @property
    def comparisons(self) -> pd.DataFrame:
        """The planned pairs under every metric."""
        table = pd.concat(map(self.compared, self.experiment.metrics), ignore_index=True)
        table.insert(0, "experiment", self.experiment.name)
        return table

    def said(self, first: str, second: str, metric: str | None = None) -> list[str]:
        """That comparison in words, once for each corpus that has both conditions."""
        planned = (first, second) in self.experiment.pairs
        return [
            f"On `{row['corpus']}`, {worded(row, self.experiment.metrics[row['metric']])}"
            + ("" if planned else " This comparison was not planned.")
            for row in self.compared(metric, [(first, second)]).to_dict("records")
        ]

    def _refuse_mixed_editions(self, runs: list[Run]) -> None:
        first: dict[tuple[str, str], list[str]] = {}
        for run in runs:
            for label, files in run.editions.items():
                if first.setdefault((run.labels["corpus"], label), files) != files:
                    cause = f"its runs were trained on two editions of {label}, and do not compare"
                    remedy = "delete its older records in results/runs/, or run `make retrain`"
                    raise InputError(f"{self.experiment.name}: {cause}; {remedy}")

    def _scores(self, run: Run) -> dict[str, float]:
        """A run that only tests another takes that one's size and validation score."""
        scores, store = run.scores(), self.pipeline.store
        follows = [
            r for job in run.job.parents if job.labels == run.labels for r in store.found(job)
        ]
        trained = run if "validation" in scores or not follows else follows[0]
        if "validation" in trained.scores():
            scores.pop("validation", None)
            scores[self.experiment.validation] = trained.validation_score
        scores |= {name: trained[name] for name in FACTS if name in trained.record["result"]}
        if run.job in self.experiment.jobs and "unseen" in run.sentences:
            sums = run.sentences.query("unseen == 1").sum()  # pairs with no question in training
            scores |= {f"{name}_unseen": v for name, v in self.experiment.scorer(sums).items()}
        return scores


def all_findings(pipeline: Pipeline) -> dict[str, Findings]:
    """Every experiment that the pipeline has settings for, by its module's or its own name."""
    tasks = wanted_tasks(pipeline.params, "experiment")
    found = {name: module.experiment(pipeline) for name, module in tasks.items()}
    found |= {task: ablation.with_swaps(pipeline, task) for task in ablation.TASKS}
    found |= follow_ups.experiments(pipeline)
    return {name: Findings(pipeline, own) for name, own in found.items() if own}
