"""Finds the text and the word that each row of a table of fixations or of gaze is about."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from gazenlp.arguments import argument
from gazenlp.errors import InputError
from gazenlp.tables.boxes import positions_on_screen
from gazenlp.tables.columns import Layout
from gazenlp.tables.recording import OFF_TEXT
from gazenlp.tables.table import Table, changes, constant_within, pair_keys
from gazenlp.tables.values import factorize_values
from gazenlp.tables.words import LIMITS, WordTable, advice_on_versions

_LARGEST_POSITION = 2**31


def with_texts_and_positions(
    fixations: Table, words: WordTable | None, layout: Layout, left_out: Counter[str]
) -> Table:
    """Return the fixations with a column `text`, and a numeric `position` that is NaN off the text.

    A table without a position gets it from the words' boxes, and one without a text from its trial.
    """
    if "position" not in fixations and "area_id" not in fixations:
        # Each text has its own boxes, so here the texts must be known before the positions.
        fixations = _with_texts(fixations, words, left_out)
        fixations = fixations.assign(position=positions_on_screen(fixations, words))
        return _with_numeric_positions(fixations, words, layout)
    fixations = _with_numeric_positions(fixations, words, layout)
    return _with_texts(fixations, words, left_out)


def _with_numeric_positions(fixations: Table, words: Table | None, layout: Layout) -> Table:
    column = _position_column(fixations, words, layout)
    positions = fixations.numbers(column, signed=True)
    fixations.refuse_value(column, np.floor(positions) < positions, "not a whole number")
    fixations.refuse_value(column, positions > _LARGEST_POSITION, "which is too large")
    is_on_word = positions >= 0
    if not is_on_word.any():
        raise InputError.at(fixations.file, None, "no row has a position")

    has_labels = words is not None or "word" in fixations
    if not has_labels and (positions == 0).any():
        cause = "position 0 is taken as a word; if it means off the text, write -1 or nothing there"
        warnings.warn(f"{fixations.file}: {cause}", stacklevel=2)

    headers = {**fixations.headers, "position": fixations.headers.get(column, column)}
    fixations = fixations.assign(position=positions.where(is_on_word))
    return replace(fixations, headers=headers)


def _position_column(fixations: Table, words: Table | None, layout: Layout) -> str:
    """Choose between Data Viewer's two numbers for an interest area, its id and its index.

    The index counts the areas from 1. A report of the words has only the id, which can be anything.
    """
    words_have_ids = words is not None and words.headers.get("position", "").upper() == "IA_ID"
    may_use_id = "area_id" in fixations and "position" not in layout.named
    if may_use_id and (words_have_ids or "position" not in fixations):
        return "area_id"

    header = fixations.headers.get("position", "")
    if words is not None and words_have_ids and header.upper().endswith("AREA_INDEX"):
        indexes = words.cells.groupby("text", sort=False).cumcount() + 1
        cause = f"but {header} counts the words from 1; export CURRENT_FIX_INTEREST_AREA_ID"
        words.refuse_value("position", words["position"] != indexes, cause)
    return "position"


def _with_texts(fixations: Table, words: WordTable | None, left_out: Counter[str]) -> Table:
    """Add the column `text` if it is absent, as in a Data Viewer report that has only trials."""
    if "text" in fixations:
        return fixations
    if "trial" in fixations and words and words.trials and "trial" in words.trials:
        return _with_texts_of_listed_trials(fixations, words.trials, left_out)
    return _with_trials_as_texts(fixations)


def _with_texts_of_listed_trials(
    fixations: Table, listed_trials: Table, left_out: Counter[str]
) -> Table:
    """Look up what each trial showed in a report of each reader's words."""
    listed_rows = matching_rows(fixations, listed_trials, ["reader", "trial"])
    is_listed = listed_rows >= 0
    if not is_listed.any():
        raise InputError.at(fixations.file, None, f"none of its trials is in {listed_trials.file}")
    left_out["fixations of trials that the report of the words lacks"] += int((~is_listed).sum())
    texts = listed_trials["text"].array.take(listed_rows)
    return fixations.assign(text=texts).where(is_listed)


def _with_trials_as_texts(fixations: Table) -> Table:
    """Take the trial's number as the text, if the words' labels are able to confirm that.

    `locate` then refuses the table if two readers saw different words in the same trial.
    """
    if not all(column in fixations for column in ("trial", "word", "position")):
        raise InputError.at(fixations.file, None, f"no column text{advice_on_versions(fixations)}")

    labels_at_position = fixations.cells.groupby("position")["word"].nunique()
    several_trials = fixations["trial"].nunique() > 1
    several_readers = fixations["reader"].nunique() > 1
    if labels_at_position.max() == 1 and several_trials and several_readers:
        cause = "all trials have the same labels, so nothing shows which text each reader saw"
        raise InputError.at(fixations.file, None, cause + advice_on_versions(fixations))
    return fixations.assign(text=fixations["trial"])


