"""The reader of Mishra et al.'s labelled texts, with the fixations of those who read them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from gazenlp.corpora.gaze import timed_tokens
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.tables.cells import read_table
from gazenlp.text.sentences import check_limits, split_words
from gazenlp.text.vectors import Row

OFFSETS = range(1, 9)  # the number of a text's first word, since a heading was shown before it


def _letters(words: pd.Series) -> np.ndarray:
    return words.str.lower().str.replace(r"[^a-z0-9]", "", regex=True).to_numpy(str)


def sentiment_rows(found: Found, left_out: Counter[str]) -> Iterator[Row]:
    """Each text with its label, and the readers' mean total time on each token."""
    if len(found.files) != 2:
        raise InputError("it takes two files: the texts, then the fixations")
    columns = ["Text_ID", "Text", "Default_Polarity"]
    texts = read_table(found.files[0], columns, encoding=found.encoding)
    columns = ["Participant_ID", "Text_ID", "Word_ID", "Word", "Fixation_Duration"]
    table = read_table(found.files[1], columns, encoding=found.encoding)
    polarity = texts.numbers("Default_Polarity", required=True, signed=True)
    texts.refuse_value("Default_Polarity", polarity.abs() != 1, "but should be 1 or -1")
    texts.refuse_value("Text_ID", texts.integers("Text_ID").duplicated(), "as in an earlier row")
    ms = table.numbers("Fixation_Duration", required=True)
    looks = table.cells.assign(Word_ID=table.integers("Word_ID"), ms=ms)
    by_text = dict(iter(looks.groupby(table.integers("Text_ID"))))
    for line, number in texts.integers("Text_ID").items():
        words = split_words(texts["Text"][line])
        check_limits(words, texts.file, line)
        own = by_text.pop(number, looks.head(0))
        shown, seen = _letters(pd.Series([*words, "-"])), _letters(own["Word"])
        places = own["Word_ID"].to_numpy() - np.array(OFFSETS)[:, None]  # for each offset
        inside = (places >= 0) & (places < len(words))
        fits = inside & (shown[np.where(inside, places, -1)] == seen)
        best = fits.sum(axis=1).argmax()
        left_out["fixations on the heading, or on no word of the text"] += int((~fits[best]).sum())
        total = np.bincount(places[best, fits[best]], own["ms"][fits[best]], len(words))
        if not total.any():
            left_out["texts without a fixation"] += 1
            continue
        mean = total / own["Participant_ID"].nunique()
        yield {"positive": int(polarity[line] > 0), **timed_tokens(words, mean.tolist())}
    left_out["fixations on no text"] += sum(map(len, by_text.values()))
