"""The files that DVC compares between experiments: a stage's main scores and learning curves.

They are results/scores/STAGE.json and results/curves/STAGE.csv, which dvc.yaml declares as the
stage's `metrics` and `plots`. `summary` gives the contents of results/summary.json.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from gazenlp.files import write_json
from lib.report.findings import Findings
from lib.report.tables import write_table
from lib.training.jobs import Job
from lib.training.store import Store

# These scores are tracked besides an experiment's own `metrics`. Without them, the models of gaze
# and the pretrained paraphraser would have no tracked score.
OTHER_METRICS = ["jsd", "word_rho", "ms_rho", "order", "time", "validation_bleu"]


def track(findings: Findings, conditions: Collection[str] | None = None) -> None:
    """Add an experiment to the scores and the curves of the running stage, if there is one.

    Args:
        findings: The experiment's findings.
        conditions: The conditions to add; by default, all of them.
    """
    pipeline = findings.pipeline
    if not pipeline.stage:
        return
    _, _, stage = pipeline.stage.partition("_")  # 04_compression is the stage `compression`

    scores_path = pipeline.output("scores", f"{stage}.json")
    scores = json.loads(scores_path.read_bytes()) if scores_path.exists() else {}
    scores[findings.experiment.name] = main_scores(findings, conditions)
    write_json(scores_path, scores)

    jobs = [run.job for run in findings.runs]
    if conditions is not None:
        jobs = [job for job in jobs if job.labels["condition"] in conditions]
    curves = learning_curves(pipeline.store, jobs)
    if curves.empty:
        return
    curves_path = pipeline.output("curves", f"{stage}.csv")
    if curves_path.exists():
        curves = pd.concat([pd.read_csv(curves_path), curves])
    write_table(curves_path, curves.drop_duplicates(["run", "seed", "epoch"]))


def main_scores(findings: Findings, conditions: Collection[str] | None = None) -> dict[str, Any]:
    """Return the mean scores over the seeds, nested by variant, corpus, condition and metric."""
    means = findings.means
    if conditions is not None:
        means = means[means.index.isin(conditions, level="condition")]
    means = means.filter([*findings.experiment.metrics, *OTHER_METRICS])

    scores: dict[str, Any] = {}
    for labels, row in means.iterrows():
        for metric, value in row.dropna().items():
            _insert(scores, [*labels, metric], float(f"{value:.4g}"))
    return scores


def summary(comparisons: pd.DataFrame) -> dict[str, Any]:
    """Return both scores of each comparison, nested by experiment, corpus, condition and metric."""
    scores: dict[str, Any] = {}
    for row in comparisons.round(2).itertuples():
        _insert(scores, [row.experiment, row.corpus, row.against, row.metric], row.against_score)
        _insert(scores, [row.experiment, row.corpus, row.condition, row.metric], row.score)
    return scores


def _insert(tree: dict[str, Any], keys: list[Any], value: Any) -> None:
    """Put a value into nested dictionaries. An empty key, such as a missing variant, is skipped."""
    *branches, leaf = (key for key in keys if pd.notna(key) and key != "")
    for branch in branches:
        tree = tree.setdefault(branch, {})
    tree[leaf] = value


def learning_curves(store: Store, jobs: Iterable[Job]) -> pd.DataFrame:
    """Return the training loss and the validation score after each epoch.

    The table covers these finished jobs, and the jobs of the same experiment that they continue.
    Its column `run` has a job's name without its seed, such as compression/google/ours.
    """
    rows = []
    for job in _with_earlier_steps(jobs):
        records = store.finished_records(job)
        if not records:
            continue
        labels = dict(job.labels)
        seed = labels.pop("seed", 0)
        name = replace(job, labels=labels).name
        history = records[0].record["result"].get("history", [])
        for epoch in history[1:]:  # epoch 0 is before training
            rows.append([name, seed, epoch["epoch"], epoch["loss"], epoch["score"]])
    columns = ["run", "seed", "epoch", "training_loss", "validation_score"]
    return pd.DataFrame(rows, columns=columns).round(5)


def _with_earlier_steps(jobs: Iterable[Job]) -> list[Job]:
    """Return each job once, after the jobs of its own experiment that it starts from."""
    jobs_by_name: dict[str, Job] = {}
    for job in jobs:
        parents = [parent for parent in job.parents if parent.experiment == job.experiment]
        for step in [*_with_earlier_steps(parents), job]:
            jobs_by_name.setdefault(step.name, step)
    return list(jobs_by_name.values())
