"""The text saliency model (TSM), trained on simulated and then on recorded reading times."""

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor

from gazenlp.corpora.gaze import word_sums
from gazenlp.files import version
from gazenlp.models.tsm import TextSaliencyModel
from gazenlp.predict.batches import Batch, Examples, predict, token_saliency
from gazenlp.predict.trees import fit_trees
from gazenlp.settings import Settings
from gazenlp.text.features import word_features
from gazenlp.text.vectors import Row
from gazenlp.weights.checkpoint import save_checkpoint
from gazenlp.weights.networks import load_tsm, read_tsm
from lib.data.datasets import Dataset
from lib.data.settings import Corpora
from lib.experiment import Experiment
from lib.metrics.saliency import closeness, divergences, noise_ceiling, saliency_scores
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.training.jobs import Job
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Chance, Repeats, Seeds, Training

Predictor = Callable[[Dataset, str], list[np.ndarray]]  # each word's time, in a corpus's split

BASELINES = "uniform", "length", "trees", "noise_ceiling"
PAIRS = [("hybrid", other) for other in ("no_pretraining", "no_finetuning", "length", "trees")]


class TsmSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    heads: PositiveInt
    dropout: Chance

    @model_validator(mode="after")
    def divides(self) -> Self:
        if self.hidden % 2 or self.hidden % self.heads:
            raise ValueError("hidden must be even and a multiple of heads")
        return self


class Section(Settings):
    seeds: Seeds
    repeats: Repeats
    model: TsmSize
    relative_loss: bool
    pretraining: Training
    finetuning: Training

    def check(self, corpora: Corpora) -> None:
        check_names("saliency.repeats", self.repeats, corpora, "gaze")


def tsm_times(checkpoint: Path) -> Predictor:
    """Each share times its sentence's length, so that words of different sentences compare."""
    model, _ = load_tsm(checkpoint)

    def times(data: Dataset, split: str) -> list[np.ndarray]:
        saliency = token_saliency(model, Examples(data[split], data.vectors()))
        pairs = zip(data[split], saliency, strict=True)
        return [word_sums(row["words"], u) * len(row["words"]) for row, u in pairs]

    return cache(times)


def squared_error(model: TextSaliencyModel, batch: Batch, relative: bool) -> Tensor:
    """Each sentence's mean squared error between predicted and observed shares of its time.

    Shares shrink as sentences grow, so the plain error all but ignores long sentences.
    `relative` measures it in units of the even share 1/n.
    """
    times = batch.column("token_ms", np.float32)
    error = model(batch.words) - times / times.sum(dim=1, keepdim=True)
    length = batch.words.mask.sum(dim=1)
    return error.square().sum(dim=1) / length * (length.square() if relative else 1)


def saliency_task(
    model: TextSaliencyModel, corpora: list[tuple[Dataset, int]], relative: bool, training: Training
) -> Task:
    """Each corpus comes with the number of times that an epoch goes through it."""
    train, validation = [], []
    for data, repeats in corpora:
        data.require("train", "validation")
        vectors = data.vectors()
        train += [Examples(data["train"], vectors)] * repeats
        validation.append(Examples(data["validation"], vectors))

    def loss(batch: Batch) -> Tensor:
        return squared_error(model, batch, relative).sum() / training.batch_size

    def validate() -> dict[str, Any]:
        def errors(batch: Batch) -> list[float]:
            return squared_error(model, batch, relative).tolist()

        return {"score": -np.mean([np.mean(predict(model, part, errors)) for part in validation])}

    return Task(model, partial(one_pass, train, training), loss, validate)


@version(1)
def train_tsm(
    workspace: Workspace,
    corpora: list[tuple[Dataset, int]],
    start: Path | None,
    size: TsmSize,
    relative_loss: bool,
    training: Training,
    seed: int,
) -> dict[str, Any]:
    """One phase of training, from random weights or from the checkpoint `start`."""
    torch.manual_seed(seed)
    vectors = corpora[0][0].vectors()
    sizes = {"inputs": vectors.dimensions, **size.model_dump()}
    model = TextSaliencyModel(**sizes)
    if start:
        model.load_state_dict(read_tsm(start)[0])
    history = fit(saliency_task(model, corpora, relative_loss, training), training, seed, workspace)
    settings = {"tsm": sizes, "vectors": vectors.origin}
    save_checkpoint(workspace.checkpoint, "tsm", model.state_dict(), settings)
    return {"history": history}


@version(1)
def score_tsm(workspace: Workspace, start: Path, corpora: list[Dataset]) -> dict[str, Any]:
    """Apart from the training, so that a corpus can come or go without changing the TSM's key."""
    predictor = tsm_times(start)
    rows = [row for data in corpora for row in data["test"]]
    times = [sentence for data in corpora for sentence in predictor(data, "test")]
    return {"scores": saliency_scores(rows, times), "sentences": divergences(rows, times)}


