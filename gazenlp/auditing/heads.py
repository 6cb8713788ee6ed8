"""The small network on top of the frozen states, and its training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gazenlp.auditing.signals import FEATURES, HEADS, KnownSentence, Signal
from gazenlp.models.attention import guided_softmax

HIDDEN = 64
LOUDNESS = 4.0  # of a feature, so that it is heard beside a state's hundreds of numbers
BATCH_TOKENS, EPOCHS = 400, 10


class Padded(NamedTuple):
    inputs: Tensor  # (batch, tokens, width + FEATURES)
    mask: Tensor  # (batch, tokens), False on padding
    saliency: Tensor  # (batch, tokens, HEADS)
    path: Tensor  # (batch, fixations), -1 on padding
    classes: Tensor  # (batch,) or (batch, tokens), -1 where nothing is scored


def _arrays(sentence: KnownSentence, signal: Signal) -> list[np.ndarray]:
    """A sentence's part in each field of a batch."""
    size, features = len(sentence.states), np.zeros((len(sentence.states), FEATURES), np.float32)
    if signal.features is not None:
        features[:, : signal.features.shape[1]] = LOUDNESS * signal.features
    saliency = np.ones((size, 1)) if signal.saliency is None else signal.saliency
    saliency = np.tile(saliency, HEADS)[:, :HEADS].astype(np.float32)
    path = np.arange(size) if signal.path is None else signal.path
    inputs = np.hstack([sentence.states, features])
    return [inputs, np.ones(size, bool), saliency, path, sentence.classes]


def batches(
    sentences: Sequence[KnownSentence], signals: Sequence[Signal], device: str
) -> list[Padded]:
    """In the given order, which should be by length, so that there is little padding."""

    def padded(arrays: Sequence[np.ndarray], padding: int) -> Tensor:
        parts = [torch.as_tensor(array, device=device) for array in arrays]
        return (
            nn.utils.rnn.pad_sequence(parts, True, padding)
            if parts[0].dim()
            else torch.stack(parts)
        )

    groups: dict[int, list[list[np.ndarray]]] = {}
    ends = np.cumsum([len(sentence.states) for sentence in sentences])
    for end, sentence, signal in zip(ends, sentences, signals, strict=True):
        groups.setdefault(end // BATCH_TOKENS, []).append(_arrays(sentence, signal))
    fields = (zip(*group, strict=True) for group in groups.values())
    return [Padded(*map(padded, arrays, (0, 0, 0, -1, -1))) for arrays in fields]


class Attend(nn.Module):
    """Self-attention whose scores are multiplied by u (Sood et al. 2020, equations 1 and 2)."""

    def __init__(self) -> None:
        super().__init__()
        self.w = nn.Linear(HIDDEN, HIDDEN)
        self.floor = nn.Parameter(torch.full((HEADS, 1, 1), 0.5))  # u cannot scale a score of 0
        self.own = nn.Parameter(torch.ones(HEADS, 1, 1))  # added to a token's score for itself

    def forward(self, states: Tensor, batch: Padded) -> Tensor:
        def by_head(values: Tensor) -> Tensor:
            return values.unflatten(-1, (HEADS, -1)).transpose(1, 2)  # (batch, head, tokens, part)

        keys, itself = by_head(states), torch.eye(states.size(1), device=states.device)
        scores = by_head(self.w(states)) @ keys.mT / keys.size(-1) + self.floor + self.own * itself
        mask = batch.mask.repeat_interleave(HEADS, dim=0)
        weights = guided_softmax(scores.flatten(0, 1), batch.saliency.mT.flatten(0, 1), mask)
        return (weights.view_as(scores) @ keys).transpose(1, 2).flatten(2)


class Follow(nn.Module):
    """An LSTM along the scan path (after Deng et al. 2023). A token sums its fixations' outputs."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(HIDDEN, HIDDEN, batch_first=True)

    def forward(self, states: Tensor, batch: Padded) -> Tensor:
        tokens = torch.arange(states.size(1), device=states.device)
        on = (batch.path[..., None] == tokens).float()  # (batch, fixations, tokens)
        return on.mT @ self.lstm(on @ states)[0]


class Head(nn.Module):
    """Its logits are of each token, or of the sentence from a mean over them."""

    def __init__(self, way: str, width: int, classes: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, HIDDEN)
        nn.init.zeros_(self.narrow.weight[:, -FEATURES:])  # so that all conditions start alike
        self.context = Attend() if way == "attention" else Follow() if way == "order" else None
        self.mix, self.out = nn.Linear(2 * HIDDEN, HIDDEN), nn.Linear(2 * HIDDEN, classes)

    def forward(self, batch: Padded) -> Tensor:
        own = self.narrow(batch.inputs)
        seen = self.context(own, batch) if self.context else own
        mixed = self.mix(torch.cat([own, seen], dim=-1)).relu()
        if batch.classes.dim() == 2:
            return self.out(torch.cat([own, mixed], dim=-1))
        shares = batch.mask / batch.mask.sum(dim=1, keepdim=True)
        return self.out((shares[..., None] * torch.cat([seen, mixed], dim=-1)).sum(dim=1))

    @torch.no_grad()
    def logits(self, data: list[Padded]) -> np.ndarray:
        """A row for each label that is scored."""
        return torch.cat([self(batch)[batch.classes >= 0] for batch in data]).cpu().numpy()


def train(
    way: str, data: list[Padded], seed: int, rate: float, decay: float, classes: int, fewest: int
) -> Head:
    """A seed gives every condition the same first weights, and the same order of batches."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        head = Head(way, data[0].inputs.size(-1), classes).to(data[0].inputs.device)
    random, epochs = np.random.default_rng(seed), max(EPOCHS, fewest // len(data))
    steps = [data[number] for _ in range(epochs) for number in random.permutation(len(data))]
    others = [weight for weight in head.parameters() if weight is not head.narrow.weight]
    optimiser = torch.optim.AdamW([head.narrow.weight], rate, weight_decay=decay, fused=True)
    optimiser.add_param_group({"params": others, "weight_decay": 0.01})
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(steps))
    for batch in steps:
        logits, gold = head(batch).flatten(0, -2), batch.classes.ravel()
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits, gold, ignore_index=-1, reduction="sum").backward()
        optimiser.step()
        schedule.step()
    return head
