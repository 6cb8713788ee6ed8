"""One table means the same at every entrance; and tables that are easily misread."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gazenlp
from gazenlp import InputError, fit, measures, scan_paths, score_gaze, simulate, trials
from gazenlp.cli import main
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found

KEY = ["reader", "text", "position"]
TEXTS = ["The old keeper, they say, left.", 'None came "home at" =night.']
WORDS = pd.DataFrame(
    [(f"t{t}", n, word) for t, text in enumerate(TEXTS) for n, word in enumerate(text.split(), 1)],
    columns=["text", "position", "word"],
)
VIEWER = {"reader": "RECORDING_SESSION_LABEL", "position": "IA_ID", "word": "IA_LABEL"}
VIEWER |= {"total": "IA_DWELL_TIME", "first_pass": "IA_FIRST_RUN_DWELL_TIME"}


def frame(text):
    return pd.read_csv(io.StringIO(text.replace(" ", "\n")), keep_default_na=False)


def random_fixations(seed):
    random = np.random.default_rng(seed)
    looks = [(r, t, n) for r in "abc" for t in ("t0", "t1") for n in random.integers(1, 6, 5)]
    return pd.DataFrame(looks, columns=KEY).assign(duration=random.integers(81, 400, len(looks)))


def layouts(table, write):
    """As a frame of either library, and as people save it."""
    viewer, book = table.rename(columns=VIEWER), io.BytesIO()
    table.replace("=night.", "night.").to_excel(book, index=False, startrow=1)
    yield table
    yield pl.DataFrame({name: column.tolist() for name, column in table.items()}, strict=False)
    yield write("plain.csv", table.to_csv(index=False))
    yield write("viewer.txt", viewer.to_csv(index=False, sep="\t", quoting=3, na_rep="."))
    yield write("europe.csv", "\ufeffStudy 2\n" + table.iloc[:, ::-1].to_csv(sep=";", decimal=","))
    if "word" not in table:  # a spreadsheet would take one of the words for a formula
        yield write("book.xlsx", book.getvalue())


class Reached(Exception):
    """Carries the rows that a call has read, before it works on them."""


def outcome(call, *arguments):
    """The rows, or the cause of the refusal without the table's own names."""
    try:
        rows = call(*arguments)
    except Reached as reached:
        rows = reached.args[0]
    except InputError as error:
        return str(error).split(", ")[-1].split("=")[0]
    return rows[[*KEY, "word", "first_pass", "total"]].astype({"first_pass": float, "total": float})


FAULTS = {
    "none": lambda g: g,
    "blank first pass for a skip": lambda g: g.assign(
        first_pass=g["first_pass"].replace(0, np.nan)
    ),
    "fixated only": lambda g: g.query("total > 0"),
    "blank for a skip": lambda g: g.replace({"total": 0, "first_pass": 0}, np.nan),
    "a row twice": lambda g: pd.concat([g, g.tail(1)]),
    "sums": lambda g: pd.concat(
        [g, g.groupby(list(WORDS), as_index=False).sum(numeric_only=True).assign(reader="Summe")]
    ),
    "thousands": lambda g: g.assign(total=[1.24, *g["total"][1:]], first_pass=np.nan),
    "gd as first pass": lambda g: g.assign(first_pass=g["first_pass"].where(g.index % 2 == 0, 0)),
}


@pytest.mark.parametrize(("seed", "fault"), list(enumerate(FAULTS)))
def test_every_entrance_gets_the_same_gaze_or_the_same_refusal(seed, fault, write, monkeypatch):
    def stop(rows, *_):
        raise Reached(rows)

    monkeypatch.setattr("gazenlp.reading.fitting.Observations.from_gaze", stop)
    monkeypatch.setattr("gazenlp.predict.scoring.measured_sentences", stop)
    clean = measures(random_fixations(seed), WORDS).rename(columns={"tt": "total"})
    clean = outcome(lambda: clean)
    outcomes = []
    for table in layouts(FAULTS[fault](clean), write):
        outcomes += [outcome(fit, table), outcome(score_gaze, len, table)]
        if hasattr(table, "is_file"):  # `check` and the pipeline take files
            found = Found([table], "table", "utf-8")
            outcomes.append(outcome(corpus_gaze, found, Origin(), Counter()))
    if seed < 2:
        for rows in outcomes:
            assert rows.to_numpy().tolist() == clean.to_numpy().tolist()
    else:
        assert isinstance(outcomes[0], str) and set(outcomes) == {outcomes[0]}


