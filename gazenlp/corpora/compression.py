"""Readers of compression corpora. A row has `tokens`, and `keep` with a 1 or 0 for each."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from gazenlp.corpora.origins import origin_table, tar_members
from gazenlp.corpora.settings import Origin
from gazenlp.corpora.sources import Found
from gazenlp.errors import InputError
from gazenlp.lines import Lines, blocks, clean, read_lines, read_pieces
from gazenlp.text.sentences import check_limits, straighten
from gazenlp.text.vectors import Row

RARE = "<unk>"  # how normalised text writes a word that it has lost
_CONLL_KEEP = {"del": 0, "delete": 0, "1": 0, "keep": 1, "0": 1}  # Klerke et al.'s 1 is "delete"
_BROADCAST_LINE = re.compile(r"<(original|compressed) id=([^>]+)>(.*)</\1>")
_FILLED = re.compile(r"\S")
_BROADCAST_SUMMARY = {1: 2, 2: 0, 3: 1}  # each annotator's place in the JSON lines


def align(source: Sequence[str], compression: Sequence[str]) -> list[int]:
    """Label `source` so that it leaves `compression`, ignoring case.

    Where a repeated word allows several labellings, take the one with the fewest kept stretches,
    and of those the leftmost. Raises ValueError if there is none.
    """
    places: dict[str, list[int]] = {}
    for place, token in enumerate(source):
        places.setdefault(straighten(token).lower(), []).append(place)
    # For each place where the tokens so far can end: (stretches, the places that they take)
    paths: dict[int, tuple[int, tuple[int, ...]]] = {-2: (0, ())}
    for token in compression:
        longer, ends, cheapest = {}, list(reversed(paths)), None
        for place in places.get(straighten(token).lower(), []):
            while ends and ends[-1] < place:
                path = paths[ends.pop()]
                cheapest = min(cheapest or path, path)
            if cheapest:
                apart = (cheapest[0] + 1, cheapest[1])
                stretches, taken = min(apart, paths.get(place - 1, apart))
                longer[place] = (stretches, (*taken, place))
        if not longer:
            raise ValueError(f"the compression is no subsequence of its source, from {token!r} on")
        paths = longer
    kept = set(min(paths.values())[1])
    return [int(place in kept) for place in range(len(source))]


def _row(tokens: list[str], keep: list[int], file: object, line: int) -> Row:
    check_limits(tokens, file, line)
    if not tokens:
        raise InputError.at(file, line, "the sentence is empty")
    if len(tokens) != len(keep):
        raise InputError.at(file, line, f"{len(tokens)} tokens have {len(keep)} labels")
    return {"tokens": tokens, "keep": keep}


def _aligned(source: str, compression: str, file: object, line: int) -> Row:
    tokens = source.split()
    check_limits(tokens, file, line)
    try:
        keep = align(tokens, compression.split())
    except ValueError as error:
        raise InputError.at(file, line, str(error)) from None
    return _row(tokens, keep, file, line)


def _table(file: Path, encoding: str, origin: Origin, lines: Lines | None = None) -> Iterator[Row]:
    table = origin_table(file, encoding, origin, ["tokens", "keep"], lines=lines)
    valid = table["keep"].map(lambda cell: set(cell.split()) <= {"0", "1"})
    table.refuse_value("keep", ~valid, "but should hold a 1 or 0 for each token")
    for line, tokens, keep in table.cells[["tokens", "keep"]].itertuples():
        yield _row(tokens.split(), [int(label) for label in keep.split()], file, line)


def _normalised(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    """A first token that was a byte-order mark has left only its space, and still has a label."""

    def mend(text: str) -> str:
        if not text.startswith(" "):
            return text
        tokens, keep, *_ = (cell.split() for cell in f"{text}\t".split("\t"))
        return RARE + text if len(tokens) + 1 == len(keep) else text

    lines = ((line, mend(text)) for line, text in read_lines(file, encoding))
    return _table(file, encoding, origin, lines)


def _conll(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    for block in blocks(file, encoding):
        tokens, keep = [], []
        for line, text in block:
            cells = text.split()
            if len(cells) < 2 or cells[-1].lower() not in _CONLL_KEEP:
                labels = ", ".join(_CONLL_KEEP)
                raise InputError.at(file, line, f"it needs a token and one of {labels}")
            tokens.append(cells[0])
            keep.append(_CONLL_KEEP[cells[-1].lower()])
        yield _row(tokens, keep, file, block[0][0])


def _json_values(file: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """A run of JSON values, indented or one a line, each with the line that it starts on."""
    parse, line, text, value = json.JSONDecoder().raw_decode, 1, "", None
    for _, piece in read_pieces(file, encoding):
        text, place = text + clean(piece), 0
        while found := _FILLED.search(text, place):
            line, place = line + text.count("\n", place, found.start()), found.start()
            try:
                value, end = parse(text, place)
            except json.JSONDecodeError as error:
                if not _FILLED.search(text, error.pos):
                    break  # it goes on in the next piece
                line += text.count("\n", place, error.pos)
                raise InputError.at(file, line, f"it is not JSON ({error.msg})") from None
            yield line, value
            line, place = line + text.count("\n", place, end), end
        text = text[place:]
    if text.strip():
        raise InputError.at(file, line, "it is cut off in this record")
    if value is None:
        raise InputError.at(file, None, "it is empty")


def _google(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    """The labels are the edges of the untransformed tree."""
    for line, record in _json_values(file, encoding):
        try:
            compression = record["compression_untransformed"]
            kept = {edge["child_id"] for edge in compression["edge"]}
            nodes = record["source_tree"]["node"]
            words = sorted({(w["id"], w["form"]) for n in nodes for w in n["word"] if w["id"] >= 0})
            last, mark = words[-1]
            if mark in (".", "!", "?") and compression["text"].endswith(mark):
                kept.add(last)  # the training files give the closing mark no edge
        except (LookupError, TypeError, AttributeError):
            raise InputError.at(file, line, "it is not a record of the Google corpus") from None
        yield _row([form for _, form in words], [int(n in kept) for n, _ in words], file, line)


def _broadcast_jsonl(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    for line, record in _json_values(file, encoding):
        try:
            summary = record["summaries"][_BROADCAST_SUMMARY[origin.annotator]]
            source, document = record["text"], record["id"].rpartition(".")[0]
        except (LookupError, TypeError, AttributeError):
            cause = "it is not a JSON object with id, text and three summaries"
            raise InputError.at(file, line, cause) from None
        yield {"document": document, **_aligned(source, summary, file, line)}


def _broadcast(file: Path, encoding: str, origin: Origin) -> Iterator[Row]:
    documents: dict[str, list[Row]] = {}
    for name, lines in tar_members(file, encoding):
        if Path(name).parent.name != f"annotator{origin.annotator}":
            continue
        sources: dict[str, tuple[int, str]] = {}
        rows = documents[Path(name).name] = []
        for line, text in lines:
            if not (element := _BROADCAST_LINE.search(text)):
                continue
            kind, number, sentence = element.groups()
            if kind == "original":
                sources[number] = line, sentence
            elif number in sources:
                rows.append(_aligned(sources.pop(number)[1], sentence, name, line))
            else:
                raise InputError.at(name, line, f"compression {number} has no original")
        for number, (line, _) in sources.items():
            raise InputError.at(name, line, f"original {number} has no compression")
    for document in sorted(documents):
        yield from ({"document": document, **row} for row in documents[document])


def _parallel(found: Found) -> Iterator[Row]:
    if len(found.files) != 2:
        raise InputError("format parallel takes two files: the sources, then the compressions")
    sources, compressions = found.files
    sides = (read_lines(file, found.encoding) for file in found.files)
    pairs = zip_longest(*sides, fillvalue=(0, ""))
    for line, ((_, source), (_, compression)) in enumerate(pairs, start=1):
        if source.strip() and compression.strip():
            yield _aligned(source, compression, compressions, line)
        elif source.strip() or compression.strip():
            file, other = (compressions, sources) if source.strip() else (sources, compressions)
            raise InputError.at(file, line, f"it has no sentence for this line of {other}")


_READERS = {
    "table": _table,
    "normalised": _normalised,
    "conll": _conll,
    "google": _google,
    "broadcast": _broadcast,
    "broadcast_jsonl": _broadcast_jsonl,
}


def compression_rows(found: Found, origin: Origin, left_out: Counter[str]) -> Iterator[Row]:
    if found.format == "parallel":
        yield from _parallel(found)
        return
    for file in found.files:
        yield from _READERS[found.format](file, found.encoding, origin)
