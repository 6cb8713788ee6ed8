"""Readers of compression corpora. A row has `tokens`, and `keep` with a 1 or 0 for each."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from gazenlp.corpora.alignment import align
from gazenlp.corpora.json_stream import json_values
from gazenlp.corpora.origins import origin_conll, origin_table, tar_members
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import CorpusFiles
from gazenlp.errors import InputError
from gazenlp.lines import Lines, read_lines
from gazenlp.text.sentences import check_limits
from gazenlp.text.vectors import Row

RARE = "<unk>"  # how normalised text writes a word that it has lost
_CONLL_KEEP = {"del": 0, "delete": 0, "1": 0, "keep": 1, "0": 1}  # Klerke et al.'s 1 is "delete"
_BROADCAST_ELEMENT = re.compile(r"<(original|compressed) id=([^>]+)>(.*)</\1>")
# For each annotator, the index of their compression under `summaries` in Broadcast's JSON lines.
_SUMMARY_OF_ANNOTATOR = {1: 2, 2: 0, 3: 1}


def compression_rows(
    corpus_files: CorpusFiles, origin: Origin, left_out: Counter[str]
) -> Iterator[Row]:
    """Yield a row for each sentence in the files, and count what is left out."""
    if corpus_files.format == "parallel":
        yield from _read_parallel(corpus_files)
        return
    for file in corpus_files.files:
        if corpus_files.format == "conll":
            yield from _read_conll(file, corpus_files.encoding, origin, left_out)
        else:
            yield from _READERS[corpus_files.format](file, corpus_files.encoding, origin)


def _labelled_row(tokens: list[str], keep: list[int], file: object, line: int) -> Row:
    """Check a sentence and its labels, and return their row. `file` and `line` are for errors."""
    check_limits(tokens, file, line)
    if not tokens:
        raise InputError.at(file, line, "the sentence is empty")
    if len(tokens) != len(keep):
        raise InputError.at(file, line, f"{len(tokens)} tokens have {len(keep)} labels")
    return {"tokens": tokens, "keep": keep}


def _aligned_row(source: str, compression: str, file: object, line: int) -> Row:
    """Return the row of a sentence whose compression is given as text."""
    tokens = source.split()
    check_limits(tokens, file, line)
    try:
        keep = align(tokens, compression.split())
    except ValueError as error:
        raise InputError.at(file, line, str(error)) from None
    return _labelled_row(tokens, keep, file, line)


def _read_table(
    file: Path, encoding: str, origin: Origin, lines: Lines | None = None
) -> Iterator[Row]:
    """Read the columns `tokens` and `keep`, from `lines` in place of the file's if given."""
    table = origin_table(file, encoding, origin, ["tokens", "keep"], lines=lines)
    is_valid = table["keep"].map(lambda cell: set(cell.split()) <= {"0", "1"})
    table.refuse_value("keep", ~is_valid, "but should hold a 1 or 0 for each token")
    for line, tokens, labels in table.cells[["tokens", "keep"]].itertuples():
        keep = [int(label) for label in labels.split()]
        yield _labelled_row(tokens.split(), keep, file, line)


