"""Writing paraphrases with a trained model. It sees the source and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import torch

from gazenlp.models.paraphraser import END, UNKNOWN, AnyParaphraser
from gazenlp.predict.batches import Batch, Examples, pad, predict
from gazenlp.predict.rules import Rule, guided
from gazenlp.rewrite.beam_search import beam_search
from gazenlp.text.detokenize import capitalize, detokenize
from gazenlp.text.vectors import Row, Vectors
from gazenlp.weights.pretrained import PretrainedParaphraser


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
        spelling = {token.lower(): token for target in targets for token in target[:1]}
        spelling |= {token.lower(): token for token, _ in reversed(inside.most_common())}
        words = [spelling[word] for word, _ in counts.most_common()]
        known = list(compress(words, vectors[words].any(axis=1)))
        return cls(["</s>", "<unk>", *known[: size - 2]])


class Paraphrase(NamedTuple):
    tokens: list[str]
    attention: np.ndarray  # (output, source)

    @property
    def text(self) -> str:
        return capitalize(detokenize(self.tokens))


def generate(
    model: AnyParaphraser,
    settings: dict[str, Any],
    rows: Sequence[Row],
    vectors: Vectors,
    beam: int,
    rule: Rule | None = None,
) -> list[Paraphrase]:
    examples = guided(rows, vectors, model.guide, settings, rule)
    return [best for (best,) in candidates(model, settings, examples, beam)]


def candidates(
    model: AnyParaphraser, settings: dict[str, Any], examples: Examples, beam: int, n: int = 1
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


def write(model: PretrainedParaphraser, sources: Examples, beam: int) -> list[list[str]]:
    """Each row's paraphrases, best first."""

    def run(batch: Batch) -> list[list[str]]:
        return model.write(batch.words, [row["source_text"] for row in batch.rows], beam)

    return predict(model, sources, run, most=max(1, 128 // beam))
