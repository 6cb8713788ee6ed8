"""Giving each labelled sentence its states, its predicted gaze and its lexical features."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gazenlp.auditing.signals import Sentence
from gazenlp.auditing.states import encode, standardise_states, z_scores
from gazenlp.predict.controls import rarity
from gazenlp.predict.ensemble import MEASURES
from gazenlp.predict.reading_time import saliency
from gazenlp.text.features import lengths_and_zipfs, text_features
from gazenlp.text.vectors import Row


def prepare_sentences(
    rows: list[Row],
    is_training: list[bool],
    class_numbers: Mapping[str, int],
    encoder: str,
    device: str,
) -> list[Sentence]:
    """Return a `Sentence` for each row. Everything is standardised on the training rows alone."""
    token_lists = [row["tokens"] for row in rows]
    lengths = [len(tokens) for tokens in token_lists]
    is_training_token = np.repeat(is_training, lengths)
    gaze, lexical, weights = _gaze_and_lexical(token_lists, is_training_token, device)
    states = encode(token_lists, encoder, device)
    standardise_states(states, is_training_token)

    sentences = []
    start = 0
    for row, length in zip(rows, lengths, strict=True):
        span = slice(start, start + length)
        classes = _classes(row, class_numbers)
        sentences.append(Sentence(classes, states[span], gaze[span], lexical[span], weights[span]))
        start += length
    return sentences


def _classes(row: Row, class_numbers: Mapping[str, int]) -> np.ndarray:
    if "labels" in row:
        return np.array([class_numbers[label] for label in row["labels"]])
    return np.array(class_numbers[row["label"]])


def _gaze_and_lexical(
    token_lists: list[list[str]], is_training_token: np.ndarray, device: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the `gaze`, the `lexical` features and the `weights` of all tokens."""
    predicted = saliency(token_lists, measures="all", device=device)
    gaze = z_scores(predicted[list(MEASURES)].to_numpy(), is_training_token)

    features = text_features(token_lists)
    length_and_frequency = features[:, :2]
    lexical = z_scores(length_and_frequency, is_training_token)

    lengths, zipfs = lengths_and_zipfs(features)
    is_word = predicted["word"].str.contains(r"\w")
    rarities = np.where(is_word, rarity(zipfs), 1)  # punctuation has no frequency, but is not rare
    times = predicted["ms"] + 1  # so that no sentence has a mean of 0 to divide by
    weights = pd.DataFrame({"time": times, "length": lengths, "rarity": rarities})
    weights /= weights.groupby(predicted["sentence"]).transform("mean")
    return gaze, lexical, weights.to_numpy()


def with_scan_paths(
    sentences: list[Sentence], token_lists: list[list[str]], seed: int
) -> list[Sentence]:
    """Add a simulated reader's scan path to each sentence, and its neighbour's as a control.

    The sentences must be in order of length, so that neighbours are about as long.
    """
    from gazenlp.reading.learned import word_orders  # slow to import, and only one way needs it

    paths = [readers[0] for readers in word_orders(token_lists, 1, seed)]
    with_paths = []
    for number, sentence in enumerate(sentences):
        neighbour = number - 1 if number > 0 else 1  # the first sentence has none before it
        length = len(token_lists[number])
        neighbour_length = len(token_lists[neighbour])
        other_path = paths[neighbour] * length // neighbour_length  # stretched to this sentence
        with_paths.append(sentence._replace(path=paths[number], other_path=other_path))
    return with_paths
