"""Rules that fix a task model's u beforehand: frozen gaze, and the controls to hold it against."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gazenlp.errors import InputError
from gazenlp.files import version
from gazenlp.models.tsm import Guide
from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.text.vectors import Row, Vectors

# A rule gives a weight to each of a row's `tokens`; u is their shares. The row has the TSM's u as
# `gaze`, if the condition has a TSM. The generator belongs to the seed and the sentence.
Rule = Callable[[Row, Generator], ArrayLike]


@version(1)
def gaze(row: Row, random: Generator) -> ArrayLike:
    return row["gaze"]


@version(1)
def shuffled(row: Row, random: Generator) -> ArrayLike:
    return random.permutation(row["gaze"])


@version(1)
def uniform(row: Row, random: Generator) -> ArrayLike:
    return np.ones(len(row["tokens"]))


@version(1)
def length(row: Row, random: Generator) -> ArrayLike:
    return [len(token) for token in row["tokens"]]


@version(1)
def oracle(row: Row, random: Generator) -> ArrayLike:
    """A positive control: it gives the answer away, in testing too."""
    return np.add(row["keep"], 0.1)


@version(1)
def noisy_oracle(row: Row, random: Generator, flipped: float) -> ArrayLike:
    """The oracle, with each label flipped with the probability `flipped`."""
    is_flipped = random.random(len(row["keep"])) < flipped
    return np.not_equal(row["keep"], is_flipped) + 0.1


@version(1)
def hinted(row: Row, random: Generator) -> ArrayLike:
    """A positive control that is sometimes wrong: the oracle with a tenth of its labels flipped."""
    return noisy_oracle(row, random, flipped=0.1)


RULES = {rule.__name__: rule for rule in (gaze, shuffled, uniform, length, oracle, hinted)}


def guided(
    rows: Sequence[Row],
    vectors: Vectors,
    guide: Guide | None,
    settings: dict[str, Any],
    rule: Rule | None = None,  # by default, the one that `settings` names
) -> Examples:
    """Examples for a task model. Where a rule fixes u, it is applied here, once."""
    examples = Examples(rows, vectors)
    if settings["rule"] is None or guide is None:
        return examples
    if not (rule := rule or RULES.get(settings["rule"])):
        raise InputError(f"there is no rule {settings['rule']}; there are {', '.join(RULES)}")
    if guide.tsm:
        pairs = zip(rows, token_saliency(guide.tsm, examples), strict=True)
        rows = [row | {"gaze": u} for row, u in pairs]
    examples.saliency = [_shares(rule, row, settings) for row in rows]
    return examples


def _shares(rule: Rule, row: Row, settings: dict[str, Any]) -> np.ndarray:
    tokens = row["tokens"]
    random = np.random.default_rng([settings["seed"], zlib.crc32(" ".join(tokens).encode())])
    try:
        u = np.asarray(rule(row, random))
    except KeyError as error:
        raise InputError(f"rule {settings['rule']} needs {error}, which these rows lack") from None
    if u.shape != (len(tokens),) or not (u.min() >= 0 and 0 < u.sum() < np.inf):
        wanted = "one weight for each token, none negative and not all 0"
        raise InputError(f"rule {settings['rule']} must give {wanted}; for {tokens} it gave {u}")
    return u / u.sum()
