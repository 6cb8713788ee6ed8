"""The one plot style, and the figures that several notebooks draw."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lib.data.datasets import Dataset
from lib.report.wording import POSITIVE_CONTROL
from lib.tasks.paraphrase import from_references
from lib.training.store import Run

BLUE, ORANGE, GREEN, RED, *_ = sns.color_palette("colorblind")
GREY = (0.45, 0.45, 0.45)


def use_style() -> None:
    """Colour-blind safe. A `$` in a user's word is a dollar, and not the start of a formula."""
    own = {
        "figure.constrained_layout.use": True,
        "figure.figsize": (7, 3.2),
        "figure.dpi": 100,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "legend.frameon": False,
    }
    sns.set_theme("paper", "ticks", "colorblind", "DejaVu Sans", font_scale=1.05, rc=own)
    pd.options.display.max_rows = 100
    pd.options.display.max_colwidth = 200


def log_x(ax: Axes) -> None:
    """A logarithmic axis with plain numbers, since the style does not draw formulas."""
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter("")


def shaded_words(
    words: Sequence[str], rows: Mapping[str, Any], colours: Sequence[str] = ("Blues",)
) -> Figure:
    """The sentence once for each row of values, each word shaded by its share of the row."""
    shares = np.array([np.divide(row, max(np.sum(row), 1e-9)) for row in rows.values()])
    edges = np.cumsum([0] + [len(word) + 1 for word in words])
    label_width = max(map(len, rows)) + 2
    figure = plt.figure(figsize=(0.078 * (edges[-1] + label_width) + 0.2, 0.27 * len(rows) + 0.1))
    ax = figure.add_subplot(xlim=(-label_width, edges[-1]), ylim=(len(rows), 0))
    for line, (label, row) in enumerate(zip(rows, shares / shares.max(), strict=True)):
        shades = plt.get_cmap(colours[min(line, len(colours) - 1)])(0.65 * row)
        ax.barh(line + 0.5, np.diff(edges), 0.9, edges[:-1], color=shades, linewidth=0)
        ax.text(-1, line + 0.5, label, ha="right", va="center", color=GREY, size=8.5)
        for word, middle in zip(words, (edges[:-1] + edges[1:]) / 2, strict=True):
            ax.text(middle, line + 0.5, word, ha="center", va="center", family="monospace", size=9)
    ax.set_axis_off()
    return figure


def word_map(
    values: Any, columns: Sequence[str], rows: Sequence[object], unit: str, ax: Axes, **labels: str
) -> None:
    """A matrix over the words of a sentence. `labels` are those of `Axes.set`."""
    ticks: dict[str, Any] = {"xticklabels": list(columns), "yticklabels": list(rows)}
    sns.heatmap(np.asarray(values), cmap="Blues", vmin=0, cbar_kws={"label": unit}, ax=ax, **ticks)
    ax.tick_params(length=0, labelsize=8)
    plt.setp(ax.get_xticklabels(), rotation=60, ha="right", rotation_mode="anchor")
    plt.setp(ax.get_yticklabels(), rotation=0)
    ax.set(**labels)


def learning_curves(histories: pd.DataFrame, score: str) -> Figure:
    """The validation score after each epoch, as a mean over seeds; a panel for each corpus."""
    histories = histories.replace({"condition": POSITIVE_CONTROL})
    corpora = histories.groupby("corpus", sort=False, dropna=False)
    size = (3.2 + 2.6 * len(corpora), 3)
    figure, axes = plt.subplots(1, len(corpora), figsize=size, squeeze=False)
    for ax, (corpus, runs) in zip(axes[0], corpora, strict=True):
        lines = {"hue": "condition", "style": "condition", "markers": True, "dashes": False}
        lines |= dict.fromkeys(["hue_order", "style_order"], histories["condition"].unique())
        last = ax is axes[0, -1]
        sns.lineplot(runs, x="epoch", y="score", errorbar=None, legend=last, ax=ax, **lines)
        ax.set(ylabel=score, title=corpus if isinstance(corpus, str) else "")
        ax.xaxis.get_major_locator().set_params(integer=True)
    sns.move_legend(axes[0, -1], "upper left", bbox_to_anchor=(1, 1))
    return figure


def effects(comparisons: pd.DataFrame, unit: str) -> Figure:
    """Each difference with its intervals, and the published one; a panel for each corpus.

    A row is named by its `label`, or else by its two conditions.
    """
    comparisons = comparisons.replace({"condition": POSITIVE_CONTROL})
    corpora = comparisons.groupby("corpus", sort=False)
    size = (4.6 + 1.9 * len(corpora), 1.4 + 0.28 * corpora.size().max())
    figure = plt.figure(figsize=size)
    axes = figure.subplots(1, len(corpora), sharex=True, sharey=True, squeeze=False)
    for ax, (corpus, rows) in zip(axes[0], corpora, strict=True):
        y = rows.get("label", rows["condition"] + " − " + rows["against"])
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.hlines(y, rows["low_corrected"], rows["high_corrected"], BLUE, label="corrected")
        ax.hlines(y, rows["low"], rows["high"], BLUE, linewidth=4, label="95% interval")
        ax.plot(rows["difference"], y, "o", color="black", label="measured here")
        if comparisons["published"].notna().any():
            ax.plot(rows["published"], y, "x", color=RED, markeredgewidth=1.5, label="published")
        ax.set(title=corpus, xlabel=f"difference ({unit})")
    axes[0, 0].set_ylim(corpora.size().max() - 0.5, -0.5)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def attention_maps(runs: Sequence[Run], data: Dataset, *conditions: str) -> Figure:
    """Sood et al.'s Figures 2, 4 and 5: a row for each condition's first run, on one sentence."""
    own = [run for run in runs if run.labels["corpus"] == data.name]
    first = {run.labels["condition"]: run for run in reversed(own)}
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
            output = [token if keep else f"({token})" for token, keep in pairs]
            labels["ylabel"] = "output; (deleted)"
        else:
            output, labels["ylabel"] = from_references(example["output"], tokens), "output"
        word_map(example["attention"], tokens, output, "weight", right, **labels)
    return figure
