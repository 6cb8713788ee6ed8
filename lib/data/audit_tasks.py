"""Readers of the five everyday tasks on which the study runs the audit."""

from collections.abc import Iterator
from pathlib import Path

from gazenlp.auditing.examples import UNSCORED, conll_examples
from gazenlp.lines import filled_lines
from gazenlp.text.sentences import tokens_of
from gazenlp.text.vectors import Row


def task_rows(file: Path, layout: str) -> Iterator[Row]:
    """Of `cwi`, a judged phrase is not scored, and nor is a word that is not one of our tokens."""
    if layout == "conll":
        yield from (row for _, row in conll_examples(file, "utf-8"))
        return
    judged: dict[str, dict[tuple[int, str], str]] = {}
    for cells in (line.split("\t") for _, line in filled_lines(file, "utf-8")):
        if layout == "cwi":
            place = len(tokens_of(cells[1][: int(cells[2])].split()))
            judged.setdefault(cells[1], {})[place, cells[4]] = cells[9]
        else:
            yield {"tokens": cells[0 if layout == "sst2" else 3].split(), "label": cells[1]}
    for sentence, labels in judged.items():
        tokens = tokens_of(sentence.split())
        yield {"tokens": tokens, "labels": [labels.get(key, UNSCORED) for key in enumerate(tokens)]}
