"""How surprising a causal language model finds each word, for many sentences at a time."""

from collections.abc import Sequence

import numpy as np

from gazenlp.text.predictability import load_language_model
from gazenlp.text.sentences import in_chunks

PIECES_AT_A_TIME = 400


def surprisals(sentences: Sequence[Sequence[str]], name: str) -> np.ndarray:
    """In nats, after the words before it in its sentence. A word's punctuation counts with it."""
    tokenizer, model = load_language_model(name)
    import torch

    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    window = getattr(model.config, "max_position_embeddings", 1024) - 1
    texts = [" ".join(words) for words in sentences]
    encoded = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True)
    # Past the model's window, the context starts anew.
    parts = [
        ids[n : n + window] for ids in encoded["input_ids"] for n in range(0, len(ids), window)
    ]
    scores: dict[int, np.ndarray] = {}
    for batch in in_chunks(sorted(parts, key=len), PIECES_AT_A_TIME):
        padded = [[start, *ids, *[start] * (len(batch[-1]) - len(ids))] for ids in batch]
        pieces = torch.tensor(padded, device=model.device)
        with torch.no_grad():
            logits = model(pieces[:, :-1], use_cache=False).logits.float()
        nats = logits.logsumexp(-1) - logits.gather(2, pieces[:, 1:, None])[..., 0]
        scores |= {
            id(ids): row[: len(ids)] for ids, row in zip(batch, nats.cpu().numpy(), strict=True)
        }
    owners, first = [], 0
    for words, offsets in zip(sentences, encoded["offset_mapping"], strict=True):
        ends = np.cumsum([len(word) + 1 for word in words])
        owners.append(first + ends.searchsorted([end for _, end in offsets], side="right"))
        first += len(words)
    return np.bincount(
        np.concatenate(owners), np.concatenate([scores[id(p)] for p in parts]), first
    )
