"""Making the reading-time model: its data, its training, its scores, and the file that ships."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from gazenlp.corpora.settings import SPLITS, Origin
from gazenlp.files import version
from gazenlp.models import layers
from gazenlp.predict.batches import Batch, Examples
from gazenlp.predict.ensemble import (
    LAYOUT,
    MEASURES,
    REACH,
    VECTOR_SCALE,
    Ensemble,
    Seen,
    networks,
    shapes,
)
from gazenlp.predict.trees import fit_trees, tree_arrays
from gazenlp.predict.word_measures import ceiling, corpus_measures, measured_sentences
from gazenlp.settings import Settings
from gazenlp.text.features import surprisal_features, text_features, vector_key
from gazenlp.text.surprisal import surprisals
from gazenlp.text.vectors import LookUp, Row, Vectors
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint
from lib.data.datasets import Dataset, write_dataset
from lib.data.settings import Corpora
from lib.metrics.saliency import saliency_scores
from lib.params import check_names
from lib.pipeline import Pipeline
from lib.tasks import saliency
from lib.training.jobs import Job
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Chance, Repeats, Seeds, Training

if TYPE_CHECKING:
    from lib.preparation import Preparation

KIND = "reading-time ensemble"  # of its checkpoints
TYPICAL = (180, 140, 120, 0.65, 1)  # of each measure, which is its unit in the loss
IMPORTANCE = (1, 0.25, 0.25, 0.25, 0.25)
VECTOR_DROPOUT = 0.2  # new text has words without a vector


class ReadingTimeSize(Settings):
    hidden: PositiveInt
    dropout: Chance


class Section(Settings):
    seeds: Seeds
    lexicon: PositiveInt
    repeats: Repeats
    fixations: dict[str, Origin] = {}
    language_model: str | None = None
    model: ReadingTimeSize
    training: Training

    def check(self, corpora: Corpora) -> None:
        check_names("reading_time.repeats", self.repeats, corpora, "gaze")
        check_names("reading_time.fixations", self.fixations, corpora, "gaze", needed=False)


class Networks(nn.Module):
    """Two for each seed, trained side by side. One never sees word vectors, which suit new text
    less well than they do the training corpora."""

    def __init__(
        self, inputs: int, vectors: slice, size: ReadingTimeSize, seeds: Sequence[int]
    ) -> None:
        super().__init__()
        self.dropout, self.vectors = layers.Dropout(size.dropout), vectors
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        self.weights = nn.ParameterDict()
        for name, shape in shapes(inputs, size.hidden).items():
            drawn = torch.cat([torch.rand(2, *shape, generator=g) * 2 - 1 for g in generators])
            if name in ("word", "direct"):
                drawn[1::2, vectors] = 0  # and `forward` lets no gradient reach them
            gain = 1 if name in ("word", "brief", "context") else 0.1
            self.weights[name] = nn.Parameter(drawn * gain / shape[0] ** 0.5)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """From (batch, length, inputs) to (networks, batch, length, measures)."""
        real = nn.functional.pad(mask, (0, REACH))
        rows = nn.functional.pad(inputs, (0, 0, 0, REACH)).flatten(0, 1)
        if self.training:
            rows = rows.repeat(len(self.weights["word"]), 1, 1)
            kept = torch.rand_like(rows[..., :1]) > VECTOR_DROPOUT
            kept[1::2] = False
            rows[..., self.vectors] *= kept
        with torch.autocast(inputs.device.type, enabled=False):  # too small to gain from it
            values = networks(torch, dict(self.weights), rows, real.flatten(), self.dropout)
        return values.unflatten(1, real.shape)[:, :, :-REACH]


@version(2)
def train_reading_time(
    workspace: Workspace,
    corpora: list[tuple[Dataset, int, int]],
    surprisal: list[Path],
    size: ReadingTimeSize,
    training: Training,
    seeds: list[int],
) -> dict[str, Any]:
    """Each corpus comes with its passes in an epoch and its weight for the trees.

    The networks are told the corpus, so that they learn its habits apart from the rest.
    """
    train, validation, for_trees = [], [], []
    for number, (data, repeats, weight) in enumerate(corpora):
        data.require("train", "validation")
        nats, vectors = surprisal[number] if surprisal else None, data.vectors()
        train += [Examples(described(data, "train", nats), vectors, str(number))] * repeats
        validation.append(Examples(described(data, "validation", nats), vectors, str(number)))
        for_trees += [
            (row["features"], row["targets"], [weight] * len(row["tokens"]))
            for row in train[-1].rows
        ]
    features, targets, weights = map(np.concatenate, zip(*for_trees, strict=True))
    columns = slice(features.shape[1], features.shape[1] + vectors.dimensions)
    model = Networks(columns.stop + len(corpora), columns, size, seeds)
    one_hot = torch.eye(len(corpora), device=workspace.device)
    typical, importance = torch.tensor([TYPICAL, IMPORTANCE], device=workspace.device)

    def loss(batch: Batch) -> Tensor:
        """Poisson's, whose best guess is the readers' mean and not their median."""
        words = batch.words
        corpus = one_hot[int(batch.task)].expand(*words.mask.shape, -1)
        inputs = batch.column("features", np.float32), words.vectors * VECTOR_SCALE, corpus
        guess = model(torch.cat(inputs, dim=-1), words.mask) / typical
        guess = guess if model.training else guess.mean(dim=0)
        target = batch.column("targets", np.float32, np.nan) / typical
        return ((guess - target.nan_to_num() * guess.log()) * target.isfinite() * importance).sum()

    @torch.no_grad()
    def validate() -> dict[str, Any]:
        model.eval()
        means = [
            sum(loss(step.load(workspace.device)).item() for step in part.steps(256, 4096))
            / part.lengths.sum()
            for part in validation
        ]
        return {"score": -np.mean(means)}

    plan = partial(one_pass, train, training)
    task = Task(model, plan, lambda batch: loss(batch) / training.batch_tokens, validate)
    history = fit(task, training, seeds[0], workspace)
    tensors = {f"networks.{name}": value.half() for name, value in model.weights.items()}
    for measure, target in zip(MEASURES, targets.T, strict=True):
        if (known := np.isfinite(target)).any():
            trees = tree_arrays(fit_trees(features[known], target[known], weights[known]))
            tensors |= {f"trees.{measure}.{n}": torch.from_numpy(part) for n, part in trees.items()}
    save_checkpoint(workspace.checkpoint, KIND, tensors, {"corpora": len(corpora)})
    return {"history": history}


@version(1)
def word_surprisal(workspace: Workspace, data: Dataset, language_model: str) -> dict[str, Any]:
    """A run of its own, since it is slow and its last digits differ between machines."""
    sentences = {split: [row["words"] for row in data[split]] for split in SPLITS if data[split]}
    score = partial(surprisals, device=str(workspace.device), as_typed=True)
    nats = {name: torch.from_numpy(score(own, language_model)) for name, own in sentences.items()}
    save_checkpoint(workspace.checkpoint, "surprisal", nats, {})
    return {}


def described(data: Dataset, split: str, surprisal: Path | None) -> list[Row]:
    """The rows with their `features`, and `targets` that are NaN for a measure not recorded."""
    rows = list(data[split])
    lengths = np.array([len(row["words"]) for row in rows])
    features = text_features([row["words"] for row in rows])
    if surprisal:
        nats = load_checkpoint(surprisal, "surprisal")[0][split].numpy()
        features = np.hstack([features, surprisal_features(nats, lengths)])
    for row, own in zip(rows, np.split(features, lengths.cumsum()[:-1]), strict=True):
        row["features"], row["targets"] = own, np.full((len(own), len(MEASURES)), np.nan)
        for measure, recorded in row["measures"].items():
            row["targets"][:, MEASURES.index(measure)] = recorded["ms"]
    return rows


@version(1)
def score_reading_time(
    workspace: Workspace, start: Path, data: Dataset, splits: list[str], surprisal: list[Path]
) -> dict[str, Any]:
    """Spearman's ρ with the readers' mean for each measure, of the model and of its rivals."""
    tensors, settings = load_checkpoint(start, KIND)
    model = Ensemble({name: value.numpy() for name, value in tensors.items()}, settings["corpora"])
    nats = surprisal[0] if surprisal else None
    rows = [row for split in splits for row in described(data, split, nats)]
    features, targets = (np.vstack([row[key] for row in rows]) for key in ("features", "targets"))
    vectors = data.vectors()[(token for row in rows for token in row["tokens"])]
    seen = Seen(features, vectors, np.array([len(row["words"]) for row in rows]))
    whole, alone = model(seen, list(model.trees)), model.by_networks(seen)
    length = [len(word) for row in rows for word in row["words"]]
    scores: dict[str, float] = {}
    result = {}
    for measure, target in zip(MEASURES, targets.T, strict=True):
        if measure in model.trees and np.isfinite(target).any():
            trees = model.trees[measure](features)
            rivals = pd.DataFrame({"length": length, "trees": trees, "networks": alone[measure]})
            rho = rivals.assign(model=whole[measure]).corrwith(pd.Series(target), method="spearman")
            if splits == ["test"]:
                recorded = [row["measures"][measure] for row in rows if measure in row["measures"]]
                rho["ceiling"] = ceiling(recorded)
            scores |= {f"{measure} {name}": value for name, value in rho.dropna().items()}
    if splits == ["test"]:  # all the metrics of the TSM, to stand beside it
        times = np.split(whole["ms"], seen.lengths.cumsum()[:-1])
        result["as_tsm"] = saliency_scores([row | row["measures"]["ms"] for row in rows], times)
    return {"scores": scores, **result}


def common_vectors(look_up: LookUp, size: int) -> Vectors:
    """The lexicon that ships: vectors of the commonest English words."""
    from wordfreq import top_n_list

    return look_up(top_n_list("en", size))


def prepare(preparation: Preparation, name: str, lexicon: Vectors) -> Dataset:
    """A gaze corpus in the study's splits, with every measure that its files give."""
    pipeline, library = preparation.pipeline, preparation.library()
    data, fixations = pipeline.dataset("gaze", name), pipeline.section(Section).fixations
    table = corpus_measures(
        name, pipeline.params.corpora.gaze[name].origins, fixations.get(name), library
    )
    known = {
        (row["document"], *row["words"]): (split, row) for split in SPLITS for row in data[split]
    }
    rows = []
    for row in measured_sentences(table):
        split, tagged = known.get((row["document"], *row["words"]), ("", {}))
        own = {"tokens": list(map(vector_key, row["words"])), "words": row["words"]}
        if split == "test":
            rows.append((split, own | {"measures": row["measures"], "tags": tagged["tags"]}))
        elif split:  # training needs no single reader
            means = {measure: {"ms": each["ms"]} for measure, each in row["measures"].items()}
            rows.append((split, own | {"measures": means}))
    vectors = {"wide": lambda words: Vectors(words, lexicon[words], lexicon.origin)}
    sources = data.manifest["sources"] | library.checksums
    about = {"sources": sources, "simulated": data.manifest["simulated"]}
    return write_dataset(pipeline.data("reading_time", name), rows, vectors, about)


