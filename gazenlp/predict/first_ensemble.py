"""The reading-time model in its first design (layout 1), for checkpoints of earlier releases."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from gazenlp.models.layers import Words
from gazenlp.predict.ensemble import ModelInputs, network_inputs
from gazenlp.predict.trees import Trees
from gazenlp.weights.migrations import ReadingTimeNetwork


class FirstEnsemble:
    """The mean of recurrent networks and boosted trees. It predicts `ms` and no other measure."""

    def __init__(self, arrays: dict[str, np.ndarray], sizes: dict[str, Any], device: str) -> None:
        self.corpus_ms = sizes["corpus_ms"]  # the mean reading time in each training corpus
        self.device = torch.device(device)

        self.networks = nn.ModuleList(
            ReadingTimeNetwork(**sizes["network"]) for _ in range(sizes["members"])
        )
        names = self.networks.state_dict()
        weights = {name: torch.tensor(arrays[f"networks.{name}"]) for name in names}
        self.networks.load_state_dict(weights)
        self.networks.to(device).eval()

        trees = Trees(
            feature=arrays["trees.feature"],
            threshold=arrays["trees.threshold"],
            right=arrays["trees.child"][..., 1],
            value=arrays["trees.value"],
        )
        self.trees = {"ms": trees}

    @torch.no_grad()
    def __call__(self, model_inputs: ModelInputs, wanted: Sequence[str]) -> dict[str, np.ndarray]:
        """Return `ms` for each word. The arguments are the same as for an `Ensemble`."""
        corpora = len(self.corpus_ms)
        inputs = torch.tensor(network_inputs(model_inputs, corpora))
        lengths = torch.tensor(model_inputs.lengths)
        padded = pad_sequence(list(inputs.split(lengths.tolist())), batch_first=True)
        mask = torch.arange(padded.size(1)) < lengths[:, None]
        words = Words(padded.to(self.device), mask, lengths)

        log_relative_times = torch.stack([network(words) for network in self.networks])
        relative_times = log_relative_times.exp().mean(dim=0).cpu()[mask].numpy()
        networks_ms = relative_times * sum(self.corpus_ms) / corpora
        trees_ms = self.trees["ms"](model_inputs.features).clip(min=0)
        return {"ms": (networks_ms + trees_ms) / 2}
