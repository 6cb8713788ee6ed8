"""Readers of paraphrase pairs.

A row has both sides as text, in `source_text` and `target_text`, and as lists of tokens, in
`tokens` and `target`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from gazenlp.corpora.origins import origin_table, unzipped
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.errors import InputError
from gazenlp.lines import File
from gazenlp.tables.table import Table
from gazenlp.text.sentences import check_limits, split_words, straighten, tokens_of
from gazenlp.text.vectors import Row

_QUORA_HEADERS = {
    "source": ["question1"],
    "target": ["question2"],
    "id": ["id"],
    "same": ["is_duplicate"],
}
# The row ids of the study's pairs, stored as differences: their running sum gives the ids.
_LISTED_IDS = Path(__file__).with_name("quora_ids.txt.gz")


def paraphrase_rows(
    corpus_files: CorpusFiles, origin: Origin, left_out: Counter[str]
) -> Iterator[Row]:
    """Yield a row for each pair in the files, and count what is left out."""
    if origin.source:  # the files in sources.yaml are known to double their quotation marks
        origin = origin.model_copy(update={"quotes": "doubled"})
    for file in unzipped(corpus_files.files):
        if corpus_files.format == "quora":
            table = origin_table(file, corpus_files.encoding, origin, _QUORA_HEADERS, quoted=True)
            table = _chosen_duplicates(table, origin, left_out)
        else:
            table = origin_table(
                file, corpus_files.encoding, origin, ["source", "target"], quoted=True
            )
        pairs = zip(table.cells.index, table.labels("source"), table.labels("target"), strict=True)
        for line, source_text, target_text in pairs:
            source = _checked_words(source_text, file, line)
            target = _checked_words(target_text, file, line)
            yield {
                "source_text": " ".join(source),
                "target_text": " ".join(target),
                "tokens": tokens_of(source),
                "target": tokens_of(target),
            }


def _checked_words(text: str, file: File, line: int) -> list[str]:
    """Split one side of a pair into words. `file` and `line` are for errors."""
    words = split_words(straighten(text))
    check_limits(words, file, line)
    if not words:
        raise InputError.at(file, line, "a side of the pair is empty")
    return words


def _chosen_duplicates(table: Table, origin: Origin, left_out: Counter[str]) -> Table:
    """Keep the pairs of Quora that mean the same, and whose row ids the origin asks for."""
    is_duplicate = table.integers("same") == 1
    ids = table.integers("id")
    is_in_range = _is_in_range(ids, origin)
    left_out["pairs that are not duplicates"] += int((~is_duplicate).sum())
    left_out["pairs outside the range of ids"] += int((is_duplicate & ~is_in_range).sum())
    ids = ids[is_duplicate & is_in_range]

    if origin.listed_ids:
        listed = pd.Series(np.loadtxt(_LISTED_IDS, dtype=int).cumsum())
        listed = listed[_is_in_range(listed, origin)]
        is_listed = ids.isin(listed)
        left_out["pairs whose ids are not listed"] += int((~is_listed).sum())
        ids = ids[is_listed].sort_values()
        if not np.array_equal(ids, listed):  # one pair less would shift every split
            cause = f"it has {len(ids)} duplicates for the {len(listed)} listed ids"
            raise InputError.at(table.file, None, f"{cause}; set `listed_ids: false` to use it")
    return replace(table, cells=table.cells.loc[ids.index])


def _is_in_range(ids: pd.Series, origin: Origin) -> pd.Series:
    """Tell which ids are at least the origin's first bound, and below its second."""
    first, end = origin.ids
    first_id = 0 if first is None else first
    end_id = np.inf if end is None else end
    return ids.between(first_id, end_id, inclusive="left")
