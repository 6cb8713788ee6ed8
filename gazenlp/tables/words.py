"""The one reader of word tables, and how to tell such a table from prose."""

import re
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, product

import numpy as np
import pandas as pd

from gazenlp.arguments import argument, in_command
from gazenlp.errors import InputError
from gazenlp.lines import File, Lines, name_of
from gazenlp.tables.cells import is_never_prose, is_table_file, read_columns
from gazenlp.tables.columns import Layout, TableSource, check_user_columns, header_key
from gazenlp.tables.headers import DELIMITERS, HEADER_WITHIN
from gazenlp.tables.table import Table, changes, constant_within, first_rows, pair_keys
from gazenlp.tables.trial_columns import trial_columns
from gazenlp.tables.values import factorize_values
from gazenlp.text.sentences import MAX_WORD

LIMITS = {  # the columns that E-Z Reader takes a word's values from, with the range of each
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
SUM_ROWS_CAUSE = "whose rows sum up others; delete them"
_NAME_OF_SUM = "(?i)(grand )?(totals?|sum|mean|average)"
_NAME_OF_VERSION = re.compile(r"(^|_)(cond|condition|version|variant|list)(_|$)")
_NUMBER = re.compile(r'[" ]*\d+(?:\.\d+)?[" ]*')


@dataclass
class WordTable(Table):
    """A row for each word: the texts in the order of their first rows, the words by position."""

    trials: Table | None = None  # of a table with readers: the columns that describe whole trials


def read_words(
    source: TableSource,
    layout: Layout = Layout(),  # noqa: B008
    lines: Lines | None = None,
    alone: bool = True,
) -> WordTable:
    """Read a table of words, and return `text`, `position`, `word` and its other columns.

    Args:
        source: A file or a DataFrame. It may repeat the words for each reader, as Data Viewer's
            report of interest areas does.
        layout: What the user has said about the table.
        lines: The lines of the file, if it has been opened already.
        alone: True if the table is the only input, and False if it goes with a table of fixations
            or gaze. If it is alone, each `sentence` is a text, and `position` is optional: the
            words are then in the order of the rows.
    """
    if isinstance(source, WordTable):
        return source
    text_headers = [*WORDS["text"], "item"]
    names = WORDS | {"text": ["sentence", *text_headers] if alone else text_headers}
    user_headers = {
        "text" if column == "sentence" else column: header
        for column, header in layout.named.items()
    }
    layout = layout._replace(columns=user_headers)
    table = read_columns(
        source, "the word table", names, ["word"], layout, others=True, lines=lines
    )
    if alone:
        check_user_columns(layout, names, table, None)
        table = _with_default_ids(table)
    table.need("text", "position", advice=name_its_header())
    table, word_keys = checked_words(table)

    trials = None
    if "reader" in table:
        table, trials = _split_words_from_trials(table, word_keys)
    else:
        cause = "a second row for text {text}, position {position}"
        table.refuse(pd.Index(word_keys).duplicated(), cause, advice_on_versions(table))
    _, row_of_each_word = np.unique(word_keys, return_index=True)
    cells = table.cells.iloc[row_of_each_word]
    return WordTable(table.file, cells, table.headers, table.unused, trials)


def _with_default_ids(table: Table) -> Table:
    """Add `text` to a table of nothing but words, and `position` from the order of the rows."""
    if set(table.cells) <= {"position", "word"}:
        table = replace(table.assign(text=0), headers={**table.headers, "text": "text"})
    if "text" in table and "position" not in table and "reader" not in table:
        texts = table.id_numbers("text")
        _refuse_versions(table, texts)
        table = table.assign(position=table.cells.groupby(texts).cumcount().to_numpy())
    return table


def _refuse_versions(table: Table, texts: np.ndarray) -> None:
    """Refuse a table without positions in which one text id covers several versions of an item."""
    other_cells = table.cells.drop(columns=list(WORDS), errors="ignore")
    for column in other_cells.columns.drop(constant_within(other_cells, texts)):
        codes, _ = factorize_values(table[column])
        if _marks_versions(column, codes, texts, table.text("word").to_numpy()):
            header = f"{table.headers.get('text', 'text')}+{column}"
            advice = f"give {argument('columns', {'text': header})}, or else add a column position"
            cause = f"but that text began with another; if these are versions of it, {advice}"
            table.refuse_value(column, changes(codes, texts), cause)
    has_version_in_id = "+" in table.headers.get("text", "")
    if not has_version_in_id:
        comes_back = np.diff(texts, prepend=0) < 0
        cause = "text {text} comes back after another text, and there is no column position"
        table.refuse(comes_back, cause, advice_on_versions(table))


def _marks_versions(column: str, codes: np.ndarray, texts: np.ndarray, words: np.ndarray) -> bool:
    """Tell whether a column divides texts into versions, and not into lines or kinds of word.

    A version has several words. Either the column's name says that they are versions, or they
    follow one another and share at least half their words in most of the divided texts.
    """
    parts, _ = pd.factorize(pair_keys(texts, codes))
    if np.bincount(parts).min() < 2:
        return False
    if _NAME_OF_VERSION.search(header_key(column)):
        return True
    if (np.diff(parts) < 0).any():
        return False
    part_starts = np.flatnonzero(first_rows(parts))
    vocabularies = [set(part) for part in np.split(words, part_starts[1:])]
    text_of_part = texts[part_starts]
    overlaps = []  # the share of words that each two successive parts of a text have in common
    for part, (first, second) in enumerate(pairwise(vocabularies)):
        if text_of_part[part] == text_of_part[part + 1]:
            overlaps.append(len(first & second) / min(len(first), len(second)))
    return bool(np.median(overlaps) >= 0.5)


def _split_words_from_trials(table: Table, word_keys: np.ndarray) -> tuple[Table, Table]:
    """Divide a table with a row for each reader and word into columns of words and of trials."""
    # Data Viewer's other IA_ columns are one reader's measures of a word, so they are in neither.
    cells = table.cells.drop(columns=table.cells.filter(regex="^IA_").columns)
    trial_of_row = trial_numbers(table)
    candidates = replace(table, cells=cells.drop(columns=["position", "word"]))
    first_lines = cells.index[first_rows(trial_of_row)]
    trial_cells = trial_columns(candidates, trial_of_row).set_axis(first_lines)
    trials = Table(table.file, trial_cells, table.headers)
    cells = cells.drop(columns=["reader", "trial"], errors="ignore")
    word_columns = constant_within(cells, word_keys)
    return replace(table, cells=cells[word_columns]), trials


def checked_words(table: Table) -> tuple[Table, np.ndarray]:
    """Check a table's texts, positions and words, and refuse two words at one position.

    Returns:
        The table with one spelling for each text, whole positions and words as strings; and for
        each row a key of its text and position, which rises in reading order.
    """
    positions = table.integers("position")
    table.refuse_value("position", positions > 2**31, "which is too large")
    word_keys = pair_keys(table.id_numbers("text"), positions.to_numpy())
    table = table.assign(text=table.ids("text"), position=positions)
    if "word" not in table:
        return table, word_keys

    cause = "the word is missing; pandas keeps NA and None as words with keep_default_na=False"
    table.refuse(table["word"].isna(), cause)
    table = table.assign(word=table.text("word"))
    spelling_codes, spellings = table.spellings("word")
    is_too_long = (spellings.str.len() > MAX_WORD).to_numpy()
    table.refuse(is_too_long[spelling_codes], f"a word has over {MAX_WORD} characters")
    cause = "text {text}, position {position} is {word!r} here but not in an earlier row"
    table.refuse(changes(spelling_codes, word_keys), cause, advice_on_versions(table))
    return table, word_keys


def trial_numbers(table: Table) -> np.ndarray:
    """Number the trials from 0 in the order of their first rows, and return each row's number.

    A trial is one `reader` on one `text`, and one `trial` if the table has that column.
    """
    numbers = table.id_numbers("reader")
    readers = table.where(first_rows(numbers))
    if len(readers.cells) > 1:
        readers.refuse_value(
            "reader", readers.text("reader").str.fullmatch(_NAME_OF_SUM), SUM_ROWS_CAUSE
        )
    for column in ("text", "trial"):
        if column in table:
            numbers, _ = pd.factorize(pair_keys(numbers, table.id_numbers(column)))
    return numbers


def name_its_header() -> str:
    """Return the advice for a table in which a column was not found."""
    return f"name its header with {argument('columns')}"


def advice_on_versions(table: Table) -> str:
    """Return the advice for a table in which one text has two wordings."""
    if "text" in table.headers:
        example = argument("columns", {"text": f"{table.headers['text']}+version"})
        return f"; if a text has versions, add their column, as in {example}"
    example = argument("columns", {"text": "item"})
    return f"; name the column that says which text was read, as in {example}"


def kind_of_file(file: File, lines: Lines, sentence_per_line: bool = False) -> tuple[str, Lines]:
    """Tell whether a file is a word `table` or running `text`, and return all its lines too.

    It is a table if a top line names the words' column, and either the file is named like a table
    or the next line has as many cells, one of them a number. Two unclear cases are refused: a file
    with a table's header but no such row, and a file with a table's name but no header. The second
    is taken as text if the user has said, by `sentence_per_line`, that each line is a sentence.
    """
    if is_never_prose(file):
        return "table", lines
    top_lines = list(islice(lines, HEADER_WITHIN + 1))
    all_lines = chain(top_lines, lines)
    filled_lines = [line for _, line in top_lines if line.strip(f"{DELIMITERS} ")]
    has_table_name = str(file) != "-" and is_table_file(file)
    word_headers = {header_key(header) for header in WORDS["word"]}

    is_unclear = has_table_name and bool(filled_lines) and not sentence_per_line
    successive_lines = pairwise([*filled_lines, ""])
    for (line, next_line), delimiter in product(successive_lines, DELIMITERS):
        header = [header_key(cell) for cell in line.split(delimiter)]
        row = next_line.split(delimiter)
        has_row_below = len(row) >= len(header) > 1 and any(map(_NUMBER.fullmatch, row))
        if word_headers.intersection(header) and (has_row_below or has_table_name):
            return "table", all_lines
        if {"sentence", "position", "word"} <= set(header):
            is_unclear = True
    if is_unclear:
        cause = "a word table needs the columns sentence, position, word and rows below them"
        remedy = argument("format", "text") if in_command() else "its contents as a string"
        raise InputError.at(name_of(file), None, f"{cause}; give {remedy} if it is prose")
    return "text", all_lines
