"""The signals that might tell which words matter, as a table with a row for each word."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.reading.api import simulate
from gazenlp.text.features import frequency
from gazenlp.text.vectors import Row, Vectors
from gazenlp.weights.networks import load_tsm

SIGNALS = ["predicted gaze", "E-Z Reader", "length", "rarity"]


def copied(row: Row) -> list[int]:
    """Whether each token of a source is in its paraphrase too."""
    target = {token.lower() for token in row["target"]}
    return [int(token.lower() in target) for token in row["tokens"]]


def word_signals(
    rows: Sequence[Row], vectors: Vectors, tsm: Path, **columns: Sequence[Sequence[float]]
) -> pd.DataFrame:
    """`columns` have a value for each token of each row. Punctuation is left out.

    Predicted gaze is the TSM's u against an even share, and E-Z Reader's is expected time.
    """
    u = token_saliency(load_tsm(tsm)[0], Examples(rows, vectors))
    own = {"word": [row["tokens"] for row in rows], "predicted gaze": [s * len(s) for s in u]}
    table = pd.DataFrame({name: np.concatenate(parts) for name, parts in (own | columns).items()})
    table.insert(0, "sentence", np.repeat(range(len(rows)), list(map(len, u))))
    table = table[table["word"].str.contains(r"\w")].reset_index(drop=True)
    read = simulate(
        table[["sentence", "word"]].assign(position=table.groupby("sentence").cumcount())
    )
    table["E-Z Reader"] = (read["tt"].fillna(0) * read["p_fix"]).to_numpy()
    rarity = -np.log10(table["word"].map(frequency) + 0.01)
    return table.assign(length=table["word"].str.len(), rarity=rarity)
