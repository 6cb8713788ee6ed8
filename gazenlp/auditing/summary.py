"""Showing users what was read from their labelled examples."""

from collections import Counter

import pandas as pd

from gazenlp.auditing.labels import UNSCORED, count_labels, labels_of
from gazenlp.text.vectors import Row

SHOWN_TOKENS = 30


def summarise(rows: list[Row]) -> list[str]:
    """Return lines that give the number of examples, each label with its count, and one example."""
    tokens = sum(len(row["tokens"]) for row in rows)
    if "labels" in rows[0]:
        size = f"{len(rows):,} sentences with {tokens:,} tokens, and a label for each token"
    else:
        size = f"{len(rows):,} texts with {tokens:,} words, and a label for each text"
    counts = count_labels(rows)
    listed = ", ".join(f"{label} ({count:,})" for label, count in counts.most_common())
    lines = [size, f"{len(counts)} labels: {listed}"]
    unscored = sum(labels_of(row).count(UNSCORED) for row in rows)
    if unscored:
        lines.append(f"not scored: {unscored:,}")
    lines.append(f"example: {_example(rows[0])}")
    return [" ".join(line.split()) for line in lines]  # a label may hold a line break


def omissions(left_out: Counter[str]) -> list[str]:
    """Return a line for each reason for which something was left out."""
    return [f"left out, {reason}: {count:,}" for reason, count in left_out.items() if count]


def as_table(rows: list[Row]) -> pd.DataFrame:
    """Return the examples with the columns `text,label` or `tokens,labels`."""
    if "label" in rows[0]:
        texts = [" ".join(row["tokens"]) for row in rows]
        return pd.DataFrame({"text": texts, "label": [row["label"] for row in rows]})
    columns = {name: _cells([row[name] for row in rows]) for name in ("tokens", "labels")}
    return pd.DataFrame(columns)


def _cells(lists: list[list[str]]) -> list[str]:
    """Join each list with spaces, or write it as a Python list if spaces would be read wrongly."""
    joined = [" ".join(items) for items in lists]
    has_spaces = any(cell.split() != items for cell, items in zip(joined, lists, strict=True))
    looks_like_list = any(cell.startswith("[") and cell.endswith("]") for cell in joined)
    if has_spaces or looks_like_list:
        return [repr(items) for items in lists]
    return joined


def _example(row: Row) -> str:
    words = row["tokens"]
    if "labels" in row:
        words = [f"{token}/{label}" for token, label in zip(words, row["labels"], strict=True)]
    text = " ".join(words[:SHOWN_TOKENS])
    if len(words) > SHOWN_TOKENS:
        text += " ..."
    if "label" in row:
        text += f" -> {row['label']}"
    return text
