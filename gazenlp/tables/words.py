"""The one reader of word tables, and how to tell one from prose."""

import re
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, product

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.lines import File, Lines, name_of
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, TableSource, check_given, header_key
from gazenlp.tables.delimited import DELIMITERS, HEADER_WITHIN
from gazenlp.tables.table import Table, changes, constant_within, first_rows
from gazenlp.text.sentences import MAX_WORD

LIMITS = {  # the columns that E-Z Reader takes a word's values from
    "length": (1, MAX_WORD),
    "frequency": (1e-12, 1e6),
    "predictability": (0, 1),
    "p_fail": (0, 1),
    "integration_time": (0, 10_000),
}
_ONESTOP = ["article_batch+article_id+paragraph_id+difficulty_level", "unique_paragraph_id"]
WORDS = {  # of each column's headers, the first that a table has is taken
    "reader": ["RECORDING_SESSION_LABEL", "reader", "participant_id", "subj_nr"],
    "text": ["text", "Text_ID", "sentence", "sent_nr", *_ONESTOP],
    "trial": ["TRIAL_INDEX", "trial"],
    "position": ["IA_ID", "position", "word_pos"],
    "word": ["IA_LABEL", "word", "token"],
    **{column: [column] for column in ("region", *LIMITS)},
    **{edge: [f"IA_{edge.upper()}", edge] for edge in ("left", "right", "top", "bottom")},
}
SUMS_UP = "whose rows sum up others; delete them"
_NUMBER = re.compile(r'[" ]*\d+(?:\.\d+)?[" ]*')


@dataclass
class WordTable(Table):
    """Its rows are in reading order: the texts as they are first named, the words by position."""

    trials: Table | None = None  # of a table with readers: what is the same all through a reading


def read_words(
    source: TableSource,
    layout: Layout = Layout(),  # noqa: B008
    lines: Lines | None = None,
    alone: bool = True,
) -> WordTable:
    """`text`, `position`, `word` and any other columns.

    Where the table is read `alone`, and not beside gaze, each `sentence` is a text, and without
    `position` the words are in the order of the rows.
    """
    if isinstance(source, WordTable):
        return source
    names = WORDS | {"text": ["sentence"] * alone + WORDS["text"] + ["item"]}
    given = {"text" if ours == "sentence" else ours: h for ours, h in layout.named.items()}
    layout, needed = layout._replace(columns=given), ["word"]
    table = read_columns(source, "the word table", names, needed, layout, others=True, lines=lines)
    if alone:
        check_given(layout, names, table, None)
        if set(table.cells) <= {"position", "word"}:  # the words of one text, and nothing else
            table = replace(table.assign(text=0), headers={**table.headers, "text": "text"})
        if "text" in table and "position" not in table and "reader" not in table:
            table = table.assign(position=table.cells.groupby("text").cumcount())
    table.need("text", "position", advice="name its header with --column")
    (table, places), trials = checked_words(table), None
    if "reader" in table:  # such as Data Viewer's report, with a row for each reader and word
        cells = table.cells.drop(columns=table.cells.filter(regex="^IA_").columns)
        readings = reading_numbers(table)
        of_trial = constant_within(cells.drop(columns=["position", "word"]), readings)
        trials = Table(table.file, cells[of_trial][first_rows(readings)], table.headers)
        cells = cells.drop(columns=["reader", "trial"], errors="ignore")
        table.cells = cells[constant_within(cells, places)]
    else:
        cause = "a second row for text {text}, position {position}"
        table.refuse(pd.Index(places).duplicated(), cause, which_text(table))
    firsts = np.unique(places, return_index=True)[1]
    return WordTable(table.file, table.cells.iloc[firsts], table.headers, table.unused, trials)


def checked_words(table: Table) -> tuple[Table, np.ndarray]:
    """With whole positions and plain words; and each row's place, which rises in reading order."""
    table = table.assign(position=table.integers("position"))
    table.refuse_value("position", table["position"] > 2**31, "which is too large")
    places = table.id_numbers("text") * 2**32 + table["position"].to_numpy()
    if "word" in table:
        cause = "the word is missing; pandas keeps NA and None as words with keep_default_na=False"
        table.refuse(table["word"].isna(), cause)
        table = table.assign(word=table.text("word"))
        table.refuse(table["word"].str.len() > MAX_WORD, f"a word has over {MAX_WORD} characters")
        cause = "text {text}, position {position} is {word!r} here but not in an earlier row"
        table.refuse(changes(table.spellings("word")[0], places), cause, which_text(table))
    return table, places


def reading_numbers(table: Table) -> np.ndarray:
    """A reading is a reader, a text and a trial. They are numbered as they are first named."""
    numbers = table.id_numbers("reader")
    firsts = table.where(first_rows(numbers))
    sums = firsts.text("reader").str.fullmatch("(?i)(grand )?(totals?|sum|mean|average)")
    firsts.refuse_value("reader", sums & (len(sums) > 1), SUMS_UP)
    for column in ("text", "trial"):
        if column in table:
            numbers = pd.factorize(numbers * 2**32 + table.id_numbers(column))[0]
    return numbers


def which_text(table: Table) -> str:
    """Advice for a table in which one text has two wordings."""
    if header := table.headers.get("text"):
        return f"; if a text has versions, add their column, as in --column text={header}+version"
    return "; name the column that says which text was read, as in --column text=item"


def layout_of(file: File, lines: Lines, one_a_line: bool = False) -> tuple[str, Lines]:
    """`table` or `text`, and the lines with none used up.

    A table has a header with the words' column and, below it, as many cells with a number among
    them. A file that has only a table's name or header is refused.
    """
    if file.name.lower().endswith(".xlsx"):
        return "table", lines
    top = list(islice(lines, HEADER_WITHIN + 1))
    filled = [line for _, line in top if line.strip(f"{DELIMITERS} ")]
    named = re.search(r"\.[ct]sv(\.gz)?$", file.name, re.IGNORECASE)
    unclear = named and filled and not one_a_line
    for (first, second), mark in product(pairwise([*filled, ""]), DELIMITERS):
        header, row = list(map(header_key, first.split(mark))), second.split(mark)
        below = len(row) >= len(header) > 1 and any(map(_NUMBER.fullmatch, row))
        if set(header) & set(map(header_key, WORDS["word"])) and (below or named):
            return "table", chain(top, lines)
        unclear = unclear or {"sentence", "position", "word"} <= set(header)
    if unclear:
        needs = "a word table needs the columns sentence, position, word and rows below them"
        raise InputError.at(name_of(file), None, f"{needs}; give --format text if it is prose")
    return "text", chain(top, lines)
