"""Sood et al.'s Figures 2, 4 and 5: saliency over the epochs, and where a task model attends."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from ..data.datasets import Dataset, Row, Vectors
from ..tasks.compression import load_compressor
from ..tasks.decoding import generate
from ..tasks.guidance import TRACED, guided
from ..tasks.paraphrase import load_paraphraser
from ..training.batches import Batch, predict
from ..training.runs import Run
from .plots import word_map

EXAMPLE_LENGTH = 12  # tokens

Attention = tuple[list[str], np.ndarray]  # the output, and its weights over the input


def _compressor(checkpoint: Path, row: Row, vectors: Vectors) -> Attention:
    model, settings = load_compressor(checkpoint)

    def attend(batch: Batch) -> list[Attention]:
        logits, weights = model(batch.words)
        pairs = zip(row["tokens"], logits[0].argmax(-1), strict=True)
        return [([token if keep else f"({token})" for token, keep in pairs], weights[0].numpy())]

    return predict(model, guided([row], vectors, model.guide, settings), attend)[0]


def _paraphraser(checkpoint: Path, row: Row, vectors: Vectors) -> Attention:
    return generate(*load_paraphraser(checkpoint), [row], vectors, beam=1)[0]


_TASKS = {
    "compression": (_compressor, "output; (deleted)"),
    "paraphrase": (_paraphraser, "output"),
}


def attention_maps(task: str, runs: Sequence[Run], data: Dataset, *conditions: str) -> Figure:
    """A row for the first run of each condition, on a short validation sentence."""
    attend, output = _TASKS[task]
    number = int(np.abs(data["validation"].lengths[:TRACED] - EXAMPLE_LENGTH).argmin())
    row = data["validation"][number]
    first = {
        run.labels["condition"]: run for run in runs[::-1] if run.labels["corpus"] == data.name
    }
    shown = [condition for condition in conditions if condition in first]
    size = (10.5, (1.3 + 0.14 * len(row["tokens"])) * len(shown))
    figure, axes = plt.subplots(len(shown), 2, figsize=size, squeeze=False)
    for (left, right), condition in zip(axes, shown, strict=True):
        run = first[condition]
        if u := [epoch["saliency"][number] for epoch in run["history"] if "saliency" in epoch]:
            title = f"{condition}: the TSM's saliency"
            word_map(u, row["tokens"], range(len(u)), "u", left, title=title, ylabel="epoch")
        else:
            left.set_axis_off()
            left.text(0.5, 0.5, f"{condition} has no TSM", ha="center")
        tokens, weights = attend(run.checkpoint, row, data.vectors())
        labels = {"title": f"{condition}: attention", "xlabel": "input", "ylabel": output}
        word_map(weights, row["tokens"], tokens, "weight", right, **labels)
    return figure
