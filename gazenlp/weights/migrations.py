"""All that opens what users stored with an earlier release. tests/formats/ has samples of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from gazenlp.models.layers import BiLSTM, Words
from gazenlp.predict.ensemble import VECTOR_SCALE, Seen
from gazenlp.predict.trees import Trees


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


class FirstEnsemble:
    """Half these networks and half boosted trees. It is called as `Ensemble` is, for `ms` alone."""

    def __init__(self, arrays: dict[str, np.ndarray], sizes: dict[str, Any], device: str) -> None:
        self.corpus_ms, self.device = sizes["corpus_ms"], torch.device(device)
        members = (ReadingTimeNetwork(**sizes["network"]) for _ in range(sizes["members"]))
        self.model = nn.ModuleDict({"networks": nn.ModuleList(members)}).to(device).eval()
        self.model.load_state_dict(
            {name: torch.tensor(arrays[name]) for name in self.model.state_dict()}
        )
        feature, threshold, child, value = (
            arrays[f"trees.{part}"] for part in ("feature", "threshold", "child", "value")
        )
        self.trees = {"ms": Trees(feature, threshold, child[..., 1], value)}

    @torch.no_grad()
    def __call__(self, seen: Seen, wanted: Sequence[str]) -> dict[str, np.ndarray]:
        corpora, lengths = len(self.corpus_ms), torch.tensor(seen.lengths)
        blend = np.full((len(seen.features), corpora), 1 / corpora, np.float32)
        inputs = torch.tensor(np.hstack([seen.features, seen.vectors * VECTOR_SCALE, blend]))
        padded = pad_sequence(list(inputs.split(lengths.tolist())), batch_first=True)
        mask = torch.arange(padded.size(1)) < lengths[:, None]
        words = Words(padded.to(self.device), mask, lengths)
        relative = torch.stack([network(words) for network in self.model["networks"].children()])
        ms = relative.exp().mean(dim=0).cpu()[mask].numpy() * sum(self.corpus_ms) / corpora
        return {"ms": (ms + self.trees["ms"](seen.features).clip(min=0)) / 2}
