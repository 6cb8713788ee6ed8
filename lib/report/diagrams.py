"""Drawings of the architectures."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lib.report.plots import BLUE, GREY, ORANGE

Boxes = Mapping[str, tuple[float, float, tuple[float, ...]]]  # text: (x, y, colour)

_TASK_LAYERS = {
    "compression": ["3 BiLSTM layers", "attention, equation 3", "2 dense layers", "keep or delete"],
    "paraphrase": ["GRU encoder", "attention, equation 2", "GRU decoder", "the next word"],
}


def _draw(ax: Axes, boxes: Boxes, paths: Sequence[Sequence[str]]) -> None:
    drawn = {}
    for text, (x, y, colour) in boxes.items():
        frame = {"boxstyle": "round,pad=0.4", "facecolor": (*colour, 0.15), "edgecolor": colour}
        drawn[text] = ax.text(x, y, text, ha="center", va="center", bbox=frame)
    for path in paths:
        for start, end in pairwise(path):
            ends = {"patchA": drawn[start].get_bbox_patch(), "patchB": drawn[end].get_bbox_patch()}
            arrow = {"arrowstyle": "-|>", "color": GREY, **ends}
            ax.annotate("", boxes[end][:2], boxes[start][:2], arrowprops=arrow)
    ax.set(xlim=(-0.6, 1.6), ylim=(-0.4, 4.4))
    ax.set_axis_off()


def joint_model(task: str) -> Figure:
    """After Sood et al.'s Figure 1: the TSM in blue, and the task model in orange."""
    tsm = ["BiLSTM", "4 Transformer layers", "sigmoid, normalised: u"]
    layers = _TASK_LAYERS[task]
    boxes = {"word vectors": (0.5, 0.0, GREY)}
    boxes |= {text: (0, 0.8 + 0.8 * n, BLUE) for n, text in enumerate(tsm)}
    heights = 1.2, 2.4, 3.3, 4.2
    boxes |= {text: (1, y, ORANGE) for text, y in zip(layers, heights, strict=True)}
    figure, ax = plt.subplots(figsize=(5.2, 3.2))
    _draw(ax, boxes, [["word vectors", *tsm, layers[1]], ["word vectors", *layers]])
    return figure


def taggers(conditions: Mapping[str, Mapping[str, tuple[int, int]]]) -> Figure:
    """After Klerke et al.'s Figure 2. Each condition gives the layer that each head reads."""
    figure, axes = plt.subplots(1, len(conditions), figsize=(3.1 * len(conditions), 3))
    for ax, (name, heads) in zip(axes, conditions.items(), strict=True):
        depth = heads["keep"][0]
        stack = ["word vectors", *(f"BiLSTM {n + 1}" for n in range(depth)), "keep or delete"]
        boxes = {text: (0.0, 4 * n / (depth + 1), GREY) for n, text in enumerate(stack)}
        boxes[stack[-1]] = (0, 4, ORANGE)
        paths = [stack]
        for task, shift in (("supertags", 0.4), ("gaze", -0.4)):
            if task in heads:
                layer = stack[heads[task][0]]
                boxes[task] = (1.1, boxes[layer][1] + shift, BLUE)
                paths.append([layer, task])
        _draw(ax, boxes, paths)
        ax.set_title(name)
    return figure
