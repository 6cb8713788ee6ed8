"""The text saliency model (TSM), trained on simulated and then on recorded reading times."""

from functools import cache, partial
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
from gazenlp.settings import Settings
from gazenlp.weights.checkpoint import save_checkpoint
from gazenlp.weights.networks import load_tsm, read_tsm
from lib.data.datasets import Dataset
from lib.data.settings import Corpora
from lib.metrics.comparisons import Experiment
from lib.metrics.saliency import closeness, divergences, saliency_scores
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.tasks.baselines import Predictor
from lib.training.jobs import Job
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Dropout, Repeats, Seeds, Training

PAIRS = [("hybrid", other) for other in ("no_pretraining", "no_finetuning", "length", "trees")]
EXPERIMENT = Experiment("tsm", closeness, {"closeness": "JSD saved, millibits"}, "length", PAIRS)


class TsmSize(Settings):
    hidden: PositiveInt
    layers: PositiveInt
    heads: PositiveInt
    dropout: Dropout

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


def recorded_gaze(pipeline: Pipeline) -> list[tuple[Dataset, int]]:
    """The corpora to fine-tune on, each with its passes in an epoch."""
    repeats = pipeline.section("saliency").repeats
    return [(pipeline.dataset("gaze", name), passes) for name, passes in repeats.items()]


def training_jobs(pipeline: Pipeline) -> list[Job]:
    settings, recorded = pipeline.section("saliency"), recorded_gaze(pipeline)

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
        jobs += [
            hybrid,
            pretrained,
            job("no_pretraining", seed, recorded, settings.finetuning, None),
        ]
    return jobs


def study_tsm(pipeline: Pipeline) -> Job:
    """The one that task models start from: the first seed's, so a new seed changes none."""
    return training_jobs(pipeline)[0]


def scored_groups(pipeline: Pipeline) -> dict[str, list[Dataset]]:
    """Each corpus that has a test set, and those of the fine-tuning together."""
    groups = {name: [data] for name, data in pipeline.datasets("gaze").items() if data["test"]}
    recorded = [data for data, _ in recorded_gaze(pipeline)]
    return groups | {"_".join(data.name for data in recorded): recorded}


def scoring_jobs(pipeline: Pipeline) -> list[Job]:
    groups = scored_groups(pipeline)
    return [
        Job(
            score_tsm,
            {"start": job, "corpora": group},
            job.labels | {"corpus": name},
            "saliency",
            "test",
        )
        for job in training_jobs(pipeline)
        for name, group in groups.items()
    ]


def jobs(pipeline: Pipeline) -> list[Job]:
    return scoring_jobs(pipeline) + training_jobs(pipeline)
