"""The figure of readers' scan paths on one text."""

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
from gazenlp.text.features import word_length

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

READERS_SHOWN = 5  # unless the caller names the readers
LONGEST_LINE = 110  # in characters; the words of a longer text are turned by 90 degrees
INCHES_PER_CHARACTER = 0.1
BAR_WIDTH = 4  # in points
BAR_SPACING = 5.5  # in points, between the middles of two bars that stand side by side
TOUCHING_MS = 60  # with a shorter gap in time between them, two bars look like one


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

    With `x`, `y` and the words' boxes, it draws the page, and each fixation is a circle. Otherwise
    the text runs across the top, time runs downwards, and each fixation is a bar. A bar that would
    hide or join another is moved sideways within its word.

    Args:
        fixations: The result of `scan_paths`, or recorded fixations as `measures` takes them.
        words: The word table, or the running text that was simulated. Without it, only the words
            that were fixated are shown.
        text: Which text or sentence to draw; by default the first.
        readers: Whom to draw; by default the first five.
        columns: What the tables call our columns, such as `{"text": "item"}`.
        ax: Where to draw; by default in a new figure.

    Returns:
        The figure.
    """
    try:
        import matplotlib.pyplot as plt
    except ImportError:
        raise InputError("a figure needs matplotlib: pip install matplotlib") from None
    if isinstance(words, str):
        words = Passage.of(list(read_text(words).sentences)).table()
    recording = read_recording(fixations, words, Layout(columns), Counter())
    text_words, text_fixations = _select_text(recording, text)
    trials = _select_trials(text_fixations, readers)
    labels = text_words.get("word", text_words["position"]).astype(str).tolist()

    if ax is None:
        size = (10, 3.5) if recording.on_screen() else _size_for_line(labels)
        _, ax = plt.subplots(figsize=size, layout="constrained")
    if recording.on_screen():
        lines = _draw_page(ax, text_words.assign(word=labels), trials)
    else:
        lines = _draw_over_time(ax, labels, trials)
    if len(trials) > 1:
        reader_names = [trial["reader"].iloc[0] for trial in trials]
        legend = ax.legend(lines, reader_names, title="reader", loc="best")
        plt.setp(legend.get_texts(), parse_math=False)
    return ax.get_figure(root=True)  # type: ignore[return-value]


def _select_text(recording: Recording, text: object) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one text's words, and its fixations with each one's `word_number` in that text."""
    text_of_word = recording.words["text"].astype(str).to_numpy()
    text_of_trial = text_of_word[recording.text_starts]
    text = text_of_trial[0] if text is None else str(text)

    trial = recording.trial_of_fixation()
    word_numbers = recording.fixated_words - recording.text_starts[trial]
    fixations = pd.DataFrame(recording.coordinates).assign(
        duration=recording.durations,
        trial=trial,
        reader=np.array(recording.readers, str)[trial],
        word_number=np.where(recording.fixated_words == OFF_TEXT, OFF_TEXT, word_numbers),
    )
    fixations = fixations[text_of_trial[trial] == text]
    if fixations.empty:
        raise InputError(f"there is no fixation on text {text}")
    return recording.words[text_of_word == text], fixations


def _select_trials(fixations: pd.DataFrame, readers: Sequence[object] | None) -> list[pd.DataFrame]:
    """Return the fixations of each trial of these readers, or else of the first few readers."""
    all_readers = fixations["reader"].unique().tolist()
    if readers is None:
        readers = all_readers[:READERS_SHOWN]
    if len(readers) == 0:
        raise InputError("readers is empty, so there is nobody to draw")
    trials = []
    for reader in map(str, readers):
        if reader not in all_readers:
            raise InputError(f"reader {reader} has no fixations on that text")
        of_reader = fixations[fixations["reader"] == reader]
        trials += [trial for _, trial in of_reader.groupby("trial")]
    return trials


def _draw_page(ax: Axes, words: pd.DataFrame, trials: list[pd.DataFrame]) -> list[Line2D]:
    """Draw the words' boxes, and each fixation as a circle whose area is its duration."""
    widths = words["right"] - words["left"]
    heights = words["bottom"] - words["top"]
    ax.bar(words["left"], heights, widths, words["top"], align="edge", color="0.96", edgecolor="w")
    for box in words.itertuples():
        x = (box.left + box.right) / 2
        y = (box.top + box.bottom) / 2
        ax.text(x, y, box.word, ha="center", va="center", size=8, parse_math=False)
    lines = []
    for trial in trials:
        (line,) = ax.plot(trial["x"], trial["y"], linewidth=0.6, alpha=0.7)
        areas = trial["duration"] / 3
        ax.scatter(trial["x"], trial["y"], areas, color=line.get_color(), alpha=0.3)
        lines.append(line)
    y_points_down = (words["top"] < words["bottom"]).any()
    ax.set(xlabel="x", ylabel="y", ylim=sorted(ax.get_ylim(), reverse=bool(y_points_down)))
    return lines


