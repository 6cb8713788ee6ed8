"""Luong attention with its scores scaled by saliency (Sood et al. 2020, section 3.2).

Both forms take queries (batch, query, width) and keys (batch, key, width), with the saliency u
and the mask of the keys (batch, key), and return weights (batch, query, key). With a saliency of
ones they are plain Luong attention.
"""

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint


def guided_softmax(scores: Tensor, saliency: Tensor, mask: Tensor) -> Tensor:
    """Multiply the scores by u (equations 2 and 3), and take their softmax (equation 1).

    A score links two words, and the paper does not say which of them u belongs to. A u of shape
    (batch, key) belongs to the word that is attended to, which is the default. A u of shape
    (batch, query, 1) belongs to the word that attends.
    """
    if saliency.dim() == 2:
        saliency = saliency[:, None]  # (batch, 1, key), the same for every query
    scores = scores * saliency
    return scores.masked_fill(~mask[:, None], -torch.inf).softmax(dim=-1)


class GeneralAttention(nn.Module):
    """Equation 2: score(h, s) = u * h' W s."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w = nn.Linear(width, width, bias=False)

    def forward(self, queries: Tensor, keys: Tensor, saliency: Tensor, mask: Tensor) -> Tensor:
        return guided_softmax(self.w(queries) @ keys.mT, saliency, mask)


class ConcatAttention(nn.Module):
    """Equation 3: score(h, s) = u * v' tanh(W [h; s])."""

    def __init__(self, width: int, hidden: int, chunk_elements: int = 2**23) -> None:
        super().__init__()
        self.w_query = nn.Linear(width, hidden, bias=False)  # W [h; s] = W_query h + W_key s
        self.w_key = nn.Linear(width, hidden, bias=False)
        self.v = nn.Linear(hidden, 1, bias=False)
        self.chunk_elements = chunk_elements  # the most numbers that `score` holds at once

    def forward(self, queries: Tensor, keys: Tensor, saliency: Tensor, mask: Tensor) -> Tensor:
        queries, keys = self.w_query(queries), self.w_key(keys)
        chunks = queries.split(max(1, self.chunk_elements // keys.numel()), dim=1)
        if len(chunks) == 1:
            return guided_softmax(self.score(queries, keys), saliency, mask)
        # The tanh needs memory in the square of the length. To save it, the backward pass
        # computes each chunk again.
        scores = [checkpoint(self.score, chunk, keys, use_reentrant=False) for chunk in chunks]
        return guided_softmax(torch.cat(scores, dim=1), saliency, mask)

    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        pairs = queries[:, :, None] + keys[:, None]  # (batch, query, key, hidden)
        return self.v(pairs.tanh_()).squeeze(-1)
