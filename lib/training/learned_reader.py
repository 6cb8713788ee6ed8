"""Training the learned reader of gazenlp/reading/learned.py to predict each next fixation.

This does not use loop.py, because it takes a fixed number of AdamW steps on rows drawn with
replacement, and has no epochs, validation or clipping.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from gazenlp.reading.eyes import MOVE_COUNT, STOP, Eyes, word_features
from gazenlp.reading.learned import USUAL_MS, network
from gazenlp.reading.passage import Passage
from gazenlp.reading.scan_scores import reader_habits

HIDDEN_SIZE = 64
BATCH_SIZE = 512
LEARNING_RATE = 0.01  # at the first step; it falls linearly to 0
WEIGHT_DECAY = 0.2
SHORTEST_MS, LONGEST_MS = 50, 1000  # recorded durations are clipped to this range

Weights = dict[str, Tensor]


class Moves(NamedTuple):
    """Training examples, with a row for each move of an eye."""

    inputs: Tensor  # (moves, inputs)
    is_possible: Tensor  # (moves, MOVE_COUNT)
    move: Tensor  # (moves,): the one that was made
    log_ms: Tensor  # (moves,): log(duration / USUAL_MS) of the fixation before; NaN if none


def fit_reader(
    fixations: pd.DataFrame, passage: Passage, steps: int, seed: int, start: Weights | None = None
) -> Weights:
    """Train the network on a table of fixations, and return the weights of a `LearnedReader`.

    Args:
        fixations: Their `sentence`, `reader`, `position` and `duration`, trial by trial.
        passage: The sentences that were read.
        steps: The number of batches to learn from.
        seed: The seed of the first weights and of the batches.
        start: Weights to start from, in place of random ones.
    """
    traits = reader_traits(fixations, passage)
    examples = moves_of(fixations, passage, traits)
    example_count, input_size = examples.inputs.shape

    torch.manual_seed(seed)
    layers = nn.ModuleList(
        [
            nn.Linear(input_size, HIDDEN_SIZE),
            nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE),
            # A logit and a mean log duration for each move, and one standard deviation
            nn.Linear(HIDDEN_SIZE, 2 * MOVE_COUNT + 1),
        ]
    )
    if start:
        layers.load_state_dict({name: start[name] for name in layers.state_dict()})

    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    rows_of_batches = torch.randint(example_count, (steps, BATCH_SIZE))
    for step, rows in enumerate(rows_of_batches):
        batch = Moves(*(column[rows] for column in examples))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
        optimiser.zero_grad()
        loss = _loss(dict(layers.named_parameters()), batch)
        loss.backward()
        optimiser.step()
    return layers.state_dict() | {"traits": _covariance_root(traits)}


def _loss(weights: Weights, batch: Moves) -> Tensor:
    """Return the mean negative log likelihood of the moves, and of the durations before them."""
    logits, mean_log_ms, log_sd = network(weights, batch.inputs)
    possible_logits = logits.masked_fill(~batch.is_possible, -1e4)
    move_loss = nn.functional.cross_entropy(possible_logits, batch.move)

    # Durations are log-normal, so their loss is the Gaussian negative log likelihood of the log.
    predicted_log_ms = mean_log_ms[range(len(batch.move)), batch.move]
    z_score = (predicted_log_ms - batch.log_ms.nan_to_num()) / log_sd.exp()
    duration_loss = z_score**2 / 2 + log_sd
    has_duration = batch.log_ms.isfinite()
    return move_loss + (duration_loss * has_duration).mean()


def reader_traits(fixations: pd.DataFrame, passage: Passage) -> pd.DataFrame:
    """Return how far each reader's habits, such as skipping, lie from the readers' mean.

    A trait of 1 means a rate that is 10 points higher, or fixations that are about 10% longer.
    """
    habits = reader_habits(fixations, passage)
    habits["duration"] = np.log(habits["duration"])
    return 10 * (habits - habits.mean()).fillna(0)


def _covariance_root(traits: pd.DataFrame) -> Tensor:
    """Return the matrix that turns standard normal values into traits with this covariance."""
    jitter = 1e-9 * np.eye(traits.shape[1])  # so that even a single reader's traits have a root
    root = np.linalg.cholesky(traits.cov(ddof=0) + jitter, upper=True)
    return torch.tensor(root).contiguous()


def moves_of(fixations: pd.DataFrame, passage: Passage, traits: pd.DataFrame) -> Moves:
    """Replay the trials, and return what the network would have seen before each move."""
    trial_table = fixations.groupby(["sentence", "reader"], sort=False).size()
    trial_table = trial_table.reset_index(name="fixations")
    trial_traits = traits.loc[trial_table["reader"]].to_numpy()
    sentences = trial_table["sentence"].to_numpy()
    eyes = Eyes(word_features(passage), passage.bounds, sentences, trial_traits)

    # A trial with n fixations has n + 1 moves. The first follows no fixation, and the last stops.
    fixation_counts = trial_table["fixations"].to_numpy()
    trial_ends = fixation_counts.cumsum()
    trial_starts = trial_ends - fixation_counts
    durations = fixations["duration"].to_numpy().clip(SHORTEST_MS, LONGEST_MS)
    log_ms_of_move = np.insert(np.log(durations / USUAL_MS), trial_starts, np.nan)
    target_of_move = np.insert(fixations["position"].to_numpy(), trial_ends, STOP)
    trials = np.arange(len(trial_table))
    next_move = trial_starts + trials  # each earlier trial has one more move than fixations

    rounds = []  # in each round, every unfinished trial makes one move
    while len(trials):
        true_targets = target_of_move[next_move[trials]]
        log_ms = log_ms_of_move[next_move[trials]].astype(np.float32)
        targets, is_possible = eyes.targets(trials)
        # The network cannot make every long move, so it learns the nearest one that it has.
        move = abs(targets - true_targets[:, None]).argmin(axis=1)
        can_learn = is_possible[range(len(move)), move]
        columns = eyes.inputs(trials), is_possible, move, log_ms
        rounds.append([column[can_learn] for column in columns])
        trials = eyes.move(trials, true_targets)
        next_move += 1
    whole_columns = map(np.concatenate, zip(*rounds, strict=True))
    return Moves(*map(torch.from_numpy, whole_columns))
