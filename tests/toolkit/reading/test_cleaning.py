"""Cleaning: merging and removing fixations, and excluding trials."""

import io

import pandas as pd
import pytest

from gazenlp import InputError, measures
from gazenlp.cli import main
from gazenlp.tables.measures import MEASURES

WORDS = pd.DataFrame({"text": 1, "position": [1, 2, 3, 4], "word": "The old gull flew.".split()})
EMPTY = -1  # stands for NaN in the expected values


def trial(*fixations, reader="a", **columns):
    """Return a table of one trial, from pairs of a position and a duration."""
    table = pd.DataFrame(fixations, columns=["position", "duration"])
    return table.assign(reader=reader, text=1, **columns)


ROUGH = trial((1, 200), (1, 40), (2, 50), (2, 210), (2, 220), (3, 60), (4, 900), (3, 45), (3, 45))


def test_short_fixations_are_merged_on_their_word_and_the_rest_removed():
    table = measures(ROUGH, WORDS, clean=True)
    assert table["ffd"].fillna(EMPTY).tolist() == [240, 260, 90, EMPTY]
    assert table["n_fix"].fillna(EMPTY).tolist() == [1, 2, 1, EMPTY]
    assert table.attrs["cleaning"] == (
        "We merged 3 of 9 fixations (33.3%) that were under 80 ms into a neighbour on the same "
        "word, and then removed 1 (11.1%) under 80 ms and 1 (11.1%) over 800 ms."
    )
    with_wider_limits = measures(ROUGH, WORDS, clean=True, shortest=45, longest=900)
    assert with_wider_limits["n_fix"].tolist() == [1, 3, 3, 1]


def test_a_fixation_is_not_merged_into_another_trial():
    two = pd.concat([trial((1, 200), (2, 210)), trial((2, 50), (3, 190), reader="b")])
    assert measures(two, WORDS, clean=True)["tt"].tolist() == [200, 210, 0, 0, 0, 0, 190, 0]


@pytest.mark.parametrize("regression", [[], [(2, 250)]], ids=["only fixation", "first pass"])
def test_a_word_is_missing_and_not_skipped_if_its_fixation_was_too_long(regression):
    fixations = trial((1, 200), (2, 900), (None, 950), (3, 200), *regression)
    both_readers = pd.concat([trial((1, 200), (3, 200), reader="b"), fixations])
    table = measures(both_readers, WORDS, clean=True).set_index(["reader", "position"])
    assert table.loc[("a", 2), MEASURES].isna().all()
    assert table["skip"].fillna(EMPTY).tolist() == [0, 1, 0, 1, 0, EMPTY, 0, 1]
    assert table["tt"].fillna(EMPTY).tolist() == [200, 0, 200, 0, 200, EMPTY, 200, 0]


def test_a_word_keeps_its_other_fixations_beside_one_that_was_too_long():
    table = measures(trial((1, 200), (2, 210), (3, 200), (2, 900)), WORDS, clean=True)
    assert table["tt"].tolist() == [200, 210, 200, 0]


def test_a_region_is_missing_only_if_it_has_no_other_fixation():
    words = WORDS.assign(region=["before", "before", "target", "after"])
    fixations = trial((1, 200), (2, 900), (3, 900), (4, 210))
    table = measures(fixations, words, clean=True, regions=True)
    assert table["tt"].fillna(EMPTY).tolist() == [200, EMPTY, 210]


def test_without_clean_nothing_is_removed_and_a_note_has_the_counts():
    with pytest.warns(UserWarning, match="5 fixations are under 80 ms and 1 over 800 ms"):
        assert measures(ROUGH, WORDS)["tt"].sum() == ROUGH["duration"].sum()
    with pytest.raises(InputError, match="add clean=True"):
        measures(ROUGH, WORDS, exclude={"reader": "a"})


def test_trials_are_excluded_by_a_column_or_by_their_lost_share(write, capsys):
    fixations = pd.concat(
        [
            trial((1, 200), (2, 210), reader="a", correct=1),
            trial((1, 200), (2, 210), reader="b", correct=0),
            trial((1, 200), (None, 300), reader="c", correct=1),
            trial((1, 30), reader="d", correct=1),
        ]
    )
    file = write("fixations.csv", fixations.to_csv(index=False))
    options = ["--clean", "--exclude", "correct=0", "--most-lost", "0.5"]
    assert main(["measures", str(file), *options]) == 0
    output, report = capsys.readouterr()
    assert set(pd.read_csv(io.StringIO(output))["reader"]) == {"a"}
    assert "We excluded 1 of 4 trials (25.0%) with correct = 0." in report
    assert "We excluded 2 of 4 trials (50.0%) in which over 50% of the fixation time" in report

    assert set(measures(fixations, clean=True, exclude={"reader": ["a", "b"]})["reader"]) == {"c"}
    with pytest.raises(InputError, match=r"position is no column of a trial; those are .*correct"):
        measures(fixations, clean=True, exclude={"position": 1})


def right_and_wrong(right, wrong):
    return pd.concat([trial((1, 200), correct=right), trial((1, 300), reader="b", correct=wrong)])


@pytest.mark.parametrize("cells", [(1, 0), (1.0, 0.0), (True, False), ("TRUE", "FALSE")])
@pytest.mark.parametrize("value", [0, "0.0", False])
def test_an_excluded_value_matches_however_it_is_spelt(write, cells, value):
    fixations = right_and_wrong(*cells)
    for source in (fixations, write("fixations.csv", fixations.to_csv(index=False))):
        assert measures(source, clean=True, exclude={"correct": value})["reader"].tolist() == ["a"]


def test_an_exclusion_that_matches_no_trial_lists_the_columns_values():
    with pytest.warns(UserWarning, match="matches no trial; correct has the values 'yes', 'no'"):
        table = measures(right_and_wrong("yes", "no"), clean=True, exclude={"correct": 0})
    assert len(table) == 2
