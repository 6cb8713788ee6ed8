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
    """Gives a task model its u: the batch's own where it is fixed, else the TSM's, else ones."""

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
