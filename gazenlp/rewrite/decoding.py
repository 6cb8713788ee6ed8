"""Writing paraphrases with a trained model. It sees the source and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from gazenlp.models.paraphraser import END, UNKNOWN, AnyParaphraser
from gazenlp.predict.batches import Batch, Examples, pad, predict
from gazenlp.predict.rules import Rule, guided
from gazenlp.rewrite.beam_search import Decoded, beam_search
from gazenlp.text.detokenize import capitalize, detokenize
from gazenlp.text.vectors import Row, Vectors
from gazenlp.weights.pretrained import PretrainedParaphraser

MOST_SENTENCES = 256  # in a batch of the small paraphraser
MOST_OUTPUTS = 1024  # that a batch of the small paraphraser returns
MOST_PRETRAINED_HYPOTHESES = 128  # in a batch of the large one


class Vocabulary:
    """The words that the decoder can write, commonest first. Looking one up ignores its case."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self._number_of_word = {
            word.lower(): number for number, word in enumerate(words) if number > UNKNOWN
        }

    def numbers(self, tokens: Iterable[str]) -> list[int]:
        """Return each token's number in the vocabulary, or UNKNOWN."""
        return [self._number_of_word.get(token.lower(), UNKNOWN) for token in tokens]

    @classmethod
    def count(cls, rows: Iterable[Row], size: int, vectors: Vectors) -> Vocabulary:
        """Return a vocabulary of the commonest words of the rows' targets that have a vector."""
        targets = [row["target"] for row in rows]
        counts = Counter(token.lower() for target in targets for token in target)
        spelling = _usual_spellings(targets)
        words = [spelling[word] for word, _ in counts.most_common()]
        has_vector = vectors[words].any(axis=1)
        words_with_vector = [words[number] for number in np.flatnonzero(has_vector)]
        special_words = ["</s>", "<unk>"]  # END and UNKNOWN
        return cls([*special_words, *words_with_vector[: size - len(special_words)]])


def _usual_spellings(sentences: Sequence[Sequence[str]]) -> dict[str, str]:
    """Map each word in lower case to its commonest spelling inside a sentence.

    A sentence's first word has a capital anyway, so it counts only if it occurs nowhere else.
    """
    spelling = {tokens[0].lower(): tokens[0] for tokens in sentences if tokens}
    counts_inside = Counter(token for tokens in sentences for token in tokens[1:])
    for token, _ in reversed(counts_inside.most_common()):  # the commonest is written last
        spelling[token.lower()] = token
    return spelling


class Paraphrase(NamedTuple):
    """One output, with the attention that each of its tokens was written with."""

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
    """Return the small paraphraser's best output for each row.

    The model gets the kind of saliency that it was trained with. See `guided` for `rule`.
    """
    examples = guided(rows, vectors, model.guide, settings, rule)
    return [best for (best,) in candidates(model, settings, examples, beam)]


def candidates(
    model: AnyParaphraser, settings: dict[str, Any], examples: Examples, beam: int, n: int = 1
) -> list[list[Paraphrase]]:
    """Return the small paraphraser's `n` best outputs for each example, best first."""
    vocabulary = Vocabulary(settings["vocabulary"])
    device = model.start.device
    word_vectors = torch.from_numpy(examples.vectors[vocabulary.words]).to(device)

    def paraphrase_batch(batch: Batch) -> list[list[Paraphrase]]:
        sources = [row["tokens"] for row in batch.rows]
        is_unknown = [np.equal(vocabulary.numbers(source), UNKNOWN) for source in sources]
        copyable = pad(is_unknown, device, bool)
        decoded = beam_search(model, batch.words, copyable, word_vectors, beam, n)
        decoded = Decoded(*(part.cpu() for part in decoded))

        outputs = []
        for number, source in enumerate(sources):
            rows = range(number * n, (number + 1) * n)
            outputs.append([_as_words(decoded, row, source, vocabulary) for row in rows])
        return outputs

    return predict(model, examples, paraphrase_batch, min(MOST_SENTENCES, MOST_OUTPUTS // n))


def _as_words(
    decoded: Decoded, row: int, source: Sequence[str], vocabulary: Vocabulary
) -> Paraphrase:
    """Turn one row of a search's result into words, spelt as in the source where it has them."""
    ids = decoded.ids[row].tolist()
    length = ids.index(END)
    source_spelling = {token.lower(): token for token in source[1:]}
    tokens = []
    for number, position in zip(ids[:length], decoded.copied[row].tolist(), strict=False):
        token = source[position] if number == UNKNOWN else vocabulary.words[number]
        tokens.append(source_spelling.get(token, token))
    attention = decoded.attention[row, :length, : len(source)]
    return Paraphrase(tokens, attention.numpy())


def write(model: PretrainedParaphraser, sources: Examples, beam: int) -> list[list[str]]:
    """Return the large paraphraser's outputs for each example, best first."""

    def paraphrase_batch(batch: Batch) -> list[list[str]]:
        texts = [row["source_text"] for row in batch.rows]
        return model.write(batch.words, texts, beam)

    return predict(model, sources, paraphrase_batch, max(1, MOST_PRETRAINED_HYPOTHESES // beam))
