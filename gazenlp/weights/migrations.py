"""All that opens what users stored with an earlier release. tests/formats/ has samples of it."""

from typing import Any

import torch
from torch import Tensor, nn

from gazenlp.models.layers import BiLSTM, Words


def migrated(settings: dict[str, Any]) -> dict[str, Any]:
    """A task model's checkpoint of format 1 has only the name of its condition."""
    if "rule" in settings:
        return settings
    name = settings["condition"]
    rules = {"frozen": "gaze"} | {
        rule: rule for rule in ("shuffled", "uniform", "length", "oracle")
    }
    return settings | {"attention": name != "baseline", "rule": rules.get(name)}


class ReadingTimeNetwork(nn.Module):
    """Of a reading-time model of layout 1. It gives the logarithm of each word's time."""

    def __init__(self, inputs: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.word = nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(dropout))
        self.context = BiLSTM(hidden, hidden // 2)
        self.output = nn.Sequential(
            nn.Linear(hidden + hidden // 2 * 2, hidden), nn.GELU(), nn.Linear(hidden, 1)
        )
        self.direct = nn.Linear(inputs, 1)  # most of reading time is linear in the features

    def forward(self, words: Words) -> Tensor:
        alone = self.word(words.vectors)  # (batch, length, hidden)
        states = torch.cat([alone, self.context(alone, words.lengths)], dim=-1)
        return (self.output(states) + self.direct(words.vectors)).squeeze(-1)
