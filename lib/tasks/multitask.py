"""Training Klerke et al.'s compressor, with supertags and gaze as auxiliary tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt, field_validator

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from gazenlp.files import version
from gazenlp.models.tagger import MultitaskTagger
from gazenlp.predict.batches import Batch, Examples, Step, predict, unpad
from gazenlp.settings import Settings
from gazenlp.text.vectors import Row
from gazenlp.weights.checkpoint import save_checkpoint
from lib.data.datasets import Dataset
from lib.data.settings import Corpora
from lib.experiment import Experiment, pairs_among
from lib.metrics.compression import label_scores, micro_f1
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.tasks.gaze_labels import BINS, gaze_labels, length_bins
from lib.tasks.tagging import (
    PADDING,
    counted,
    digits,
    folds_of,
    keep_all_job,
    tag,
    tagging_loss,
    tested,
)
from lib.training.jobs import Job, seeded
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Chance, Distinct, Seeds, Training

SHOWN = 20  # the first test sentences, whose labels a record keeps

Parts = list[Examples]  # of one task, whose name is also that of its column of labels


class Auxiliary(Settings):
    """A condition of this experiment: what the auxiliary tasks are, and where they are learnt."""

    gaze: Literal["first_pass", "regression"] | None = None  # the measure that is predicted
    cascaded: bool = False  # auxiliary heads read the first layer, not the top one
    shuffled: bool = False
    from_length: bool = False  # the same sentences, with labels made from word length
    supertags: bool = True  # whether it also predicts supertags


CONDITIONS = {
    "baseline": Auxiliary(),
    "multitask_first_pass": Auxiliary(gaze="first_pass"),
    "multitask_regression": Auxiliary(gaze="regression"),
    "cascaded_first_pass": Auxiliary(gaze="first_pass", cascaded=True),
    "cascaded_regression": Auxiliary(gaze="regression", cascaded=True),
    "cascaded_shuffled": Auxiliary(gaze="first_pass", cascaded=True, shuffled=True),
    "cascaded_no_gaze": Auxiliary(cascaded=True),
    "cascaded_length": Auxiliary(gaze="first_pass", cascaded=True, from_length=True),
    "compression_only": Auxiliary(supertags=False),
}
_MEASURES = "first_pass", "regression"
PAIRS = [
    *((f"{how}_{what}", "baseline") for how in ("cascaded", "multitask") for what in _MEASURES),
    *((f"cascaded_{what}", f"multitask_{what}") for what in _MEASURES),
    *(("cascaded_first_pass", f"cascaded_{other}") for other in ("shuffled", "no_gaze", "length")),
]
METRICS = {"f1": "F1", "accuracy": "accuracy"}


class TaggerSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    dropout: Chance


class Section(Settings):
    seeds: Seeds
    conditions: Distinct[str]
    gaze: Distinct[str]
    supertags: str
    model: TaggerSize
    training: Training
    training_by_corpus: dict[str, Training] = {}
    folds_by_corpus: dict[str, Annotated[int, Field(ge=2)]] = {}
    held_out_readers: PositiveInt = 1

    @field_validator("conditions")
    @classmethod
    def are_listed(cls, names: list[str]) -> list[str]:
        if unknown := [name for name in names if name not in CONDITIONS]:
            raise ValueError(f"{unknown[0]!r} is none of the conditions {', '.join(CONDITIONS)}")
        return names

    def check(self, corpora: Corpora) -> None:
        check_names("multitask.gaze", self.gaze, corpora, "gaze")
        check_names("multitask.supertags", [self.supertags], corpora, "supertags")
        for key in ("training_by_corpus", "folds_by_corpus"):
            check_names(f"multitask.{key}", getattr(self, key), corpora, "compression", False)


def heads(condition: Auxiliary, layers: int, supertags: int) -> dict[str, tuple[int, int]]:
    """For each task, the layer that its head reads and its number of labels."""
    auxiliary_layer = 1 if condition.cascaded else layers
    heads_by_task = {"keep": (layers, 2)}
    if condition.supertags:
        heads_by_task["supertags"] = (auxiliary_layer, supertags)
    if condition.gaze:
        heads_by_task["gaze"] = (auxiliary_layer, BINS)
    return heads_by_task


def supertag_examples(data: Dataset) -> tuple[Parts, Parts, list[str]]:
    """Training and development examples, and the categories."""
    data.require("train")
    categories = sorted({category for row in data["train"] for category in row["supertags"]})
    number = {category: n for n, category in enumerate(categories)}
    vectors = data.vectors()

    def examples(split: str) -> Parts:
        rows = [
            row | {"supertags": [number.get(category, PADDING) for category in row["supertags"]]}
            for row in data[split]
        ]
        return [Examples(rows, vectors, "supertags")]

    return examples("train"), examples("validation"), categories


def gaze_examples(
    corpora: Sequence[Dataset], condition: Auxiliary, seed: int, readers: int = 1
) -> tuple[Parts, Parts]:
    random = np.random.default_rng(seed)
    train, development = [], []
    for data in corpora:
        rows, held_out = gaze_labels(data, str(condition.gaze), readers)
        if not rows:
            needed = f"first-pass times of more readers than the {readers} held out"
            raise InputError(f"corpus {data.name} needs {needed}")
        if condition.shuffled:
            rows = [row | {"gaze": random.permutation(row["gaze"]).tolist()} for row in rows]
        if condition.from_length:
            rows = [row | {"gaze": length_bins(row["tokens"])} for row in rows]
        vectors = data.vectors()
        train.append(Examples(rows, vectors, "gaze"))
        development.append(Examples(held_out, vectors, "gaze"))
    return train, development


def mixed_steps(
    tasks: Sequence[Parts], training: Training, random: np.random.Generator
) -> list[Step]:
    """Draw a task, then a batch of it, until the first task has been gone through once."""

    def endless(parts: Parts) -> Iterator[Step]:
        while True:
            yield from one_pass(parts, training, random)

    auxiliary = [endless(parts) for parts in tasks[1:]]
    steps = []
    for main in one_pass(tasks[0], training, random):
        while drawn := random.integers(len(tasks)):
            steps.append(next(auxiliary[drawn - 1]))
        steps.append(main)
    return steps


def predict_labels(model: MultitaskTagger, examples: Examples) -> list[list[int]]:
    return tag(model, examples, lambda batch: model(batch.words, batch.task))


def multitask_task(
    model: MultitaskTagger, tasks: Sequence[Parts], validation: Examples, training: Training
) -> Task:
    return Task(
        model,
        plan=lambda random: mixed_steps(tasks, training, random),
        loss=lambda batch: tagging_loss(model(batch.words, batch.task), batch, batch.task),
        validate=lambda: {"score": micro_f1(validation.rows, predict_labels(model, validation))},
    )


def _accuracy(model: MultitaskTagger, parts: Parts) -> dict[str, float]:
    """Beside that of always guessing the commonest label."""
    rows: list[Row] = [row for part in parts for row in part.rows]
    if not rows:
        return {}
    truth = np.concatenate([row[parts[0].task] for row in rows])
    guess = np.concatenate([labels for part in parts for labels in predict_labels(model, part)])
    commonest = np.unique(truth, return_counts=True)[1].max()
    return {"accuracy": 100 * np.mean(truth == guess), "majority": 100 * commonest / len(truth)}


def _gaze_bits(model: MultitaskTagger, held_out: Examples) -> dict[str, float]:
    """The gaze head's cross-entropy for each of those readers."""

    def run(batch: Batch) -> list[np.ndarray]:
        chances = model(batch.words, "gaze").log_softmax(-1)
        right = chances.gather(-1, batch.column("gaze", np.int64)[..., None])[..., 0]
        return unpad(-right / np.log(2), batch.words)

    bits = np.concatenate(predict(model, held_out, run)).astype(float)
    readers = [row["reader"] for row in held_out.rows for _ in row["gaze"]]
    return dict(pd.Series(bits).groupby(readers).mean().round(4))


