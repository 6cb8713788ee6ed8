"""Paraphrasing raw text: the model proposes candidates, and only faithful ones are offered."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from gazenlp.errors import InputError
from gazenlp.models.pretrained import PretrainedParaphraser
from gazenlp.predict.batches import Examples
from gazenlp.rewrite.decoding import candidates, write
from gazenlp.rewrite.faithfulness import doubt, wording
from gazenlp.rewrite.rewriters import in_examples, is_large, line_for_line, rewriter
from gazenlp.text.detokenize import capitalize
from gazenlp.text.sentences import sentences_of, tokens_of

WIDEST_BEAM = 64
WIDENED = {False: 64, True: 16}  # how far the search goes for a faithful one; a backbone is slower
_ASKS = re.compile(
    r".*\?[\"'”’)\]]*|(?i:what|which|who|why|when|where|how|is|are|do|does|did|can|could|should"
    r"|will|would)\b.*[^.!…\"'”’)\]]"
)


def paraphrase(
    text: str | Path,
    *,
    model: str | Path | None = None,
    lines: bool = False,
    beam: int = 4,
    n: int | None = None,
    unconstrained: bool = False,
    backbone: str | Path | None = None,
) -> list[Any]:
    """Reword each question. A statement, or a question with no faithful rewording, comes back as
    it is, with a warning.

    Args:
        text: As for `compress`, and so are `model`, `lines` and `backbone`.
        beam: The width with which the search starts; 1 is greedy decoding.
        n: Give a list of up to this many different paraphrases for each sentence, not one string.
        unconstrained: Give the model's likeliest outputs, unchecked.
    """
    sentences = sentences_of(text, lines, blanks=True)
    found = paraphrases(sentences, model, beam, 1 if n is None else n, unconstrained, backbone)
    return [texts[0] if n is None else texts for texts in found]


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
    questions_only = not unconstrained and (not checkpoint or is_large(checkpoint))

    def rewrite(filled: Iterable[list[str]]) -> Iterator[list[str]]:
        for chunk, examples in in_examples(filled, model, settings):
            texts = [" ".join(words) for words in chunk]
            asked = [k for k, t in enumerate(texts) if not questions_only or _ASKS.fullmatch(t)]
            found = _search(model, settings, examples, asked, max(beam, n), n, unconstrained)
            for number, text in enumerate(texts):
                if number not in found:
                    _note(text, "the model knows only questions, so this is left as it is")
                elif not found[number]:
                    _note(text, "no faithful paraphrase was found, so this is left as it is")
                elif len(found[number]) < n:
                    _note(text, f"only {len(found[number])} of {n} paraphrases were found")
                yield found.get(number) or [text]

    return line_for_line(rewrite, sentences, [""])


def _note(text: str, cause: str) -> None:
    warnings.warn(f"{text[:60]}{'…' * (len(text) > 60)}: {cause}", stacklevel=2)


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
    found: dict[int, dict[str, tuple[int, str]]] = {k: {} for k in numbers}  # by their wording
    widest = beam if unconstrained else min(max(WIDENED[large], 4 * n, beam), WIDEST_BEAM)
    while numbers:
        saliency = examples.saliency and [examples.saliency[number] for number in numbers]
        some = replace(examples, rows=[examples.rows[k] for k in numbers], saliency=saliency)
        if large:
            beams = write(model, some, beam)
        else:
            beams = [[c.text for c in row] for row in candidates(model, settings, some, beam, beam)]
        for number, texts in zip(numbers, beams, strict=True):
            source = examples.rows[number]["tokens"]
            for text in texts:
                tokens = tokens_of(text.split())
                if (rank := 0 if unconstrained else doubt(source, tokens, large)) is not None:
                    found[number].setdefault(" ".join(wording(tokens)), (rank, capitalize(text)))
        numbers = [number for number in numbers if len(found[number]) < n and beam < widest]
        beam = min(4 * beam, widest)
    ranked = {k: sorted(own.values(), key=itemgetter(0)) for k, own in found.items()}
    return {number: [text for _, text in own[:n]] for number, own in ranked.items()}
