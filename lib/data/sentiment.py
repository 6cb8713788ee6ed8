"""The reader of Mishra et al.'s labelled texts, with the fixations of those who read them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from gazenlp.corpora.gaze import timed_tokens
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.errors import InputError
from gazenlp.tables.cells import read_table
from gazenlp.text.sentences import check_limits, split_words
from gazenlp.text.vectors import Row

# A heading was shown before each text, and its words are numbered too. Its length is not given,
# so these are the ids that a text's first word may have.
FIRST_WORD_IDS = range(1, 9)
OFF_TEXT = "fixations on the heading, or on no word of the text"


def sentiment_rows(corpus_files: CorpusFiles, left_out: Counter[str]) -> Iterator[Row]:
    """Yield each text with its label, `positive`, and the readers' mean time on each token."""
    if len(corpus_files.files) != 2:
        raise InputError("it takes two files: the texts, then the fixations")
    text_file, fixation_file = corpus_files.files
    texts = _read_texts(text_file, corpus_files.encoding)
    all_fixations = _read_fixations(fixation_file, corpus_files.encoding)
    fixations_by_text = dict(list(all_fixations.groupby("text_id")))

    for line, text_id, text, is_positive in texts.itertuples():
        words = split_words(text)
        check_limits(words, text_file, line)
        fixations = fixations_by_text.pop(text_id, all_fixations.head(0))
        positions, is_on_text = _locate(fixations, words)
        left_out[OFF_TEXT] += int((~is_on_text).sum())
        durations = fixations["ms"][is_on_text]
        total_ms = np.bincount(positions[is_on_text], weights=durations, minlength=len(words))
        if not total_ms.any():
            left_out["texts without a fixation"] += 1
            continue
        mean_ms = total_ms / fixations["reader"].nunique()
        yield {"positive": int(is_positive), **timed_tokens(words, mean_ms.tolist())}
    left_out["fixations on no text"] += sum(map(len, fixations_by_text.values()))


def _read_texts(file: Path, encoding: str) -> pd.DataFrame:
    """Return each text's id, its words as one string and whether it is positive, by its line."""
    table = read_table(file, ["Text_ID", "Text", "Default_Polarity"], encoding=encoding)
    polarity = table.numbers("Default_Polarity", required=True, signed=True)
    table.refuse_value("Default_Polarity", polarity.abs() != 1, "but should be 1 or -1")
    text_ids = table.integers("Text_ID")
    table.refuse_value("Text_ID", text_ids.duplicated(), "as in an earlier row")
    return pd.DataFrame({"text_id": text_ids, "text": table["Text"], "is_positive": polarity > 0})


def _read_fixations(file: Path, encoding: str) -> pd.DataFrame:
    """Return a row for each fixation."""
    columns = ["Participant_ID", "Text_ID", "Word_ID", "Word", "Fixation_Duration"]
    table = read_table(file, columns, encoding=encoding)
    return pd.DataFrame(
        {
            "reader": table["Participant_ID"],
            "text_id": table.integers("Text_ID"),
            "word_id": table.integers("Word_ID"),
            "word": table["Word"],
            "ms": table.numbers("Fixation_Duration", required=True),
        }
    )


def _locate(fixations: pd.DataFrame, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the position of each fixation among the words, and whether it is on that word.

    Each of `FIRST_WORD_IDS` is tried, and the one that puts most fixations on the right word wins.
    """
    text_words = _letters_and_digits(pd.Series([*words, "-"]))  # the last stands for no word
    fixated_words = _letters_and_digits(fixations["word"])
    first_ids = np.array(FIRST_WORD_IDS)[:, None]
    positions = fixations["word_id"].to_numpy() - first_ids  # (first id, fixation)
    is_inside = (positions >= 0) & (positions < len(words))
    words_there = text_words[np.where(is_inside, positions, -1)]
    matches = is_inside & (words_there == fixated_words)
    best = matches.sum(axis=1).argmax()
    return positions[best], matches[best]


def _letters_and_digits(words: pd.Series) -> np.ndarray:
    return words.str.lower().str.replace(r"[^a-z0-9]", "", regex=True).to_numpy(str)
