"""The multi-task BiLSTM (Klerke et al. 2016, section 3)."""

from torch import Tensor, nn

from .layers import BiLSTM, Dropout, Words


class MultitaskTagger(nn.Module):
    """Stacked BiLSTMs with a linear head for each task. A head may read any of the layers."""

    def __init__(
        self,
        inputs: int,
        hidden: int,
        layers: int,
        dropout: float,
        heads: dict[str, tuple[int, int]],  # task: (layer, counted from 1; number of labels)
    ) -> None:
        super().__init__()
        layer_inputs = [inputs] + [2 * hidden] * (layers - 1)
        self.recurrent = nn.ModuleList(BiLSTM(size, hidden) for size in layer_inputs)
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