def prepare_all(preparation: Preparation) -> None:
    size = preparation.pipeline.section(Section).lexicon
    lexicon = common_vectors(preparation.vectors["narrow"], size)
    for name, data in preparation.pipeline.datasets("gaze").items():
        if data.is_prepared:
            prepare(preparation, name, lexicon)


def prepared(pipeline: Pipeline, name: str) -> Dataset:
    settings, corpus = pipeline.section(Section), pipeline.params.corpora.gaze[name]
    recipe = corpus.recipe, settings.fixations.get(name), settings.lexicon
    return pipeline.prepared(f"reading_time/{name}", "reading_time", recipe, corpus.optional)


def _surprisal_jobs(pipeline: Pipeline, names: Sequence[str], condition: str) -> list[Job]:
    model, found = pipeline.section(Section).language_model, []
    for name in names if condition == "surprisal" else []:
        arguments = {"data": prepared(pipeline, name), "language_model": model}
        labels = {"corpus": name, "condition": "language_model"}
        found.append(Job(word_surprisal, arguments, labels, "reading_time"))
    return found


def _training_job(pipeline: Pipeline, names: Sequence[str], condition: str) -> Job:
    settings, tsm = pipeline.section(Section), pipeline.optional(saliency.Section)
    weights = settings.repeats | (tsm.repeats if tsm else {})  # so the trees are the baseline
    arguments = {
        "corpora": [(prepared(pipeline, n), settings.repeats[n], weights[n]) for n in names],
        "surprisal": _surprisal_jobs(pipeline, names, condition),
        "size": settings.model,
        "training": settings.training,
        "seeds": settings.seeds,
    }
    labels = {"corpus": "_".join(names), "condition": condition}
    return Job(train_reading_time, arguments, labels, "reading_time")