def matching_rows(table: Table, other: Table, keys: list[str]) -> np.ndarray:
    """Return for each row of `table` the first row of `other` with the same `keys`, or -1."""
    wanted_ids = pd.DataFrame({key: table.values(key).array for key in keys})
    other_ids = pd.DataFrame({key: other.values(key).array for key in keys})
    other_ids = other_ids.drop_duplicates().reset_index(names="row")
    matches = wanted_ids.merge(other_ids, how="left", on=keys)
    return matches["row"].fillna(-1).to_numpy(int)


def locate(table: Table, words: Table | None) -> tuple[Table, np.ndarray, np.ndarray]:
    """Match each row of a table of fixations or gaze with a word, by its text and position.

    Without a table of `words`, the words are those that the rows name.

    Returns:
        The words in reading order, the number of each row's text among them, and the number of
        each row's word among them, or OFF_TEXT.
    """
    text_codes, text_ids = factorize_values(table["text"])
    is_on_word = table["position"].notna().to_numpy()
    positions = table["position"].fillna(0).to_numpy(np.int64)
    source = words.file if words else "an earlier row"
    if words is None:
        row_keys = pair_keys(text_codes, positions)
        words = _words_named_in(table.where(is_on_word), row_keys[is_on_word])

    text_of_word, word_text_ids = factorize_values(words["text"])
    text_of_row = word_text_ids.get_indexer(text_ids)[text_codes]
    table.refuse_value("text", text_of_row < 0, f"but {source} has no word of that text")

    word_keys = pd.Index(pair_keys(text_of_word, words["position"].to_numpy()))
    word_of_row = word_keys.get_indexer(pair_keys(text_of_row, positions))
    cause = f"but that text has no such word in {source}; off the text is -1 or nothing"
    table.refuse_value("position", is_on_word & (word_of_row < 0), cause)
    word_of_row = np.where(is_on_word, word_of_row, OFF_TEXT)

    if "word" in table:
        _check_labels(table, words, word_of_row, source)
    return words, text_of_row, word_of_row


def _words_named_in(table: Table, word_keys: np.ndarray) -> Table:
    """Build a word table from the first row that names each word."""
    # A column that differs between two rows of one word is not about the word. A `length`, for
    # example, may be that of a saccade.
    word_columns = constant_within(table.cells.filter(["region", *LIMITS]), word_keys)
    cells = table.cells.filter(["text", "position", "word", *word_columns])
    _, first_rows = np.unique(word_keys, return_index=True)
    words = replace(table, cells=cells.iloc[first_rows].astype({"position": np.int64}))
    if "word" in words:
        words = words.assign(word=words.text("word"))
    return words.assign(text=words.ids("text")).plain()


def _check_labels(table: Table, words: Table, word_of_row: np.ndarray, source: str) -> None:
    """Refuse a row whose `word` has other letters than the word at its text and position."""
    label_codes, labels = table.spellings("word")
    spellings = pd.concat([words["word"], labels])
    letter_codes, letters = pd.factorize(spellings.map(_letters))
    word_count = len(words.cells)
    expected = letter_codes[:word_count][word_of_row]
    actual = letter_codes[word_count:][label_codes]

    has_letters = letters != ""
    can_compare = (word_of_row != OFF_TEXT) & has_letters[actual]
    cause = f"but {source} has another word at that text and position{advice_on_versions(table)}"
    table.refuse_value("word", can_compare & (actual != expected), cause)


def _letters(word: str) -> str:
    """Return what two spellings of one word must share, whatever encoding each was saved in.

    That is its ASCII letters and digits, or all its letters if it has none of those.
    """
    letters = "".join(filter(str.isalnum, word.lower()))
    ascii_letters = letters.encode("ascii", "ignore").decode()
    return ascii_letters or letters


def check_sentences(fixations: Table, word_of_row: np.ndarray, layout: Layout) -> None:
    """Refuse a table whose positions start again in each `sentence` of a text."""
    if "sentence" not in fixations or "text" in layout.named:
        return
    sentence_codes, _ = factorize_values(fixations["sentence"])
    has_other_sentence = (word_of_row != OFF_TEXT) & changes(sentence_codes, word_of_row)
    text_header = fixations.headers.get("text", "trial")
    advice = f"give {argument('columns', {'text': f'{text_header}+sentence'})}"
    cause = f"but an earlier row has another sentence at that text and position; {advice}"
    fixations.refuse_value("sentence", has_other_sentence, cause)
