"""How surprising a causal language model finds each word."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from gazenlp.errors import InputError
from gazenlp.progress import progress_bar
from gazenlp.text.hub import check_device, load_pretrained
from gazenlp.text.sentences import in_chunks, straighten

PIECES_AT_A_TIME = 400
WIDEST_WINDOW = 1024  # pieces; each has a score for the whole vocabulary, which must fit in memory


@cache
def load_language_model(name: str, device: str = "cpu") -> tuple[Any, Any]:
    check_device(device)
    tokenizer, model = load_pretrained(name, "AutoModelForCausalLM")
    import torch

    with torch.no_grad():  # what a causal model says after a piece cannot depend on the next
        first, second = model.eval()(torch.tensor([[5, 6], [5, 7]])).logits[:, 0]
    if not torch.allclose(first, second, atol=1e-3):
        cause = "it also sees the words that follow; name one such as distilbert/distilgpt2"
        raise InputError(f"{name} is not a causal language model: {cause}")
    return tokenizer, model.to(device)


def surprisals(
    texts: Sequence[Sequence[str]],
    name: str,
    device: str = "cpu",
    *,
    punctuation: bool = True,
    as_typed: bool = False,
) -> np.ndarray:
    """Each word's, in nats, after the words before it in its text.

    With `punctuation`, that after a word counts with it. Unless `as_typed`, the model is given
    straight quotation marks, since it finds a curly one far more surprising than a reader does.
    """
    tokenizer, model = load_language_model(name, device)
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    joined = [" ".join(words) if as_typed else straighten(" ".join(words)) for words in texts]
    encoded = tokenizer(joined, add_special_tokens=False, return_offsets_mapping=True)
    scores = _piece_surprisals([[start, *ids] for ids in encoded["input_ids"]], model)
    results = []
    for words, offsets, nats in zip(texts, encoded["offset_mapping"], scores, strict=True):
        piece_starts, piece_ends = np.array(offsets, int).reshape(-1, 2).T
        word_starts = np.cumsum([0, *(len(word) + 1 for word in words)])[:-1]
        owner = word_starts.searchsorted(piece_ends, side="right") - 1
        if not punctuation:
            word_ends = word_starts + [len(re.sub(r"(?<=\w)\W+$", "", word)) for word in words]
            nats = nats * (piece_starts < word_ends[owner])
        results.append(np.bincount(owner, nats, len(words)))
    return np.concatenate(results)


def word_probabilities(sentences: Sequence[Sequence[str]], name: str) -> np.ndarray:
    """A stand-in for cloze predictability, which leaves out the punctuation after a word."""
    return np.exp(-surprisals(sentences, name, punctuation=False))


def _piece_surprisals(texts: list[list[int]], model: Any) -> list[np.ndarray]:
    """Of each piece but the first. Over a long text the window slides, by half of its width."""
    import torch

    width = min(getattr(model.config, "max_position_embeddings", WIDEST_WINDOW), WIDEST_WINDOW)
    step = width // 2
    starts = [[0, *range(step, len(ids) - width + step, step)] for ids in texts]
    windows = [[ids[n : n + width] for n in own] for ids, own in zip(texts, starts, strict=True)]
    scores = {}
    batches = list(in_chunks(sorted(chain(*windows), key=len), PIECES_AT_A_TIME))
    for batch in progress_bar(batches, desc="surprisal", delay=3, disable=None):
        longest = max(len(batch[-1]), 2)
        pieces = torch.tensor([ids + [0] * (longest - len(ids)) for ids in batch]).to(model.device)
        with torch.no_grad():
            logits = model(pieces[:, :-1], use_cache=False).logits.float()
        nats = logits.logsumexp(-1) - logits.gather(2, pieces[:, 1:, None])[..., 0]
        for ids, row in zip(batch, nats.cpu().numpy(), strict=True):
            scores[id(ids)] = row[: len(ids) - 1]
    known = width - step - 1  # of a later window's scores, the window before has given so many
    return [
        np.concatenate([scores[id(first)], *(scores[id(ids)][known:] for ids in later)])
        for first, *later in windows
    ]
