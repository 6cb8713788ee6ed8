"""What the pipeline would make of some files, for `gazenlp check`."""

import warnings
from collections import Counter
from typing import NamedTuple

import pandas as pd

from gazenlp.corpora.gaze import sentence_rows
from gazenlp.corpora.gaze_files import corpus_gaze
from gazenlp.corpora.settings import FORMATS, SPLITS, Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.corpora.splits import READERS, all_rows, separate, split_rows
from gazenlp.corpora.vector_files import read_vectors
from gazenlp.errors import InputError
from gazenlp.text.vectors import Row

KINDS = FORMATS | {"vectors": ("glove", "senna")}
_COMMON_WORDS = 1000  # how many of the commonest English words are looked up in a file of vectors

Counts = dict[str, object]


class Survey(NamedTuple):
    """What some files hold."""

    table: pd.DataFrame  # every row, in the plain format of its kind
    counts: Counts  # figures to show, by their labels
    left_out: Counter[str]  # for each reason, how much was left out


def survey(kind: str, corpus_files: CorpusFiles, origin: Origin) -> Survey:
    """Read files of one of the `KINDS` as the pipeline would, and describe what they hold."""
    if corpus_files.format not in KINDS[kind]:
        raise InputError(
            f"{kind} has no format {corpus_files.format}, only {', '.join(KINDS[kind])}"
        )
    left_out: Counter[str] = Counter()
    if kind == "vectors":
        table, counts = _describe_vectors(corpus_files, left_out)
    elif kind == "gaze":
        table = corpus_gaze(corpus_files, origin, left_out)
        rows = all_rows(sentence_rows(table, corpus_files.files[0], left_out), corpus_files)
        counts = _gaze_counts(table, rows)
        counts["default split"] = _describe_default_split(rows)
    else:
        rows = all_rows(READERS[kind](corpus_files, origin, left_out), corpus_files)
        table, counts = _DESCRIBERS[kind](rows)
        counts["default split"] = _describe_default_split(rows)
    return Survey(table, counts, +left_out)  # the plus drops the counts of zero


def _describe_default_split(rows: list[Row]) -> str:
    repeated_rows: Counter[str] = Counter()
    splits = separate(split_rows(rows, {}), repeated_rows)
    sizes = [f"{len(splits[split]):,} {split}" for split in SPLITS]
    if repeated_rows.total():
        sizes.append(f"{repeated_rows.total():,} left out since a later split has them too")
    return ", ".join(sizes)


def _gaze_counts(gaze: pd.DataFrame, rows: list[Row]) -> Counts:
    total_times = gaze["total"].dropna()
    return {
        "rows": len(gaze),
        "readers": gaze["reader"].nunique(),
        "texts": gaze["text"].nunique(),
        "sentences": len(rows),
        "words": sum(len(row["words"]) for row in rows),
        "mean total time": f"{total_times.mean():.0f} ms",
        "never fixated": f"{(total_times == 0).mean():.0%}",
        "first pass known": f"{gaze['first_pass'].notna().mean():.0%}",
    }


def _describe_paraphrases(rows: list[Row]) -> tuple[pd.DataFrame, Counts]:
    pairs = [(row["source_text"], row["target_text"]) for row in rows]
    table = pd.DataFrame(pairs, columns=["source", "target"])
    return table, {"pairs": len(rows), "source tokens": _token_count(rows)}


def _describe_compressions(rows: list[Row]) -> tuple[pd.DataFrame, Counts]:
    tokens = _token_count(rows)
    kept_tokens = sum(sum(row["keep"]) for row in rows)
    counts: Counts = {
        "sentences": len(rows),
        "tokens": tokens,
        "tokens kept": f"{kept_tokens / tokens:.0%}",
    }
    return _labelled_table(rows, "keep"), counts


def _describe_supertags(rows: list[Row]) -> tuple[pd.DataFrame, Counts]:
    categories = {category for row in rows for category in row["supertags"]}
    counts: Counts = {
        "sentences": len(rows),
        "tokens": _token_count(rows),
        "categories": len(categories),
    }
    return _labelled_table(rows, "supertags"), counts


_DESCRIBERS = {
    "paraphrase": _describe_paraphrases,
    "compression": _describe_compressions,
    "supertags": _describe_supertags,
}


def _token_count(rows: list[Row]) -> int:
    return sum(len(row["tokens"]) for row in rows)


def _labelled_table(rows: list[Row], label_name: str) -> pd.DataFrame:
    """Return a table of the rows' tokens and labels, with spaces between the items of a cell."""
    sentences = [" ".join(row["tokens"]) for row in rows]
    labels = [" ".join(map(str, row[label_name])) for row in rows]
    return pd.DataFrame({"tokens": sentences, label_name: labels})


def _describe_vectors(
    corpus_files: CorpusFiles, left_out: Counter[str]
) -> tuple[pd.DataFrame, Counts]:
    """Read word vectors, and warn if they do not seem to be those of English words."""
    from wordfreq import top_n_list

    words, vectors = read_vectors(corpus_files, left_out)
    dimensions = vectors.shape[1]
    columns = [f"d{number}" for number in range(1, dimensions + 1)]
    table = pd.DataFrame(vectors, columns=columns, copy=False)
    table.insert(0, "word", list(words))

    common_words = sum(word in words for word in top_n_list("en", _COMMON_WORDS))
    if not common_words:
        cause = f"none of the {_COMMON_WORDS:,} commonest English words has a vector in it"
        warnings.warn(f"{corpus_files.files[0]}: {cause}", stacklevel=2)
    counts: Counts = {
        "words": len(words),
        "dimensions": dimensions,
        f"of the {_COMMON_WORDS:,} commonest words": common_words,
    }
    return table, counts
