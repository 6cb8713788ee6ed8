"""Tables of fixations as laboratories have them: their layouts, their slips and their events."""

import io
import shlex
from collections import Counter

import pandas as pd
import pytest

import gazenlp
from gazenlp import InputError, measures
from gazenlp.cli import main
from gazenlp.corpora.gaze_files import corpus_gaze, corpus_recording
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles
from lib.data.prepare import read_corpus
from lib.data.settings import Corpus

WORDS = pd.DataFrame({"text": "t", "position": range(1, 7), "word": list("abcdef")})
VIEWER_REPORT = (
    "RECORDING_SESSION_LABEL\tTRIAL_INDEX\tCURRENT_FIX_INDEX\tCURRENT_FIX_DURATION\t"
    "CURRENT_FIX_INTEREST_AREA_INDEX\tCURRENT_FIX_INTEREST_AREA_LABEL\titem\n"
    "ann\t1\t1\t200\t1\tNone \tx\n"
    "ann\t1\t2\t90\t.\t.\tx\n"
    "ann\t1\t3\t210\t2\tcame.\tx\n"
    "ann\t2\t1\t150\t1\tGo\ty\n"
    "bob\t1\t1\t160\t1\tGo\ty\n"
    "bob\t2\t1\t170\t2\tcame.\tx\n"
)
FIXATIONS = pd.DataFrame(
    {
        "reader": "r",
        "text": "t",
        "position": [1, 2, 3, 4],
        "onset": [1000, 1240, 1460, 1730],
        "duration": [210, 190, 240, 220],
    }
)


def rows_of(table, columns):
    return table[columns].to_numpy().tolist()


@pytest.fixture
def save(write):
    """Return a function that saves a table as a CSV file."""
    return lambda table, name="fixations.csv": write(name, table.to_csv(index=False))


# Layouts


def test_a_data_viewer_report(write):
    report = write("report.txt", VIEWER_REPORT)
    table = measures(report, columns={"text": "item"})
    assert rows_of(table, ["reader", "text", "position", "word", "tt"]) == [
        ["ann", "x", 1, "None", 200],
        ["ann", "x", 2, "came.", 210],
        ["ann", "y", 1, "Go", 150],
        ["bob", "y", 1, "Go", 160],
        ["bob", "x", 1, "None", 0],
        ["bob", "x", 2, "came.", 170],
    ]
    with pytest.raises(InputError, match=r"line 6: .* is 'Go', but an earlier row .*text.*item"):
        measures(report)


def test_a_report_of_the_words_says_what_each_trial_showed(write):
    areas = (
        "RECORDING_SESSION_LABEL,Text_ID,Word,IA_ID,IA_LABEL,TRIAL_INDEX\n"
        "ann,8,NA,1,None ,1\n"
        "ann,8,came,2,came.,1\n"
        "ann,9,NA,1,Go,2\n"
        "bob,8,NA,1,None ,2\n"
    )
    files = [write("areas.csv", areas), write("fixations.txt", VIEWER_REPORT)]
    left_out = Counter()
    gaze = corpus_gaze(CorpusFiles(files, "", "utf-8"), Origin(), left_out)
    assert rows_of(gaze, ["reader", "text", "word", "total"])[2:] == [
        ["ann", "9", "Go", 150],
        ["bob", "8", "None", 0],
        ["bob", "8", "came.", 170],
    ]
    assert list((+left_out).values()) == [1, 1]


def test_the_pipeline_reads_fixations_as_a_gaze_corpus(write, tmp_path):
    write("f.csv", "reader,text,position,duration\nr,a,3,200\nr,a,1,150\nr,b,3,200\nr,b,1,150")
    write("w.csv", "text,position,word\na,1,We\na,2,are\na,3,in.\nb,1,It\nb,2,is\nb,3,out.\n")
    corpus = Corpus(files=["f.csv", "w.csv"], format="fixations")
    splits, _ = read_corpus("gaze", "own", corpus, Library(tmp_path), Counter())
    assert [row["words"] for row in splits["train"]] == [["We", "are", "in."], ["It", "is", "out."]]
    assert splits["train"][0]["first_pass"] == {"r": [150, 0, 200]}


