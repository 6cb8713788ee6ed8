"""How surprising a causal language model finds each word.

A language model reads *pieces*, of which a word may have several. Surprisal is minus the logarithm
of a probability. Here it is in nats, which means that the logarithm is the natural one.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from gazenlp.errors import InputError
from gazenlp.progress import progress_bar
from gazenlp.text.hub import check_device, load_pretrained, longest_input
from gazenlp.text.sentences import in_chunks, straighten

PIECES_PER_BATCH = 400
WIDEST_WINDOW = 1024  # pieces; each has a score for the whole vocabulary, which must fit in memory


@cache
def load_language_model(name: str, device: str = "cpu") -> tuple[Any, Any]:
    """Return the tokenizer and the causal model of this name, which are loaded only once."""
    check_device(device)
    tokenizer, model = load_pretrained(name, "AutoModelForCausalLM")
    if not _is_causal(model):
        cause = "it also sees the words that follow; name one such as distilbert/distilgpt2"
        raise InputError(f"{name} is not a causal language model: {cause}")
    if _start_piece(tokenizer) is None:
        raise InputError(f"{name} cannot be used: its tokenizer has no piece that starts a text")
    return tokenizer, model.to(device)


def _is_causal(model: Any) -> bool:
    """Tell whether the model's prediction at one piece is independent of the next piece."""
    import torch

    same_first_piece = torch.tensor([[5, 6], [5, 7]])  # any ids will do
    with torch.no_grad():
        first_logits = model(same_first_piece).logits[:, 0]
    return torch.allclose(first_logits[0], first_logits[1], atol=1e-3)


def _start_piece(tokenizer: Any) -> Any:
    """Return the id of the piece that stands before a text, so that its first word has a score."""
    if tokenizer.bos_token_id is None:
        return tokenizer.eos_token_id
    return tokenizer.bos_token_id


def surprisals(
    texts: Sequence[Sequence[str]],
    name: str,
    device: str = "cpu",
    *,
    punctuation: bool = True,
    as_typed: bool = False,
) -> np.ndarray:
    """Return each word's surprisal after the words before it in its text, all in one array.

    Args:
        texts: The words of each text.
        name: The language model's name on the hub, or its folder.
        device: Where the model runs.
        punctuation: Whether the punctuation after a word counts with the word.
        as_typed: Give the model curly quotation marks as they are. By default it gets straight
            ones, since it finds a curly one far more surprising than a reader does.
    """
    tokenizer, model = load_language_model(name, device)
    running_texts = [" ".join(words) for words in texts]
    if not as_typed:
        running_texts = [straighten(text) for text in running_texts]
    # A long text is read in windows, so the tokenizer need not warn of its length.
    encoded = tokenizer(
        running_texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
    )
    start = _start_piece(tokenizer)
    piece_nats = _piece_surprisals([[start, *ids] for ids in encoded["input_ids"]], model)
    word_nats = [
        _sum_by_word(words, offsets, nats, punctuation)
        for words, offsets, nats in zip(texts, encoded["offset_mapping"], piece_nats, strict=True)
    ]
    return np.concatenate(word_nats)


def word_probabilities(sentences: Sequence[Sequence[str]], name: str) -> np.ndarray:
    """Return each word's probability by a language model, to stand in for cloze predictability.

    As in a cloze task, the punctuation after a word is left out.
    """
    return np.exp(-surprisals(sentences, name, punctuation=False))


def _sum_by_word(
    words: Sequence[str], offsets: list[tuple[int, int]], nats: np.ndarray, punctuation: bool
) -> np.ndarray:
    """Sum the pieces' surprisals for each word. `offsets` places each piece in the running text."""
    piece_starts, piece_ends = np.array(offsets, int).reshape(-1, 2).T
    word_starts = np.cumsum([0, *(len(word) + 1 for word in words)])[:-1]
    # A piece belongs to the word in which it ends, and a lone space to the word after it.
    word_of_piece = word_starts.searchsorted(piece_ends, side="right") - 1
    if not punctuation:
        word_ends = word_starts + [_length_before_punctuation(word) for word in words]
        is_inside_word = piece_starts < word_ends[word_of_piece]
        nats = nats * is_inside_word
    return np.bincount(word_of_piece, nats, len(words))


def _length_before_punctuation(word: str) -> int:
    """Return the length of a word without the punctuation after it. A lone dash is kept whole."""
    for end in range(len(word), 0, -1):
        # A letter, a number or a mark: many Hindi words end in a vowel sign, which is a mark.
        if unicodedata.category(word[end - 1])[0] in "LNM" or word[end - 1] == "_":
            return end
    return len(word)


def _piece_surprisals(texts: list[list[int]], model: Any) -> list[np.ndarray]:
    """Return for each text the surprisal of each of its pieces but the first.

    Over a long text the model's window slides by half of its width.
    """
    width = longest_input(model, at_most=WIDEST_WINDOW)
    step = width // 2
    windows = []
    text_of_window = []
    for number, ids in enumerate(texts):
        pieces_beyond_first_window = len(ids) - width
        later_starts = range(step, pieces_beyond_first_window + step, step)
        for start in [0, *later_starts]:
            windows.append(ids[start : start + width])
            text_of_window.append(number)

    # A later window starts with pieces that the window before has scored already.
    already_scored = width - step - 1
    parts: list[list[np.ndarray]] = [[] for _ in texts]
    for number, nats in zip(text_of_window, _window_surprisals(windows, model), strict=True):
        is_first_window = not parts[number]
        parts[number].append(nats if is_first_window else nats[already_scored:])
    return [np.concatenate(text_parts) for text_parts in parts]


def _window_surprisals(windows: list[list[int]], model: Any) -> list[np.ndarray]:
    """Score the pieces of each window but its first, in batches of about one length."""
    import torch

    order = np.argsort([len(ids) for ids in windows], kind="stable")
    batches = list(in_chunks((windows[number] for number in order), PIECES_PER_BATCH))
    sorted_nats = []
    # The bar appears only in a terminal, and only after three seconds.
    for batch in progress_bar(batches, desc="surprisal", delay=3, disable=None):
        longest = max(len(batch[-1]), 2)  # the model needs a piece to read, and one to score
        padded = [ids + [0] * (longest - len(ids)) for ids in batch]
        pieces = torch.tensor(padded).to(model.device)
        with torch.no_grad():
            logits = model(pieces[:, :-1], use_cache=False).logits.float()
        next_piece_logits = logits.gather(2, pieces[:, 1:, None])[..., 0]
        nats = logits.logsumexp(-1) - next_piece_logits  # minus the log softmax
        for ids, row in zip(batch, nats.cpu().numpy(), strict=True):
            sorted_nats.append(row[: len(ids) - 1])
    rank_of_window = order.argsort()
    return [sorted_nats[rank] for rank in rank_of_window]
