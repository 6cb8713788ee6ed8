"""What E-Z Reader is fitted to: each reader's measures, from a gaze table or from fixations."""

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.reading.fitting import Observations
from gazenlp.reading.inputs import HINTS, set_values
from gazenlp.reading.passage import Passage
from gazenlp.tables.cells import Table
from gazenlp.tables.columns import Frame, Layout, Source, check_given, need, numbered, whole_table
from gazenlp.tables.fixations import FIXATIONS, locate, recording, word_table
from gazenlp.text.english import warn_unless_english
from gazenlp.text.sentences import MAX_WORD

_FLAGS = ("skip", "regression_out")
_MEASURED = {  # of a gaze table, or of the rows of `measures`
    "total": ["IA_DWELL_TIME", "total", "tt"],
    "first_pass": ["IA_FIRST_RUN_DWELL_TIME", "first_pass"],
    **{column: [column] for column in ("ffd", "gd", *_FLAGS)},
}
NAMES = FIXATIONS | _MEASURED


def read_observations(gaze: Source, words: Source | None, layout: Layout) -> Observations:
    hints = HINTS if words is None else None
    needed = ["reader", "position"]
    table = whole_table(gaze, "the gaze", NAMES, needed, layout, others=False, hints=hints)
    listed = None if words is None else word_table(words, layout, HINTS)
    check_given(layout, NAMES, table, listed)
    source = listed or table
    need(source, "word", hint="give a table of the words with --words")
    if "duration" in table.cells:
        read = recording(table, listed)
        shown, rows, read.words = read.words, read.word_rows(), read.words[["text", "position"]]
        measured = read.measures().rename(columns={"tt": "total"})
        readers, measured["first_pass"] = measured["reader"], read.first_runs()
    else:
        need(table, "text", "total", hint="a gaze table has a total, and fixations have a duration")
        shown, _, rows = locate(table, listed)
        readers, measured = numbered(table, "reader")[0], _measured(table, rows)
    passage = _passage(Frame(source.file, shown, source.headers))
    readers, texts = pd.factorize(readers)[0], passage.sentence[rows]
    read_at_all = (measured["total"].groupby([readers, texts]).transform("max") > 0).to_numpy()
    values = _values(measured[read_at_all])
    return Observations(passage, readers[read_at_all], rows[read_at_all], values)


def _measured(table: Table, rows: np.ndarray) -> pd.DataFrame:
    table.integers("position")  # refuses an empty one
    again = table.cells[["reader"]].assign(row=rows).duplicated()
    table.refuse(again, "a second row for reader {reader}, text {text}, position {position}")
    names = [name for name in _MEASURED if name in table.cells]
    measured = pd.DataFrame(
        {n: (table.numbers if n in _FLAGS else table.milliseconds)(n) for n in names}
    )
    total = measured["total"]
    if not total.max() > 0:
        raise InputError.at(table.file, None, "no word in it was fixated")
    if total.min() > 0:
        cause = "and is never 0; give each word that a reader did not fixate a row with total 0"
        table.refuse_value("total", total == total.min(), cause)
    for name, values in measured.items():
        most, what = (1, "1") if name in _FLAGS else (total, "the total")
        table.refuse_value(str(name), values > most, f"which is above {what}")
    return measured


def _values(measured: pd.DataFrame) -> pd.DataFrame:
    """The columns that `fitting.TARGETS` names."""
    total = measured["total"]
    # A first pass of 0 on a word that was fixated shows that the column is what we call gd.
    if "first_pass" in measured and ((measured["first_pass"] == 0) & (total > 0)).any():
        measured = measured.assign(gd=measured["first_pass"]).drop(columns="first_pass")
    times = measured.filter(["ffd", "gd"])
    shares = {"p_fix": np.sign(total), "p_skip": measured.get("skip")}
    shares["p_regression"] = measured.get("regression_out")
    expected = measured.filter(["first_pass", "total"])  # with 0 for a word that is not fixated
    return expected.join(times.where(times > 0)).assign(**shares).dropna(axis=1, how="all")


def _passage(words: Table) -> Passage:
    """Each text is one line for the model, since its readers saw it as a whole."""
    cells = words.cells
    gap = cells.groupby("text", sort=False)["position"].diff() > 1
    if gap.mean() > 0.001:  # real corpora have lost a word here and there
        cause = "text {text} lacks the word before position {position}; list all words with --words"
        words.refuse(gap, cause)
    words.refuse(cells["word"].str.len() > MAX_WORD, f"a word has over {MAX_WORD} characters")
    if "frequency" not in cells:
        warn_unless_english(cells["word"], words.file)
    passage = Passage.of(cells.groupby("text", sort=False)["word"].agg(list).tolist())
    passage.length = passage.length.clip(min=1)
    passage.sentence, passage.position = cells["text"].to_numpy(), cells["position"].to_numpy()
    set_values(passage, words, cells.index)
    return passage