def _read_normalised(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    """Read the normalised copy of Google's training pairs, a table with a few broken lines."""
    lines = ((line, _restore_first_token(text)) for line, text in read_lines(file, encoding))
    return _read_table(file, encoding, origin, lines)


def _restore_first_token(text: str) -> str:
    """Put `RARE` in place of a first token that is missing.

    That token was a byte-order mark. Its line starts with a space, and has one label too many.
    """
    if not text.startswith(" "):
        return text
    tokens, labels, *_ = f"{text}\t".split("\t")  # the added tab ensures that there are two cells
    has_spare_label = len(labels.split()) == len(tokens.split()) + 1
    return RARE + text if has_spare_label else text


def _read_conll(file: Path, encoding: str, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    """Read a token and its label on each line."""
    for sentence in origin_conll(file, encoding, origin, "keep", left_out):
        keep = []
        for label, line in zip(sentence.labels, sentence.lines, strict=True):
            if label.lower() not in _CONLL_KEEP:
                cause = f"it needs a token and one of {', '.join(_CONLL_KEEP)}"
                raise InputError.at(file, line, cause)
            keep.append(_CONLL_KEEP[label.lower()])
        yield _labelled_row(sentence.tokens, keep, file, sentence.lines[0])


def _read_google(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    """Read the JSON records of Google's corpus."""
    for line, record in json_values(file, encoding):
        try:
            tokens, keep = _google_sentence(record)
        except (LookupError, TypeError, AttributeError):
            raise InputError.at(file, line, "it is not a record of the Google corpus") from None
        yield _labelled_row(tokens, keep, file, line)


def _google_sentence(record: Any) -> tuple[list[str], list[int]]:
    """Return a record's tokens and labels. A token stays if the compression's tree reaches it."""
    words = [word for node in record["source_tree"]["node"] for word in node["word"]]
    ids_and_tokens = sorted({(word["id"], word["form"]) for word in words if word["id"] >= 0})
    compression = record["compression_untransformed"]
    kept_ids = {edge["child_id"] for edge in compression["edge"]}
    last_id, last_token = ids_and_tokens[-1]
    if last_token in (".", "!", "?") and compression["text"].endswith(last_token):
        kept_ids.add(last_id)  # the training files give the closing mark no edge
    tokens = [token for _, token in ids_and_tokens]
    keep = [int(word_id in kept_ids) for word_id, _ in ids_and_tokens]
    return tokens, keep


def _read_broadcast_jsonl(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    """Read one annotator's compressions from the copy of Broadcast as JSON lines."""
    for line, record in json_values(file, encoding):
        try:
            source = record["text"]
            compression = record["summaries"][_SUMMARY_OF_ANNOTATOR[origin.annotator]]
            document, _, _ = record["id"].rpartition(".")
        except (LookupError, TypeError, AttributeError):
            cause = "it is not a JSON object with id, text and three summaries"
            raise InputError.at(file, line, cause) from None
        yield {"document": document, **_aligned_row(source, compression, file, line)}


def _read_broadcast(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    """Read one annotator's folder in the archive of Broadcast, in the order of its documents."""
    rows_by_document = {}
    for member, lines in tar_members(file, encoding):
        if Path(member).parent.name == f"annotator{origin.annotator}":
            rows_by_document[Path(member).name] = _broadcast_document(member, lines)
    for document in sorted(rows_by_document):
        for row in rows_by_document[document]:
            yield {"document": document, **row}


def _broadcast_document(member: str, lines: Lines) -> list[Row]:
    """Pair each <original> element with the <compressed> element that has its id."""
    rows = []
    unpaired: dict[str, tuple[int, str]] = {}  # the line and the text of each original, by its id
    for line, text in lines:
        element = _BROADCAST_ELEMENT.search(text)
        if not element:
            continue
        tag, sentence_id, sentence = element.groups()
        if tag == "original":
            unpaired[sentence_id] = line, sentence
        elif sentence_id in unpaired:
            _, source = unpaired.pop(sentence_id)
            rows.append(_aligned_row(source, sentence, member, line))
        else:
            raise InputError.at(member, line, f"compression {sentence_id} has no original")
    if unpaired:
        sentence_id = next(iter(unpaired))
        line, _ = unpaired[sentence_id]
        raise InputError.at(member, line, f"original {sentence_id} has no compression")
    return rows


def _read_parallel(corpus_files: CorpusFiles) -> Iterator[Row]:
    """Read a file of sentences, and a file with the compression of each on the same line."""
    if len(corpus_files.files) != 2:
        raise InputError("format parallel takes two files: the sources, then the compressions")
    source_file, compression_file = corpus_files.files
    sources = (text.strip() for _, text in read_lines(source_file, corpus_files.encoding))
    compressions = (text.strip() for _, text in read_lines(compression_file, corpus_files.encoding))
    pairs = zip_longest(sources, compressions, fillvalue="")
    lacks_sentence = "it has no sentence for this line of"
    for line, (source, compression) in enumerate(pairs, start=1):
        if source and compression:
            yield _aligned_row(source, compression, compression_file, line)
        elif source:
            raise InputError.at(compression_file, line, f"{lacks_sentence} {source_file}")
        elif compression:
            raise InputError.at(source_file, line, f"{lacks_sentence} {compression_file}")


_READERS = {
    "table": _read_table,
    "normalised": _read_normalised,
    "google": _read_google,
    "broadcast": _read_broadcast,
    "broadcast_jsonl": _read_broadcast_jsonl,
}
