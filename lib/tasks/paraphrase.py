"""Training the paraphraser jointly with the TSM."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.datasets import Dataset, Row, Vectors
from ..models.paraphraser import END, UNKNOWN, Paraphraser
from ..training.batches import Batch, Examples, Step, pad, predict
from ..training.checkpoint import load_checkpoint, save_checkpoint
from ..training.loop import Task, Workspace, fit
from .guidance import build_guide, count_parameters, guide_settings, guided, trace

if TYPE_CHECKING:
    from ..params import Guidance, ParaphraserSize, Training


class Vocabulary:
    """The words that the decoder can write, commonest first. Case is ignored in looking one up."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self._number = {word.lower(): n for n, word in enumerate(words) if n > UNKNOWN}

    def numbers(self, tokens: Iterable[str]) -> list[int]:
        return [self._number.get(token.lower(), UNKNOWN) for token in tokens]

    @classmethod
    def count(cls, rows: Iterable[Row], size: int, vectors: Vectors) -> Vocabulary:
        """The commonest target words with a vector, each spelt as it mostly is in mid-sentence."""
        targets = [row["target"] for row in rows]
        counts = Counter(token.lower() for target in targets for token in target)
        inside = Counter(token for target in targets for token in target[1:])
        spelling = {token.lower(): token for token, _ in reversed(inside.most_common())}
        words = [spelling.get(word, word) for word, _ in counts.most_common()]
        known = list(compress(words, vectors[words].any(axis=1)))
        return cls(["</s>", "<unk>", *known[: size - 2]])


def load_paraphraser(path: Path) -> tuple[Paraphraser, dict[str, Any]]:
    weights, settings = load_checkpoint(path, "paraphraser")
    model = Paraphraser(**settings["model"], guide=build_guide(settings))
    model.load_state_dict(weights)
    return model.eval(), settings


def paraphrase_task(
    model: Paraphraser,
    vocabulary: Vocabulary,
    train: Examples,
    validation: Examples,
    training: Training,
    tsm_rate: float,
) -> Task:
    target_lengths = np.array([len(row["target"]) + 1 for row in train.rows])
    mean_length = float(target_lengths.mean())
    device = model.start.device
    word_vectors = torch.from_numpy(train.vectors[vocabulary.words]).to(device)

    def cross_entropy(batch: Batch) -> Tensor:
        """Of each target, over the mean length: so a word weighs the same in every batch."""
        targets = [row["target"] for row in batch.rows]
        vectors = pad([train.vectors[target] for target in targets], device, np.float32)
        ids = pad([[*vocabulary.numbers(target), END] for target in targets], device, np.int64, -1)
        logits = model(batch.words, vectors, word_vectors).flatten(0, 1)
        losses = nn.functional.cross_entropy(
            logits, ids.flatten(), ignore_index=-1, reduction="none"
        )
        return losses.view_as(ids).sum(dim=1) / mean_length

    def plan(random: np.random.Generator) -> list[Step]:
        limits = training.batch_size, training.batch_tokens
        return train.shuffled_steps(*limits, random, ties=target_lengths)

    def validate() -> dict[str, Any]:
        losses = predict(model, validation, lambda batch: cross_entropy(batch).tolist())
        return {"score": -np.mean(losses), **trace(model.guide, validation)}

    own_rate = (model.guide, tsm_rate) if model.guide else None
    return Task(model, plan, lambda batch: cross_entropy(batch).mean(), validate, own_rate)


def train_paraphraser(
    workspace: Workspace,
    data: Dataset,
    size: ParaphraserSize,
    guidance: Guidance,
    training: Training,
    seed: int,
) -> dict[str, Any]:
    data.require("train", "validation", "test")
    torch.manual_seed(seed)
    vectors = data.vectors()
    vocabulary = Vocabulary.count(data["train"], size.vocabulary, vectors)
    settings = guide_settings(guidance, vectors, seed)
    settings["vocabulary"] = vocabulary.words
    found = {"inputs": vectors.dimensions, "vocabulary": len(vocabulary.words)}
    settings["model"] = size.model_dump() | found
    model = Paraphraser(**settings["model"], guide=build_guide(settings, guidance.tsm_start))
    model.to(workspace.device)
    train, validation = (
        guided(data[split], vectors, model.guide, settings) for split in ("train", "validation")
    )
    rate = guidance.tsm_learning_rate
    task = paraphrase_task(model, vocabulary, train, validation, training, rate)
    history = fit(task, training, seed, workspace)
    save_checkpoint(workspace.checkpoint, "paraphraser", model.state_dict(), settings)
    return {"history": history, **count_parameters(model, vectors)}
