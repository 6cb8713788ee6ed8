"""Writing paraphrases with a trained model. It sees the source and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import torch

from ..data.datasets import Row, Split, Vectors
from ..data.detokenize import capitalize, detokenize
from ..models.beam_search import beam_search
from ..models.paraphraser import END, UNKNOWN, Paraphraser
from ..training.batches import Batch, Examples, pad, predict
from .guidance import Rule, guided


class Vocabulary:
    """The words that the decoder can write, commonest first. Case is ignored in looking one up."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self._number = {word.lower(): n for n, word in enumerate(words) if n > UNKNOWN}

    def numbers(self, tokens: Iterable[str]) -> list[int]:
        return [self._number.get(token.lower(), UNKNOWN) for token in tokens]

    @classmethod
    def count(cls, rows: Iterable[Row], size: int, vectors: Vectors) -> Vocabulary:
        """The commonest target words with a vector, each spelt as it mostly is in mid-sentence."""
        targets = [row["target"] for row in rows]
        counts = Counter(token.lower() for target in targets for token in target)
        inside = Counter(token for target in targets for token in target[1:])
        spelling = {token.lower(): token for token, _ in reversed(inside.most_common())}
        words = [spelling.get(word, word) for word, _ in counts.most_common()]
        known = list(compress(words, vectors[words].any(axis=1)))
        return cls(["</s>", "<unk>", *known[: size - 2]])


class Paraphrase(NamedTuple):
    tokens: list[str]
    attention: np.ndarray  # (output, source)

    @property
    def text(self) -> str:
        return capitalize(detokenize(self.tokens))


def generate(
    model: Paraphraser,
    settings: dict[str, Any],
    rows: Split | Sequence[Row],
    vectors: Vectors,
    beam: int,
    rule: Rule | None = None,
) -> list[Paraphrase]:
    examples = guided(rows, vectors, model.guide, settings, rule)
    return [best for (best,) in candidates(model, settings, examples, beam)]


def candidates(
    model: Paraphraser, settings: dict[str, Any], examples: Examples, beam: int, n: int = 1
) -> list[list[Paraphrase]]:
    """The `n` best of each row's beam."""
    vocabulary, vectors = Vocabulary(settings["vocabulary"]), examples.vectors
    device = model.start.device
    word_vectors = torch.from_numpy(vectors[vocabulary.words]).to(device)

    def write(batch: Batch) -> list[list[Paraphrase]]:
        sources = [row["tokens"] for row in batch.rows]
        unknown = [np.equal(vocabulary.numbers(source), UNKNOWN) for source in sources]
        copyable = pad(unknown, device, bool)
        decoded = beam_search(model, batch.words, copyable, word_vectors, beam, n)
        parts = (part.cpu().numpy() for part in decoded)
        outputs = []
        repeated = [source for source in sources for _ in range(n)]
        for source, ids, copied, attention in zip(repeated, *parts, strict=True):
            length = ids.tolist().index(END)
            spelling = {token.lower(): token for token in source[1:]}
            tokens = [
                source[place] if number == UNKNOWN else vocabulary.words[number]
                for number, place in zip(ids[:length], copied, strict=False)
            ]
            tokens = [spelling.get(token, token) for token in tokens]
            outputs.append(Paraphrase(tokens, attention[:length, : len(source)]))
        return [outputs[start : start + n] for start in range(0, len(outputs), n)]

    return predict(model, examples, write, most=min(256, 1024 // n))


def as_references(output: Sequence[str], source: Sequence[str]) -> list[int | str]:
    """For a record, which holds no corpus text: a word of the source is given by its place."""
    places = {token.lower(): place for place, token in reversed(list(enumerate(source)))}
    return [places.get(token.lower(), token) for token in output]


def from_references(output: Sequence[int | str], source: Sequence[str]) -> list[str]:
    return [source[item] if isinstance(item, int) else item for item in output]
