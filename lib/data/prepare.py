"""Reading a corpus, splitting it without leaks, and storing it with its word vectors."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from gazenlp.corpora.gaze import add_tags
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import FORMATS, Origin
from gazenlp.corpora.splits import READERS, Splits, all_rows, content, separate, split_rows
from gazenlp.errors import InputError
from gazenlp.text.vectors import LookUp, Row, Vectors
from lib.data.datasets import Dataset, Provenance, rows_with_split, write_dataset
from lib.data.normalised import NormalForm
from lib.data.settings import Corpus


def read_corpus(
    kind: str, name: str, corpus: Corpus, library: Library, left_out: Counter[str]
) -> tuple[Splits, NormalForm | None]:
    """The splits, and the form of the training text if that is normalised."""
    natural: list[Row] = []  # every row, in a split or not, that is not normalised
    formats = set()

    def read(origin: Origin, ranges: Mapping[str, list[int | None]]) -> Splits:
        with library.open(name, origin, FORMATS[kind][0]) as found:
            rows = all_rows(READERS[kind](found, origin, left_out), found)
            splits = split_rows(rows, ranges)
        formats.add(found.format)
        if found.format != "normalised":
            natural.extend(rows)
        left_out["rows in no split"] += len(rows) - sum(map(len, splits.values()))
        return splits

    ranges = {split: part for split, part in corpus.parts.items() if isinstance(part, list)}
    splits = read(corpus, ranges) if ranges or not corpus.parts else {}
    for split, part in corpus.parts.items():
        if isinstance(part, Origin):
            splits |= read(part, {split: [None, None]})
    if "normalised" not in formats:
        return separate(splits, left_out), None
    train = splits.get("train", [])
    form = NormalForm(train)
    known = {content({"tokens": form(row["tokens"])}) for row in natural}
    splits["train"] = [row for row in train if content(row) not in known]
    left_out["train rows that its other files also have"] += len(train) - len(splits["train"])
    return separate(splits, left_out), form


def _matching(look_up: LookUp, name: str, width: str) -> LookUp:
    """Vectors for no word at all, such as those of `the_DET`, would train a blind model."""

    def checked(tokens: list[str]) -> Vectors:
        vectors = look_up(tokens)
        if not any(map(str.isalpha, vectors.words)):
            files = ", ".join(vectors.origin.get("files", [])) or "its file"
            cause = f"no word of it has a vector in {files}; give vectors.{width} plain words"
            raise InputError(f"corpus {name}: {cause}")
        return vectors

    return checked


def prepare_corpus(
    kind: str,
    name: str,
    corpus: Corpus,
    library: Library,
    vectors: Mapping[str, LookUp],
    folder: Path,
) -> Dataset:
    left_out: Counter[str] = Counter()
    splits, form = read_corpus(kind, name, corpus, library, left_out)
    vectors = {width: _matching(look_up, name, width) for width, look_up in vectors.items()}
    if form:
        vectors = {width: form.before(look_up) for width, look_up in vectors.items()}
    if kind == "gaze":
        add_tags(splits["validation"] + splits["test"])
    provenance = Provenance(
        sources=library.checksums, simulated=corpus.simulated, left_out=left_out
    )
    return write_dataset(folder, rows_with_split(splits), vectors, provenance)
