"""The *head*, which is the small network on top of the frozen states, and its training.

The parallel parts of its self-attention are always called *attention heads*.
"""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from gazenlp.auditing.batches import Batch
from gazenlp.auditing.signals import ATTENTION_HEADS, FEATURE_COUNT
from gazenlp.models.attention import guided_softmax

HIDDEN = 64
EPOCHS = 10
OTHER_WEIGHT_DECAY = 0.01  # of all weights but the first layer's, whose decay is tuned


class GuidedSelfAttention(nn.Module):
    """Self-attention whose scores are multiplied by each token's saliency.

    These are equations 1 and 2 of Sood et al. (2020), who call the saliency u. The states serve as
    both keys and values.
    """

    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Linear(HIDDEN, HIDDEN)
        # Saliency would not change a score of 0, so every score gets a learned offset.
        self.offset = nn.Parameter(torch.full((ATTENTION_HEADS, 1, 1), 0.5))
        self.self_bonus = nn.Parameter(torch.ones(ATTENTION_HEADS, 1, 1))  # for a token's own score

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        keys = _split_heads(states)  # (batch, attention heads, tokens, width of one)
        queries = _split_heads(self.query(states))
        is_self = torch.eye(states.size(1), device=states.device)
        similarity = queries @ keys.mT / keys.size(-1)  # (batch, attention heads, tokens, tokens)
        scores = similarity + self.offset + self.self_bonus * is_self
        # guided_softmax has no axis for attention heads, so each becomes a sentence of the batch.
        saliency = batch.saliency.mT.flatten(0, 1)
        mask = batch.mask.repeat_interleave(ATTENTION_HEADS, dim=0)
        weights = guided_softmax(scores.flatten(0, 1), saliency, mask).view_as(scores)
        return (weights @ keys).transpose(1, 2).flatten(2)  # (batch, tokens, HIDDEN)


def _split_heads(values: Tensor) -> Tensor:
    return values.unflatten(-1, (ATTENTION_HEADS, -1)).transpose(1, 2)


class ScanPathLSTM(nn.Module):
    """An LSTM along the scan path (after Deng et al. 2023). A token sums its fixations' outputs."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(HIDDEN, HIDDEN, batch_first=True)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        positions = torch.arange(states.size(1), device=states.device)
        is_fixated = (batch.path[..., None] == positions).float()  # (batch, fixations, tokens)
        outputs, _ = self.lstm(is_fixated @ states)  # (batch, fixations, HIDDEN)
        return is_fixated.mT @ outputs  # (batch, tokens, HIDDEN)


_CONTEXT_LAYERS = {"attention": GuidedSelfAttention, "order": ScanPathLSTM}


class Head(nn.Module):
    """A classifier of each token, or of a sentence from the mean over its tokens."""

    def __init__(self, way: str, width: int, classes: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, HIDDEN)
        nn.init.zeros_(self.narrow.weight[:, -FEATURE_COUNT:])  # so all conditions start alike
        self.context = _CONTEXT_LAYERS[way]() if way in _CONTEXT_LAYERS else None
        self.mix = nn.Linear(2 * HIDDEN, HIDDEN)
        self.output = nn.Linear(2 * HIDDEN, classes)

    def forward(self, batch: Batch) -> Tensor:
        """Return logits of the shape (batch, tokens, classes), or (batch, classes)."""
        states = self.narrow(batch.inputs)
        in_context = self.context(states, batch) if self.context else states
        mixed = self.mix(torch.cat([states, in_context], dim=-1)).relu()
        has_class_for_each_token = batch.classes.dim() == 2
        if has_class_for_each_token:
            return self.output(torch.cat([states, mixed], dim=-1))
        shares = batch.mask / batch.mask.sum(dim=1, keepdim=True)
        token_vectors = torch.cat([in_context, mixed], dim=-1)
        mean = (shares[..., None] * token_vectors).sum(dim=1)
        return self.output(mean)

    @torch.no_grad()
    def logits(self, batches: Iterable[Batch]) -> np.ndarray:
        """Return a row of logits for each label that is scored."""
        scored = [self(batch)[batch.classes >= 0] for batch in batches]
        return torch.cat(scored).cpu().numpy()


def new_head(way: str, width: int, classes: int, seed: int) -> Head:
    """Return a head whose first weights depend only on the seed, and so not on the condition."""
    with torch.random.fork_rng(devices=[]):  # this leaves the caller's random numbers alone
        torch.default_generator.manual_seed(seed)
        return Head(way, width, classes)


def train_head(
    head: Head,
    batches: list[Batch],
    seed: int,
    learning_rate: float,
    weight_decay: float,
    steps: int,
) -> None:
    """Train for `EPOCHS` passes, or for about `steps` if that is more. The seed orders batches."""
    random = np.random.default_rng(seed)
    epochs = max(EPOCHS, steps // len(batches))
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    first_layer = head.narrow.weight
    other_weights = [weight for weight in head.parameters() if weight is not first_layer]
    groups = [
        {"params": [first_layer], "weight_decay": weight_decay},
        {"params": other_weights, "weight_decay": OTHER_WEIGHT_DECAY},
    ]
    optimiser = torch.optim.AdamW(groups, learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(
        optimiser, start_factor=1, end_factor=0, total_iters=len(order)
    )
    for number in order:
        batch = batches[number]
        logits = head(batch).flatten(0, -2)
        gold = batch.classes.ravel()
        loss = nn.functional.cross_entropy(logits, gold, ignore_index=-1, reduction="sum")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
