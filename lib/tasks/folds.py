"""Cross-validation over documents, for a corpus whose own test set is too small."""

from gazenlp.corpora.settings import SPLITS
from gazenlp.errors import InputError
from gazenlp.text.vectors import Row
from lib.data.datasets import Dataset

Fold = dict[str, list[Row]]  # by split


def folds_of(data: Dataset, count: int | None) -> list[Fold]:
    """Each document is tested once, and a tenth of the others validate.

    Without a `count`, the corpus's own splits are the one fold.
    """
    if count is None:
        data.require(*SPLITS)
        return [{split: data[split][:] for split in SPLITS}]
    rows = [row for split in SPLITS for row in data[split]]
    documents = list(dict.fromkeys(row.get("document") for row in rows))
    if len(documents) < 2 * count:
        raise InputError(f"corpus {data.name} needs {2 * count} documents for {count} folds")
    folds = []
    for number in range(count):
        others = [name for n, name in enumerate(documents) if n % count != number]
        split = dict.fromkeys(others, "train") | dict.fromkeys(others[-1::-11], "validation")
        folds.append(
            {s: [r for r in rows if split.get(r["document"], "test") == s] for s in SPLITS}
        )
    return folds


def tested(folds: list[Fold]) -> list[Row]:
    return [row for fold in folds for row in fold["test"]]
