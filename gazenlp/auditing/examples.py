"""A user's labelled sentences. A row has `tokens`, and one `label` or `labels` for each token."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazenlp.errors import InputError
from gazenlp.lines import blocks
from gazenlp.tables.cells import read_columns
from gazenlp.tables.columns import Layout, TableSource
from gazenlp.tables.table import Table
from gazenlp.text.english import warn_unless_english
from gazenlp.text.sentences import check_limits, split_words
from gazenlp.text.vectors import Row

UNSCORED = "_"
FEWEST, MOST_VALIDATED, MOST_LABELS = 10, 500, 128  # sentences in a split, and classes
NAMES = {name: [name] for name in ("text", "label", "tokens", "labels")}
_TABLE = re.compile(r"^-$|\.([ct]sv|xlsx)(\.gz)?$", re.IGNORECASE)
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")

NumberedRows = Iterator[tuple[object, Row]]  # each with its line


def read_examples(source: TableSource, layout: Layout) -> list[Row]:
    """From a DataFrame or a table; a file that is not named like a table is CoNLL or CoNLL-U."""
    source = Path(source) if isinstance(source, str) else source
    if isinstance(source, Path) and not _TABLE.search(source.name):
        name, examples = str(source), conll_examples(source, layout.encoding)
    else:
        table = read_columns(source, "the table", NAMES, [], layout)
        name, examples = table.file, _table_examples(table)
    rows = []
    for line, row in examples:
        if not row["tokens"]:
            raise InputError.at(name, line, "it has no words")
        check_limits(row["tokens"], name, line)
        rows.append(row)
    warn_unless_english((token for row in rows for token in row["tokens"]), name)
    return rows


def split_examples(
    train: list[Row], test: list[Row] | None, left_out: Counter[str], most_tested: int = 5000
) -> dict[str, list[Row]]:
    """A fifth of `train` is held out as the test if there is none, then a fifth for validation."""
    from gazenlp.corpora.splits import separate  # it brings every corpus's reader along

    def shuffled(rows: list[Row]) -> list[Row]:
        scored = [row for row in rows if set(labels_of(row)) != {UNSCORED}]
        left_out["sentences with no label to score"] += len(rows) - len(scored)
        return [scored[number] for number in np.random.default_rng(0).permutation(len(scored))]

    train = shuffled(train)
    held = min(len(train) // 5, most_tested) if test is None else 0
    train, test = train[held:], train[:held] if test is None else shuffled(test)
    held = min(len(train) // 5, MOST_VALIDATED)
    splits = separate({"train": train[held:], "validation": train[:held], "test": test}, left_out)
    left_out[f"test sentences past the limit of {most_tested}"] += len(test[most_tested:])
    splits["test"] = test[:most_tested]
    if short := [split for split, rows in splits.items() if len(rows) < FEWEST]:
        raise InputError(f"there are too few distinct sentences to have {FEWEST} for {short[0]}")
    if ("label" in train[0]) != ("label" in test[0]):
        raise InputError("the training and test data must both label texts, or both label tokens")
    known = {label for row in splits["train"] for label in labels_of(row)} - {UNSCORED}
    asked = {label for row in test for label in labels_of(row)} - {UNSCORED}
    if not 2 <= len(known) <= MOST_LABELS:
        raise InputError(f"an audit takes 2 to {MOST_LABELS} different labels, not {len(known)}")
    if 2 * len(asked - known) >= len(asked):
        raise InputError(f"the training data lacks the test's labels, as {min(asked - known)!r}")
    return splits


def labels_of(row: Row) -> list[str]:
    return row["labels"] if "labels" in row else [row["label"]]


def _parted(cell: Any) -> list[str]:
    """A DataFrame may hold tokens and their labels as lists."""
    return (" ".join(map(str, cell)) if pd.api.types.is_list_like(cell) else str(cell)).split()


def _table_examples(table: Table) -> NumberedRows:
    if {"tokens", "labels"} <= set(table.cells):
        for line, *cells in table.cells[["tokens", "labels"]].fillna("").itertuples():
            tokens, labels = map(_parted, cells)
            if len(tokens) != len(labels):
                cause = f"{len(tokens)} tokens have {len(labels)} labels"
                raise InputError.at(table.file, line, cause)
            yield line, {"tokens": tokens, "labels": labels}
    elif {"text", "label"} <= set(table.cells):
        table.ids("label")  # refuses `pos` beside `Pos`
        filled = pd.DataFrame({name: table.labels(name) for name in ("text", "label")})
        for line, text, label in filled.itertuples():
            yield line, {"tokens": split_words(text), "label": label}
    else:
        cause = "it needs the columns text and label, or tokens and labels"
        raise InputError.at(table.file, None, f"{cause}; name others with --column text=HEADER")


def conll_examples(file: Path, encoding: str) -> NumberedRows:
    """The first and the last column; of CoNLL-U, the word and its universal part of speech."""
    width = None
    for block in blocks(file, encoding):
        mark = "\t" if any("\t" in text for _, text in block) else None
        pairs = []
        for line, text in block:
            cells = [cell.strip() for cell in text.split(mark)]
            comment = text.startswith("#") and (len(cells) == 1 or " = " in text)
            if comment or cells[0] == "-DOCSTART-":
                continue
            width = width or len(cells)
            if len(cells) != width or width < 2:
                cause = "CoNLL has a token and its label on each line, in the same columns"
                raise InputError.at(file, line, f"{cause}; a table's name ends in .csv or .tsv")
            if width != 10 or not _CONLLU_ID.fullmatch(cells[0]):
                pairs.append((cells[0], cells[-1]))
            elif cells[0].isdecimal():  # 3-4 and 8.1 are no words of their own
                pairs.append((cells[1], cells[3]))
        if pairs:
            tokens, labels = zip(*pairs, strict=True)
            yield block[0][0], {"tokens": list(tokens), "labels": list(labels)}
