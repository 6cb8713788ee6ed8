"""Words as boxes on a screen: which box holds a fixation, and where in the word it lands."""

from __future__ import annotations

import unicodedata
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.tables.recording import BOX, OFF_TEXT, Recording
from gazenlp.tables.table import Table
from gazenlp.tables.values import factorize_values

# With more boxes than this around the average fixation, several screens must have been mixed up.
_MOST_CANDIDATE_BOXES = 20


class Boxes(NamedTuple):
    """Each box's lowest and highest coordinates, whichever way the axes point."""

    low_x: np.ndarray
    high_x: np.ndarray
    low_y: np.ndarray
    high_y: np.ndarray

    @classmethod
    def from_edges(cls, edges: pd.DataFrame) -> Boxes:
        """Take a table with the numeric columns `left`, `right`, `top` and `bottom`."""
        left, right, top, bottom = (edges[edge].to_numpy(float) for edge in BOX)
        return cls(
            low_x=np.minimum(left, right),
            high_x=np.maximum(left, right),
            low_y=np.minimum(top, bottom),
            high_y=np.maximum(top, bottom),
        )

    def take(self, rows: np.ndarray) -> Boxes:
        """Return the boxes with these numbers."""
        return Boxes(*(coordinates[rows] for coordinates in self))

    @property
    def heights(self) -> np.ndarray:
        return self.high_y - self.low_y

    @property
    def centre_x(self) -> np.ndarray:
        return (self.low_x + self.high_x) / 2

    @property
    def centre_y(self) -> np.ndarray:
        return (self.low_y + self.high_y) / 2

    def share_a_line_with(self, others: Boxes) -> np.ndarray:
        """Tell for each pair of boxes whether they overlap by over half of the smaller height.

        Less is not enough, because the boxes of two lines often overlap by a pixel or two.
        """
        overlap = np.minimum(self.high_y, others.high_y) - np.maximum(self.low_y, others.low_y)
        return overlap > np.minimum(self.heights, others.heights) / 2


# Which word a fixation is on


def positions_on_screen(fixations: Table, words: Table | None) -> np.ndarray:
    """Return the position of the word whose box holds each fixation's `x` and `y`, or OFF_TEXT.

    A fixation in several boxes goes to the one with the nearest centre, and a warning counts them.
    """
    has_coordinates = "x" in fixations and "y" in fixations
    if words is None or not has_coordinates or not all(edge in words for edge in BOX):
        naming = argument("columns", {"position": "NAME"})
        cause = f"no column position; give {naming}, or give x, y and words with one box each"
        raise InputError.at(fixations.file, None, f"{cause}: {', '.join(BOX)}")
    x = fixations.numbers("x", signed=True).to_numpy()
    y = fixations.numbers("y", signed=True).to_numpy()
    edges = {edge: words.numbers(edge, required=True, signed=True) for edge in BOX}
    boxes = Boxes.from_edges(pd.DataFrame(edges))

    text_of_word, text_ids = factorize_values(words["text"])
    text_codes, fixated_text_ids = factorize_values(fixations["text"])
    text_of_fixation = text_ids.get_indexer(fixated_text_ids)[text_codes]
    can_be_placed = (text_of_fixation >= 0) & ~np.isnan(x) & ~np.isnan(y)
    rows = np.flatnonzero(can_be_placed)
    strips = _Strips(boxes, text_of_word, x[rows], y[rows], text_of_fixation[rows])
    if strips.candidate_count > _MOST_CANDIDATE_BOXES * len(x):
        cause = "its boxes lie on top of each other; give each screen a text of its own"
        raise InputError.at(words.file, None, cause)

    points, word_rows = strips.points_in_boxes()
    rows, word_rows = _keep_nearest_boxes(rows[points], word_rows, boxes, x, y, words.file)
    if len(rows) < len(x) / 2:
        has_unknown_text = text_of_fixation < 0
        if has_unknown_text.mean() > 0.5:
            cause = f"but {words.file} has no word of that text"
            fixations.refuse_value("text", has_unknown_text, cause)
        cause = f"most fixations are in no box of {words.file}; give both the same unit and origin"
        raise InputError.at(fixations.file, None, cause)
    positions = np.full(len(x), OFF_TEXT)
    positions[rows] = words["position"].to_numpy()[word_rows]
    return positions


class _Strips:
    """An index that finds the points in each box without comparing every point with every box.

    Each text's screen is cut into horizontal strips, about as high as a box. The points are sorted
    by text, strip and x. A box crosses only a few strips, and in each of them the points between
    its left and right edges are one range of the sorted points, which a binary search finds.
    """

    def __init__(
        self,
        boxes: Boxes,
        text_of_box: np.ndarray,
        x: np.ndarray,
        y: np.ndarray,
        text_of_point: np.ndarray,
    ) -> None:
        self._boxes = boxes
        self._y = y
        median_heights = pd.Series(boxes.heights).groupby(text_of_box).median().to_numpy()
        strip_heights = np.where(median_heights > 0, median_heights, 1)

        # Only the strips that hold a point get a number.
        point_strips = _pairs(text_of_point, np.floor(y / strip_heights[text_of_point]))
        strip_of_point, strips = pd.factorize(point_strips, sort=True)
        lowest_strips = _pairs(text_of_box, np.floor(boxes.low_y / strip_heights[text_of_box]))
        highest_strips = _pairs(text_of_box, np.floor(boxes.high_y / strip_heights[text_of_box]))
        first_strips = np.searchsorted(strips, lowest_strips)
        end_strips = np.searchsorted(strips, highest_strips, side="right")
        self._box_of_range, strip_of_range = _expand_ranges(first_strips, end_strips)

        point_keys = _pairs(strip_of_point, x)
        self._sorted_points = np.argsort(point_keys)
        sorted_keys = point_keys[self._sorted_points]
        left_keys = _pairs(strip_of_range, boxes.low_x[self._box_of_range])
        right_keys = _pairs(strip_of_range, boxes.high_x[self._box_of_range])
        self._range_starts = np.searchsorted(sorted_keys, left_keys)
        self._range_ends = np.searchsorted(sorted_keys, right_keys)

    @property
    def candidate_count(self) -> int:
        """The number of pairs of a point and a box that `points_in_boxes` has to look at."""
        return int((self._range_ends - self._range_starts).sum())

    def points_in_boxes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the point's number and the box's number, for each point inside a box."""
        ranges, places = _expand_ranges(self._range_starts, self._range_ends)
        points = self._sorted_points[places]
        boxes = self._box_of_range[ranges]
        y = self._y[points]
        is_inside = (self._boxes.low_y[boxes] <= y) & (y < self._boxes.high_y[boxes])
        return points[is_inside], boxes[is_inside]


def _pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Join two arrays into keys that sort by the first value, and then by the second.

    The keys are complex numbers, since NumPy sorts and searches those in just that order.
    """
    return first + 1j * second


