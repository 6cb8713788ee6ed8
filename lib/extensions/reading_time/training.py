"""Training an ensemble: small networks in the study's training loop, and then boosted trees."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from gazenlp.files import version
from gazenlp.models import layers
from gazenlp.predict.batches import Batch, Examples
from gazenlp.predict.ensemble import MEASURES, REACH, VECTOR_SCALE, networks, shapes
from gazenlp.predict.trees import fit_trees, tree_arrays
from gazenlp.settings import Settings
from gazenlp.text.vectors import Row
from gazenlp.weights.checkpoint import save_checkpoint
from lib.data.datasets import Dataset
from lib.extensions.reading_time.data import rows_with_features
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Probability, Training

KIND = "reading-time ensemble"  # of its checkpoints
VECTOR_DROPOUT = 0.2  # new text has words without a vector

VALIDATION_BATCH_SIZE = 256
VALIDATION_BATCH_TOKENS = 4096

# The loss divides each measure by a typical value, and then weighs it.
TYPICAL_VALUES = {"ms": 180, "first_pass": 140, "ffd": 120, "p_fix": 0.65, "n_fix": 1}
LOSS_WEIGHTS = {"ms": 1, "first_pass": 0.25, "ffd": 0.25, "p_fix": 0.25, "n_fix": 0.25}

# gazenlp/predict/ensemble.py names the networks' weights, in `shapes`.
WEIGHTS_ON_INPUTS = "word", "direct"
HIDDEN_WEIGHTS = "word", "brief", "context"  # the others start ten times smaller
WITHOUT_VECTORS = slice(1, None, 2)  # the second network of each pair


class ReadingTimeSize(Settings):
    hidden: PositiveInt
    dropout: Probability


class Networks(nn.Module):
    """Two networks for each seed, whose weights are stacked so that all train side by side.

    The second of each pair never sees word vectors, because those suit new text less well than
    they suit the training corpora.

    Args:
        inputs: The number of inputs for each word.
        vectors: The inputs that hold the word's vector.
        size: The size of each network.
        seeds: The seeds of the first weights.
    """

    def __init__(
        self, inputs: int, vectors: slice, size: ReadingTimeSize, seeds: Sequence[int]
    ) -> None:
        super().__init__()
        self.vectors = vectors
        self.dropout = layers.Dropout(size.dropout)
        self.weights = nn.ParameterDict()
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        for name, shape in shapes(inputs, size.hidden).items():
            pairs = [torch.rand(2, *shape, generator=generator) for generator in generators]
            weight = torch.cat(pairs) * 2 - 1  # uniform between -1 and 1
            if name in WEIGHTS_ON_INPUTS:
                weight[WITHOUT_VECTORS, vectors] = 0  # and `forward` lets no gradient reach these
            gain = 1 if name in HIDDEN_WEIGHTS else 0.1
            fan_in = shape[0]
            self.weights[name] = nn.Parameter(weight * gain / fan_in**0.5)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Map inputs (batch, length, inputs) to predictions (networks, batch, length, measures)."""
        # `networks` takes one long row of words, with REACH rows of padding after each sentence.
        is_word = nn.functional.pad(mask, (0, REACH))
        rows = nn.functional.pad(inputs, (0, 0, 0, REACH)).flatten(0, 1)
        if self.training:
            rows = self._drop_vectors(rows)
        # These networks are too small for mixed precision to make them faster.
        with torch.autocast(inputs.device.type, enabled=False):
            predictions = networks(torch, dict(self.weights), rows, is_word.flatten(), self.dropout)
        return predictions.unflatten(1, is_word.shape)[:, :, :-REACH]

    def _drop_vectors(self, rows: Tensor) -> Tensor:
        """Copy the rows for each network, and zero the word vectors that it is not to see."""
        network_count = len(self.weights["word"])
        rows = rows.repeat(network_count, 1, 1)
        keeps_vector = torch.rand_like(rows[..., :1]) > VECTOR_DROPOUT
        keeps_vector[WITHOUT_VECTORS] = False
        rows[..., self.vectors] *= keeps_vector
        return rows


