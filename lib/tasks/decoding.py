"""Writing paraphrases with a trained model. It sees the source and nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from ..data.datasets import Dataset, Row, Split, Vectors
from ..data.detokenize import capitalize, detokenize
from ..models.beam_search import beam_search
from ..models.paraphraser import END, UNKNOWN, Paraphraser
from ..training.batches import Batch, pad, predict
from ..training.loop import Workspace
from .guidance import guided
from .paraphrase import Vocabulary, load_paraphraser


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
) -> list[Paraphrase]:
    vocabulary = Vocabulary(settings["vocabulary"])
    device = model.start.device
    word_vectors = torch.from_numpy(vectors[vocabulary.words]).to(device)

    def write(batch: Batch) -> list[Paraphrase]:
        sources = [row["tokens"] for row in batch.rows]
        unknown = [np.equal(vocabulary.numbers(source), UNKNOWN) for source in sources]
        decoded = beam_search(model, batch.words, pad(unknown, device, bool), word_vectors, beam)
        parts = (part.cpu().numpy() for part in decoded)
        outputs = []
        for source, ids, copied, attention in zip(sources, *parts, strict=True):
            length = ids.tolist().index(END)
            spelling = {token.lower(): token for token in source[1:]}
            tokens = [
                source[place] if number == UNKNOWN else vocabulary.words[number]
                for number, place in zip(ids[:length], copied, strict=False)
            ]
            tokens = [spelling.get(token, token) for token in tokens]
            outputs.append(Paraphrase(tokens, attention[:length, : len(source)]))
        return outputs

    return predict(model, guided(rows, vectors, model.guide, settings), write)


def paraphrase_split(
    workspace: Workspace, checkpoint: Path, data: Dataset, split: str, beam: int
) -> dict[str, Any]:
    model, settings = load_paraphraser(checkpoint)
    sources = [{"tokens": row["tokens"]} for row in data[split]]
    outputs = generate(model.to(workspace.device), settings, sources, data.vectors(), beam)
    return {"outputs": [output.text for output in outputs]}