@pytest.mark.parametrize(
    ("layout", "source", "word"),
    [
        ("provo", None, "—"),
        ("fixations", "provo_fixations", "—"),
        ("fixations", None, "?"),
        ("table", None, "?"),
    ],
)
def test_provos_corrections_are_applied_only_to_provo(write, layout, source, word):
    fixations = write("f.csv", "reader,text,position,duration\nr,36,23,200\n")
    words = write("w.csv", "text,position,word\n36,23,Why\n36,24,?\n")
    gaze = corpus_gaze(
        CorpusFiles([fixations, words], layout, "utf-8"), Origin(source=source), Counter()
    )
    assert gaze["word"].tolist() == ["Why", word]


def test_the_command_writes_the_same_rows_in_any_size_of_batch(save, capsys, monkeypatch):
    fixations = pd.concat(FIXATIONS.assign(reader=reader, list=reader * 2) for reader in "abcde")
    monkeypatch.setattr("gazenlp.tables.recording._WORDS_IN_A_BATCH", 13)
    assert main(["measures", str(save(fixations)), "--words", str(save(WORDS, "words.csv"))]) == 0
    written = pd.read_csv(io.StringIO(capsys.readouterr().out))
    pd.testing.assert_frame_equal(written, measures(fixations, WORDS), check_dtype=False)


# Slips


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("r,t,1,200\nr,t,9,200", "line 3: position is '9', but that text has no such word"),
        ("r,u,1,200", "line 2: text is 'u', but the word table has no word"),
        ("r,t,1.5,200", "line 2: position is '1.5', not a whole number"),
        ("r,t,99999999999,200", "line 2: position is '99999999999', which is too large"),
        ("r,t,1,200\nr,t,#N/A,200", "line 3: position is '#N/A'"),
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


def test_a_frame_is_checked_like_a_file():
    with pytest.raises(InputError, match="the fixations, line 2: duration is '-5', but cannot"):
        measures(FIXATIONS.assign(duration=[200, -5, 200, 200]))
    with pytest.raises(InputError, match="no column item"):
        measures(FIXATIONS, columns={"text": "item"})
    with pytest.raises(InputError, match="regions need"):
        measures(FIXATIONS, WORDS, regions=True)


def test_regions_without_words_are_refused():
    with pytest.raises(InputError, match="regions need the words"):
        measures(FIXATIONS.assign(region=list("aabb")), regions=True)


def test_coordinates_on_a_text_that_the_words_lack_are_refused_for_the_text():
    fixations = FIXATIONS.drop(columns="position").assign(text="u", x=5, y=5)
    with pytest.raises(InputError, match="text is 'u', but the word table has no word"):
        measures(fixations, WORDS.assign(left=0, right=9, top=0, bottom=9))


# The columns of a trial


def test_no_column_is_lost_to_a_name_that_is_taken():
    table = measures(FIXATIONS.assign(tt=5, tt_given=6))
    assert rows_of(table, ["tt", "tt_given", "tt_given_given"])[0] == [210, 5, 6]


def test_a_condition_that_is_spelt_in_two_ways_is_refused_and_not_dropped(save):
    fixations = FIXATIONS.assign(condition="easy", pupil=["wide", "narrow", "wide", "wide"])
    table = measures(save(fixations))
    assert set(table["condition"]) == {"easy"}
    assert "pupil" not in table
    with pytest.raises(InputError, match="line 3: condition is 'Easy', but an earlier row"):
        measures(save(fixations.assign(condition=["easy", "Easy", "easy", "easy"])))


