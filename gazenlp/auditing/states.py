"""The frozen encoder's state for each token. These take most of an audit's memory."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch

from gazenlp.models.layers import Words
from gazenlp.progress import progress_bar
from gazenlp.text.hub import load_pretrained
from gazenlp.weights.pretrained import token_states

WINDOW = 128  # tokens that the encoder reads at once; a longer text is read in parts
BATCH_CHARACTERS = 2000
FULL_PRECISION_BYTES = 2**29  # states that would take more are kept in half precision
SAMPLE_TOKENS = 2**17  # the states' mean and deviation are taken from at most so many
CHUNK_TOKENS = 2**14
LARGEST_Z_SCORE = 10
SMALLEST_DEVIATION = 1e-6


@torch.no_grad()
def encode(sentences: list[list[str]], encoder_name: str, device: str) -> np.ndarray:
    """Return the states of all tokens, with a row for each."""
    tokenizer, encoder = load_pretrained(encoder_name, "AutoModel")
    encoder = encoder.to(device)
    parts = [tokens[n : n + WINDOW] for tokens in sentences for n in range(0, len(tokens), WINDOW)]
    starts = np.cumsum([0, *map(len, parts)])
    states = None
    for part_numbers in _batches_of_parts(parts):
        words = _as_words([parts[number] for number in part_numbers], device)
        batch = token_states(encoder, tokenizer, words)[words.mask].float().cpu().numpy()
        if states is None:
            states = _empty_states(starts[-1], batch.shape[1])
        rows = np.concatenate([np.arange(starts[n], starts[n + 1]) for n in part_numbers])
        largest = np.finfo(states.dtype).max
        states[rows] = batch.clip(-largest, largest)
    assert states is not None, "there are no sentences"
    return states


def _batches_of_parts(parts: list[list[str]]) -> Iterator[pd.Index]:
    """Yield batches of the parts' numbers. A batch's parts are of similar length, to spare padding.

    Characters are counted, and not tokens, since one token may be hundreds of the encoder's pieces.
    """
    sizes = pd.Series([len(" ".join(tokens)) for tokens in parts]).sort_values(kind="stable")
    batches = sizes.groupby(sizes.cumsum() // BATCH_CHARACTERS)
    for _, batch in progress_bar(batches, desc="encoding"):
        yield batch.index


def _as_words(sentences: list[list[str]], device: str) -> Words:
    lengths = torch.tensor([len(tokens) for tokens in sentences])
    mask = torch.arange(int(lengths.max())) < lengths[:, None]
    no_vectors = torch.empty(0)  # the encoder reads the tokens themselves
    return Words(no_vectors, mask.to(device), lengths, tokens=sentences)


def _empty_states(tokens: int, width: int) -> np.ndarray:
    fits_in_full = 4 * tokens * width <= FULL_PRECISION_BYTES
    return np.empty((tokens, width), np.float32 if fits_in_full else np.float16)


def standardise_states(states: np.ndarray, is_training: np.ndarray) -> None:
    """Centre each dimension on the training tokens, and divide all by one deviation, in place."""
    training_rows = np.flatnonzero(is_training)
    stride = math.ceil(len(training_rows) / SAMPLE_TOKENS)
    sample = states[training_rows[::stride]].astype(np.float32, copy=False)
    mean = sample.mean(axis=0)
    sample -= mean
    deviation = sample.std().clip(min=SMALLEST_DEVIATION)
    for start in range(0, len(states), CHUNK_TOKENS):
        chunk = states[start : start + CHUNK_TOKENS]
        chunk[:] = ((chunk - mean) / deviation).clip(-LARGEST_Z_SCORE, LARGEST_Z_SCORE)


def z_scores(values: np.ndarray, is_training: np.ndarray) -> np.ndarray:
    """Return each column standardised by its mean and deviation on the training tokens."""
    centred = values - values[is_training].mean(axis=0)
    deviations = centred[is_training].std(axis=0).clip(min=SMALLEST_DEVIATION)
    return (centred / deviations).clip(-LARGEST_Z_SCORE, LARGEST_Z_SCORE)
