"""Paraphrasing raw text: the model proposes candidates, and only faithful ones are offered."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gazenlp.errors import InputError
from gazenlp.predict.batches import Examples
from gazenlp.rewrite.decoding import candidates, write
from gazenlp.rewrite.faithfulness import is_faithful, wording
from gazenlp.rewrite.rewriters import Rewritten, in_examples, line_for_line, note, rewriter
from gazenlp.tables.texts import AnyText, read_text
from gazenlp.text.detokenize import capitalize
from gazenlp.weights.pretrained import PretrainedParaphraser

WIDEST_BEAM = 64
WIDENED = {False: 64, True: 16}  # how far the search goes for a faithful one; a backbone is slower
_ASKS = re.compile(
    r".*\?[\"'”’)\]]*|(?i:what|which|who|why|when|where|how|is|are|do|does|did|can|could|should"
    r"|will|would)\b.*[^.!…\"'”’)\]]"
)


def paraphrase(
    text: AnyText,
    *,
    model: str | Path | None = None,
    lines: bool = False,
    beam: int = 4,
    n: int | None = None,
    unconstrained: bool = False,
    backbone: str | Path | None = None,
) -> Rewritten:
    """Reword each question. A statement, or a question with no faithful rewording, comes back as
    it is, with a warning.

    Args:
        text: As for `compress`, and so are `model`, `lines` and `backbone`.
        beam: The width with which the search starts; 1 is greedy decoding.
        n: Give a list of up to this many different paraphrases for each sentence, not one string.
        unconstrained: Give the model's likeliest outputs, unchecked.
    """
    read = read_text(text, lines=lines, blanks=True)
    found = paraphrases(read.sentences, model, beam, 1 if n is None else n, unconstrained, backbone)
    return Rewritten(read, (texts[0] if n is None else texts for texts in found))


def paraphrases(
    sentences: Iterable[list[str]],
    checkpoint: str | Path | None = None,
    beam: int = 4,
    n: int = 1,
    unconstrained: bool = False,
    backbone: str | Path | None = None,
) -> Iterator[list[str]]:
    for name, value in {"beam": beam, "n": n}.items():
        if not isinstance(value, int) or not 1 <= value <= WIDEST_BEAM:
            cause = f"must be a whole number from 1 to {WIDEST_BEAM}, not {value!r}"
            raise InputError(f"{name} {cause}")
    model, settings = rewriter("paraphrase", checkpoint, backbone)

    def rewrite(filled: Iterable[list[str]]) -> Iterator[list[str]]:
        for chunk, examples in in_examples(filled, model, settings):
            texts = [" ".join(words) for words in chunk]
            asked = [k for k, t in enumerate(texts) if unconstrained or _ASKS.fullmatch(t)]
            found = _search(model, settings, examples, asked, max(beam, n), n, unconstrained)
            for number, text in enumerate(texts):
                if number not in found:
                    note(text, "only questions are reworded, so this is left as it is")
                elif not found[number]:
                    note(text, "no faithful paraphrase was found, so this is left as it is")
                elif len(found[number]) < n:
                    note(text, f"only {len(found[number])} of {n} paraphrases were found")
                yield found.get(number) or [text]

    return line_for_line(rewrite, sentences, lambda words: [""])


def _search(
    model: Any,
    settings: dict[str, Any],
    examples: Examples,
    numbers: list[int],
    beam: int,
    n: int,
    unconstrained: bool,
) -> dict[int, list[str]]:
    """Up to `n` paraphrases of those rows. The beam widens for those that have too few."""
    large = isinstance(model, PretrainedParaphraser)
    found: dict[int, dict[str, str]] = {k: {} for k in numbers}  # by their wording
    widest = beam if unconstrained else min(max(WIDENED[large], 4 * n, beam), WIDEST_BEAM)
    while numbers:
        saliency = examples.saliency and [examples.saliency[number] for number in numbers]
        some = replace(examples, rows=[examples.rows[k] for k in numbers], saliency=saliency)
        if large:
            beams = write(model, some, beam)
        else:
            beams = [[c.text for c in row] for row in candidates(model, settings, some, beam, beam)]
        for number, texts in zip(numbers, beams, strict=True):
            for text in texts:
                if unconstrained or is_faithful(examples.rows[number]["source_text"], text):
                    found[number].setdefault(wording(text), capitalize(text))
        numbers = [number for number in numbers if len(found[number]) < n and beam < widest]
        beam = min(4 * beam, widest)
    return {number: list(own.values())[:n] for number, own in found.items()}
