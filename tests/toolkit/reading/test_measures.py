"""The measures from fixations: by hand, against a plain definition, and against two corpora."""

from collections import Counter
from itertools import dropwhile, pairwise, takewhile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazenlp import InputError, measures
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found
from gazenlp.tables.measures import MEASURES
from lib.data.prepare import read_corpus
from lib.data.settings import Corpus

KEY = ["reader", "text", "position"]
WORDS = pd.DataFrame({"text": "t", "position": range(1, 7), "word": list("abcdef")})
REPORT = (
    "RECORDING_SESSION_LABEL\tTRIAL_INDEX\tCURRENT_FIX_INDEX\tCURRENT_FIX_DURATION\t"
    "CURRENT_FIX_INTEREST_AREA_INDEX\tCURRENT_FIX_INTEREST_AREA_LABEL\titem\n"
    "ann\t1\t1\t200\t1\tNone \tx\nann\t1\t2\t90\t.\t.\tx\nann\t1\t3\t210\t2\tcame.\tx\n"
    "ann\t2\t1\t150\t1\tGo\ty\nbob\t1\t1\t160\t1\tGo\ty\nbob\t2\t1\t170\t2\tcame.\tx\n"
)


def reading(positions, durations=None):
    durations = durations or [100 + 2**n for n in range(len(positions))]
    return pd.DataFrame({"reader": "r", "text": "t", "position": positions, "duration": durations})


def rows(table, columns=MEASURES[:-1]):  # the last is a difference of two others
    return table[columns].fillna(-1).to_numpy().tolist()


def test_a_reading_by_hand():
    path = reading([1, 2, 2, 4, 3, 4, 4, None, 5], [200, 210, 150, 220, 180, 190, 160, 99, 230])
    table = measures(path, WORDS)
    assert list(table) == [*KEY, *MEASURES, "word"]
    assert rows(table) == [
        [200, 200, 200, 200, 200, 1, 0, 0, 0, 200],
        [210, -1, 360, 360, 360, 2, 0, 0, 0, 360],
        [-1, -1, -1, -1, 180, 1, 1, -1, 1, 180],
        [220, 220, 220, 750, 570, 3, 0, 1, 0, 220],
        [230, 230, 230, 230, 230, 1, 0, 0, 0, 230],
        [-1, -1, -1, -1, 0, 0, 1, -1, 0, 0],
    ]
    assert table["rereading"].tolist() == [0, 0, 0, 350, 0, 0]
    alone = measures(path.assign(region="all", length=range(9)))
    assert alone["position"].tolist() == [1, 2, 3, 4, 5] and list(alone)[-2:] == [
        MEASURES[-1],
        "region",
    ]


def plainly(word, positions, durations):
    path = list(zip(positions, durations, strict=True))
    moves = [(a, b) for a, b in pairwise(positions) if a and b]
    own = [ms for place, ms in path if place == word]
    rest = dropwhile(lambda fixation: fixation[0] != word, path)
    first_pass = sum(ms for _, ms in takewhile(lambda fixation: fixation[0] == word, rest))
    entered = any(a > word == b for a, b in moves)
    early = list(takewhile(lambda fixation: (fixation[0] or 0) <= word, path))
    places = [place for place, _ in early]
    if word not in places:
        return [-1, -1, -1, -1, sum(own), len(own), 1, -1, entered, first_pass]
    since = early[places.index(word) :]
    run = [ms for _, ms in takewhile(lambda fixation: fixation[0] == word, since)]
    left = any(a == word > (b or word) for a, b in pairwise(places))
    go_past, single = sum(ms for place, ms in since if place), run[0] if len(run) == 1 else -1
    return [run[0], single, sum(run), go_past, sum(own), len(own), 0, left, entered, first_pass]


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from([None, 1, 2, 3, 4, 5]), max_size=14), min_size=12))
def test_any_readings_agree_with_the_plain_definition(paths):
    readings = [reading([*path, 2]).assign(reader=n) for n, path in enumerate(paths)]
    expected = [
        plainly(word, [*path, 2], one["duration"].tolist())
        for path, one in zip(paths, readings, strict=True)
        for word in WORDS["position"]
    ]
    interleaved = pd.concat(readings).sort_index(kind="stable")
    assert rows(measures(interleaved, WORDS)) == expected


def test_a_region_is_measured_from_the_fixations():
    words = WORDS.assign(region=["rest", "rest", "target", "target", "rest", "rest"], item=7)
    path = reading([1, 4, 3, 2, 3, 5], [200, 210, 150, 220, 180, 190])
    table = measures(path, words.assign(length=range(6)), regions=True)
    assert table["word"].tolist() == ["a b", "c d", "e f"] and "length" not in table
    assert rows(table, ["position", "item"]) == [[1, 7], [3, 7], [5, 7]]
    assert rows(table)[1] == [
        210,
        -1,
        360,
        760,
        540,
        3,
        0,
        1,
        0,
        360,
    ]  # its words' gd add up to 210


def test_a_data_viewer_report(write):
    table = measures(write("report.txt", REPORT), columns={"text": "item"})
    assert rows(table, [*KEY, "word", "tt"]) == [
        ["ann", "x", 1, "None", 200],
        ["ann", "x", 2, "came.", 210],
        ["ann", "y", 1, "Go", 150],
        ["bob", "y", 1, "Go", 160],
        ["bob", "x", 1, "None", 0],
        ["bob", "x", 2, "came.", 170],
    ]
    with pytest.raises(InputError, match=r"line 6: .* is 'Go', but an earlier row .* text=item"):
        measures(write("report.txt", REPORT))