@version(2)
def train_tagger(
    workspace: Workspace,
    data: Dataset,
    supertags: Dataset,
    gaze: list[Dataset],
    condition: Auxiliary,
    size: TaggerSize,
    training: Training,
    seed: int,
    folds: int | None = None,
    readers: int = 1,  # held out of each gaze corpus
) -> dict[str, Any]:
    """A model for each fold. History, auxiliary scores and checkpoint are the last's."""
    vectors, parts = data.vectors(), folds_of(data, folds)
    *supertag_parts, categories = supertag_examples(supertags)
    auxiliary = {"supertags": tuple(supertag_parts)} if condition.supertags else {}
    if condition.gaze:
        auxiliary["gaze"] = gaze_examples(gaze, condition, seed, readers)
    sizes = {"inputs": vectors.dimensions, **size.model_dump()}
    sizes["heads"] = heads(condition, size.layers, len(categories))

    keep = []
    for number, fold in enumerate(parts):
        train, validation, test = (Examples(fold[split], vectors, "keep") for split in SPLITS)
        torch.manual_seed(seed)
        model = MultitaskTagger(**sizes)
        tasks = [[train], *(own for own, _ in auxiliary.values())]
        task = multitask_task(model, tasks, validation, training)
        apart = (
            workspace._replace(folder=workspace.folder / f"fold {number}") if folds else workspace
        )
        apart.folder.mkdir(exist_ok=True)
        history = fit(task, training, seed, apart)
        keep += predict_labels(model, test)
    settings = {"model": sizes, "vectors": vectors.origin, "supertags": categories}
    save_checkpoint(workspace.checkpoint, "tagger", model.state_dict(), settings)
    held_out = zip(gaze, auxiliary["gaze"][1], strict=True) if condition.gaze else []
    return {
        "history": history,
        **counted(tested(parts), keep),
        "outputs": list(map(digits, keep[:SHOWN])),
        "auxiliary": {task: _accuracy(model, own) for task, (_, own) in auxiliary.items()},
        "gaze_bits": {corpus.name: _gaze_bits(model, own) for corpus, own in held_out},
    }


def jobs(pipeline: Pipeline) -> list[Job]:
    settings, found = pipeline.section(Section), []
    supertags = replace(pipeline.dataset("supertags", settings.supertags), width="narrow")
    gaze = [replace(pipeline.dataset("gaze", name), width="narrow") for name in settings.gaze]
    eyes: dict[str, Any] = {"gaze": gaze, "readers": settings.held_out_readers}
    for corpus, data in pipeline.datasets("compression", "multitask").items():
        folds = settings.folds_by_corpus.get(corpus)
        found.append(keep_all_job("multitask", data, folds))
        training = settings.training_by_corpus.get(corpus, settings.training)
        shared = {"data": replace(data, width="narrow"), "supertags": supertags, "folds": folds}
        for name in settings.conditions:
            condition, labels = CONDITIONS[name], {"corpus": corpus, "condition": name}
            model = {"condition": condition, "size": settings.model, "training": training}
            arguments = shared | model | (eyes if condition.gaze else {"gaze": [], "readers": 1})
            found += seeded(Job(train_tagger, arguments, labels, "multitask"), settings.seeds)
    return found


def experiment(pipeline: Pipeline) -> Experiment:
    pairs = pairs_among(PAIRS, pipeline.section(Section).conditions)
    return Experiment("multitask", jobs(pipeline), label_scores, METRICS, pairs)
