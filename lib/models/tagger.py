"""The multi-task BiLSTM (Klerke et al. 2016, section 3)."""

from torch import Tensor, nn

from .layers import BiLSTM, Dropout, Words


class MultitaskTagger(nn.Module):
    """Stacked BiLSTMs with one linear head a task, each reading the layer that it is given."""

    def __init__(
        self,
        inputs: int,
        hidden: int,
        layers: int,
        dropout: float,
        heads: dict[str, tuple[int, int]],  # task: (layer, counted from 1; number of labels)
    ) -> None:
        super().__init__()
        self.recurrent = nn.ModuleList(
            BiLSTM(2 * hidden if layer else inputs, hidden) for layer in range(layers)
        )
        self.dropout = Dropout(dropout)
        self.depth = {task: layer for task, (layer, _) in heads.items()}
        self.heads = nn.ModuleDict(
            {task: nn.Linear(2 * hidden, labels) for task, (_, labels) in heads.items()}
        )

    def forward(self, words: Words, task: str) -> Tensor:
        states = words.vectors
        for layer in list(self.recurrent)[: self.depth[task]]:
            states = self.dropout(layer(states, words.lengths))
        return self.heads[task](states)  # (batch, length, labels)