def test_a_report_of_the_words_says_what_each_trial_showed(write):
    areas = "RECORDING_SESSION_LABEL,Text_ID,Word,IA_ID,IA_LABEL,TRIAL_INDEX\n"
    areas += "ann,8,NA,1,None ,1\nann,8,came,2,came.,1\nann,9,NA,1,Go,2\nbob,8,NA,1,None ,2\n"
    found, left_out = Found([write("a.csv", areas), write("f.txt", REPORT)], "", "utf-8"), Counter()
    gaze = corpus_gaze(found, Origin(), left_out)
    assert rows(gaze, ["reader", "text", "word", "total"])[2:] == [
        ["ann", "9", "Go", 150],
        ["bob", "8", "None", 0],
        ["bob", "8", "came.", 170],
    ]
    assert list((+left_out).values()) == [1, 1]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("r,t,1,200\nr,t,9,200", "line 3: position is '9', but that text has no such word"),
        ("r,u,1,200", "line 2: text is 'u', but the word table has no word"),
        ("r,t,1.5,200", "line 2: position is '1.5', not a whole number"),
        ("r,t,1,", "line 2: duration is '', not a number"),
        ("r,t,1,0.21", "line 2: duration is '0.21', and its median is 0.21: these are not ms"),
        ("r,t,1,200\nr,s,1,200\nr,t,2,200", "line 4: reader r comes back to text t"),
        ("r,t,1,200\nR,t,1,200", "line 3: reader is 'R', but an earlier row spells it"),
        ("r,t,1,200\nTotal,t,1,200", "line 3: reader is 'Total', whose rows sum up others"),
        ("r,t,,200", "no row has a position"),
    ],
)
def test_fixations_that_cannot_be_right(write, lines, cause):
    words = pd.concat([WORDS, WORDS.assign(text="s")])
    with pytest.raises(InputError, match=cause):
        measures(write("f.csv", f"reader,text,position,duration\n{lines}\n"), words)


def test_the_pipeline_reads_fixations_as_a_gaze_corpus(write, tmp_path):
    lines = [f"r,{text},{position},{ms}" for text in "ab" for position, ms in [(3, 200), (1, 150)]]
    write("f.csv", "\n".join(["reader,text,position,duration", *lines]))
    write("w.csv", "text,position,word\na,1,We\na,2,are\na,3,in.\nb,1,It\nb,2,is\nb,3,out.\n")
    corpus = Corpus(files=["f.csv", "w.csv"], format="fixations")
    splits, _ = read_corpus("gaze", "own", corpus, Library(tmp_path), Counter())
    assert [row["words"] for row in splits["train"]] == [["We", "are", "in."], ["It", "is", "out."]]
    assert splits["train"][0]["first_pass"] == {"r": [150, 0, 200]}


def test_a_frame_is_checked_like_a_file():
    with pytest.raises(InputError, match="the fixations, line 2: duration is '-5', but cannot"):
        measures(reading([1, 2], [200, -5]))
    with pytest.raises(InputError, match="no column item"):
        measures(reading([1]), columns={"text": "item"})
    with pytest.raises(InputError, match="regions need"):
        measures(reading([1]), WORDS, regions=True)


def test_provo_comes_out_as_data_viewer_has_it(real):
    fixations = pd.read_csv(real("gaze/provo_fixations.csv.gz"), dtype={"reader": str})
    official = pd.read_csv(real("gaze/samples/provo_passage1.csv.gz"), dtype={0: str})
    ours = measures(fixations.query("text == 1"), official).set_index(["reader", "position"])
    official = official.set_index(["RECORDING_SESSION_LABEL", "IA_ID"]).loc[ours.index]
    read = ours["skip"] == 0
    assert (len(ours), read.sum()) == (4788, 2593)
    for name, theirs in {
        "tt": "IA_DWELL_TIME",
        "n_fix": "IA_FIXATION_COUNT",
        "skip": "IA_SKIP",
        "regression_in": "IA_REGRESSION_IN",
    }.items():
        np.testing.assert_array_equal(ours[name], official[theirs].fillna(0))
    for name, theirs in {
        "ffd": "IA_FIRST_FIXATION_DURATION",
        "gd": "IA_FIRST_RUN_DWELL_TIME",
        "go_past": "IA_REGRESSION_PATH_DURATION",
    }.items():
        np.testing.assert_array_equal(ours[name], official[theirs].where(read))
    assert (ours["regression_out"] != official["IA_REGRESSION_OUT"])[read].sum() == 1


def test_ucl_comes_out_as_its_authors_have_it(real):
    fixations, official = (
        pd.read_csv(
            real(f"gaze/ucl/eyetracking.{name}.txt.gz"), sep="\t", quoting=3, keep_default_na=False
        )
        for name in ("fix", "RT")
    )
    names = dict(zip(KEY, ["subj_nr", "sent_nr", "word_pos"], strict=True))
    ours = measures(fixations, official, columns=names | {"duration": "fix_duration"})
    both = ours.fillna(0).merge(official, left_on=KEY, right_on=list(names.values()))
    assert (
        len(both) == len(ours) == 80_962
    )  # without the 21 readings that have no fixation on a word
    assert (both["ffd"] == both["RTfirstfix"]).all() and (both["gd"] == both["RTfirstpass"]).all()
    assert (both["go_past"] == both["RTgopast"]).sum() == 80_294  # theirs has time off the text


def test_a_condition_that_is_spelt_in_two_ways_is_refused_and_not_dropped(write):
    header = "reader,text,position,duration,condition,eye\n"
    rows = "r,t,1,200,easy,left\nr,t,2,210,{},right\n"
    clean = measures(write("clean.csv", header + rows.format("easy")))
    assert set(clean["condition"]) == {"easy"} and "eye" not in clean
    with pytest.raises(InputError, match="line 3: condition is 'Easy', but an earlier row"):
        measures(write("slip.csv", header + rows.format("Easy")))
