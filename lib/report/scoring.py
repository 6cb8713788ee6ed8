"""Scoring finished runs on their test sets, beside the baseline that needs no training."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import pandas as pd

from ..data.datasets import Dataset
from ..metrics import compression, paraphrase
from ..training.runs import Run
from .results import labelled, scores_of
from .statistics import LABELS


def compression_counts(runs: Iterable[Run], corpora: Mapping[str, Dataset]) -> pd.DataFrame:
    """A row for each run and test sentence. `keep_all` deletes nothing."""
    outputs = [
        ({"corpus": name, "condition": "keep_all"}, [[1] * n for n in data["test"].lengths])
        for name, data in corpora.items()
    ] + [(run.labels, run["test"]) for run in runs]
    tables = [
        labelled(labels, compression.sentence_counts(corpora[labels["corpus"]]["test"], keep))
        for labels, keep in outputs
    ]
    return pd.concat(tables, ignore_index=True).round(4)


def paraphrase_counts(
    runs: Iterable[Run], corpora: Mapping[str, Dataset], split: str = "test"
) -> pd.DataFrame:
    """A row for each run and pair. `copy` gives the source back."""
    outputs = [
        ({"corpus": name, "condition": "copy"}, [row["source_text"] for row in data[split]])
        for name, data in corpora.items()
    ] + [(run.labels, run["outputs"]) for run in runs]
    unseen = {name: paraphrase.unseen(data["train"], data[split]) for name, data in corpora.items()}
    tables = []
    for labels, texts in outputs:
        counts = paraphrase.sentence_counts(corpora[labels["corpus"]][split], texts)
        tables.append(labelled(labels, counts).assign(unseen=unseen[labels["corpus"]]))
    return pd.concat(tables, ignore_index=True).astype({"unseen": int})


def paraphrase_table(counts: pd.DataFrame) -> pd.DataFrame:
    """Scores on all pairs, and as `*_unseen` on those that share no question with training."""
    whole, unseen = (
        scores_of(part, paraphrase.paraphrase_scores)
        for part in (counts, counts[counts["unseen"] == 1])
    )
    return whole.merge(unseen, "left", LABELS, suffixes=("", "_unseen"))


def run_facts(runs: Iterable[Run], score: str) -> pd.DataFrame:
    """What each run knows of itself: its best validation `score` and, if counted, its size."""
    sizes = "parameters", "parameters_with_embeddings"
    tables = []
    for run in runs:
        facts = {name: run[name] for name in sizes if name in run.record["result"]}
        tables.append(labelled(run.labels, [{score: run.validation_score} | facts]))
    return pd.concat(tables, ignore_index=True)


def histories(runs: Iterable[Run]) -> pd.DataFrame:
    """A row for each run and trained epoch."""
    tables = [labelled(run.labels, run["history"][1:]) for run in runs]
    return pd.concat(tables, ignore_index=True)[[*LABELS, "epoch", "loss", "score"]]
