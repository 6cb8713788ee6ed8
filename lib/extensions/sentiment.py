"""Sentiment, on texts that were themselves read under an eye tracker (Mishra et al. 2016).

The classifier is a logistic regression on the mean of a text's word vectors, weighted by u. So u
is all the attention that it has, and nothing else can make up for a poor one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from pydantic import Field

from gazenlp.corpora.settings import Origin
from gazenlp.files import version
from gazenlp.predict import rules
from gazenlp.predict.rules import guided
from gazenlp.settings import Settings
from gazenlp.text.vectors import Row
from gazenlp.weights.networks import build_guide
from lib.data.datasets import Dataset, write_dataset
from lib.data.sentiment import sentiment_rows
from lib.experiment import Experiment
from lib.pipeline import Pipeline
from lib.tasks import saliency
from lib.tasks.guidance import Condition, Guidance
from lib.training.jobs import Job, seeded
from lib.training.loop import Workspace
from lib.training.settings import Seeds

if TYPE_CHECKING:  # so that reading params.yaml loads no corpus reader
    from lib.preparation import Preparation

STRENGTHS = [0.01, 0.1, 1.0, 10.0]  # of the fit against its penalty; chosen within each fold


class Section(Settings):
    corpus: Origin
    seeds: Seeds  # each is one round of cross-validation
    folds: Annotated[int, Field(ge=2)]


@version(1)
def recorded(row: Row, random: Generator) -> ArrayLike:
    return row["token_ms"]


@version(1)
def recorded_shuffled(row: Row, random: Generator) -> ArrayLike:
    return random.permutation(row["token_ms"])


@version(1)
def telling_words(row: Row, random: Generator) -> ArrayLike:
    """A positive control: it favours the words that lean the way of the gold label."""
    return 0.1 + np.equal(row["leans_positive"], row["positive"])


CONDITIONS = {
    "uniform": Condition(rule=rules.uniform),
    "length": Condition(rule=rules.length),
    "predicted": Condition(tsm="gaze", rule=rules.gaze),
    "recorded": Condition(rule=recorded),
    "recorded_shuffled": Condition(rule=recorded_shuffled),
    "oracle": Condition(rule=telling_words),
}
PAIRS = [
    *(("recorded", other) for other in ("uniform", "length", "recorded_shuffled", "predicted")),
    *(("predicted", other) for other in ("uniform", "length")),
    ("oracle", "uniform"),
]


def sentiment_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    return {name: 100 * sums[name] / sums["texts"] for name in ("auc", "accuracy")}


METRICS = {"auc": "AUC × 100", "accuracy": "accuracy"}


def prepare(preparation: Preparation) -> Dataset:
    """Every text is a test row, since each is tested in one fold."""
    pipeline, library = preparation.pipeline, preparation.library()
    left_out: Counter[str] = Counter()
    with library.open("sentiment", pipeline.section(Section).corpus, "sentiment") as found:
        rows = list(sentiment_rows(found, left_out))
    look_up = preparation.vectors["wide"]
    vectors = look_up(sorted({"good", "bad"}.union(*(row["tokens"] for row in rows))))
    direction = np.subtract(*vectors[["good", "bad"]])
    for row in rows:
        row["leans_positive"] = (vectors[row["tokens"]] @ direction > 0).astype(int).tolist()
    about = {"sources": library.checksums, "simulated": pipeline.params.sample}
    tested = (("test", row) for row in rows)
    about["left_out"] = +left_out
    return write_dataset(pipeline.data("sentiment"), tested, {"wide": look_up}, about)


def text_counts(positive: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
    """Each text's part in the accuracy and the AUC.

    The AUC is no sum over texts. These parts have it as their mean, and give it the variance of
    DeLong et al. (1988): each follows from the share of the other class that the text outranks.
    """
    right = (1 + np.sign(scores[positive][:, None] - scores[~positive])) / 2
    parts = np.full(len(scores), right.mean())
    for own, axis in ((positive, 1), (~positive, 0)):
        parts[own] += (right.mean(axis=axis) - right.mean()) / own.mean()
    correct = ((scores > 0) == positive).astype(int)
    return pd.DataFrame({"texts": 1, "auc": parts.round(3), "accuracy": correct})


@version(1)
def cross_validate(
    workspace: Workspace,
    data: Dataset,
    guidance: Guidance,
    folds: int,
    seed: int,
    start: Path | None,
) -> dict[str, Any]:
    """A seed gives every condition the same folds."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict

    rows, vectors = data["test"][:], data.vectors()
    settings = guidance.settings(vectors, seed)
    shares = guided(rows, vectors, build_guide(settings, start), settings, guidance.condition.rule)
    pairs = zip(rows, shares.saliency or [], strict=True)
    means = np.array([u @ vectors[row["tokens"]] for row, u in pairs], dtype=float)
    positive = np.array([row["positive"] for row in rows], dtype=bool)
    model = GridSearchCV(
        LogisticRegression(max_iter=1000), {"C": STRENGTHS}, scoring="neg_log_loss", cv=3
    )
    split = StratifiedKFold(folds, shuffle=True, random_state=seed)
    scores = cross_val_predict(model, means, positive, cv=split, method="decision_function")
    counts = text_counts(positive, scores)
    return {"scores": sentiment_scores(counts.sum()), "sentences": counts}


def texts(pipeline: Pipeline) -> Dataset:
    return pipeline.prepared("sentiment", "sentiment", pipeline.section(Section).corpus)


def jobs(pipeline: Pipeline, conditions: Mapping[str, Condition] = CONDITIONS) -> list[Job]:
    settings, data, found = pipeline.section(Section), texts(pipeline), []
    for name, condition in conditions.items():
        size = pipeline.section(saliency.Section).model if condition.tsm else None
        own = {"data": data, "guidance": Guidance(condition=condition, tsm_size=size)}
        own |= {"folds": settings.folds, "start": saliency.study_tsm(pipeline) if size else None}
        labels = {"corpus": settings.corpus.source or "own", "condition": name}
        found += seeded(Job(cross_validate, own, labels, "sentiment"), settings.seeds)
    return found


def experiment(pipeline: Pipeline) -> Experiment:
    return Experiment("sentiment", jobs(pipeline), sentiment_scores, METRICS, PAIRS)
