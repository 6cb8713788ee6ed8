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
from gazenlp.predict import controls, rules
from gazenlp.predict.rules import guided
from gazenlp.settings import Settings
from gazenlp.text.vectors import Row
from gazenlp.weights.networks import build_guide
from lib.data.datasets import Dataset, Provenance, write_dataset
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

INVERSE_PENALTIES = [0.01, 0.1, 1.0, 10.0]  # scikit-learn's C, which each fold chooses for itself


class Section(Settings):
    """The section `sentiment` of params.yaml."""

    corpus: Origin
    seeds: Seeds  # each is one round of cross-validation
    folds: Annotated[int, Field(ge=2)]


@version(1)
def recorded(row: Row, random: Generator) -> ArrayLike:
    """Weigh each token by the readers' mean time on it."""
    return row["token_ms"]


@version(1)
def recorded_shuffled(row: Row, random: Generator) -> ArrayLike:
    """Shuffle the readers' times among the text's tokens."""
    return controls.shuffle(row["token_ms"], random)


@version(1)
def telling_words(row: Row, random: Generator) -> ArrayLike:
    """Favour the words that lean the way of the true label. This is the positive control."""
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
    ("recorded", "uniform"),
    ("recorded", "length"),
    ("recorded", "recorded_shuffled"),
    ("recorded", "predicted"),
    ("predicted", "uniform"),
    ("predicted", "length"),
    ("oracle", "uniform"),
]
METRICS = {"auc": "points of AUC", "accuracy": "points of accuracy"}


def sentiment_scores(sums: Mapping[str, Any]) -> dict[str, Any]:
    """Return the AUC and the accuracy in per cent, from the sums of `text_counts`."""
    return {name: 100 * sums[name] / sums["texts"] for name in METRICS}


def prepare(preparation: Preparation) -> Dataset:
    """Read the corpus and write it as a dataset. Every text is a test row, in one of the folds."""
    pipeline = preparation.pipeline
    library = preparation.library()
    left_out: Counter[str] = Counter()
    with library.open("sentiment", pipeline.section(Section).corpus, "sentiment") as files:
        rows = list(sentiment_rows(files, left_out))

    # For the positive control, a word leans positive if it lies towards "good" and not "bad".
    look_up = preparation.vectors["wide"]
    tokens = {token for row in rows for token in row["tokens"]}
    vectors = look_up(sorted(tokens | {"good", "bad"}))
    good, bad = vectors[["good", "bad"]]
    for row in rows:
        leaning = vectors[row["tokens"]] @ (good - bad)
        row["leans_positive"] = (leaning > 0).astype(int).tolist()

    simulated = pipeline.params.sample
    provenance = Provenance(sources=library.checksums, simulated=simulated, left_out=left_out)
    test_rows = (("test", row) for row in rows)
    return write_dataset(pipeline.data("sentiment"), test_rows, {"wide": look_up}, provenance)


def text_counts(positive: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
    """Return each text's contribution to the accuracy and to the AUC.

    The bootstrap needs a number for each text, but the AUC is defined on pairs of texts. So each
    text gets a contribution. Their mean is the AUC, and the variance of that mean is the one that
    DeLong et al. (1988) derive.

    Args:
        positive: Whether each text is positive.
        scores: The classifier's score for each text, which is above 0 if it says positive.
    """
    negative = ~positive
    # For each pair of a positive and a negative text: 1 if they are in order, and 0.5 for a tie.
    in_order = (1 + np.sign(scores[positive][:, None] - scores[negative])) / 2
    auc = in_order.mean()
    contributions = np.full(len(scores), auc)
    contributions[positive] += (in_order.mean(axis=1) - auc) / positive.mean()
    contributions[negative] += (in_order.mean(axis=0) - auc) / negative.mean()
    is_correct = (scores > 0) == positive
    counts = {"texts": 1, "auc": contributions.round(3), "accuracy": is_correct.astype(int)}
    return pd.DataFrame(counts)


@version(1)
def cross_validate(
    workspace: Workspace,
    data: Dataset,
    guidance: Guidance,
    folds: int,
    seed: int,
    start: Path | None,  # of its TSM
) -> dict[str, Any]:
    """Label each text with a classifier trained on the other folds, and return the scores.

    The seed deals the folds, so all conditions of a seed have the same ones.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict

    rows = data["test"][:]
    vectors = data.vectors()
    settings = guidance.settings(vectors, seed)
    guide = build_guide(settings, start)
    shares = guided(rows, vectors, guide, settings, guidance.condition.rule).saliency or []
    weighted_means = [u @ vectors[row["tokens"]] for row, u in zip(rows, shares, strict=True)]
    inputs = np.array(weighted_means, dtype=float)
    positive = np.array([row["positive"] for row in rows], dtype=bool)

    classifier = LogisticRegression(max_iter=1000)
    tuned = GridSearchCV(classifier, {"C": INVERSE_PENALTIES}, scoring="neg_log_loss", cv=3)
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    scores = cross_val_predict(tuned, inputs, positive, cv=splitter, method="decision_function")
    counts = text_counts(positive, scores)
    return {"scores": sentiment_scores(counts.sum()), "sentences": counts}


def texts(pipeline: Pipeline) -> Dataset:
    """Return the corpus as `prepare` has written it."""
    return pipeline.prepared("sentiment", "sentiment", pipeline.section(Section).corpus)


def jobs(pipeline: Pipeline, conditions: Mapping[str, Condition] = CONDITIONS) -> list[Job]:
    """Return a job for each condition and seed."""
    settings = pipeline.section(Section)
    data = texts(pipeline)
    sentiment_jobs = []
    for name, condition in conditions.items():
        tsm_size = pipeline.section(saliency.Section).model if condition.tsm else None
        arguments = {
            "data": data,
            "guidance": Guidance(condition=condition, tsm_size=tsm_size),
            "folds": settings.folds,
            "start": saliency.study_tsm(pipeline) if condition.tsm else None,
        }
        labels = {"corpus": settings.corpus.source or "own", "condition": name}
        job = Job(cross_validate, arguments, labels, "sentiment")
        sentiment_jobs += seeded(job, settings.seeds)
    return sentiment_jobs


def experiment(pipeline: Pipeline) -> Experiment:
    """Return the experiment, which compares recorded and predicted gaze with their controls."""
    return Experiment("sentiment", jobs(pipeline), sentiment_scores, METRICS, PAIRS)