@pytest.mark.parametrize("seed", range(2))
def test_every_entrance_gets_the_same_fixations_and_words(seed, write, capsys):
    fixations = random_fixations(seed)
    expected = measures(fixations, WORDS)
    shuffled = fixations.assign(fixation_index=range(30)).sort_values(KEY)
    for table in layouts(shuffled, write):
        pd.testing.assert_frame_equal(measures(table, WORDS), expected, check_dtype=False)
    for words in layouts(WORDS, write):
        assert measures(fixations, words)[list(expected)].equals(expected)
        assert simulate(words, 1).iloc[:, :3].to_numpy().tolist() == WORDS.to_numpy().tolist()
    files = [str(write(f"{len(t)}.csv", t.to_csv(index=False))) for t in (fixations, WORDS)]
    assert main(["check", "gaze", *files, "--format", "fixations", "--csv"]) == 0
    checked = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert checked["first_pass"].tolist() == expected["first_pass"].tolist()
    assert checked["first_pass"].sum() > expected["gd"].sum()


# The order of time
def test_a_time_column_decides_the_order():
    by_word = frame(
        "reader,text,position,duration,CURRENT_FIX_START "
        "a,1,1,200,0 a,1,2,220,230 a,1,2,180,800 a,1,3,260,480"
    )
    rows = measures(by_word)
    assert rows["gd"].tolist() == [200, 220, 260] and rows["regression_in"].tolist() == [0, 1, 0]
    with pytest.raises(InputError, match=r"line 3: .* at that time; if the text was read twice"):
        measures(pd.concat([by_word, by_word.assign(CURRENT_FIX_START=[9, 240, 790, 470])]))


def test_fixations_sorted_by_word_without_a_time_are_refused():
    paths = scan_paths(WORDS, 60, parameters={"p_fail": 0.3})[["sentence", "reader", "position"]]
    with pytest.raises(InputError, match="as if the rows were sorted by word"):
        measures(paths.assign(duration=200).sort_values(["sentence", "position"]), WORDS)


# What one reading is
LATIN = frame(
    "RECORDING_SESSION_LABEL,TRIAL_INDEX,item,condition,correct,position,word,duration "
    "ann,1,7,a,1,1,pre,200 ann,1,7,a,1,2,target,250 ann,2,8,b,0,1,pre,210 ann,2,8,b,0,2,target,450 "
    "bob,1,8,a,1,1,pre,190 bob,1,8,a,1,2,target,470 bob,2,7,b,1,1,pre,205 bob,2,7,b,1,2,target,240"
)


def test_a_text_may_be_several_columns_and_the_trials_columns_are_carried():
    rows = measures(LATIN, columns={"text": "item+condition"}).query("position == 2")
    assert rows[["text", "tt", "trial", "item", "condition", "correct"]].to_numpy().tolist() == [
        ["7_a", 250, 1, 7, "a", 1],
        ["8_b", 450, 2, 8, "b", 0],
        ["8_a", 470, 1, 8, "a", 1],
        ["7_b", 240, 2, 7, "b", 1],
    ]


def test_a_report_of_the_words_gives_its_trials_columns_too():
    words = LATIN.drop(columns="duration").rename(columns={"item": "sentence"})
    rows = measures(LATIN.drop(columns=["item", "condition", "correct"]), words)
    assert rows["condition"].tolist() == LATIN["condition"].tolist()
    assert rows["text"].tolist() == LATIN["item"].tolist()


@pytest.mark.parametrize(
    "words", [["pre", "target"] * 4, "раз два три сто три сто раз два".split()]
)
def test_a_trials_number_is_no_text_where_readers_may_have_seen_others(words):
    with pytest.raises(InputError, match="name the column that says which text was read"):
        measures(LATIN.assign(word=words))


def test_an_error_does_not_advise_what_was_given(write):
    with pytest.raises(InputError, match=r'columns=\{"text": "item\+version"\}$'):
        measures(LATIN.assign(word=list("abcdcxab")), columns={"text": "item"})
    with pytest.raises(InputError, match=r"not closed or not doubled$"):
        measures(write("a.csv", 'reader,text,position,duration\n"a,1,1,9\n'), quotes="doubled")


def test_a_second_reading_is_never_merged_with_the_first():
    twice = frame(
        "reader,trial,text,position,word,duration a,9,7,1,Go,200 a,9,7,2,on.,240 a,10,7,1,Go,180"
    )
    rows = measures(twice)
    assert rows[["trial", "go_past"]].fillna(0).to_numpy().tolist() == [
        [9, 200],
        [9, 240],
        [10, 180],
        [10, 0],
    ]
    with pytest.warns(UserWarning, match="left out, repeated readings: 1"):
        scores = score_gaze(lambda words: [200, 240], rows[::-1].astype({"trial": str}))
    assert scores.loc["yours", "jsd"] == pytest.approx(0)


def test_positions_that_start_anew_in_each_sentence():
    both = frame("reader,sentence,text,position,duration a,1,1,1,200 a,1,1,2,250 a,2,1,1,210")
    with pytest.raises(InputError, match=r"line 3: .* --column text=text\+sentence"):
        measures(both)
    assert measures(both, columns={"text": "text+sentence"})["tt"].tolist() == [200, 250, 210]


