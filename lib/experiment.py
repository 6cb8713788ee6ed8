"""How an experiment is declared: its jobs, its metrics, and the conditions that it compares.

A module of lib/tasks/ or lib/extensions/ returns one from its function `experiment(pipeline)`.
`lib.report.findings.Findings` then gives its two tables, one of scores and one of comparisons.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from lib.metrics.comparisons import Pairs
from lib.metrics.intervals import Influence, Scorer
from lib.training.jobs import Job
from lib.training.records import SENTENCES, Record
from lib.training.store import Run

MODEL_SIZES = "parameters", "parameters_with_embeddings"


class Outcome(NamedTuple):
    """How one condition did on one corpus, with one seed.

    Attributes:
        labels: Its `corpus` and `condition`, and its `seed` if it was trained. An experiment that
            is made in several forms, such as with u on keys or on queries, adds the `variant`.
        scores: Each metric's value.
        counts: A row of numbers for each test sentence, whose sums give the scores. Intervals
            come from resampling these rows, so only an outcome that is compared needs them.
    """

    labels: dict[str, Any]
    scores: dict[str, float]
    counts: pd.DataFrame | None = None


def single_outcome(run: Run, **labels: str) -> list[Outcome]:
    """Return the outcome of a run that scores one condition, as most runs do.

    A run that only tests a model takes the validation score and the size of that model from the
    run that trained it. `labels` are added to the run's own, or replace them.
    """
    scores = run.scores()
    training_run = _training_run(run)
    if "validation" in training_run.scores():
        scores["validation"] = training_run.validation_score
    for name in MODEL_SIZES:
        if name in training_run.record["result"]:
            scores[name] = training_run[name]
    has_counts = SENTENCES in run.record["files"]
    counts = run.sentences.select_dtypes("number") if has_counts else None
    return [Outcome(run.labels | labels, scores, counts)]


def _training_run(run: Run) -> Record:
    """Return the record of the training behind a run's scores, which is often its own."""
    if "validation" not in run.scores():
        for parent in run.job.parents:
            records = run.store.finished_records(parent)
            if records and parent.labels == run.labels:
                return records[0]
    return run


class Experiment(NamedTuple):
    """What an experiment runs and compares. It is fixed before the runs are trained.

    Attributes:
        name: Its name in the tables of results.
        jobs: The jobs whose outcomes are compared.
        scorer: A function from the sums of an outcome's counts to its scores. By default the sums
            are the scores.
        metrics: The metrics that get a verdict, each with its unit. The first is the main one.
        pairs: The conditions to compare, on each corpus and in each variant. The first of a pair
            is expected to be the better, and the first pair is the headline.
        others: Jobs whose scores are reported and not compared.
        validation: The name under which the best validation score is reported.
        repeats: The experiment that this one repeats with other settings, if there is one. Its
            published figures stand beside this one's.
        outcomes: A function from a finished run to its outcomes.
        family_per_corpus: Whether the intervals are corrected for the comparisons on one corpus
            only. By default they are corrected for all the comparisons of the experiment.
        resamples: The number of bootstrap resamples, if it is not `evaluation.resamples`.
        influence: A function from an outcome's counts to how far one test example can move its
            score. If it is given, the intervals of small test sets are widened by a few examples.
    """

    name: str
    jobs: Sequence[Job] = ()
    scorer: Scorer = dict
    metrics: Mapping[str, str] = {}
    pairs: Pairs = ()
    others: Sequence[Job] = ()
    validation: str = "validation_f1"
    repeats: str = ""
    outcomes: Callable[[Run], list[Outcome]] = single_outcome
    family_per_corpus: bool = False
    resamples: int | None = None
    influence: Callable[[pd.DataFrame], Influence] | None = None

    @property
    def main_metric(self) -> str:
        return next(iter(self.metrics))


def pairs_among(pairs: Pairs, conditions: Collection[str]) -> Pairs:
    """Return the pairs in which both conditions are among `conditions`."""
    return [pair for pair in pairs if set(pair) <= set(conditions)]