def poisson_loss(model: Networks, batch: Batch, corpus_count: int) -> Tensor:
    """Return the Poisson loss, summed over a batch's words and measures.

    The prediction that minimises this loss is the readers' mean, and not their median.
    """
    words = batch.words
    device = words.mask.device
    # The networks are told the corpus, so that they learn its readers' habits apart from the rest.
    corpus_number = int(batch.task)  # `train_reading_time` names each corpus's task by its number
    one_hot = torch.eye(corpus_count, device=device)[corpus_number]
    corpus = one_hot.expand(*words.mask.shape, -1)
    features = batch.column("features", np.float32)
    inputs = torch.cat([features, words.vectors * VECTOR_SCALE, corpus], dim=-1)

    units = torch.tensor([TYPICAL_VALUES[measure] for measure in MEASURES], device=device)
    weights = torch.tensor([LOSS_WEIGHTS[measure] for measure in MEASURES], device=device)
    prediction = model(inputs, words.mask) / units
    if not model.training:  # each network learns alone, but their mean is what is validated
        prediction = prediction.mean(dim=0)
    target = batch.column("targets", np.float32, np.nan) / units
    losses = prediction - target.nan_to_num() * prediction.log()
    return (losses * target.isfinite() * weights).sum()


def networks_task(
    model: Networks,
    train: list[Examples],
    validation: list[Examples],
    training: Training,
    device: torch.device,
) -> Task:
    """Return the networks' task for the training loop. `validation` has a part for each corpus."""
    corpus_count = len(validation)

    def loss(batch: Batch) -> Tensor:
        return poisson_loss(model, batch, corpus_count) / training.batch_tokens

    @torch.no_grad()
    def validate() -> dict[str, Any]:
        model.eval()
        losses_per_word = []
        for corpus in validation:
            steps = corpus.steps(VALIDATION_BATCH_SIZE, VALIDATION_BATCH_TOKENS)
            batches = (step.load(device) for step in steps)
            total = sum(poisson_loss(model, batch, corpus_count).item() for batch in batches)
            losses_per_word.append(total / corpus.lengths.sum())
        return {"score": -np.mean(losses_per_word)}

    return Task(model, partial(one_pass, train, training), loss, validate)


def fit_all_trees(rows: list[Row], row_weights: list[int]) -> dict[str, Tensor]:
    """Fit boosted trees for each measure that some row records, and return them as tensors."""
    features = np.concatenate([row["features"] for row in rows])
    targets = np.concatenate([row["targets"] for row in rows])
    weights = np.repeat(row_weights, [len(row["tokens"]) for row in rows])
    tensors = {}
    for measure, target in zip(MEASURES, targets.T, strict=True):
        is_recorded = np.isfinite(target)
        if is_recorded.any():
            trees = fit_trees(features[is_recorded], target[is_recorded], weights[is_recorded])
            for name, array in tree_arrays(trees).items():
                tensors[f"trees.{measure}.{name}"] = torch.from_numpy(array)
    return tensors


@version(2)
def train_reading_time(
    workspace: Workspace,
    corpora: list[tuple[Dataset, int, int]],
    surprisal: list[Path],
    size: ReadingTimeSize,
    training: Training,
    seeds: list[int],
) -> dict[str, Any]:
    """Train one ensemble, save it as the run's checkpoint, and return the networks' history.

    Args:
        workspace: Where the run computes and keeps its files.
        corpora: Each corpus, with its passes in an epoch and its weight for the trees.
        surprisal: Each corpus's checkpoint of `word_surprisal`, or none to train without it.
        size: The size of each network.
        training: The settings of the training loop.
        seeds: Each seed gives the ensemble two networks. The first also orders the batches.
    """
    train, validation = [], []
    tree_rows: list[Row] = []
    tree_weights: list[int] = []
    for number, (data, passes, tree_weight) in enumerate(corpora):
        data.require("train", "validation")
        vectors = data.vectors()
        corpus_surprisal = surprisal[number] if surprisal else None
        train_rows = rows_with_features(data, "train", corpus_surprisal)
        validation_rows = rows_with_features(data, "validation", corpus_surprisal)
        train += [Examples(train_rows, vectors, str(number))] * passes
        validation.append(Examples(validation_rows, vectors, str(number)))
        tree_rows += train_rows
        tree_weights += [tree_weight] * len(train_rows)

    # A word's inputs are its features, its vector and its corpus, in that order.
    feature_count = tree_rows[0]["features"].shape[1]
    vector_columns = slice(feature_count, feature_count + vectors.dimensions)
    model = Networks(vector_columns.stop + len(corpora), vector_columns, size, seeds)
    task = networks_task(model, train, validation, training, workspace.device)
    history = fit(task, training, seeds[0], workspace)

    tensors = {f"networks.{name}": weight.half() for name, weight in model.weights.items()}
    tensors |= fit_all_trees(tree_rows, tree_weights)
    save_checkpoint(workspace.checkpoint, KIND, tensors, {"corpora": len(corpora)})
    return {"history": history}