def test_a_trial_without_a_fixation_on_a_word_is_left_out():
    blank = frame("reader,TRIAL_INDEX,position,word,duration a,1,1,Go,210 a,2,.,.,130 a,3,1,So,220")
    with pytest.warns(UserWarning) as notes:
        assert measures(blank)["text"].tolist() == [1, 3]
    assert "left out, readings without any fixation: 1" in [str(note.message) for note in notes]


@pytest.mark.parametrize(
    ("name", "texts"), [("copco_fixations_P09.txt", 20), ("onestop_fixations.csv", 12)]
)
def test_real_reports(real, name, texts):
    assert measures(real(f"gaze/samples/{name}.gz"))["text"].nunique() == texts


# Which word
@pytest.mark.parametrize("ids", [[1, 2, 4], [0, 1, 2]])
def test_an_areas_id_goes_with_its_id_and_not_with_its_index(ids):
    words = pd.DataFrame({"text": 1, "IA_ID": ids, "IA_LABEL": ["At", "noon", "bells"]})
    looks = pd.DataFrame({"reader": "a", "text": 1, "duration": [200, 210, 220]})
    looks["CURRENT_FIX_INTEREST_AREA_INDEX"] = [1, 2, 3]
    rows = measures(looks.assign(CURRENT_FIX_INTEREST_AREA_ID=ids), words)
    assert rows["tt"].tolist() == [200, 210, 220]
    with pytest.raises(InputError, match="export CURRENT_FIX_INTEREST_AREA_ID"):
        measures(looks, words)


def test_without_a_word_table_the_words_that_nobody_fixated_are_counted():
    with pytest.warns(UserWarning, match="nobody fixated, which --words would add: 2"):
        measures(frame("reader,text,position,duration a,1,1,200 a,1,4,240 b,2,7,200"))


def test_minus_one_is_off_the_text_and_zero_gets_a_note():
    looks = frame("reader,text,position,duration a,1,1,200 a,1,-1,90 a,1,1,240")
    assert measures(looks)[["gd", "tt"]].to_numpy().tolist() == [[200, 440]]
    with pytest.warns(UserWarning, match="position 0 is taken as a word; .* write -1"):
        measures(looks.replace(-1, 0))


# Columns and kinds of input
def test_a_doubled_header_matters_only_if_it_is_used(write):
    header = "reader,text,trial_index,TRIAL_INDEX,note,note,position,duration"
    rows = measures(write("a.csv", f"{header}\na,1,11,14,x,y,1,200\n"))
    assert (
        rows[["trial", "trial_index", "note", "note_given"]].iloc[0].tolist() == "14 11 x y".split()
    )
    with pytest.raises(InputError, match="two columns are named note"):
        measures(write("a.csv", f"{header}\na,1,11,14,x,y,1,200\n"), columns={"text": "note"})


@pytest.mark.parametrize("values", [[4.2, 20.3, 12.4], [7.7, 2.5, 5.3]], ids=["bits", "zipf"])
def test_frequencies_in_another_unit_are_refused(values):
    words = pd.DataFrame({"sentence": 1, "word": ["the", "gnu", "saw"], "my_freq": values})
    with pytest.warns(UserWarning, match="frequency per million words .*frequency=my_freq"):
        simulate(words, 1)
    with pytest.raises(InputError, match=r"line 1: my_freq .* must be per million"):
        simulate(words, 1, columns={"frequency": "my_freq"})


def test_lists_are_text_and_other_things_are_refused():
    for call in (simulate, scan_paths, trials):
        assert call(TEXTS, 2).equals(call(" ".join(TEXTS), 2))
        assert call(pd.Series(TEXTS), 2).equals(call(TEXTS, 2))
        with pytest.raises(InputError, match="must be a string, a Path, a list"):
            call({"a": 1})
        with pytest.raises(InputError, match="there is no text in it"):
            call([[]])
    for call in (measures, fit, gazenlp.plot_scan_path):
        with pytest.raises(InputError, match="must be a DataFrame or a file, not list"):
            call([1, 2])


def test_too_many_readers_or_rows_are_refused_at_once():
    with pytest.raises(InputError, match="readers must be a whole number from 1 to 10,000,000"):
        trials(WORDS, 10**9)
    for call in (trials, scan_paths):
        with pytest.raises(InputError, match="110,000,000 rows, and at most 50,000,000"):
            call(WORDS, 10**7)


def test_a_files_columns_come_back_as_strings_and_a_frames_in_their_own_types(write):
    columns = {"text": "item+condition"}
    rows = measures(write("a.csv", LATIN.to_csv(index=False)), columns=columns)
    assert set(rows[["reader", "text", "word", "trial", "condition"]].dtypes.astype(str)) == {"str"}
    rows = measures(LATIN.astype({"condition": "category"}), columns=columns)
    assert rows["condition"].dtype == "category" and rows["item"].dtype == int
