"""Each layout of a gaze corpus, on a made-up file and on the real one where that is present."""

from collections import Counter

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from gazenlp.corpora.gaze import timed_tokens, word_sums
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles

# In each made-up file the eye goes: "One" 100 ms, "One" 50 ms, "three." 80 ms, "One" 30 ms.
# That gives these words, first-pass times and total times.
EXPECTED_TIMES = [["One", 150, 180], ["two", 0, 0], ["three.", 80, 80]]


def read_gaze(layout, *files, encoding="utf-8", **options):
    return corpus_gaze(CorpusFiles(list(files), layout, encoding), Origin(**options), Counter())


def times(table):
    return table[["word", "first_pass", "total"]].values.tolist()


def test_an_eyelink_report_with_named_columns(write):
    report = (
        "RECORDING_SESSION_LABEL\titem\tIA_ID\tIA_LABEL\tIA_FIRST_RUN_DWELL_TIME\tIA_DWELL_TIME\n"
        "s\t7\t1\tOne \t150\t180\n"
        "s\t7\t2\ttwo \t.\t0\n"
        "s\t7\t3\tthree.\t80\t80\n"
    )
    path = write("report.txt", report.encode("utf-16"))
    table = read_gaze("eyelink", path, encoding="utf-16", columns={"text": "item"})
    assert times(table) == EXPECTED_TIMES


def test_geco(tmp_path):
    columns = "PP_NR WORD_ID_WITHIN_TRIAL WORD_ID WORD WORD_GAZE_DURATION WORD_TOTAL_READING_TIME"
    cells = [["pp1", 1, "1-5-1", True, 150, 180], ["pp1", 2, "1-5-2", 17, ".", "."]]
    path = tmp_path / "geco.xlsx"
    pd.DataFrame(cells, columns=columns.split()).to_excel(path, sheet_name="DATA", index=False)
    table = read_gaze("geco", path)
    assert times(table) == [["true", 150, 180], ["17", 0, 0]]
    assert set(table["text"]) == {"1-5"}


def test_ucl_in_its_archive(read_rows, write_archive):
    words = "subj_nr\tsent_nr\tword_pos\tword\n1\t1\t1\tOne\n1\t1\t2\ttwo\n1\t1\t3\tthree.\n"
    fixations = "subj_nr\tsent_nr\tword_pos\tfix_duration\n"
    for position, ms in [(1, 100), (1, 50), (3, 80), ("NaN", 999), (1, 30)]:
        fixations += f"1\t1\t{position}\t{ms}\n"
    members = {"d/eyetracking.RT.txt": words, "d/eyetracking.fix.txt": fixations}
    left_out = Counter()
    (row,) = read_rows("gaze", "ucl", write_archive("ucl.zip", members), left_out=left_out)
    assert row["total"] == {"1": [180, 0, 80]}
    assert row["first_pass"] == {"1": [150, 0, 80]}
    assert +left_out == {"fixations on no word": 1}


def test_dundee(write):
    words = ""
    for position, word in enumerate(["One", "two", "three."], start=1):
        words += f"{word}  1 1 1 1 1 0 3 3 0 0 0  {position} 9\n"
    fixations = "WORD TEXT LINE OLEN WLEN XPOS WNUM FDUR OBLP WDLP LAUN TXFR\n"
    for position, ms in [(1, 100), (1, 50), (3, 80), (-99, 999), (1, 30)]:
        fixations += f'"x 1 1 3 3 5 {position}  {ms} 1 1 0 9\n'
    table = read_gaze("dundee", write("tx01wrdp.dat", words), write("sa01ma1p.dat", fixations))
    assert times(table) == EXPECTED_TIMES


def test_mqa(write):
    header = "Recording name\tPresented Stimulus name\tword_index\tword\tGaze event duration\n"
    reader_a = (
        "a\tplot\t0\tOne\t100\n"
        "a\tplot\t0\tOne\t100\n"  # the same fixation again
        "a\tplot\t0\tOne\t50\n"
        "a\tplot\t2\tthree.\t80\n"
        "a\tplot\t-1\t\t9\n"
        "a\tplot\t0\tOne\t30\n"
    )
    reader_b = "b\tplot\t1\ttwo\t70\n"
    table = read_gaze("mqa", write("a.tsv", header + reader_a), write("b.tsv", header + reader_b))
    assert times(table.query("reader == 'a'").sort_values("position")) == EXPECTED_TIMES


def test_provos_own_layout_agrees_with_the_gaze_table(real):
    official = read_gaze("provo", real("gaze/samples/provo_passage1.csv.gz"))
    converted = pd.read_csv(real("gaze/provo.csv.gz"), keep_default_na=False).query("text == 1")
    assert len(official) == 4788
    assert sorted(times(official)) == sorted(times(converted))


def test_provos_four_lost_marks_are_repaired(write):
    table = "RECORDING_SESSION_LABEL,Text_ID,IA_ID,IA_LABEL,IA_DWELL_TIME\n"
    table += "s,27,44,doesn?t ,200\ns,36,23,why? ,0\ns,36,24,? ,90\ns,54,27,bonds? ,90\n"
    words = read_gaze("provo", write("a.csv", table))["word"]
    assert words.tolist() == ["doesn’t", "why?", "—", "bonds’"]


def test_onestop(real):
    total_times = read_gaze("onestop", real("gaze/samples/onestop_ia.csv.gz"))["total"]
    assert len(total_times) == 2614
    assert round(total_times[total_times > 0].mean()) == 360


def test_sentences_of_unknown_time_are_counted(read_rows, write):
    table = "reader,text,position,word,total\n"
    table += "a,1,1,Go.,\na,1,2,Stop.,9\nb,1,1,Go.,\nb,1,2,Stop.,0\n"
    left_out = Counter()
    (row,) = read_rows("gaze", "table", write("a.csv", table), left_out=left_out)
    assert row["ms"] == [9]
    assert row["total"] == {"a": [9]}
    assert left_out.total() == 2


def test_a_trial_without_any_fixation_is_missing_and_not_skipped(read_rows, write):
    table = "reader,text,position,word,total\na,1,1,Go,0\na,1,2,on.,200\nb,1,1,Go,0\nb,1,2,on.,0\n"
    left_out = Counter()
    (row,) = read_rows("gaze", "table", write("a.csv", table), left_out=left_out)
    assert row["ms"] == [0, 200]
    assert +left_out == {"trials without any fixation": 1}


@given(st.lists(st.tuples(st.text("ab'.,nt", min_size=1), st.integers(0, 999))))
def test_a_words_time_survives_the_way_to_tokens_and_back(timed_words):
    words, ms = zip(("word", 5), *timed_words, strict=True)
    recovered_ms = word_sums(words, timed_tokens(words, ms)["token_ms"])
    rounding_error = np.array([len(word) for word in words]) / 2
    assert (np.abs(recovered_ms - ms) <= rounding_error).all()
