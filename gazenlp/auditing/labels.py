"""The rules for class labels, which `audit` and `compare` share."""

from collections import Counter
from collections.abc import Iterable, Mapping

import pandas as pd

from gazenlp.errors import InputError
from gazenlp.tables.table import MISSING
from gazenlp.tables.values import find_lookalikes, value_of
from gazenlp.text.vectors import Row

UNSCORED = "_"
_IGNORE_INDEX = "-100"  # what PyTorch and Hugging Face write for a token that is not scored
# Labels with more different numbers than these are taken for measurements, and not for classes.
MOST_DECIMAL_NUMBERS = 10
MOST_WHOLE_NUMBERS = 20


def standard_label(cell: object) -> str:
    """Return the one spelling of a label: `1.0` gives "1", and -100 gives `UNSCORED`."""
    value = value_of(cell)
    return UNSCORED if value == _IGNORE_INDEX else value


def labels_of(row: Row) -> list[str]:
    """Return the labels of an example's tokens, or a list of its one label."""
    return row["labels"] if "labels" in row else [row["label"]]


def count_labels(rows: Iterable[Row]) -> Counter[str]:
    """Count the labels that are scored."""
    counts = Counter(label for row in rows for label in labels_of(row))
    del counts[UNSCORED]
    return counts


def refuse_lookalikes(
    labels: Iterable[str], where: object, lines: Mapping[str, object] | None = None
) -> None:
    """Refuse two labels that may be meant as one, such as `pos` and `Pos`.

    `lines` may give the line of the example in which each label first stands.
    """
    lookalikes = find_lookalikes(labels)
    if lookalikes:
        first, second = lookalikes
        cause = f"the labels {first!r} and {second!r} differ only in letter case or in zeros"
        line = lines[second] if lines else None
        raise InputError.at(where, line, f"{cause}; give them one spelling, or different names")


def refuse_missing_numbers(labels: Iterable[str], where: object) -> None:
    """Refuse a label such as `NA` among numbers, which is how R writes a blank, and no class."""
    labels = list(labels)
    missing = [label for label in labels if label.lower() in MISSING]
    numbers = _as_numbers(label for label in labels if label not in missing)
    if missing and len(numbers) and numbers.notna().all():
        cause = f"{missing[0]!r} among numbers marks a missing label"
        raise InputError.at(where, None, f"{cause}; write _ for a label that is not scored")


def refuse_regression(label_counts: Counter[str], where: object) -> None:
    """Refuse labels that are measurements, such as similarity scores or prices."""
    numbers = _as_numbers(label_counts)
    if numbers.isna().any():
        return
    if (numbers % 1 != 0).any():
        is_regression = len(numbers) > MOST_DECIMAL_NUMBERS
    else:
        is_regression = len(numbers) > MOST_WHOLE_NUMBERS
        is_regression &= not _are_class_numbers(numbers, label_counts.total())
    if is_regression:
        cause = f"its {len(numbers)} different numbers make it a regression task, but classes"
        advice = "group the numbers into a few classes, or give each class a name"
        raise InputError.at(where, None, f"{cause} are needed; {advice}")


def _as_numbers(labels: Iterable[str]) -> pd.Series:
    """Return the labels as numbers, with NaN for one that is a word."""
    return pd.to_numeric(pd.Series(list(labels), dtype=object), errors="coerce")


def _are_class_numbers(numbers: pd.Series, examples: int) -> bool:
    """Tell whether numbers count up from about 0 with few gaps, and each has several examples."""
    starts_at_zero = -1 <= numbers.min() <= 1
    has_few_gaps = len(numbers) >= numbers.max() / 2
    return starts_at_zero and has_few_gaps and examples >= 3 * len(numbers)
