"""Sood et al.'s Figures 2, 4 and 5: saliency over the epochs, and where a task model attends."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from lib.data.datasets import Dataset
from lib.report.plots import word_map
from lib.tasks.paraphrase import from_references
from lib.training.store import Run


def attention_maps(runs: Sequence[Run], data: Dataset, *conditions: str) -> Figure:
    """A row for the first run of each condition, on the validation sentence that it recorded."""
    first = {
        run.labels["condition"]: run for run in runs[::-1] if run.labels["corpus"] == data.name
    }
    shown = {name: first[name] for name in conditions if name in first}
    tokens = data["validation"][next(iter(shown.values()))["example"]["number"]]["tokens"]
    size = (10.5, (1.3 + 0.14 * len(tokens)) * len(shown))
    figure, axes = plt.subplots(len(shown), 2, figsize=size, squeeze=False)
    for (left, right), (condition, run) in zip(axes, shown.items(), strict=True):
        if u := [epoch["saliency"] for epoch in run["history"] if "saliency" in epoch]:
            title = f"{condition}: the TSM's saliency"
            word_map(u, tokens, range(len(u)), "u", left, title=title, ylabel="epoch")
        else:
            left.set_axis_off()
            left.text(0.5, 0.5, f"{condition} has no TSM", ha="center")
        example, labels = run["example"], {"title": f"{condition}: attention", "xlabel": "input"}
        if "keep" in example:
            pairs = zip(tokens, example["keep"], strict=True)
            output, labels["ylabel"] = (
                [t if keep else f"({t})" for t, keep in pairs],
                "output; (deleted)",
            )
        else:
            output, labels["ylabel"] = from_references(example["output"], tokens), "output"
        word_map(example["attention"], tokens, output, "weight", right, **labels)
    return figure
