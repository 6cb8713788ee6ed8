"""A causal language model as a stand-in for cloze predictability."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from gazenlp.text.hub import load_pretrained


@cache
def load_language_model(name: str) -> tuple[Any, Any]:
    import torch

    tokenizer, model = load_pretrained(name, "AutoModelForCausalLM")
    return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def _log_probabilities(pieces: list[int], start: int, model: Any) -> np.ndarray:
    """Of each piece after those before it. Past the model's window, the context starts anew."""
    import torch

    window = getattr(model.config, "max_position_embeddings", 1024) - 1
    scores = []
    with torch.no_grad():
        for part in torch.tensor(pieces, device=model.device).split(window):
            logits = model(torch.cat([part.new_tensor([start]), part[:-1]])[None]).logits[0]
            scores.append(logits.float().log_softmax(-1).gather(1, part[:, None])[:, 0])
    return torch.cat(scores).cpu().numpy()


def word_probabilities(sentences: Sequence[Sequence[str]], name: str) -> np.ndarray:
    """Each word's probability after the words before it in its sentence.

    Punctuation after a word is left out of it, as it is in a cloze task.
    """
    tokenizer, model = load_language_model(name)
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    results = []
    for words in sentences:
        pieces = tokenizer(" ".join(words), add_special_tokens=False, return_offsets_mapping=True)
        scores = _log_probabilities(pieces["input_ids"], start, model)
        piece_starts, piece_ends = np.array(pieces["offset_mapping"]).T
        word_starts = np.cumsum([0] + [len(word) + 1 for word in words[:-1]])
        word_ends = word_starts + [len(re.sub(r"(?<=\w)\W+$", "", word)) for word in words]
        owner = np.searchsorted(word_starts, piece_ends, side="right") - 1
        counted = piece_starts < word_ends[owner]
        results.append(np.exp(np.bincount(owner, scores * counted, len(words))))
    return np.concatenate(results)
