"""Reading a corpus, splitting it without leaks, and storing it with its word vectors."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from gazenlp.corpora.gaze import add_tags
from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import FORMATS
from gazenlp.corpora.splits import READERS, Splits, all_rows, content, separate, split_rows
from gazenlp.errors import InputError
from gazenlp.text.vectors import LookUp, Row, Vectors
from lib.data.datasets import Dataset, Provenance, rows_with_split, write_dataset
from lib.data.normalised import NormalForm
from lib.data.settings import Corpus


def prepare_corpus(
    kind: str,
    name: str,
    corpus: Corpus,
    library: Library,
    vectors: Mapping[str, LookUp],
    folder: Path,
) -> Dataset:
    """Read and split a corpus, write it to `folder`, and return it as a dataset.

    Args:
        kind: "gaze", "compression", "paraphrase" or "supertags".
        name: The corpus's name in params.yaml, for messages.
        corpus: Its settings.
        library: Finds its files. The manifest gets all of the library's checksums.
        vectors: A look-up of word vectors for each width, such as "wide".
        folder: Where the dataset goes.
    """
    left_out: Counter[str] = Counter()
    splits, normal_form = read_corpus(kind, name, corpus, library, left_out)
    if kind == "gaze":
        add_tags(splits["validation"] + splits["test"])

    look_ups = {}
    for width, look_up in vectors.items():
        look_up = _require_some_vectors(look_up, name, width)
        look_ups[width] = normal_form.before(look_up) if normal_form else look_up
    provenance = Provenance(
        sources=library.checksums, simulated=corpus.simulated, left_out=left_out
    )
    return write_dataset(folder, rows_with_split(splits), look_ups, provenance)


def read_corpus(
    kind: str, name: str, corpus: Corpus, library: Library, left_out: Counter[str]
) -> tuple[Splits, NormalForm | None]:
    """Return a corpus's splits, and the form of its training text if that is normalised.

    The arguments are those of `prepare_corpus`. What is left out is counted in `left_out`.
    """
    default_format = FORMATS[kind][0]
    splits: Splits = {}
    unnormalised_rows: list[Row] = []  # also those that are in no split
    is_normalised = False
    for origin, ranges in corpus.origins_with_ranges:
        with library.open(name, origin, default_format) as corpus_files:
            rows = all_rows(READERS[kind](corpus_files, origin, left_out), corpus_files)
            new_splits = split_rows(rows, ranges)
        splits |= new_splits
        left_out["rows in no split"] += len(rows) - sum(map(len, new_splits.values()))
        if corpus_files.format == "normalised":
            is_normalised = True
        else:
            unnormalised_rows += rows

    normal_form = None
    if is_normalised:
        train = splits.get("train", [])
        normal_form = NormalForm(train)
        splits["train"] = _without_copies(train, unnormalised_rows, normal_form)
        left_out["train rows that its other files also have"] += len(train) - len(splits["train"])
    return separate(splits, left_out), normal_form


def _without_copies(train: list[Row], unnormalised_rows: list[Row], form: NormalForm) -> list[Row]:
    """Drop the training rows that are the normal form of a row in the corpus's other files."""
    held_out = {content({"tokens": form(row["tokens"])}) for row in unnormalised_rows}
    return [row for row in train if content(row) not in held_out]


def _require_some_vectors(look_up: LookUp, name: str, width: str) -> LookUp:
    """Wrap a look-up so that it refuses a corpus in which no word has a vector.

    That happens with vectors of tagged words, such as `the_DET`. A model would learn nothing.
    """

    def checked_look_up(tokens: list[str]) -> Vectors:
        vectors = look_up(tokens)
        if not any(word.isalpha() for word in vectors.words):
            files = ", ".join(vectors.origin.get("files", [])) or "its file"
            cause = f"no word of it has a vector in {files}; give vectors.{width} plain words"
            raise InputError(f"corpus {name}: {cause}")
        return vectors

    return checked_look_up