def _word_edges(words: Sequence[str]) -> np.ndarray:
    """Return where each word starts, and where the last ends. Each owns the blank on its left."""
    return np.cumsum([0] + [word_length(word) + 1 for word in words])


def _size_for_line(words: Sequence[str]) -> tuple[float, float]:
    """Return the width and height, in inches, of a figure with these words across its top."""
    characters = _word_edges(words)[-1]
    width = 2 + INCHES_PER_CHARACTER * np.clip(characters, 40, LONGEST_LINE)
    height = 4.2 if characters > LONGEST_LINE else 3.2
    return width, height


def _draw_over_time(ax: Axes, words: Sequence[str], trials: list[pd.DataFrame]) -> list[Line2D]:
    """Draw the words across the top, and each fixation as a bar as long as its duration."""
    edges = _word_edges(words)
    _draw_words(ax, words, edges)
    right_limit = edges[-1] + 1
    axes_width_in_points = ax.bbox.width / ax.figure.dpi * 72
    spacing_in_characters = BAR_SPACING * right_limit / axes_width_in_points

    bars = pd.concat([_bars_of(trial, edges) for trial in trials], keys=range(len(trials)))
    bars["x"] = _separate_bars(bars, spacing_in_characters)
    lines = [_draw_bars(ax, trial_bars) for _, trial_bars in bars.groupby(level=0)]
    latest_time = max(*ax.get_ylim(), 1.03 * ax.dataLim.ymax)  # the axis may be a shared one
    ax.set(xlim=(0, right_limit), ylim=(latest_time, 0))
    ax.set(xlabel="position of the eye (characters)", ylabel="time (ms)")
    return lines


def _bars_of(trial: pd.DataFrame, edges: np.ndarray) -> pd.DataFrame:
    """Return each fixation's `x`, `start` and `end`, and the `left` and `right` of its word."""
    word_numbers = trial["word_number"].to_numpy()
    is_off_text = word_numbers == OFF_TEXT
    left = np.where(is_off_text, np.nan, edges[word_numbers])
    right = np.where(is_off_text, np.nan, edges[word_numbers + 1])
    x = (left + 1 + right) / 2  # the middle of the letters
    start = trial["duration"].cumsum() - trial["duration"]
    # A simulated x is in characters. A recorded one is usually in pixels, and cannot be used.
    if "x" in trial and trial["x"].between(left, right).all():
        x = trial["x"].to_numpy()
        start = trial.get("start", start)
    end = start + trial["duration"]
    return pd.DataFrame({"x": x, "start": start, "end": end, "left": left, "right": right})


def _separate_bars(bars: pd.DataFrame, spacing: float) -> np.ndarray:
    """Return each bar's x, moved within its word until it is `spacing` away from earlier bars.

    In a crowded word, a bar takes the place with the most room. A bar off the text stays NaN.
    """
    placed_x = np.full(len(bars), np.nan)
    starts = bars["start"].to_numpy()
    ends = bars["end"].to_numpy()
    for number, bar in enumerate(bars.itertuples()):
        at_same_time = (starts < bar.end + TOUCHING_MS) & (ends > bar.start - TOUCHING_MS)
        neighbours = placed_x[at_same_time & ~np.isnan(placed_x)]
        # The candidates are the bar's true place, and places all over its word, nearest first.
        places_in_word = np.linspace(bar.right, bar.left + 0.5, 100)
        candidates = np.append(bar.x, places_in_word)
        candidates = candidates[abs(candidates - bar.x).argsort(kind="stable")]
        room = abs(candidates[:, None] - neighbours).min(axis=1, initial=spacing)
        placed_x[number] = candidates[room.argmax()]
    return placed_x


def _draw_bars(ax: Axes, bars: pd.DataFrame) -> Line2D:
    """Draw one trial's bars, and return the thin line that joins them."""
    times = bars[["start", "end"]].to_numpy().ravel()
    (line,) = ax.plot(bars["x"].to_numpy().repeat(2), times, linewidth=0.8)
    above_lines = line.get_zorder() + 1
    style: Any = {"color": line.get_color(), "linewidth": BAR_WIDTH, "zorder": above_lines}
    ax.vlines(bars["x"], bars["start"], bars["end"], **style)
    return line


def _draw_words(ax: Axes, words: Sequence[str], edges: np.ndarray) -> None:
    """Write the words above the axes, and shade the band below each."""
    style: Any = {"transform": ax.get_xaxis_transform(), "ha": "center", "parse_math": False}
    for first_letter, word in zip(edges[:-1] + 1, words, strict=True):
        length = word_length(word)
        middle = first_letter + length / 2
        ax.axvspan(first_letter, first_letter + length, color="0.94", linewidth=0)
        if edges[-1] > LONGEST_LINE:
            ax.text(middle, 1.02, word, rotation=90, size=7, **style)
        elif length != len(word):  # its vowel marks must stay with their letters
            ax.text(middle, 1.02, word, family="monospace", **style)
        else:
            for left, character in enumerate(word, start=first_letter):
                ax.text(left + 0.5, 1.02, character, family="monospace", **style)
