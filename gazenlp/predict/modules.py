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
from gazenlp.predict.batches import pad, padding_mask
from gazenlp.tables.texts import is_list, token_lists
from gazenlp.text.sentences import tokens_of
from gazenlp.text.tokens import split_token
from gazenlp.weights.checkpoint import load, save_checkpoint
from gazenlp.weights.networks import load_tsm

_NEEDS_TOKENS = "the TSM needs at least one sentence, and a token in each"


class TSM(nn.Module):
    """The text saliency model, with its trained weights. All of them can be trained further.

    It starts in evaluation mode, and looks up its own frozen word vectors.

    Args:
        checkpoint: A file to load in place of the shipped weights. It is one that `save` wrote,
            or the checkpoint of a compressor or a paraphraser that holds a TSM.
    """

    def __init__(self, checkpoint: str | Path | None = None) -> None:
        super().__init__()
        self.network, settings = load(load_tsm, checkpoint, "tsm")
        self.network_size = settings["tsm"]
        self.vector_origin = VectorOrigin(**settings["vectors"]).model_dump_json()
        self.eval()

    def train(self, mode: bool = True) -> Self:
        """Switch between training and evaluation mode, as for any torch module."""
        super().train(mode)
        # cuDNN gives an LSTM a gradient only in training mode. Ours has no dropout to turn off.
        self.network.recurrent.train()
        return self

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return each token's share of its sentence's time, as (batch, longest), with 0 on padding.

        A sentence is a list of tokens, or a string that is split at white space. A token that the
        TSM would split, such as "didn't,", gets the sum over its parts.
        """
        if not is_list(sentences):
            raise InputError(f"the TSM takes a list of sentences, not {type(sentences).__name__}")
        user_sentences = token_lists(sentences, lines=True)
        if not user_sentences:
            raise InputError(_NEEDS_TOKENS)

        tsm_sentences = []  # split as the TSM's training data was
        user_token_numbers = []  # for each of those tokens, the user's token that it is part of
        for user_tokens in user_sentences:
            splits = [tokens_of(split_token(token)) for token in user_tokens]
            if not any(splits):
                raise InputError(_NEEDS_TOKENS)
            tsm_sentences.append([token for split in splits for token in split])
            user_token_numbers.append(np.arange(len(splits)).repeat(list(map(len, splits))))

        shares = self.network(self._as_batch(tsm_sentences))
        sums = shares.new_zeros(len(user_sentences), max(map(len, user_sentences)))
        return sums.scatter_add(1, pad(user_token_numbers, shares.device, np.int64), shares)

    def save(self, path: str | Path) -> None:
        """Write the present weights to a file that `TSM(path)` and `saliency(model=path)` load."""
        # NumPy, with which `saliency` opens the file, has no bfloat16.
        weights = {name: value.float() for name, value in self.network.state_dict().items()}
        origin = VectorOrigin.model_validate_json(self.vector_origin)
        settings = {"tsm": self.network_size, "vectors": origin.model_dump(exclude_defaults=True)}
        save_checkpoint(Path(path), "tsm", weights, settings)

    def _as_batch(self, sentences: list[list[str]]) -> Words:
        """Look up the tokens' vectors, and pad them on the network's device and in its dtype."""
        look_up = word_vectors(self.vector_origin, Path.cwd())
        vectors = look_up(sorted({token for tokens in sentences for token in tokens}))
        weight = self.network.output.weight
        padded = pad([vectors[tokens] for tokens in sentences], weight.device, np.float32)
        lengths = torch.tensor([len(tokens) for tokens in sentences])
        return Words(padded.to(weight.dtype), padding_mask(sentences, weight.device), lengths)


class GuidedAttention(nn.Module):
    """Luong attention whose scores are multiplied by the saliency of their keys.

    Args:
        width: The width of the queries and keys.
        score: "general" is the paper's equation 2, and "concat" its equation 3.
        hidden: The width inside the concat score; `width` unless given.
    """

    def __init__(
        self, width: int, score: Literal["general", "concat"] = "general", hidden: int | None = None
    ) -> None:
        super().__init__()
        self.attention: nn.Module
        if score == "general":
            self.attention = GeneralAttention(width)
        elif score == "concat":
            self.attention = ConcatAttention(width, hidden or width)
        else:
            raise InputError(f"score must be general or concat, not {score!r}")

    def forward(self, queries: Tensor, keys: Tensor, saliency: Tensor, mask: Tensor) -> Tensor:
        """Return attention weights (batch, query, key) that sum to 1 over the keys.

        Queries are (batch, query, width) and keys (batch, key, width). `saliency` and `mask` are
        (batch, key); the mask is 0 or False on padding. A saliency of ones gives plain attention.
        """
        expected = tuple(keys.shape[:2])
        if saliency.shape != expected or mask.shape != expected:
            shapes = f"{tuple(saliency.shape)} and {tuple(mask.shape)}"
            raise InputError(f"saliency and mask are {shapes}, not {expected} as the keys")
        return self.attention(queries, keys, saliency, mask.bool())


@cache
def word_vectors(origin: str, folder: Path) -> WordVectors:
    """Load word vectors once, given their `VectorOrigin` as JSON and the folder for its paths.

    They are kept outside the TSM, so that copying or saving a model does not copy them too.
    """
    return WordVectors(VectorOrigin.model_validate_json(origin), Library(folder))
