"""Tables of fixations and of words that are easily misread."""

import io

import pandas as pd
import pytest

from gazenlp import InputError, measures, predictors, scan_paths, score_gaze, simulate
from gazenlp.tables.words import read_words

WORDS = pd.DataFrame({"text": [*"aaaaaabbbbb"], "position": [*range(1, 7), *range(1, 6)]})
WORDS["word"] = "The old keeper, they say, left. None came home at night.".split()


def rows_from(text):
    """Parse a CSV table that has spaces in place of line breaks."""
    return pd.read_csv(io.StringIO(text.replace(" ", "\n")), keep_default_na=False)


# The order of time
def test_a_time_column_decides_the_order():
    by_word = rows_from(
        "reader,text,position,duration,CURRENT_FIX_START "
        "a,1,1,200,0 a,1,2,220,230 a,1,2,180,800 a,1,3,260,480"
    )
    rows = measures(by_word)
    assert rows["gd"].tolist() == [200, 220, 260]
    assert rows["regression_in"].tolist() == [0, 1, 0]
    with pytest.raises(InputError, match=r"line 3: .* at that time; if the text was read twice"):
        measures(pd.concat([by_word, by_word.assign(CURRENT_FIX_START=[9, 240, 790, 470])]))


def test_fixations_sorted_by_word_without_a_time_are_refused():
    paths = scan_paths(WORDS, 60, parameters={"p_fail": 0.3})[["sentence", "reader", "position"]]
    with pytest.raises(InputError, match="as if the rows were sorted by word"):
        measures(paths.assign(duration=200).sort_values(["sentence", "position"]), WORDS)


# What one trial is
LATIN_SQUARE = rows_from(
    "RECORDING_SESSION_LABEL,TRIAL_INDEX,item,condition,correct,position,word,duration "
    "ann,1,7,a,1,1,pre,200 ann,1,7,a,1,2,target,250 ann,2,8,b,0,1,pre,210 ann,2,8,b,0,2,target,450 "
    "bob,1,8,a,1,1,pre,190 bob,1,8,a,1,2,target,470 bob,2,7,b,1,1,pre,205 bob,2,7,b,1,2,target,240"
)


def test_a_text_may_be_several_columns_and_the_trials_columns_are_carried():
    rows = measures(LATIN_SQUARE, columns={"text": "item+condition"}).query("position == 2")
    assert rows[["text", "tt", "trial", "item", "condition", "correct"]].to_numpy().tolist() == [
        ["7_a", 250, 1, 7, "a", 1],
        ["8_b", 450, 2, 8, "b", 0],
        ["8_a", 470, 1, 8, "a", 1],
        ["7_b", 240, 2, 7, "b", 1],
    ]


@pytest.mark.parametrize("blank_rows", [[], [0]])
def test_a_report_of_the_words_gives_its_trials_columns_too(blank_rows):
    words = LATIN_SQUARE.drop(columns="duration").rename(columns={"item": "sentence"})
    words.loc[blank_rows, "condition"] = None
    rows = measures(LATIN_SQUARE.drop(columns=["item", "condition", "correct"]), words)
    assert rows["condition"].tolist() == LATIN_SQUARE["condition"].tolist()
    assert rows["text"].tolist() == LATIN_SQUARE["item"].tolist()


@pytest.mark.parametrize(
    "words", [["pre", "target"] * 4, "раз два три сто три сто раз два".split()]
)
def test_a_trials_number_is_no_text_where_readers_may_have_seen_others(words):
    with pytest.raises(InputError, match="name the column that says which text was read"):
        measures(LATIN_SQUARE.assign(word=words))


def test_an_error_does_not_advise_what_was_given(write):
    with pytest.raises(InputError, match=r'columns=\{"text": "item\+version"\}$'):
        measures(LATIN_SQUARE.assign(word=list("abcdcxab")), columns={"text": "item"})
    with pytest.raises(InputError, match=r"not closed or not doubled$"):
        measures(write("a.csv", 'reader,text,position,duration\n"a,1,1,9\n'), quotes="doubled")


def test_a_second_trial_is_never_merged_with_the_first():
    twice = rows_from(
        "reader,trial,text,position,word,duration a,9,7,1,Go,200 a,9,7,2,on.,240 a,10,7,1,Go,180"
    )
    rows = measures(twice)
    assert rows["trial"].tolist() == [9, 9, 10, 10]
    assert rows["go_past"].fillna(0).tolist() == [200, 240, 180, 0]
    with pytest.warns(UserWarning, match="left out, repeated trials: 1"):
        scores = score_gaze(lambda words: [200, 240], rows[::-1].astype({"trial": str}))
    assert scores.loc["yours", "jsd"] == pytest.approx(0)


def test_positions_that_start_anew_in_each_sentence():
    two_sentences = rows_from(
        "reader,sentence,text,position,duration a,1,1,1,200 a,1,1,2,250 a,2,1,1,210"
    )
    with pytest.raises(InputError, match=r'line 3: .* columns={"text": "text\+sentence"}'):
        measures(two_sentences)
    assert measures(two_sentences, columns={"text": "text+sentence"})["tt"].tolist() == [
        200,
        250,
        210,
    ]


def test_a_trial_without_a_fixation_on_a_word_is_left_out():
    blank = rows_from(
        "reader,TRIAL_INDEX,position,word,duration a,1,1,Go,210 a,2,.,.,130 a,3,1,So,220"
    )
    with pytest.warns(UserWarning) as notes:
        assert measures(blank)["text"].tolist() == [1, 3]
    assert "left out, trials without any fixation: 1" in [str(note.message) for note in notes]


