"""What the pipeline would make of some files, for `gazenlp check`."""

import warnings
from collections import Counter
from typing import NamedTuple

import pandas as pd

from gazenlp.corpora.gaze import sentence_rows
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.settings import FORMATS, SPLITS, Origin
from gazenlp.corpora.sources import Found
from gazenlp.corpora.splits import READERS, all_rows, separate, split_rows
from gazenlp.corpora.vector_files import read_vectors
from gazenlp.errors import InputError
from gazenlp.text.vectors import Row

KINDS = FORMATS | {"vectors": ("glove", "senna")}
_COMMONEST = 1000  # English words that are looked up in a file of vectors


class Survey(NamedTuple):
    table: pd.DataFrame  # every row, in the plain format of its kind
    counts: dict[str, object]
    left_out: Counter[str]


def survey(kind: str, found: Found, origin: Origin) -> Survey:
    if found.format not in KINDS[kind]:
        raise InputError(f"{kind} has no format {found.format}, only {', '.join(KINDS[kind])}")
    if kind == "vectors":
        return _vectors(found)
    left_out: Counter[str] = Counter()
    if kind == "gaze":
        table = corpus_gaze(found, origin, left_out)
        rows = all_rows(sentence_rows(table, found.files[0], left_out), found)
        counts = _gaze_counts(table, rows)
    else:
        rows = all_rows(READERS[kind](found, origin, left_out), found)
        table, counts = _plain(kind, rows)
    splits = separate(split_rows(rows, {}), Counter())
    sizes = [f"{len(splits[split]):,} {split}" for split in SPLITS]
    if twice := len(rows) - sum(map(len, splits.values())):
        sizes.append(f"{twice:,} left out since a later split has them too")
    return Survey(table, counts | {"default split": ", ".join(sizes)}, +left_out)


def _gaze_counts(gaze: pd.DataFrame, rows: list[Row]) -> dict[str, object]:
    total = gaze["total"].dropna()
    return {
        "rows": len(gaze),
        "readers": gaze["reader"].nunique(),
        "texts": gaze["text"].nunique(),
        "sentences": len(rows),
        "words": sum(len(row["words"]) for row in rows),
        "mean total time": f"{total.mean():.0f} ms",
        "never fixated": f"{(total == 0).mean():.0%}",
        "first pass known": f"{gaze['first_pass'].notna().mean():.0%}",
    }


def _plain(kind: str, rows: list[Row]) -> tuple[pd.DataFrame, dict[str, object]]:
    tokens = sum(len(row["tokens"]) for row in rows)
    if kind == "paraphrase":
        pairs = [(row["source_text"], row["target_text"]) for row in rows]
        table = pd.DataFrame(pairs, columns=["source", "target"])
        return table, {"pairs": len(rows), "source tokens": tokens}
    counts: dict[str, object] = {"sentences": len(rows), "tokens": tokens}
    if kind == "compression":
        labels = "keep"
        counts["tokens kept"] = f"{sum(sum(row['keep']) for row in rows) / tokens:.0%}"
    else:
        labels = "supertags"
        counts["categories"] = len({tag for row in rows for tag in row["supertags"]})
    cells = {key: [" ".join(map(str, row[key])) for row in rows] for key in ("tokens", labels)}
    return pd.DataFrame(cells), counts


def _vectors(found: Found) -> Survey:
    from wordfreq import top_n_list

    left_out: Counter[str] = Counter()
    words, numbers = read_vectors(found, left_out)
    table = pd.DataFrame(
        numbers, columns=[f"d{n + 1}" for n in range(numbers.shape[1])], copy=False
    )
    table.insert(0, "word", list(words))
    known = sum(word in words for word in top_n_list("en", _COMMONEST))
    if not known:
        cause = f"none of the {_COMMONEST:,} commonest English words has a vector in it"
        warnings.warn(f"{found.files[0]}: {cause}", stacklevel=2)
    counts = {"words": len(words), "dimensions": numbers.shape[1]}
    return Survey(table, counts | {f"of the {_COMMONEST:,} commonest words": known}, +left_out)
