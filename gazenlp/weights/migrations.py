"""What is needed to open the checkpoints of earlier releases. tests/formats/ has samples."""

from typing import Any

import torch
from torch import Tensor, nn

from gazenlp.models.layers import BiLSTM, Words

_RULE_OF_CONDITION = {  # the conditions of format 1 that have a rule
    "frozen": "gaze",
    "shuffled": "shuffled",
    "uniform": "uniform",
    "length": "length",
    "oracle": "oracle",
}


def migrated(settings: dict[str, Any]) -> dict[str, Any]:
    """Return a task model's settings in the present format.

    A checkpoint of format 1 has only the name of its condition, such as "frozen". That name implies
    whether the model has attention, and which rule of predict/rules.py sets its saliency.
    """
    if "rule" in settings:
        return settings
    condition = settings["condition"]
    implied = {"attention": condition != "baseline", "rule": _RULE_OF_CONDITION.get(condition)}
    return settings | implied


class ReadingTimeNetwork(nn.Module):
    """One network of a reading-time model of layout 1, which predict/first_ensemble.py runs."""

    def __init__(self, inputs: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.word = nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(dropout))
        self.context = BiLSTM(hidden, hidden // 2)
        context_width = hidden // 2 * 2  # both directions
        self.output = nn.Sequential(
            nn.Linear(hidden + context_width, hidden), nn.GELU(), nn.Linear(hidden, 1)
        )
        self.direct = nn.Linear(inputs, 1)  # most of reading time is linear in the features

    def forward(self, words: Words) -> Tensor:
        """Return the logarithm of each word's time, relative to its corpus's mean."""
        word_states = self.word(words.vectors)  # (batch, length, hidden)
        context_states = self.context(word_states, words.lengths)
        states = torch.cat([word_states, context_states], dim=-1)
        return (self.output(states) + self.direct(words.vectors)).squeeze(-1)
