"""Rules that set each token's saliency u once, before training, so that the model cannot learn it.

A *task model* is a compressor or a paraphraser, whose attention is multiplied by u. A *condition*
is one variant of it in an experiment. A condition's rule gives it predicted gaze, or a control.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gazenlp.errors import InputError
from gazenlp.files import version
from gazenlp.models.tsm import Guide
from gazenlp.predict import controls
from gazenlp.predict.batches import Examples, token_saliency
from gazenlp.text.vectors import Row, Vectors

# A rule gives a weight to each of a row's `tokens`, and u is each token's share of the weights.
# If the condition has a TSM, the row holds the TSM's u as `gaze`. The random generator depends on
# the seed and the sentence.
Rule = Callable[[Row, Generator], ArrayLike]

LEAST_WEIGHT = 0.1  # an oracle adds it to each label of 0 or 1, so that no token has a u of 0


@version(1)
def gaze(row: Row, random: Generator) -> ArrayLike:
    """Weigh each token by the saliency that the TSM predicts."""
    return row["gaze"]


@version(1)
def shuffled(row: Row, random: Generator) -> ArrayLike:
    """Deal the TSM's saliencies to the sentence's tokens at random."""
    return controls.shuffle(row["gaze"], random)


@version(1)
def uniform(row: Row, random: Generator) -> ArrayLike:
    """Weigh all tokens equally."""
    return controls.uniform_weights(row["tokens"])


@version(1)
def length(row: Row, random: Generator) -> ArrayLike:
    """Weigh each token by its number of characters."""
    return controls.length_weights(row["tokens"])


@version(1)
def oracle(row: Row, random: Generator) -> ArrayLike:
    """Favour the tokens to keep. This positive control gives the answer away, in testing too."""
    return np.add(row["keep"], LEAST_WEIGHT)


@version(1)
def noisy_oracle(row: Row, random: Generator, flipped: float) -> ArrayLike:
    """Weigh as the oracle does, with each label flipped with the probability `flipped`."""
    is_flipped = random.random(len(row["keep"])) < flipped
    return np.not_equal(row["keep"], is_flipped) + LEAST_WEIGHT


@version(1)
def hinted(row: Row, random: Generator) -> ArrayLike:
    """Weigh as the oracle does, with a tenth of the labels flipped, so that it is only a hint."""
    return noisy_oracle(row, random, flipped=0.1)


RULES = {rule.__name__: rule for rule in (gaze, shuffled, uniform, length, oracle, hinted)}


def guided(
    rows: Sequence[Row],
    vectors: Vectors,
    guide: Guide | None,
    settings: dict[str, Any],
    rule: Rule | None = None,
) -> Examples:
    """Return the rows as examples for a task model, with a fixed u if its condition has a rule.

    Args:
        rows: The sentences, each with its `tokens`.
        vectors: The word vectors of those tokens.
        guide: The model's source of saliency, or None if it has no attention.
        settings: The model's settings, with its `seed` and the name of its `rule`.
        rule: The rule itself, where it is not one of RULES.
    """
    examples = Examples(rows, vectors)
    if settings["rule"] is None or guide is None:
        return examples
    if rule is None:
        rule = _rule_named(settings["rule"])
    if guide.tsm:
        saliencies = token_saliency(guide.tsm, examples)
        rows = [row | {"gaze": u} for row, u in zip(rows, saliencies, strict=True)]
    examples.saliency = [_apply_rule(rule, row, settings) for row in rows]
    return examples


def _rule_named(name: str) -> Rule:
    if name not in RULES:
        raise InputError(f"there is no rule {name}; there are {', '.join(RULES)}")
    return RULES[name]


def _apply_rule(rule: Rule, row: Row, settings: dict[str, Any]) -> np.ndarray:
    """Check the weights that a rule gives to a row's tokens, and scale them to sum to 1."""
    tokens = row["tokens"]
    name = settings["rule"]
    random = controls.sentence_generator(settings["seed"], " ".join(tokens))
    try:
        weights = np.asarray(rule(row, random))
    except KeyError as error:
        raise InputError(f"rule {name} needs {error}, which these rows lack") from None

    has_one_each = weights.shape == (len(tokens),)
    if not (has_one_each and weights.min() >= 0 and 0 < weights.sum() < np.inf):
        wanted = "one weight for each token, none negative and not all 0"
        raise InputError(f"rule {name} must give {wanted}; for {tokens} it gave {weights}")
    return weights / weights.sum()