def boosted_trees(corpora: list[tuple[Dataset, int]]) -> Callable[[Row], np.ndarray]:
    """From a word's features to its ms. Each corpus comes with its weight."""
    rows = [(row, weight) for data, weight in corpora for row in data["train"]]
    trees = fit_trees(
        np.vstack([word_features(row["words"]) for row, _ in rows]),
        np.concatenate([row["ms"] for row, _ in rows]),
        np.concatenate([[weight] * len(row["ms"]) for row, weight in rows]),
    )
    return lambda row: trees.predict(word_features(row["words"])).clip(min=1)


@version(1)
def score_baseline(
    workspace: Workspace,
    name: str,
    corpora: list[Dataset],
    training_data: list[tuple[Dataset, int]],
) -> dict[str, Any]:
    """One of BASELINES, scored as the TSM is."""
    rows = [row for data in corpora for row in data["test"]]
    if name == "noise_ceiling":
        return {"scores": noise_ceiling(rows)}
    if name == "trees":
        times = list(map(boosted_trees(training_data), rows))
    else:
        lengths = [np.array([len(word) for word in row["words"]]) for row in rows]
        times = lengths if name == "length" else [np.ones(len(words)) for words in lengths]
    return {"scores": saliency_scores(rows, times), "sentences": divergences(rows, times)}


def recorded_gaze(pipeline: Pipeline) -> list[tuple[Dataset, int]]:
    """The corpora to fine-tune on, each with its passes in an epoch."""
    repeats = pipeline.section(Section).repeats
    return [(pipeline.dataset("gaze", name), passes) for name, passes in repeats.items()]


def training_jobs(pipeline: Pipeline) -> list[Job]:
    settings, recorded = pipeline.section(Section), recorded_gaze(pipeline)

    def job(condition: str, seed: int, corpora: Any, training: Training, start: Job | None) -> Job:
        model = {"start": start, "size": settings.model, "relative_loss": settings.relative_loss}
        arguments = {"corpora": corpora, **model, "training": training, "seed": seed}
        labels = {"corpus": "_".join(settings.repeats), "condition": condition, "seed": seed}
        keep = condition == "hybrid" and seed == settings.seeds[0]
        return Job(train_tsm, arguments, labels, "saliency", keep=keep)

    jobs, simulated = [], [(pipeline.simulated_gaze(), 1)]
    for seed in settings.seeds:
        pretrained = job("no_finetuning", seed, simulated, settings.pretraining, None)
        hybrid = job("hybrid", seed, recorded, settings.finetuning, pretrained)
        from_scratch = job("no_pretraining", seed, recorded, settings.finetuning, None)
        jobs += [hybrid, pretrained, from_scratch]
    return jobs


def study_tsm(pipeline: Pipeline) -> Job:
    """The one that task models start from: the first seed's, so a new seed changes none."""
    return training_jobs(pipeline)[0]


def tested(pipeline: Pipeline) -> dict[str, Dataset]:
    """The gaze corpora that have a test set."""
    return {name: d for name, d in pipeline.datasets("gaze").items() if d.manifest["rows"]["test"]}


def baseline_job(pipeline: Pipeline, name: str, corpus: str, corpora: list[Dataset]) -> Job:
    training_data = recorded_gaze(pipeline) if name == "trees" else []
    arguments = {"name": name, "corpora": corpora, "training_data": training_data}
    return Job(score_baseline, arguments, {"corpus": corpus, "condition": name}, "saliency", "test")


def experiment(pipeline: Pipeline) -> Experiment:
    """The corpora of the fine-tuning are also scored together, which is no further test set."""
    alone, recorded = tested(pipeline), [data for data, _ in recorded_gaze(pipeline)]
    groups = {name: [data] for name, data in alone.items()}
    groups["_".join(data.name for data in recorded)] = recorded
    scored = [
        baseline_job(pipeline, name, *group) for name in BASELINES for group in groups.items()
    ]
    for job, (corpus, group) in product(training_jobs(pipeline), groups.items()):
        arguments, labels = {"start": job, "corpora": group}, job.labels | {"corpus": corpus}
        scored.append(Job(score_tsm, arguments, labels, "saliency", "test"))
    compared = [job for job in scored if job.labels["corpus"] in alone]
    compared = [job for job in compared if job.labels["condition"] != "noise_ceiling"]
    others, unit = [job for job in scored if job not in compared], "JSD saved, millibits"
    return Experiment("tsm", compared, closeness, {"closeness": unit}, PAIRS, others)


def jobs(pipeline: Pipeline) -> list[Job]:
    scoring = experiment(pipeline)
    return [*scoring.jobs, *scoring.others, *training_jobs(pipeline)]
