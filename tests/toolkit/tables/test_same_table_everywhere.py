"""One table means the same in every call that takes it, however it was saved."""

import io
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gazenlp
from gazenlp import InputError, fit, measures, scan_paths, score_gaze, simulate, trials
from gazenlp.cli import main
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles

KEY = ["reader", "text", "position"]
TEXTS = ["The old keeper, they say, left.", 'None came "home at" =night.']
WORDS = pd.DataFrame(
    [
        (f"t{number}", position, word)
        for number, text in enumerate(TEXTS)
        for position, word in enumerate(text.split(), start=1)
    ],
    columns=["text", "position", "word"],
)
DATA_VIEWER_HEADERS = {
    "reader": "RECORDING_SESSION_LABEL",
    "position": "IA_ID",
    "word": "IA_LABEL",
    "total": "IA_DWELL_TIME",
    "first_pass": "IA_FIRST_RUN_DWELL_TIME",
}


def random_fixations(seed):
    """Return five fixations of each of three readers on each text."""
    random = np.random.default_rng(seed)
    keys = [
        (reader, text, position)
        for reader in "abc"
        for text in ("t0", "t1")
        for position in random.integers(1, 6, 5)
    ]
    return pd.DataFrame(keys, columns=KEY).assign(duration=random.integers(81, 400, len(keys)))


def saved_forms(table, write):
    """Yield a table as a DataFrame of either library, and as the files that people save."""
    yield table
    polars_table = pl.DataFrame(table.to_dict("list"), strict=False)
    yield polars_table
    yield write("plain.csv", table.to_csv(index=False))
    report = table.rename(columns=DATA_VIEWER_HEADERS)
    yield write("viewer.txt", report.to_csv(index=False, sep="\t", quoting=3, na_rep="."))
    european = table.iloc[:, ::-1].to_csv(sep=";", decimal=",")
    yield write("europe.csv", f"\ufeffStudy 2\n{european}")
    yield write("lines.jsonl", table.to_json(orient="records", lines=True))
    parquet = io.BytesIO()
    polars_table.write_parquet(parquet)
    yield write("table.parquet", parquet.getvalue())
    if "word" not in table:  # a spreadsheet would take one of the words for a formula
        book = io.BytesIO()
        table.to_excel(book, index=False, startrow=1)
        yield write("book.xlsx", book.getvalue())


def gaze_cells(rows):
    gaze = rows[[*KEY, "word", "first_pass", "total"]].astype({"first_pass": float, "total": float})
    return gaze.to_numpy().tolist()


def clean_gaze(seed):
    rows = measures(random_fixations(seed), WORDS).rename(columns={"tt": "total"})
    return rows[[*KEY, "word", "first_pass", "total"]]


class RowsWereRead(Exception):
    """Stops a call before it works on the rows that it has read, and carries them."""


@pytest.fixture
def outcomes_everywhere(write, monkeypatch):
    """Give a function that returns what each call reads from each saved form of a gaze table.

    An outcome is the rows, or the cause of the refusal without the table's own names.
    """

    def stop(rows, *_):
        raise RowsWereRead(rows)

    monkeypatch.setattr("gazenlp.reading.fitting.Observations.from_gaze", stop)
    monkeypatch.setattr("gazenlp.predict.scoring.measured_sentences", stop)

    def outcome(call, *arguments):
        try:
            return gaze_cells(call(*arguments))
        except RowsWereRead as stopped:
            return gaze_cells(stopped.args[0])
        except InputError as error:
            last_clause = str(error).split(", ")[-1]
            return last_clause.split("=")[0]

    def outcomes_of(gaze):
        outcomes = []
        for table in saved_forms(gaze, write):
            outcomes.append(outcome(fit, table))
            outcomes.append(outcome(score_gaze, len, table))
            if isinstance(table, Path):  # `check` and the pipeline take only files
                files = CorpusFiles([table], "table", "utf-8")
                outcomes.append(outcome(corpus_gaze, files, Origin(), Counter()))
        return outcomes

    return outcomes_of


@pytest.mark.parametrize(("seed", "first_pass_of_skip"), [(0, 0), (1, np.nan)])
def test_every_call_gets_the_same_gaze(seed, first_pass_of_skip, outcomes_everywhere):
    gaze = clean_gaze(seed)
    for rows in outcomes_everywhere(gaze.replace({"first_pass": 0}, first_pass_of_skip)):
        assert rows == gaze_cells(gaze)


def only_fixated_words(gaze):
    return gaze.query("total > 0")


def blanks_for_skips(gaze):
    return gaze.replace({"total": 0, "first_pass": 0}, np.nan)


def last_row_twice(gaze):
    return pd.concat([gaze, gaze.tail(1)])


def sums_as_a_reader(gaze):
    sums = gaze.groupby(list(WORDS), as_index=False).sum(numeric_only=True)
    return pd.concat([gaze, sums.assign(reader="Summe")])


def point_for_thousands(gaze):
    return gaze.assign(total=[1.24, *gaze["total"][1:]], first_pass=np.nan)


def gaze_duration_as_first_pass(gaze):
    return gaze.assign(first_pass=gaze["first_pass"].where(gaze.index % 2 == 0, 0))


FAULTS = [
    only_fixated_words,
    blanks_for_skips,
    last_row_twice,
    sums_as_a_reader,
    point_for_thousands,
    gaze_duration_as_first_pass,
]


@pytest.mark.parametrize(("seed", "add_fault"), list(enumerate(FAULTS, start=2)))
def test_every_call_gives_the_same_refusal(seed, add_fault, outcomes_everywhere):
    first, *others = outcomes_everywhere(add_fault(clean_gaze(seed)))
    assert isinstance(first, str)
    assert others == [first] * len(others)


@pytest.mark.parametrize("seed", range(2))
def test_every_call_gets_the_same_fixations_and_words(seed, write, capsys):
    fixations = random_fixations(seed)
    expected = measures(fixations, WORDS)
    shuffled = fixations.assign(fixation_index=range(30)).sort_values(KEY)
    for table in saved_forms(shuffled, write):
        pd.testing.assert_frame_equal(measures(table, WORDS), expected, check_dtype=False)
    for words in saved_forms(WORDS, write):
        assert measures(fixations, words)[list(expected)].equals(expected)
        assert simulate(words, 1).iloc[:, :3].to_numpy().tolist() == WORDS.to_numpy().tolist()

    fixation_file = write("fixations.csv", fixations.to_csv(index=False))
    word_file = write("words.csv", WORDS.to_csv(index=False))
    files = [str(fixation_file), str(word_file)]
    assert main(["check", "gaze", *files, "--format", "fixations", "--csv"]) == 0
    checked = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert checked["first_pass"].tolist() == expected["first_pass"].tolist()
    assert checked["first_pass"].sum() > expected["gd"].sum()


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