def _expand_ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the members of many ranges: return the number of each one's range, and the member.

    Ends are excluded, so range(5, 7) and range(2, 3) give [0, 0, 1] and [5, 6, 2].
    """
    sizes = ends - starts
    range_numbers = np.arange(len(sizes)).repeat(sizes)
    members_before = sizes.cumsum() - sizes
    members = np.arange(sizes.sum()) + (starts - members_before)[range_numbers]
    return range_numbers, members


def _keep_nearest_boxes(
    rows: np.ndarray, word_rows: np.ndarray, boxes: Boxes, x: np.ndarray, y: np.ndarray, file: str
) -> tuple[np.ndarray, np.ndarray]:
    """Take pairs of a fixation and a box that holds it, and return one pair for each fixation."""
    in_several_boxes = int((np.bincount(rows) > 1).sum())
    if not in_several_boxes:
        return rows, word_rows
    count = f"fixations that lie in two or more boxes: {in_several_boxes:,}"
    warnings.warn(f"{file}: {count}; each goes to the box with the nearest centre", stacklevel=2)

    distances = np.hypot(x[rows] - boxes.centre_x[word_rows], y[rows] - boxes.centre_y[word_rows])
    nearest_first = np.lexsort([distances, rows])
    is_nearest = np.diff(rows[nearest_first], prepend=-1) > 0
    nearest = nearest_first[is_nearest]
    return rows[nearest], word_rows[nearest]


# Where in the word it lands


def landing_and_launch(recording: Recording) -> dict[str, np.ndarray]:
    """Return the measures `landing` and `launch` for each word of each trial.

    Both are distances from the edge at which the word starts, in the direction of reading.
    `landing` is that of the word's first fixation, and `launch` that of the fixation before it.
    """
    measure_rows = recording.measure_rows()  # they rise from word to word and from trial to trial
    furthest_rows = np.maximum.accumulate(measure_rows)
    # An arrival is the first fixation on a word that was not skipped. For the first of a trial,
    # `arrivals - 1` points into another trial, so its launch is blanked below.
    arrivals = np.flatnonzero(np.diff(furthest_rows, prepend=OFF_TEXT) > 0)
    words = recording.fixated_words[arrivals]
    previous_words = recording.fixated_words[arrivals - 1]
    x = recording.coordinates["x"][arrivals]
    previous_x = recording.coordinates["x"][arrivals - 1]

    all_boxes = Boxes.from_edges(recording.words)
    boxes = all_boxes.take(words)
    is_right_to_left = _is_right_to_left(recording.words, all_boxes)[words]
    landings = np.where(is_right_to_left, boxes.high_x - x, x - boxes.low_x)
    launches = np.where(is_right_to_left, previous_x - boxes.high_x, boxes.low_x - previous_x)

    comes_from_a_word = ~recording.opens_trial()[arrivals] & (previous_words != OFF_TEXT)
    comes_from_same_line = boxes.share_a_line_with(all_boxes.take(previous_words))
    launches[~(comes_from_a_word & comes_from_same_line)] = np.nan

    measures = {}
    for name, values in {"landing": landings, "launch": launches}.items():
        measures[name] = np.full(recording.word_counts.sum(), np.nan)
        measures[name][measure_rows[arrivals]] = values
    return measures


def _is_right_to_left(words: pd.DataFrame, boxes: Boxes) -> np.ndarray:
    """Tell for each word whether its text is read from right to left.

    It is if most words that follow another on a line lie to its left. Where the boxes do not tell,
    as in a text of one word, the script does.
    """
    text_of_word, _ = factorize_values(words["text"])
    later_rows = np.flatnonzero(np.diff(text_of_word) == 0) + 1
    later = boxes.take(later_rows)
    earlier = boxes.take(later_rows - 1)
    steps = np.sign(later.centre_x - earlier.centre_x)
    is_on_one_line = later.share_a_line_with(earlier)

    votes = np.zeros(len(words))  # +1 for left to right, and -1 for right to left
    votes[later_rows[is_on_one_line]] = np.nan_to_num(steps[is_on_one_line])
    is_undecided = np.bincount(text_of_word, votes)[text_of_word] == 0
    votes[is_undecided] = [_direction_of_script(word) for word in words["word"][is_undecided]]
    return np.bincount(text_of_word, votes)[text_of_word] < 0


def _direction_of_script(word: str) -> int:
    """Return -1 for a word with Hebrew, Arabic or other right-to-left letters, and else 1."""
    directions = {unicodedata.bidirectional(character) for character in word}
    return -1 if directions & {"R", "AL"} else 1