def final_jobs(pipeline: Pipeline) -> dict[str, Job]:
    """The ensembles that ship: `plain`, and `surprisal` if a language model is named."""
    settings = pipeline.section(Section)
    conditions = ["plain", "surprisal"] if settings.language_model else ["plain"]
    return {name: _training_job(pipeline, list(settings.repeats), name) for name in conditions}


def scoring_jobs(pipeline: Pipeline) -> list[Job]:
    """Their `step` is `left_out`, `validation` or `test`."""

    def job(start: Job, name: str, step: str, splits: list[str]) -> Job:
        nats = _surprisal_jobs(pipeline, [name], start.labels["condition"])
        data, labels = prepared(pipeline, name), start.labels | {"corpus": name}
        arguments = {"start": start, "data": data, "splits": splits, "surprisal": nats}
        return Job(score_reading_time, arguments, labels, "reading_time", step)

    trained, found = list(pipeline.section(Section).repeats), []
    for name in trained:
        if others := [other for other in trained if other != name]:
            start = _training_job(pipeline, others, "plain")
            found.append(job(start, name, "left_out", ["train", "validation"]))
    for start in final_jobs(pipeline).values():
        found += [job(start, name, "validation", ["validation"]) for name in trained]
        found += [job(start, name, "test", ["test"]) for name in saliency.tested(pipeline)]
    return found


def jobs(pipeline: Pipeline) -> list[Job]:
    """Those that score, and those that they start from."""
    scoring = scoring_jobs(pipeline)
    parents = {parent.name: parent for job in scoring for parent in job.parents}
    return [*scoring, *parents.values()]


def save_model(pipeline: Pipeline, lexicon: Vectors, path: Path) -> None:
    """The lexicon and the final ensembles as one file. One whose checkpoint is missing trains."""
    final = final_jobs(pipeline)
    tensors = {"lexicon": torch.from_numpy(lexicon[lexicon.words]).half()}
    for name, checkpoint in zip(final, pipeline.store.checkpoints(final.values()), strict=True):
        own, settings = load_checkpoint(checkpoint, KIND)
        tensors |= {f"{name}.{key}": value for key, value in own.items()}
    settings |= {"layout": LAYOUT, "ensembles": list(final), "words": lexicon.words}
    save_checkpoint(path, "reading-time model", tensors, settings)
