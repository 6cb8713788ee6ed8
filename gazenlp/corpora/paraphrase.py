"""Readers of paraphrase pairs. A row has both sides as text, and as `tokens` and `target`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazenlp.corpora.origins import origin_table, unzipped
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.tables.table import Table
from gazenlp.text.sentences import check_limits, split_words, straighten, tokens_of
from gazenlp.text.vectors import Row

_PLAIN = ["source", "target"]
_QUORA = {"source": ["question1"], "target": ["question2"], "id": ["id"], "same": ["is_duplicate"]}
_LISTED_IDS = Path(__file__).with_name("quora_ids.txt.gz")


def _duplicates(table: Table, origin: Origin, left_out: Counter[str]) -> None:
    """Keep Quora's duplicates whose row ids are in the range, and on the list if it is used."""
    duplicate = table.integers("same") == 1
    ids, first, end = table.integers("id"), origin.ids[0] or 0, origin.ids[1] or np.inf
    inside = (ids >= first) & (ids < end)
    left_out["pairs that are not duplicates"] += int((~duplicate).sum())
    left_out["pairs outside the range of ids"] += int((duplicate & ~inside).sum())
    ids = ids[duplicate & inside]
    if origin.listed_ids:
        listed = np.loadtxt(_LISTED_IDS, dtype=int).cumsum()
        listed = listed[(listed >= first) & (listed < end)]
        left_out["pairs whose ids are not listed"] += int((~ids.isin(listed)).sum())
        ids = ids[ids.isin(listed)].sort_values()
        if not np.array_equal(ids, listed):  # one pair less would shift every split
            has = f"it has {len(ids)} duplicates for the {len(listed)} listed ids"
            raise InputError.at(table.file, None, f"{has}; set `listed_ids: false` to use it")
    table.cells = table.cells.loc[ids.index]


def paraphrase_rows(found: Found, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    if origin.source:  # a listed file is known to be quoted
        origin = origin.model_copy(update={"quotes": "doubled"})
    quora = found.format == "quora"
    for file in unzipped(found.files):
        table = origin_table(file, found.encoding, origin, _QUORA if quora else _PLAIN, quoted=True)
        if quora:
            _duplicates(table, origin, left_out)
        sides = zip(table.cells.index, table.labels("source"), table.labels("target"), strict=True)
        for line, *texts in sides:
            source, target = (split_words(straighten(text)) for text in texts)
            for words in (source, target):
                check_limits(words, file, line)
                if not words:
                    raise InputError.at(file, line, "a side of the pair is empty")
            yield {
                "source_text": " ".join(source),
                "target_text": " ".join(target),
                "tokens": tokens_of(source),
                "target": tokens_of(target),
            }
