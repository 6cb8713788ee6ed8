"""The distances between two groups' scan paths, with their intervals.

The *energy distance* (Székely and Rizzo 2013) is twice the mean distance between the groups' paths,
less the mean distance within each group. It is 0 if both draw their paths in the same way.
"""

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.spatial.distance import pdist, squareform

from gazenlp.reading.passage import Passage

RESAMPLES = 400


def distances(
    generated: pd.DataFrame, people: pd.DataFrame, passage: Passage, seed: int = 0
) -> dict[str, float]:
    """Return how far generated scan paths are from people's, as a mean over the sentences.

    The 95% intervals come from weighting sentences and readers at random, which is the Bayesian
    bootstrap (Rubin 1981).

    Args:
        generated: Fixations, with `sentence` and `position` from 0, `reader` and `duration`.
        people: People's fixations, with the same columns.
        passage: The sentences that they read.
        seed: The seed of the bootstrap.

    Returns:
        `texts`, the number of sentences that both groups read at least twice; and if there are any,
        `order`, `time` and `edit_distance`, each also with `_low` and `_high`.
    """
    trials = _trial_table(generated, people)
    random = np.random.default_rng(seed)
    reader_weights = _bootstrap_weights(trials["reader"].nunique(), random)
    word_counts = passage.word_counts
    sentence_scores = []
    for sentence, sentence_trials in trials.groupby("sentence"):
        human_count = sentence_trials["is_human"].sum()
        generated_count = len(sentence_trials) - human_count
        if human_count >= 2 and generated_count >= 2:  # a distance within a group needs a pair
            scores = _score_sentence(sentence_trials, word_counts[sentence], reader_weights)
            sentence_scores.append(scores)

    result = {"texts": float(len(sentence_scores))}
    if not sentence_scores:
        return result
    sentence_weights = _bootstrap_weights(len(sentence_scores), random).T
    for name in sentence_scores[0]:
        values = np.array([scores[name] for scores in sentence_scores])  # (sentences, weightings)
        estimate, *resampled = np.average(values, axis=0, weights=sentence_weights)
        margin = 1.96 * np.std(resampled)
        result[name] = estimate
        result[f"{name}_low"] = estimate - margin
        result[f"{name}_high"] = estimate + margin
    return result


def _trial_table(generated: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each trial of both groups, with lists of its positions and durations."""
    fixations = pd.concat([generated.assign(is_human=False), people.assign(is_human=True)])
    by_trial = fixations.groupby(["is_human", "sentence", "reader"], sort=False)
    trials = by_trial[["position", "duration"]].agg(list)
    # Both groups may have a reader of the same name, so the readers are numbered anew.
    reader_numbers, _ = trials.index.droplevel("sentence").factorize()
    return trials.reset_index().assign(reader=reader_numbers)


def _bootstrap_weights(count: int, random: np.random.Generator) -> np.ndarray:
    """Return a row of weights for each resample, below a row of ones that gives the estimate."""
    return np.vstack([np.ones(count), random.exponential(size=(RESAMPLES, count))])


def _score_sentence(
    trials: pd.DataFrame, word_count: int, reader_weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the three scores on one sentence, each with a value for each row of weights."""
    orders = trials["position"].tolist()
    edit_distances = cdist(orders, orders, scorer=Levenshtein.normalized_distance)
    total_times = [
        np.bincount(order, durations, word_count)
        for order, durations in zip(orders, trials["duration"], strict=True)
    ]
    time_distances = squareform(pdist(total_times)) / np.sqrt(word_count)  # a root mean square
    matrices = np.array([edit_distances, time_distances])  # (2, trials, trials)

    weights = reader_weights[:, trials["reader"]]  # (weightings, trials)
    human_weights = weights * trials["is_human"].to_numpy()
    generated_weights = weights - human_weights
    between = _mean_over_pairs(matrices, generated_weights, human_weights)
    within_generated = _mean_over_pairs(matrices, generated_weights, generated_weights)
    within_human = _mean_over_pairs(matrices, human_weights, human_weights)
    order_energy, time_energy = 2 * between - within_generated - within_human
    mean_edit_distance, _ = between
    return {"order": order_energy, "time": time_energy, "edit_distance": mean_edit_distance}


def _mean_over_pairs(matrices: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return each matrix's weighted mean distance over the pairs of two different trials.

    `first` and `second` have the weights of a pair's two trials, with a row for each resample.
    """
    summed_over_first = first @ matrices  # (matrices, weightings, trials)
    weighted_sums = (summed_over_first * second).sum(axis=-1)
    weight_of_all_pairs = first.sum(axis=1) * second.sum(axis=1)
    weight_of_self_pairs = (first * second).sum(axis=1)
    return weighted_sums / (weight_of_all_pairs - weight_of_self_pairs)