@pytest.mark.parametrize(
    ("name", "texts"), [("copco_fixations_P09.txt", 20), ("onestop_fixations.csv", 12)]
)
def test_real_reports(real, name, texts):
    assert measures(real(f"gaze/samples/{name}.gz"))["text"].nunique() == texts


# Which word
@pytest.mark.parametrize("ids", [[1, 2, 4], [0, 1, 2]])
def test_an_areas_id_goes_with_its_id_and_not_with_its_index(ids):
    words = pd.DataFrame({"text": 1, "IA_ID": ids, "IA_LABEL": ["At", "noon", "bells"]})
    fixations = pd.DataFrame({"reader": "a", "text": 1, "duration": [200, 210, 220]})
    fixations["CURRENT_FIX_INTEREST_AREA_INDEX"] = [1, 2, 3]
    rows = measures(fixations.assign(CURRENT_FIX_INTEREST_AREA_ID=ids), words)
    assert rows["tt"].tolist() == [200, 210, 220]
    with pytest.raises(InputError, match="export CURRENT_FIX_INTEREST_AREA_ID"):
        measures(fixations, words)


def test_without_a_word_table_the_words_that_nobody_fixated_are_counted():
    with pytest.warns(UserWarning, match="nobody fixated, which a word table would add: 2"):
        measures(rows_from("reader,text,position,duration a,1,1,200 a,1,4,240 b,2,7,200"))


def test_minus_one_is_off_the_text_and_zero_gets_a_note():
    fixations = rows_from("reader,text,position,duration a,1,1,200 a,1,-1,90 a,1,1,240")
    assert measures(fixations)[["gd", "tt"]].to_numpy().tolist() == [[200, 440]]
    with pytest.warns(UserWarning, match="position 0 is taken as a word; .* write -1"):
        measures(fixations.replace(-1, 0))


# Columns and kinds of input
def test_a_doubled_header_matters_only_if_it_is_used(write):
    header = "reader,text,trial_index,TRIAL_INDEX,note,note,position,duration"
    rows = measures(write("a.csv", f"{header}\na,1,11,14,x,y,1,200\n"))
    carried = rows[["trial", "trial_index", "note", "note_given"]]
    assert carried.iloc[0].tolist() == ["14", "11", "x", "y"]
    with pytest.raises(InputError, match="two columns are named note"):
        measures(write("a.csv", f"{header}\na,1,11,14,x,y,1,200\n"), columns={"text": "note"})


@pytest.mark.parametrize("values", [[4.2, 20.3, 12.4], [7.7, 2.5, 5.3]], ids=["bits", "zipf"])
def test_frequencies_in_another_unit_are_refused(values):
    words = pd.DataFrame({"sentence": 1, "word": ["the", "gnu", "saw"], "my_freq": values})
    with pytest.warns(UserWarning, match='frequency per million words .*"frequency": "my_freq"'):
        simulate(words, 1)
    with pytest.raises(InputError, match=r"line 1: my_freq .* must be per million"):
        simulate(words, 1, columns={"frequency": "my_freq"})


def test_a_files_columns_come_back_as_strings_and_a_frames_in_their_own_types(write):
    columns = {"text": "item+condition"}
    rows = measures(write("a.csv", LATIN_SQUARE.to_csv(index=False)), columns=columns)
    assert set(rows[["reader", "text", "word", "trial", "condition"]].dtypes.astype(str)) == {"str"}
    rows = measures(LATIN_SQUARE.astype({"condition": "category"}), columns=columns)
    assert rows["condition"].dtype == "category"
    assert rows["item"].dtype == int


# Versions of an item, in a word table without positions
@pytest.mark.parametrize(
    ("column", "rows"),
    [
        ("condition", "1,a,The 1,a,cat 1,b,The 1,b,dog"),
        ("condition", "1,a,A 1,b,One 1,a,cat 1,b,dog"),
        ("animal", "1,a,The 1,a,cat 1,b,The 1,b,dog"),
    ],
)
def test_versions_of_an_item_are_never_one_sentence(write, column, rows):
    table = rows_from(f"item,{column},word {rows}")
    for source in (table, write("a.csv", table.to_csv(index=False))):
        for call in (predictors, simulate):
            with pytest.raises(InputError, match=rf'{column} is .b., .*"text": "item\+{column}"'):
                call(source)
        result = predictors(source, columns={"text": f"item+{column}"})
        assert sorted(result["sentence"]) == [0, 0, 1, 1]


def test_lines_and_tags_are_not_versions():
    table = rows_from("item,line,tag,word 1,1,D,The 1,1,N,cat 1,2,D,a 1,2,N,dog")
    assert predictors(table)["position"].tolist() == [0, 1, 2, 3]


def test_an_item_that_comes_back_is_not_continued():
    with pytest.raises(InputError, match="line 3: text 1 comes back after another text"):
        simulate(rows_from("item,word 1,Go 2,Stay 1,Run"))


def test_one_id_may_be_spelt_as_an_integer_and_as_a_float(write):
    words = write("a.csv", "sentence,position,word\n1,1,Go\n1.0,2,on\n1.1,1,No\n1.10,1,Yes\n")
    assert simulate(words, 1)["sentence"].tolist() == ["1", "1", "1.1", "1.10"]


def test_a_single_column_keeps_a_word_that_equals_its_header(write):
    file = write("words.csv", "word\nthe\nword\nis\nhere\n")
    assert read_words(file)["word"].tolist() == ["the", "word", "is", "here"]
