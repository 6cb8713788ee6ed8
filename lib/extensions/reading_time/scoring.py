"""Scoring an ensemble against the readers' means, beside its two parts and word length."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.files import version
from gazenlp.predict.ensemble import MEASURES, Ensemble, ModelInputs
from gazenlp.predict.word_measures import ceiling
from gazenlp.text.vectors import Row
from gazenlp.weights.checkpoint import load_checkpoint
from lib.data.datasets import Dataset
from lib.extensions.reading_time.data import rows_with_features
from lib.extensions.reading_time.training import KIND
from lib.metrics.saliency import saliency_scores
from lib.training.loop import Workspace


@version(1)
def score_reading_time(
    workspace: Workspace, start: Path, data: Dataset, splits: list[str], surprisal: list[Path]
) -> dict[str, Any]:
    """Score the ensemble in the checkpoint `start` on some splits of a corpus.

    `surprisal` holds the corpus's checkpoint of `word_surprisal`, or is empty if none is needed.
    Returns:
        Under `scores`, Spearman's ρ with the readers' mean for each measure and predictor, with
        names such as "ms trees". The test split also has each measure's noise ceiling there, and
        under `as_tsm` the metrics that the TSM is scored by.
    """
    model = _load_ensemble(start)
    corpus_surprisal = surprisal[0] if surprisal else None
    rows = [row for split in splits for row in rows_with_features(data, split, corpus_surprisal)]
    inputs = _model_inputs(rows, data)
    by_ensemble = model(inputs, list(model.trees))
    by_networks = model.by_networks(inputs)
    word_lengths = [len(word) for row in rows for word in row["words"]]
    targets = pd.DataFrame(np.vstack([row["targets"] for row in rows]), columns=list(MEASURES))
    is_test = splits == ["test"]

    scores: dict[str, float] = {}
    for measure, trees in model.trees.items():
        if targets[measure].isna().all():
            continue
        predictions = {
            "length": word_lengths,
            "trees": trees(inputs.features),
            "networks": by_networks[measure],
            "model": by_ensemble[measure],
        }
        rho = pd.DataFrame(predictions).corrwith(targets[measure], method="spearman")
        if is_test:
            recorded = [row["measures"][measure] for row in rows if measure in row["measures"]]
            rho["ceiling"] = ceiling(recorded)
        scores |= {f"{measure} {predictor}": value for predictor, value in rho.dropna().items()}
    if not is_test:
        return {"scores": scores}

    predicted_times = np.split(by_ensemble["ms"], inputs.lengths.cumsum()[:-1])
    total_time_rows = [row | row["measures"]["ms"] for row in rows]
    return {"scores": scores, "as_tsm": saliency_scores(total_time_rows, predicted_times)}


def _load_ensemble(checkpoint: Path) -> Ensemble:
    tensors, settings = load_checkpoint(checkpoint, KIND)
    arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
    return Ensemble(arrays, settings["corpora"])


def _model_inputs(rows: list[Row], data: Dataset) -> ModelInputs:
    tokens = [token for row in rows for token in row["tokens"]]
    return ModelInputs(
        features=np.vstack([row["features"] for row in rows]),
        vectors=data.vectors()[tokens],
        lengths=np.array([len(row["words"]) for row in rows]),
    )
