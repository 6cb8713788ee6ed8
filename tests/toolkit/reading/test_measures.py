"""The reading measures: against worked examples, a plain definition, and two corpora's tables."""

from itertools import dropwhile, pairwise, takewhile

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from gazenlp import measures
from gazenlp.tables.measures import MEASURES

KEY = ["reader", "text", "position"]
WORDS = pd.DataFrame({"text": "t", "position": range(1, 7), "word": list("abcdef")})
BASIC_MEASURES = [name for name in MEASURES if name != "rereading"]  # it is tt less first_pass
EMPTY = -1  # stands for NaN in the expected rows


def trial(positions, durations=None):
    """Return one reader's fixations. The default durations give every subset another sum."""
    durations = durations or [100 + 2**number for number in range(len(positions))]
    return pd.DataFrame({"reader": "r", "text": "t", "position": positions, "duration": durations})


def rows_of(table, columns=BASIC_MEASURES):
    return table[columns].fillna(EMPTY).to_numpy().tolist()


def test_a_worked_example():
    fixations = trial([1, 2, 2, 4, 3, 4, 4, None, 5], [200, 210, 150, 220, 180, 190, 160, 99, 230])
    table = measures(fixations, WORDS)
    assert list(table) == [*KEY, *MEASURES, "word"]
    assert rows_of(table) == [
        [200, 200, 200, 200, 200, 1, 0, 0, 0, 200],
        [210, EMPTY, 360, 360, 360, 2, 0, 0, 0, 360],
        [EMPTY, EMPTY, EMPTY, EMPTY, 180, 1, 1, EMPTY, 1, 180],
        [220, 220, 220, 750, 570, 3, 0, 1, 0, 220],
        [230, 230, 230, 230, 230, 1, 0, 0, 0, 230],
        [EMPTY, EMPTY, EMPTY, EMPTY, 0, 0, 1, EMPTY, 0, 0],
    ]
    assert table["rereading"].tolist() == [0, 0, 0, 350, 0, 0]

    without_words = measures(fixations.assign(region="all", length=range(9)))
    assert without_words["position"].tolist() == [1, 2, 3, 4, 5]
    assert list(without_words)[-2:] == ["rereading", "region"]  # `length` changes on one word


def first_run(word, fixations):
    """Return the durations of the first unbroken series of fixations on a word."""
    from_first = dropwhile(lambda fixation: fixation[0] != word, fixations)
    run = takewhile(lambda fixation: fixation[0] == word, from_first)
    return [duration for _, duration in run]


def plain_measures(word, positions, durations):
    """Compute one word's measures straight from their definitions. None is off the text."""
    fixations = list(zip(positions, durations, strict=True))
    on_word = [duration for position, duration in fixations if position == word]
    moves = [(start, end) for start, end in pairwise(positions) if start and end]
    result = dict.fromkeys(BASIC_MEASURES, EMPTY)
    result["tt"] = sum(on_word)
    result["n_fix"] = len(on_word)
    result["first_pass"] = sum(first_run(word, fixations))
    result["regression_in"] = any(start > word and end == word for start, end in moves)

    before_passing = list(takewhile(lambda fixation: (fixation[0] or 0) <= word, fixations))
    early_positions = [position for position, _ in before_passing]
    result["skip"] = word not in early_positions
    if not result["skip"]:
        gaze = first_run(word, before_passing)
        since_arrival = before_passing[early_positions.index(word) :]
        next_positions = [end for start, end in pairwise(early_positions) if start == word and end]
        result["ffd"] = gaze[0]
        result["sfd"] = gaze[0] if len(gaze) == 1 else EMPTY
        result["gd"] = sum(gaze)
        result["go_past"] = sum(duration for position, duration in since_arrival if position)
        result["regression_out"] = any(position < word for position in next_positions)
    return list(result.values())


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from([None, 1, 2, 3, 4, 5]), max_size=14), min_size=12))
def test_any_trials_agree_with_the_plain_definition(paths):
    trials = []
    expected = []
    for reader, path in enumerate(paths):
        positions = [*path, 2]  # so that every trial has a fixation on a word
        trials.append(trial(positions).assign(reader=reader))
        durations = trials[-1]["duration"].tolist()
        expected += [plain_measures(word, positions, durations) for word in WORDS["position"]]
    interleaved = pd.concat(trials).sort_index(kind="stable")
    assert rows_of(measures(interleaved, WORDS)) == expected


def test_a_region_is_measured_from_the_fixations():
    words = WORDS.assign(region=["rest", "rest", "target", "target", "rest", "rest"], item=7)
    fixations = trial([1, 4, 3, 2, 3, 5], [200, 210, 150, 220, 180, 190])
    table = measures(fixations, words.assign(length=range(6)), regions=True)
    assert table["word"].tolist() == ["a b", "c d", "e f"]
    assert "length" not in table
    assert rows_of(table, ["position", "item"]) == [[1, 7], [3, 7], [5, 7]]
    # The gaze durations of the target's two words add up to only 210.
    assert rows_of(table)[1] == [210, EMPTY, 360, 760, 540, 3, 0, 1, 0, 360]


def test_regions_are_told_apart_by_value():
    words = WORDS.assign(region=["1", "1.0", "2", "2", "2.0", "3"])
    assert measures(trial([1, 3]), words, regions=True)["word"].tolist() == ["a b", "c d e", "f"]


def test_provo_comes_out_as_data_viewer_has_it(real):
    fixations = pd.read_csv(real("gaze/provo_fixations.csv.gz"), dtype={"reader": str})
    official = pd.read_csv(real("gaze/samples/provo_passage1.csv.gz"), dtype={0: str})
    ours = measures(fixations.query("text == 1"), official).set_index(["reader", "position"])
    official = official.set_index(["RECORDING_SESSION_LABEL", "IA_ID"]).loc[ours.index]
    not_skipped = ours["skip"] == 0
    assert (len(ours), not_skipped.sum()) == (4788, 2593)

    of_every_word = {
        "tt": "IA_DWELL_TIME",
        "n_fix": "IA_FIXATION_COUNT",
        "skip": "IA_SKIP",
        "regression_in": "IA_REGRESSION_IN",
    }
    for name, header in of_every_word.items():
        np.testing.assert_array_equal(ours[name], official[header].fillna(0))

    of_words_not_skipped = {
        "ffd": "IA_FIRST_FIXATION_DURATION",
        "gd": "IA_FIRST_RUN_DWELL_TIME",
        "go_past": "IA_REGRESSION_PATH_DURATION",
    }
    for name, header in of_words_not_skipped.items():
        np.testing.assert_array_equal(ours[name], official[header].where(not_skipped))
    assert (ours["regression_out"] != official["IA_REGRESSION_OUT"])[not_skipped].sum() == 1


def test_ucl_comes_out_as_its_authors_have_it(real):
    def read(name):
        file = real(f"gaze/ucl/eyetracking.{name}.txt.gz")
        return pd.read_csv(file, sep="\t", quoting=3, keep_default_na=False)

    official = read("RT")
    headers = {"reader": "subj_nr", "text": "sent_nr", "position": "word_pos"}
    ours = measures(read("fix"), official, columns=headers | {"duration": "fix_duration"})
    both = ours.fillna(0).merge(official, left_on=KEY, right_on=list(headers.values()))
    assert len(both) == len(ours) == 80_962  # without the 21 trials with no fixation on a word
    assert (both["ffd"] == both["RTfirstfix"]).all()
    assert (both["gd"] == both["RTfirstpass"]).all()
    assert (both["go_past"] == both["RTgopast"]).sum() == 80_294  # theirs has time off the text
