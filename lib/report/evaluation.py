"""The two papers' experiments, gathered from the stages that each is spread over."""

from collections.abc import Mapping

import pandas as pd

from lib.pipeline import Pipeline
from lib.report.questions import Estimates
from lib.report.results import read_result
from lib.tasks import compression, multitask, paraphrase, saliency

EXPERIMENTS = {
    task.EXPERIMENT.name: task.EXPERIMENT for task in (saliency, compression, paraphrase, multitask)
}
TASKS = "compression", "paraphrase", "multitask"
CONTROLS = "shuffled", "uniform", "length", "no_gaze"  # how the name of each ends

Key = tuple[str, str]  # an experiment and a metric


def gathered(pipeline: Pipeline) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """All runs' scores, and for each experiment their counts on each test sentence."""

    def read(name: str, *stages: str) -> list[pd.DataFrame]:
        return [read_result(pipeline.need(pipeline.results(s, name), s)) for s in stages]

    large = ["large_corpus"] if pipeline.results("large_corpus", "metrics.csv").exists() else []
    first, last = ("saliency", "reading_time", "compression"), ("adaptation", "multitask")
    metrics = read("metrics.csv", *first, *large, "paraphrase", *last)
    parts = {"tsm": read("counts.csv.gz", "saliency")}
    for task, more in {"compression": large, "paraphrase": []}.items():
        swapped = read(f"{task}_counts.csv.gz", "adaptation")
        parts[task] = read("counts.csv.gz", task) + swapped + read("counts.csv.gz", *more)
    parts["multitask"] = read("counts.csv.gz", "multitask")
    counts = {name: pd.concat(filter(len, own), ignore_index=True) for name, own in parts.items()}
    return pd.concat(metrics, ignore_index=True), counts


def headlines(
    estimates: Mapping[Key, Estimates], answers: Mapping[Key, pd.DataFrame]
) -> pd.DataFrame:
    """Each task's main comparison on each corpus, with the scores that it is between."""
    tables = []
    for name in TASKS:
        experiment = EXPERIMENTS[name]
        (gaze, without), key = experiment.pairs[0], (name, experiment.metric)
        rows = answers[key].query(f"condition == {gaze!r} and against == {without!r}")
        shown = {"trivial": experiment.trivial, "no gaze": without, "gaze": gaze}
        scores = {
            column: [estimates[key][corpus, condition].value for corpus in rows["corpus"]]
            for column, condition in shown.items()
        }
        tables.append(rows.assign(task=name, unit=experiment.metrics[key[1]], **scores))
    return pd.concat(tables, ignore_index=True)


def against_controls(answers: Mapping[Key, pd.DataFrame]) -> pd.DataFrame:
    """Each comparison of a gaze model with its like without gaze, under the primary metric."""
    rows = pd.concat(answers[name, EXPERIMENTS[name].metric].assign(task=name) for name in TASKS)
    return rows[rows["against"].str.endswith(CONTROLS) & (rows["condition"] != "oracle")]


def summary(headline: pd.DataFrame) -> pd.DataFrame:
    """The main comparisons as text, for the README."""
    columns = {
        "experiment": headline["task"] + ", " + headline["unit"],
        "corpus": headline["corpus"],
        **{name: headline[name].map("{:.1f}".format) for name in ("trivial", "no gaze", "gaze")},
        "gain": headline["difference"].map("{:+z.1f}".format),
        "published gain": headline["published"].map("{:+.1f}".format, na_action="ignore"),
        "verdict": headline["verdict"],
        "its interval": headline["rests_on"],
    }
    return pd.DataFrame(columns).astype(object).fillna("")
