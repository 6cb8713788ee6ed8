"""Tables from the records of runs, beside the baseline that needs no training."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from lib.data.datasets import Dataset
from lib.metrics import compression, paraphrase
from lib.metrics.intervals import LABELS
from lib.report.results import labelled, scores_of
from lib.training.records import DIGITS
from lib.training.store import Run


def counts_of(runs: Iterable[Run], *others: pd.DataFrame) -> pd.DataFrame:
    """A row for each run and test sentence, after the `others`."""
    tables = [
        labelled(run.labels, run.sentences.drop(columns=list(DIGITS), errors="ignore"))
        for run in runs
    ]
    return pd.concat([*others, *tables], ignore_index=True)


def compression_counts(runs: Sequence[Run], corpora: Mapping[str, Any]) -> pd.DataFrame:
    """`keep_all` deletes nothing of each corpus's `test` rows."""
    trivial = []
    for name, data in corpora.items():
        everything = [[1] * len(row["tokens"]) for row in data["test"]]
        counts = pd.DataFrame(compression.sentence_counts(data["test"], everything)).round(3)
        counts = counts.filter(runs[0].sentences.columns)
        trivial.append(labelled({"corpus": name, "condition": "keep_all"}, counts))
    return counts_of(runs, *trivial)


def paraphrase_counts(
    runs: Iterable[Run], corpora: Mapping[str, Dataset], split: str = "test"
) -> pd.DataFrame:
    """`copy` gives the source back."""
    trivial = []
    for name, data in corpora.items():
        sources = [row["source_text"] for row in data[split]]
        counts = paraphrase.pair_counts(data["train"], data[split], sources)
        trivial.append(labelled({"corpus": name, "condition": "copy"}, counts))
    return counts_of(runs, *trivial)


def paraphrase_table(counts: pd.DataFrame) -> pd.DataFrame:
    """Scores on all pairs, and as `*_unseen` on those that share no question with training."""
    whole, unseen = (
        scores_of(part, paraphrase.paraphrase_scores)
        for part in (counts, counts[counts["unseen"] == 1])
    )
    return whole.merge(unseen, "left", LABELS, suffixes=("", "_unseen"))


def run_scores(runs: Iterable[Run]) -> pd.DataFrame:
    """A row for each run, with the scores that it recorded."""
    return pd.concat([labelled(run.labels, [run["scores"]]) for run in runs], ignore_index=True)


def run_facts(runs: Iterable[Run], score: str) -> pd.DataFrame:
    """What no count tells: each run's best validation `score`, its size and its attention."""
    others = "parameters", "parameters_with_embeddings", "attention_entropy"
    tables = []
    for run in runs:
        known = run.record["result"] | run.scores()
        facts = {name: known[name] for name in others if name in known}
        tables.append(labelled(run.labels, [{score: run.validation_score} | facts]))
    return pd.concat(tables, ignore_index=True)


def histories(runs: Iterable[Run]) -> pd.DataFrame:
    """A row for each run and trained epoch."""
    tables = [labelled(run.labels, run["history"][1:]) for run in runs]
    return pd.concat(tables, ignore_index=True)[[*LABELS, "epoch", "loss", "score"]]
