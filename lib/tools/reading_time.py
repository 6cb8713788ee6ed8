"""Predicting reading time and saliency for raw text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.datasets import Vectors
from ..data.features import word_row
from ..data.text import in_chunks, sentences_of
from ..models.reading_time import ReadingTimeEnsemble
from ..training.batches import Batch, Examples, predict, unpad
from ..training.checkpoint import load_checkpoint
from .heat_map import Saliency
from .weights import load


def saliency(
    text: str | Path, *, model: str | Path | None = None, lines: bool = False
) -> pd.DataFrame:
    """Predict how long each word is looked at. A notebook shows the result as a heat map.

    Args:
        text: Running text, or the `Path` of a UTF-8 file.
        model: A reading-time checkpoint, in place of the shipped one.
        lines: Take each line as one sentence.

    Returns:
        A row for each word between white space: `sentence` and `position`, both from 0; `word`;
        `saliency`, which sums to 1 over a sentence; and `ms`, the expected total reading time.
    """
    return Saliency(pd.concat(saliency_tables(sentences_of(text, lines), model), ignore_index=True))


class ReadingTimes:
    """Called with sentences, gives each one's times in ms."""

    def __init__(self, checkpoint: Path) -> None:
        weights, settings = load_checkpoint(checkpoint, "reading-time model")
        self.lexicon = Vectors(settings["words"], weights.pop("lexicon").numpy(), {})
        self.model = ReadingTimeEnsemble(**settings["model"])
        self.model.load_state_dict(weights)

    def __call__(self, sentences: Iterable[list[str]]) -> list[np.ndarray]:
        def times(batch: Batch) -> list[np.ndarray]:
            return unpad(self.model(batch.words, batch.column("features", np.float32)), batch.words)

        return predict(self.model, Examples(list(map(word_row, sentences)), self.lexicon), times)


def saliency_tables(
    sentences: Iterable[list[str]], checkpoint: str | Path | None
) -> Iterator[pd.DataFrame]:
    reading_times, first = load(ReadingTimes, checkpoint, "reading_time"), 0
    for chunk in in_chunks(sentences):
        times = [ms.astype(float) for ms in reading_times(chunk)]
        yield pd.DataFrame(
            {
                "sentence": np.repeat(np.arange(len(chunk)) + first, [len(ms) for ms in times]),
                "position": np.concatenate([np.arange(len(ms)) for ms in times]),
                "word": [word for words in chunk for word in words],
                "saliency": np.concatenate([ms / ms.sum() for ms in times]),
                "ms": np.concatenate(times).round(1),
            }
        )
        first += len(chunk)
