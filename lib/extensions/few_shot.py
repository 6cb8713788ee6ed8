"""A pretrained encoder with few compression pairs, where later papers report gains from gaze."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt

from gazenlp.files import version
from gazenlp.predict.batches import Examples
from gazenlp.predict.rules import guided
from gazenlp.settings import Settings
from gazenlp.text.hub import load_pretrained
from gazenlp.weights.networks import build_guide
from gazenlp.weights.pretrained import EncoderTagger
from lib.data.datasets import Dataset
from lib.data.settings import Corpora
from lib.experiment import Experiment
from lib.metrics.compression import label_scores, micro_f1
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.tasks import guidance as sood
from lib.tasks import joint
from lib.tasks.tagging import counted, tag, tagging_loss
from lib.training.jobs import Job, seeded
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Seeds, Training

CONDITIONS = {
    "no_gaze": sood.CONDITIONS["no_fixation"],
    "gaze": sood.CONDITIONS["frozen"],
    **{name: sood.CONDITIONS[name] for name in ("length", "shuffled", "oracle")},
}
PAIRS = [*(("gaze", other) for other in ("no_gaze", "length", "shuffled")), ("oracle", "no_gaze")]


class Budget(Settings):
    encoder: str  # a name on the hub, or a folder
    pairs: PositiveInt  # to train on, and half as many to validate on
    head_learning_rate: PositiveFloat
    training: Training


class Section(Budget):
    corpus: str
    seeds: Seeds

    def check(self, corpora: Corpora) -> None:
        check_names("few_shot.corpus", [self.corpus], corpora, "compression")


@version(1)
def train_few_shot(
    workspace: Workspace,
    data: Dataset,
    budget: Budget,
    guidance: sood.Guidance,
    start: Path | None,  # of its TSM
    seed: int,
) -> dict[str, Any]:
    """The seed draws the pairs too, and the same for every condition."""
    data.require("train", "validation", "test")
    vectors, random = data.vectors(), np.random.default_rng(seed)
    tokenizer, encoder = load_pretrained(budget.encoder, "AutoModel")
    torch.manual_seed(seed)
    settings = guidance.settings(vectors, seed)
    model = EncoderTagger(encoder, tokenizer, build_guide(settings, start))
    model.to(workspace.device)

    def examples(split: str, count: int | None = None) -> Examples:
        rows = data[split]
        numbers = random.permutation(len(rows))[:count] if count else range(len(rows))
        chosen = [rows[number] for number in numbers]
        return guided(chosen, vectors, model.guide, settings, guidance.condition.rule)

    def labels(part: Examples) -> list[list[int]]:
        return tag(model, part, lambda batch: model(batch.words))

    train, validation = examples("train", budget.pairs), examples("validation", budget.pairs // 2)
    task = Task(
        model,
        plan=partial(one_pass, [train], budget.training),
        loss=lambda batch: tagging_loss(model(batch.words), batch, "keep"),
        validate=lambda: {"score": micro_f1(validation.rows, labels(validation))},
        own_rate=(model.head, budget.head_learning_rate),
    )
    history, test = fit(task, budget.training, seed, workspace), examples("test")
    return {"history": history, **counted(test.rows, labels(test))}


def jobs(pipeline: Pipeline) -> list[Job]:
    settings, found = pipeline.section(Section), []
    budget = Budget(**{name: getattr(settings, name) for name in Budget.model_fields})
    shared = {"data": pipeline.dataset("compression", settings.corpus), "budget": budget}
    for name, condition in CONDITIONS.items():
        guidance = joint.guidance_of(pipeline, condition, settings.training, mean_one=True)
        labels = {"corpus": settings.corpus, "condition": name}
        found += seeded(Job(train_few_shot, shared | guidance, labels, "few_shot"), settings.seeds)
    return found


def experiment(pipeline: Pipeline) -> Experiment:
    return Experiment("few_shot", jobs(pipeline), label_scores, {"f1": "F1"}, PAIRS)
