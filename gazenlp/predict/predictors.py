"""The predictors that an analysis of reading needs: length, frequency and surprisal."""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.lines import clean
from gazenlp.tables.columns import Layout
from gazenlp.tables.texts import AnyText, Text, read_text
from gazenlp.text.features import frequency, frequency_floor
from gazenlp.text.surprisal import surprisals

_HYPHEN = re.compile(r"(?<=\w)[-‐‑–](?=\w)")
COMPOUND = 1.0  # per million: the most that a hyphenated word gets for its parts alone


def predictors(
    text: AnyText,
    *,
    language: str = "en",
    language_model: str | None = None,
    context: Literal["text", "sentence"] = "text",
    lines: bool = False,
    columns: Mapping[str, str] | None = None,
    device: str = "cpu",
) -> pd.DataFrame:
    """Each word's length, frequency and surprisal, and those of the word before.

    Args:
        text: As for `saliency`, and so are `language`, `lines`, `columns` and `device`.
        language_model: A causal model, such as "distilbert/distilgpt2", to take surprisal from.
        context: Whether the words before a word reach back to the start of its text or of its
            sentence. Each item of a list or a word table, or with `lines` each line, is a text.

    Returns:
        A row for each word, with the ids that `saliency` gives: `length` in characters,
        `frequency` per million and `zipf`; with a language model, `surprisal` in bits and
        `predictability`; and each again as `previous_length` and so on, NaN for a first word.
    """
    read = read_text(text, lines=lines, layout=Layout(columns), language=language)
    return read.ordered_like(text, predictor_table(read, language_model, context, device))


def predictor_table(
    text: Text, language_model: str | None, context: str, device: str
) -> pd.DataFrame:
    if context not in ("text", "sentence"):
        raise InputError(f"context must be text or sentence, not {context!r}")
    sentences = list(text.sentences)
    rows = text.rows(sentences)
    # Each word's number of the stretch of words that are its context:
    stretch = np.arange(len(sentences)).repeat([len(words) for words in sentences])
    if context == "text" and text.line_lengths:  # running text
        stretch[:] = 0
    elif context == "text" and text.table is not None:
        keys = ["reader", "text"] if "text" in text.table else ["group"]
        stretch = pd.MultiIndex.from_frame(text.table.filter(keys)).factorize()[0]

    own = pd.DataFrame({"length": [len(clean(word)) for word in rows["word"]]})
    own["frequency"] = [_frequency(word, text.language) for word in rows["word"]]
    own["zipf"] = np.log10(own["frequency"]) + 3
    if language_model and len(rows):
        stretches = rows["word"].groupby(stretch).agg(list).tolist()
        nats = surprisals(stretches, language_model, device, punctuation=False)
        own.loc[stretch.argsort(kind="stable"), "surprisal"] = nats / np.log(2)
        own["predictability"] = 2 ** -own["surprisal"]
    return rows.join([own, own.groupby(stretch).shift().add_prefix("previous_")])


def _frequency(word: str, language: str) -> float:
    """wordfreq lists no hyphenated words, and takes "to-do" for nearly as common as "do"."""
    if not any(map(str.isalnum, word)):
        return np.nan
    found = frequency(word, language)
    if _HYPHEN.search(word):
        found = max(frequency(_HYPHEN.sub("", word), language), min(found, COMPOUND))
    return max(found, frequency_floor(language))
