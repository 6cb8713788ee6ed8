"""Signals in the shape of predicted gaze, to tell its effect from that of any such signal."""

import zlib
from collections.abc import Sequence

import numpy as np

from gazenlp.text.features import UNLISTED, frequency
from gazenlp.text.tokens import Values

CONTROLS = ("shuffled", "uniform", "length", "frequency")


def controlled(
    values: Values, sentences: Sequence[Sequence[str]], control: str, seed: int, language: str
) -> Values:
    """Each sentence keeps its total, but its tokens share it in another way."""
    results, end = {name: own.copy() for name, own in values.items()}, 0
    for tokens in sentences:
        start, end = end, end + len(tokens)
        parts = [own[start:end] for own in results.values()]
        if control == "shuffled":  # the same for a sentence in any batch
            random = np.random.default_rng([seed, zlib.crc32(ascii(list(tokens)).encode())])
            order = random.permutation(len(tokens))
            for part in parts:
                part[:] = part[order]
        elif (weights := np.array([_weight(token, control, language) for token in tokens])).any():
            for part in parts:
                part[:] = part.sum() * weights / weights.sum()
    return {name: own.clip(max=1) if name == "p_fix" else own for name, own in results.items()}


def _weight(token: str, control: str, language: str) -> float:
    if control == "frequency" and any(map(str.isalnum, token)):
        return -np.log(max(frequency(token, language), UNLISTED) / 1e6)
    return len(token.strip()) if control == "length" else float(bool(token.strip()))
