"""A figure of where readers' eyes were: across the text, and down the time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.reading.passage import Passage
from gazenlp.tables.columns import Layout
from gazenlp.tables.fixations import read_recording
from gazenlp.tables.recording import OFF_TEXT, Recording
from gazenlp.tables.texts import read_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

READERS_SHOWN = 5  # unless they are named
LONGEST_LINE = 110  # characters; a longer text has its words on end


def plot_scan_path(
    fixations: pd.DataFrame | Path,
    words: pd.DataFrame | Path | str | None = None,
    *,
    text: object = None,
    readers: Sequence[object] | None = None,
    columns: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw the fixations on one text, with a line for each reader. Needs matplotlib.

    With `x`, `y` and the words' boxes it draws the page, and else the text as a line over time.

    Args:
        fixations: The result of `scan_paths`, or recorded fixations as `measures` takes them.
        words: The word table, or the running text that was simulated. Without it, only the words
            that were fixated are shown.
        text: Which text or sentence to draw; by default the first.
        readers: Whom to draw; by default the first five.
        columns: What the tables call our columns, such as `{"text": "item"}`.
        ax: Where to draw; by default in a new figure.
    """
    try:
        import matplotlib.pyplot as plt
    except ImportError:
        raise InputError("a figure needs matplotlib: pip install matplotlib") from None
    if isinstance(words, str):
        words = Passage.of(list(read_text(words).sentences)).table()
    recording = read_recording(fixations, words, Layout(columns), Counter())
    own, path = _path(recording, text)
    shown = own.get("word", own["position"]).astype(str).tolist()
    known = path["reader"].unique().tolist()
    chosen = known[:READERS_SHOWN] if readers is None else list(map(str, readers))
    if absent := [reader for reader in chosen if reader not in known]:
        raise InputError(f"reader {absent[0]} has no fixations on that text")
    readings = [one for r in chosen for _, one in path[path["reader"] == r].groupby("reading")]
    chosen = [one["reader"].iloc[0] for one in readings]
    if recording.on_screen():
        ax = ax or plt.subplots(figsize=(10, 3.5), layout="constrained")[1]
        _draw_page(ax, own.assign(word=shown), readings)
    else:
        length = sum(map(len, shown)) + len(shown)
        size = 0.1 * min(max(length, 40), LONGEST_LINE) + 2, 3.2 + (length > LONGEST_LINE)
        ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
        _draw_line(ax, shown, readings)
    if len(chosen) > 1:
        legend = ax.legend(ax.lines[-len(chosen) :], chosen, title="reader", loc="best")
        plt.setp(legend.get_texts(), parse_math=False)
    return ax.get_figure(root=True)  # type: ignore[return-value]


def _path(recording: Recording, text: object) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The text's words; and its fixations, with the `place` of each one's word among them."""
    texts = recording.words["text"].astype(str).to_numpy()
    text = texts[recording.text_starts[0]] if text is None else str(text)
    reading = np.arange(len(recording.fixation_counts)).repeat(recording.fixation_counts)
    path = pd.DataFrame(recording.coordinates).assign(duration=recording.durations, reading=reading)
    path["reader"] = np.array(recording.readers, str)[reading]
    path["place"] = np.maximum(recording.fixated_words - recording.text_starts[reading], OFF_TEXT)
    path = path[(texts[recording.text_starts] == text)[reading]]
    if path.empty:
        raise InputError(f"there is no fixation on text {text}")
    return recording.words[texts == text], path


def _draw_page(ax: Axes, words: pd.DataFrame, readings: list[pd.DataFrame]) -> None:
    """A circle's area is its fixation's duration."""
    style: Any = {"ha": "center", "va": "center", "size": 8, "parse_math": False}
    widths, heights = words["right"] - words["left"], words["bottom"] - words["top"]
    ax.bar(words["left"], heights, widths, words["top"], align="edge", color="0.96", edgecolor="w")
    for box in words.itertuples():
        ax.text((box.left + box.right) / 2, (box.top + box.bottom) / 2, box.word, **style)
    for one in readings:
        (line,) = ax.plot(one["x"], one["y"], linewidth=0.6, alpha=0.7)
        ax.scatter(one["x"], one["y"], one["duration"] / 3, color=line.get_color(), alpha=0.3)
    ax.set(xlabel="x", ylabel="y", ylim=sorted(ax.get_ylim(), reverse=True))


def _draw_line(ax: Axes, words: Sequence[str], readings: list[pd.DataFrame]) -> None:
    edges = np.cumsum([0] + [len(word) + 1 for word in words])
    _draw_words(ax, words, edges)
    for one in readings:
        place, start = one["place"].to_numpy(), one["duration"].cumsum() - one["duration"]
        x = np.where(place == OFF_TEXT, np.nan, (edges[place] + edges[place + 1] + 1) / 2)
        if "x" in one and one["x"].between(edges[place], edges[place + 1]).all():  # as simulated
            x, start = one["x"].to_numpy(), one.get("start", start)
        end = start + one["duration"]
        (line,) = ax.plot(x.repeat(2), np.column_stack([start, end]).ravel(), linewidth=0.8)
        ax.vlines(x, start, end, color=line.get_color(), linewidth=4)
    ax.set(xlim=(0, edges[-1] + 1), ylim=(max(*ax.get_ylim(), 1.03 * ax.dataLim.ymax), 0))
    ax.set(xlabel="position of the eye (characters)", ylabel="time (ms)")


def _draw_words(ax: Axes, words: Sequence[str], edges: np.ndarray) -> None:
    style: Any = {"transform": ax.get_xaxis_transform(), "ha": "center", "parse_math": False}
    for left, word in zip(edges + 1, words, strict=False):
        ax.axvspan(left, left + len(word), color="0.94", linewidth=0)
        if edges[-1] > LONGEST_LINE:
            ax.text(left + len(word) / 2, 1.02, word, rotation=90, size=7, **style)
        else:
            for place, character in enumerate(word, start=left):
                ax.text(place + 0.5, 1.02, character, family="monospace", **style)
