"""Fixations on a screen: which word each is on, and `landing` and `launch`."""

import re
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

import gazenlp
from gazenlp import InputError, measures, plot_scan_path
from gazenlp.tables.boxes import positions_on_screen
from gazenlp.tables.recording import BOX
from gazenlp.tables.table import Table

EMPTY = -1  # stands for NaN in the expected values
PAGE = pd.DataFrame(  # three words on one line, and one on the next
    {
        "text": 1,
        "position": [1, 2, 3, 4],
        "word": ["The", "old", "gull", "flew."],
        "left": [0, 40, 80, 0],
        "right": [40, 80, 130, 50],
        "top": [0, 0, 0, 30],
        "bottom": [30, 30, 30, 60],
    }
)
FIXATIONS = pd.DataFrame(
    {
        "reader": "a",
        "text": 1,
        "x": [12, 100, 60, 300, 20],
        "y": [10, 12, 15, 15, 40],
        "duration": [200, 210, 220, 230, 240],
    }
)
EXPECTED = [[200, 12, EMPTY], [220, EMPTY, EMPTY], [210, 20, 68], [240, 20, EMPTY]]


def screen_measures(fixations, words):
    table = measures(fixations, words)
    return table[["tt", "landing", "launch"]].fillna(EMPTY).to_numpy().tolist()


def mirrored(fixations, words):
    """Return the same trial as read from right to left."""
    words = words.assign(left=500 - words["right"], right=500 - words["left"])
    return fixations.assign(x=500 - fixations["x"]), words


def test_boxes_give_the_words_the_landings_and_the_launches():
    assert screen_measures(FIXATIONS, PAGE) == EXPECTED
    with pytest.raises(InputError, match="most fixations are in no box"):
        measures(FIXATIONS.assign(y=FIXATIONS["y"] - 384), PAGE)
    with pytest.raises(InputError, match=r"no column position; .* one box each"):
        measures(FIXATIONS, PAGE.drop(columns=list(BOX)))


def test_each_text_is_measured_in_its_own_direction_of_reading():
    fixations, words = mirrored(FIXATIONS.assign(text=2), PAGE.assign(text=2))
    both = screen_measures(pd.concat([FIXATIONS, fixations]), pd.concat([PAGE, words]))
    assert both == EXPECTED * 2


@pytest.mark.parametrize(("word", "landing"), [("The", 12), ("הכלב", 28), ("كلب", 28)])
def test_a_single_word_is_read_in_the_direction_of_its_script(word, landing):
    words = PAGE.head(1).assign(word=word)
    assert screen_measures(FIXATIONS.head(1), words) == [[200, landing, EMPTY]]


def test_words_are_on_one_line_if_their_boxes_overlap_vertically():
    uneven = PAGE.assign(top=[0, 3, 1, 30], bottom=[30, 28, 24, 60])
    assert screen_measures(FIXATIONS, uneven) == EXPECTED


def test_two_lines_whose_boxes_overlap_a_little_are_still_two():
    without_gap = FIXATIONS.drop(index=[2, 3])  # from the third word straight to the next line
    table = measures(without_gap, PAGE.assign(bottom=[32, 32, 32, 60]))
    assert table["launch"].fillna(EMPTY).tolist() == [EMPTY, EMPTY, 68, EMPTY]


def test_the_y_axis_may_point_up():
    words = PAGE.assign(top=20 - PAGE["top"], bottom=20 - PAGE["bottom"])
    assert screen_measures(FIXATIONS.assign(y=20 - FIXATIONS["y"]), words) == EXPECTED


def test_fixations_in_two_boxes_are_counted_and_go_to_the_nearest():
    reaching_back = PAGE.assign(left=[0, 40, 55, 0])
    with pytest.warns(UserWarning, match="fixations that lie in two or more boxes: 1;"):
        assert measures(FIXATIONS, reaching_back)["tt"].tolist() == [200, 220, 210, 240]