@pytest.mark.parametrize(
    ("cells", "carried"),
    [
        (["hard", None, "easy", "easy"], ["hard", "easy"]),
        ([None, "hard", "easy", None], ["hard", "easy"]),
        (["NA", "hard", "easy", "."], ["hard", "easy"]),
        (["1", "1.0", "0.0", "0"], ["1", "0.0"]),
        (["1", "1", "1.0", "1.0"], ["1", "1"]),
        ([None, None, "easy", "easy"], ["", "easy"]),
    ],
)
def test_a_trials_column_survives_blanks_and_other_spellings_of_a_number(save, cells, carried):
    fixations = FIXATIONS.assign(reader=["a", "a", "b", "b"], condition=cells)
    for source in (fixations, save(fixations)):
        first_words = measures(source, WORDS).query("position == 1")
        assert first_words["condition"].fillna("").tolist() == carried


def test_a_column_that_marks_single_fixations_is_not_taken_for_the_trials():
    assert "target" not in measures(FIXATIONS.assign(target=[None, "yes", None, None]))


def test_a_column_that_first_changes_far_down_is_not_taken_for_the_trials():
    fixations = pd.DataFrame({"reader": range(1200), "text": "t", "position": 1, "duration": 200})
    fixations = pd.concat([fixations.assign(mark="a"), fixations.tail(1).assign(mark="b")])
    assert "mark" not in measures(fixations, WORDS)


def test_ids_are_matched_by_value(save):
    fixations = FIXATIONS.assign(reader=["7", "7.0", "7", "7"], text=["1.0", "1", "1.0", "1"])
    for words in (WORDS.assign(text=1).head(4), None):
        table = measures(save(fixations), words)
        assert table["tt"].tolist() == [210, 190, 240, 220]
        assert table["reader"].nunique() == table["text"].nunique() == 1


# Two eyes, and other events than fixations


def both_eyes():
    right_eye = FIXATIONS.assign(eye="right", onset=FIXATIONS["onset"] + 2)
    return pd.concat([FIXATIONS.assign(eye="left"), right_eye], ignore_index=True)


BOTH_EYES = {
    "interleaved": both_eyes().sort_values("onset"),
    "one eye after the other": both_eyes(),
    "with an index": both_eyes().assign(fixation_index=range(8)),
    "with onsets in seconds": both_eyes().eval("onset = onset / 1000"),
    "with onsets in microseconds": both_eyes().eval("onset = onset * 1000"),
    "without onsets": both_eyes().drop(columns="onset"),
}


@pytest.mark.parametrize("case", BOTH_EYES)
def test_both_eyes_are_refused_and_the_advice_works(save, case):
    file = save(BOTH_EYES[case])
    with pytest.raises(InputError, match=r"line \d: .* keep the rows of one eye, .*trial.*eye"):
        measures(file)
    assert measures(file, columns={"trial": "eye"})["tt"].tolist() == [210, 190, 240, 220] * 2


def test_the_column_that_tells_overlapping_fixations_apart_is_named_whatever_it_is_called():
    fixations = both_eyes().rename(columns={"eye": "Auge"}).assign(pupil=range(8), list="A")
    with pytest.raises(InputError, match="the column Auge tells them apart"):
        measures(fixations)
    with pytest.raises(InputError, match="if the file has both eyes, keep one"):
        measures(fixations.drop(columns="Auge"))


def test_an_overlap_of_one_sample_is_rounding_but_a_longer_one_is_refused():
    assert measures(FIXATIONS.assign(duration=[244, 224, 274, 220]))["tt"].sum() == 962
    with pytest.raises(InputError, match="line 2: onset is '1240', but another fixation"):
        measures(FIXATIONS.assign(duration=[290, 190, 240, 220]))


