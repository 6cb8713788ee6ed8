"""The text saliency model (Sood et al. 2020, section 3.1)."""

import torch
from torch import Tensor, nn

from .layers import BiLSTM, Dropout, Words


class TextSaliencyModel(nn.Module):
    """Predicts u, each token's share of the time spent on its sentence."""

    def __init__(self, inputs: int, hidden: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.recurrent = BiLSTM(inputs, hidden // 2)
        self.transformer = nn.ModuleList(  # no positional encoding: the BiLSTM carries word order
            nn.TransformerEncoderLayer(hidden, heads, hidden, dropout=0.0, batch_first=True)
            for _ in range(layers)
        )
        self.output = nn.Linear(hidden, 1)

    def forward(self, words: Words) -> Tensor:
        states = self.recurrent(self.dropout(words.vectors), words.lengths)
        states = self.dropout(states)  # (batch, length, hidden)
        for layer in self.transformer:
            states = layer(states, src_key_padding_mask=~words.mask)
        scores = self.output(states).squeeze(-1).float()  # (batch, length)
        # sigmoid / sum of sigmoids, in logarithms so that the sum cannot underflow
        log_sigmoid = nn.functional.logsigmoid(scores)
        return log_sigmoid.masked_fill(~words.mask, -torch.inf).softmax(dim=-1)


class Guide(nn.Module):
    """Gives a task model the saliency u that guides its attention.

    If the batch carries a fixed saliency, that is used. Otherwise the TSM predicts it. Without a
    TSM either, u is 1 for every word, which leaves attention unguided.

    Args:
        tsm: The text saliency model, if the task model has one.
        mean_one: Whether to scale a sentence's u to a mean of 1, instead of a sum of 1.
        on_queries: Whether u belongs to the word that attends, instead of the word attended to.
    """

    def __init__(
        self, tsm: TextSaliencyModel | None, mean_one: bool, on_queries: bool = False
    ) -> None:
        super().__init__()
        self.tsm = tsm
        self.mean_one, self.on_queries = mean_one, on_queries

    def forward(self, words: Words) -> Tensor:
        if words.saliency is not None:
            saliency = words.saliency
        elif self.tsm is not None:
            saliency = self.tsm(words)
        else:
            return words.mask.float()
        if self.mean_one:
            saliency = saliency * words.mask.sum(-1, keepdim=True)
        return saliency[..., None] if self.on_queries else saliency