def test_many_screens_in_one_text_are_refused():
    screens = pd.concat([PAGE] * 30).assign(position=range(120))
    with pytest.raises(InputError, match="boxes lie on top of each other"):
        measures(FIXATIONS, screens)


@pytest.mark.parametrize("seed", range(3))
def test_the_index_of_boxes_finds_what_trying_every_box_finds(seed):
    random = np.random.default_rng(seed)
    words = pd.DataFrame({"text": random.integers(3, size=90), "position": range(90)})
    words["left"], words["top"] = random.integers(-40, 40, (2, 90))
    words["right"] = words["left"] + random.integers(0, 60, 90)
    words["bottom"] = words["top"] + random.integers(0, 60, 90)
    points = pd.DataFrame({"text": random.integers(3, size=500)})
    points["x"], points["y"] = random.integers(-40, 60, (2, 500))

    pairs = points.reset_index(names="point").merge(words, on="text")
    pairs = pairs.query("left <= x < right and top <= y < bottom")
    pairs["distance"] = pairs.eval("(2 * x - left - right) ** 2 + (2 * y - top - bottom) ** 2")
    nearest = pairs[pairs["distance"] == pairs.groupby("point")["distance"].transform("min")]
    allowed = nearest.groupby("point")["position"].agg(set).to_dict()

    with warnings.catch_warnings(action="ignore"):
        positions = positions_on_screen(Table("points", points, {}), Table("words", words, {}))
    assert all(position in allowed.get(point, {-1}) for point, position in enumerate(positions))


def test_the_page_is_drawn():
    (ax,) = plot_scan_path(FIXATIONS, PAGE).axes
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), FIXATIONS[["x", "y"]])
    last_word = ax.texts[-1]
    assert (last_word.get_position(), last_word.get_text()) == ((25, 45), "flew.")
    assert ax.yaxis_inverted()
    plt.close()


def test_provos_first_passage_from_the_screen(real):
    fixations = pd.read_csv(real("gaze/provo_fixations.csv.gz"), dtype={"reader": str})
    fixations = fixations.query("text == 1").drop(columns="position")
    file = real("gaze/samples/provo_passage1.csv.gz")
    ours = measures(fixations, file).set_index(["reader", "position"])
    official = pd.read_csv(file, dtype={0: str}).set_index(["RECORDING_SESSION_LABEL", "IA_ID"])
    official = official.loc[ours.index]

    assert len(ours) == 4788
    np.testing.assert_array_equal(ours["tt"], official["IA_DWELL_TIME"])
    rereading = official["IA_DWELL_TIME"] - official["IA_FIRST_RUN_DWELL_TIME"].fillna(0)
    np.testing.assert_array_equal(ours["rereading"], rereading)
    landing = official["IA_FIRST_FIXATION_X"] - official["IA_LEFT"]
    np.testing.assert_allclose(ours["landing"], landing.where(ours["skip"] == 0))


def test_the_manuals_recipe_for_pymovements():
    pytest.importorskip("pymovements")
    manual = (ROOT / "docs" / "laboratory.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"```python\n(import pymovements.*?)```", manual, re.DOTALL)
    scale = 5.0  # so that the moves between fixations are fast enough to count as saccades
    words = PAGE.assign(**{edge: PAGE[edge] * scale for edge in BOX})
    on_words = FIXATIONS.drop(index=3)
    samples = on_words.loc[on_words.index.repeat(on_words["duration"])].drop(columns="duration")
    samples = samples.assign(x=samples["x"] * scale, y=samples["y"] * scale)
    samples["time"] = range(len(samples))

    variables = {"samples": samples, "words": words, "gazenlp": gazenlp}
    exec(recipe, variables)
    np.testing.assert_allclose(variables["rows"]["tt"], [200, 220, 210, 240], atol=15)
    np.testing.assert_allclose(variables["rows"]["landing"], [60, np.nan, 100, 100], atol=2)
