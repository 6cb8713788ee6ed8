"""An untrained encoder, with which the audit runs quickly and without a download."""

from collections.abc import Iterable
from pathlib import Path

import torch


def save_stand_in_encoder(folder: str | Path, words: Iterable[str], width: int) -> Path:
    """Save a BERT with no layers in `folder`, and return that folder.

    It gives each of `words` a random vector, so it tells words apart and knows nothing else.
    """
    import tokenizers
    import transformers

    pieces = ["[PAD]", "[UNK]", *sorted(set(words))]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    word_level = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=word_level, pad_token="[PAD]", unk_token="[UNK]"
    )
    config = transformers.BertConfig(vocab_size=len(pieces), hidden_size=width, num_hidden_layers=0)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        model = transformers.BertModel(config)
    transformers.logging.disable_progress_bar()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return Path(folder)