NOT_TIMES = {
    "a running number": FIXATIONS.assign(onset=[1, 2, 3, 4]),
    "samples at 500 Hz": FIXATIONS.eval("onset = onset // 2"),
    "samples at 60 Hz": FIXATIONS.assign(onset=[60, 74, 88, 104]),
    "beside an index": FIXATIONS.assign(onset=[500, 620, 730, 865], fixation_index=range(4)),
    "beside a column that alternates": FIXATIONS.assign(onset=[500, 620, 730, 865], odd=[1, 0] * 2),
}


@pytest.mark.parametrize("case", NOT_TIMES)
def test_onsets_that_are_not_times_are_refused_and_the_advice_works(save, case):
    file = save(NOT_TIMES[case].iloc[[2, 0, 3, 1]])
    with pytest.raises(InputError, match=r'in samples, give columns=\{"order": "onset"\}'):
        measures(file)
    assert measures(file, columns={"order": "onset"})["gd"].tolist() == [210, 190, 240, 220]


def test_both_eyes_are_still_refused_if_onsets_give_only_the_order():
    with pytest.raises(InputError, match="another eye"):
        measures(both_eyes(), columns={"order": "onset"})


def test_advice_can_be_pasted_into_a_shell_if_a_header_has_a_space(save, capsys):
    command = ["measures", str(save(both_eyes().rename(columns={"eye": "Eye used"})))]
    assert main(command) == 1
    _, _, advice = capsys.readouterr().err.partition("by itself with ")
    assert main([*command, *shlex.split(advice)]) == 0


def with_saccades(fixation="fixation", saccade="saccade"):
    saccades = FIXATIONS.assign(name=saccade, onset=FIXATIONS.eval("onset + duration"), duration=28)
    return pd.concat([FIXATIONS.assign(name=fixation), saccades])


@pytest.mark.parametrize(
    ("header", "fixation", "saccade"),
    [
        ("name", "fixation", "saccade"),
        ("name", "fixation.ivt", "blink"),
        ("Eye movement type", "Fixation", "Saccade"),
        ("Ereignis", "EFIX", "ESACC"),
    ],
)
def test_saccades_and_blinks_are_left_out_and_counted(save, header, fixation, saccade):
    events = with_saccades(fixation, saccade).rename(columns={"name": header})
    with pytest.warns(UserWarning, match=f"left out, rows whose {header} is not a fixation: 4"):
        table = measures(save(events), clean=True)
    assert table["tt"].tolist() == [210, 190, 240, 220]


def test_saccades_beside_events_of_an_unknown_name_are_refused():
    with pytest.raises(InputError, match="line 5: name is 'saccade', but no row says fixation"):
        measures(with_saccades(fixation="Fixierung"))


def test_a_column_about_the_event_before_a_fixation_leaves_out_nothing():
    fixations = FIXATIONS.assign(before=["saccade", "blink", "saccade", "saccade"])
    assert measures(fixations)["tt"].tolist() == [210, 190, 240, 220]


def test_a_corpus_is_checked_for_saccades_and_both_eyes_too(save):
    def read(fixations):
        files = CorpusFiles([save(fixations)], "fixations", "utf-8")
        return corpus_recording(files, Origin(), Counter())

    assert read(with_saccades()).durations.tolist() == [210, 190, 240, 220]
    with pytest.raises(InputError, match="the column eye tells them apart"):
        read(both_eyes())


def test_fit_is_checked_for_saccades_and_both_eyes_too(monkeypatch):
    monkeypatch.setattr("gazenlp.reading.laboratory.fit_observations", lambda gaze, *_: gaze)
    monkeypatch.setattr("gazenlp.reading.laboratory.Observations.from_gaze", lambda rows, _: rows)
    with pytest.warns(UserWarning, match="is not a fixation: 4"):
        assert gazenlp.fit(with_saccades(), WORDS)["total"].tolist() == [210, 190, 240, 220, 0, 0]
    with pytest.raises(InputError, match="the column eye tells them apart"):
        gazenlp.fit(both_eyes(), WORDS)
