"""The declaration of an experiment: its runs, its metrics and the comparisons to make."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lib.metrics.comparisons import Pairs
from lib.metrics.intervals import Scorer
from lib.training.jobs import Job


class Experiment(NamedTuple):
    """What a task declares of its evaluation, before its runs are trained."""

    name: str
    jobs: Sequence[Job]  # each records `scores`, and the counts of its test `sentences`
    scorer: Scorer
    metrics: dict[str, str]  # each that gets a verdict, with its unit; the first is the primary one
    pairs: Pairs  # the first is its headline
    others: Sequence[Job] = ()  # whose `scores` are reported, and not compared
    validation: str = "validation_f1"  # the name of the score that chooses an epoch
    repeats: str = ""  # the experiment whose published figures stand beside it, if not its own


def pairs_among(pairs: Pairs, conditions: Collection[str]) -> Pairs:
    return [pair for pair in pairs if set(pair) <= set(conditions)]
