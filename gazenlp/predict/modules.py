"""The two parts of Sood et al. (2020) as torch modules, to put into a model of one's own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
import torch
from torch import Tensor, nn

from gazenlp.corpora.origins import Library
from gazenlp.corpora.settings import VectorOrigin
from gazenlp.corpora.vectors import WordVectors
from gazenlp.errors import InputError
from gazenlp.models.attention import ConcatAttention, GeneralAttention
from gazenlp.models.layers import Words
from gazenlp.predict.batches import pad
from gazenlp.tables.texts import is_list, token_lists
from gazenlp.text.sentences import tokens_of
from gazenlp.text.tokens import spelt
from gazenlp.weights.checkpoint import load
from gazenlp.weights.networks import load_tsm


class TSM(nn.Module):
    """The text saliency model, with its trained weights. All of them can be trained further.

    It starts in evaluation mode, and looks up its own frozen word vectors.

    Args:
        checkpoint: That of a TSM, a compressor or a paraphraser, in place of the shipped one.
    """

    def __init__(self, checkpoint: str | Path | None = None) -> None:
        super().__init__()
        self.network, settings = load(load_tsm, checkpoint, "tsm")
        self.vectors = VectorOrigin(**settings["vectors"]).model_dump_json()
        self.eval()

    def train(self, mode: bool = True) -> Self:
        """The LSTM, which has no dropout, stays in training mode, or cuDNN gives no gradient."""
        super().train(mode)
        self.network.recurrent.train()
        return self

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Each token's share of its sentence's time, as (batch, longest), with 0 on padding.

        A sentence is a list of tokens, or a string that is split at white space. A token that the
        TSM would split, such as "didn't,", gets the sum over its parts.
        """
        if not is_list(sentences):
            raise InputError(f"the TSM takes a list of sentences, not {type(sentences).__name__}")
        given = token_lists(sentences, lines=True)
        parts = [[tokens_of(spelt(token)) for token in tokens] for tokens in given]
        own = [[part for token in sentence for part in token] for sentence in parts]
        if not (own and all(own)):
            raise InputError("the TSM needs at least one sentence, and a token in each")
        vectors = word_vectors(self.vectors, Path.cwd())(sorted({t for s in own for t in s}))
        weight = self.network.output.weight
        words = Words(
            pad([vectors[tokens] for tokens in own], weight.device, np.float32).to(weight.dtype),
            pad([[True] * len(tokens) for tokens in own], weight.device, bool),
            torch.tensor([len(tokens) for tokens in own]),
        )
        owners = [np.arange(len(s)).repeat([len(token) for token in s]) for s in parts]
        shares = self.network(words)
        sums = shares.new_zeros(len(given), max(map(len, given)))
        return sums.scatter_add(1, pad(owners, weight.device, np.int64), shares)


class GuidedAttention(nn.Module):
    """Luong attention whose scores are multiplied by the saliency of their keys.

    Args:
        width: Of the queries and keys.
        score: "general" is the paper's equation 2, and "concat" its equation 3.
        hidden: The width inside the concat score; `width` unless given.
    """

    def __init__(
        self, width: int, score: Literal["general", "concat"] = "general", hidden: int | None = None
    ) -> None:
        super().__init__()
        if score not in ("general", "concat"):
            raise InputError(f"score must be general or concat, not {score!r}")
        general = score == "general"
        self.attention = (
            GeneralAttention(width) if general else ConcatAttention(width, hidden or width)
        )

    def forward(self, queries: Tensor, keys: Tensor, saliency: Tensor, mask: Tensor) -> Tensor:
        """Weights (batch, query, key) that sum to 1 over the keys.

        Queries are (batch, query, width) and keys (batch, key, width). `saliency` and `mask` are
        (batch, key); the mask is 0 or False on padding. A saliency of ones gives plain attention.
        """
        if not saliency.shape == mask.shape == keys.shape[:2]:
            shapes = f"{tuple(saliency.shape)} and {tuple(mask.shape)}"
            raise InputError(
                f"saliency and mask are {shapes}, not {tuple(keys.shape[:2])} as the keys"
            )
        return self.attention(queries, keys, saliency, mask.bool())


@cache
def word_vectors(origin: str, folder: Path) -> WordVectors:
    """Kept apart from the module, so that a copy or a saved model does not hold them.

    A file of vectors is named from the working folder, as params.yaml names it from its own.
    """
    return WordVectors(VectorOrigin.model_validate_json(origin), Library(folder))
