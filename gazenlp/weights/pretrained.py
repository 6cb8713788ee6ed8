"""Task models on a pretrained Transformer, each with a way in for saliency."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gazenlp.models.compressor import Compressor
from gazenlp.models.layers import Words
from gazenlp.models.tsm import Guide

AS_A_BATCH = {"padding": True, "truncation": True, "max_length": 512, "return_tensors": "pt"}
OVERLAP = 128  # pieces that two windows share


def token_states(encoder: Any, tokenizer: Any, words: Words) -> Tensor:
    """The encoder's state for each token's first piece. One that has none gets the sentence's.

    A long sentence is read in windows, and each gives the nearer half of what two of them share.
    """
    unknown = {"<unk>": tokenizer.unk_token}  # as the lossy copy of google_200k writes it
    tokens = [[unknown.get(token, token) for token in row] for row in words.tokens]
    windows = {"return_overflowing_tokens": True, "stride": OVERLAP}
    pieces = tokenizer(tokens, is_split_into_words=True, **AS_A_BATCH, **windows)
    rows, width = pieces.pop("overflow_to_sample_mapping").tolist(), pieces.input_ids.size(1)
    firsts = np.zeros(words.mask.shape, np.int64)  # among the pieces of all windows
    for window, row in enumerate(rows):
        is_first = window == 0 or rows[window - 1] != row
        if is_first:
            firsts[row] = window * width
        for place, (last, token) in enumerate(pairwise([None, *pieces.word_ids(window)])):
            if token not in (None, last) and (is_first or place > OVERLAP // 2):
                firsts[row, token] = window * width + place
    device = words.mask.device
    states = encoder(**pieces.to(device)).last_hidden_state  # (windows, pieces, width)
    return states.flatten(0, 1)[torch.from_numpy(firsts).to(device)]


class PretrainedCompressor(Compressor):
    """The compressor, reading an encoder's states where it would read word vectors."""

    def __init__(self, backbone: Any, tokenizer: Any, guide: Guide | None, **size: Any) -> None:
        super().__init__(inputs=backbone.config.hidden_size, guide=guide, **size)
        self.backbone, self.tokenizer = backbone, tokenizer

    def embed(self, words: Words) -> Tensor:
        return token_states(self.backbone, self.tokenizer, words)


class EncoderTagger(nn.Module):
    """An encoder and two dense layers, which get each token's own u beside its state."""

    def __init__(self, encoder: Any, tokenizer: Any, guide: Any, hidden: int = 64) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.guide = encoder, tokenizer, guide
        width = encoder.config.hidden_size + 1
        self.head = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 2))

    def forward(self, words: Words) -> Tensor:
        """Logits of delete and keep (batch, length, 2)."""
        states = token_states(self.encoder, self.tokenizer, words)
        u = self.guide(words)[..., None] - 1  # 0 without gaze
        # As loud as the whole state, so that a few steps are enough to hear it.
        return self.head(torch.cat([states, u * states.size(-1) ** 0.5], dim=-1))


class PretrainedParaphraser(nn.Module):
    """A T5 whose decoder attends to the source by equation 2: each key is multiplied by its u."""

    def __init__(self, backbone: Any, tokenizer: Any, guide: Guide) -> None:
        super().__init__()
        self.backbone, self.tokenizer, self.guide = backbone, tokenizer, guide

    def forward(self, words: Words, sources: Sequence[str], targets: Sequence[str]) -> Tensor:
        """The cross-entropy of each target's pieces (batch, pieces), with 0 on padding."""
        wanted = self.tokenizer(list(targets), **AS_A_BATCH).to(words.mask.device)
        labels = wanted.input_ids.masked_fill(wanted.attention_mask == 0, -100)
        previous = self.backbone.prepare_decoder_input_ids_from_labels(labels)
        with self._reading(words, sources) as source:
            logits = self.backbone(**source, decoder_input_ids=previous, use_cache=False).logits
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), labels.ravel(), reduction="none")
        return losses.view_as(labels)

    def write(self, words: Words, sources: Sequence[str], beam: int) -> list[list[str]]:
        """For each source the whole beam, best first."""
        search = {"num_beams": beam, "num_return_sequences": beam, "do_sample": False}
        with self._reading(words, sources) as source:
            longest = 2 * source["input_ids"].size(1) + 5
            pieces = self.backbone.generate(**source, **search, max_new_tokens=longest)
        texts = [text.strip() for text in self.tokenizer.batch_decode(pieces, True)]
        return [texts[start : start + beam] for start in range(0, len(texts), beam)]

    @contextmanager
    def _reading(self, words: Words, sources: Sequence[str]) -> Iterator[dict[str, Tensor]]:
        """The backbone's inputs. Meanwhile, each piece has the u of the token that it ends in."""
        pieces, device = self.tokenizer(list(sources), **AS_A_BATCH), words.mask.device
        owners = np.zeros(pieces.input_ids.shape, np.int64)  # 0 is none, and has a u of 1
        for row, text, tokens, encoding in zip(
            owners, sources, words.tokens, pieces.encodings, strict=True
        ):
            written = np.cumsum([0, *(not character.isspace() for character in text)])
            starts = np.cumsum([0, *map(len, tokens[:-1])])
            row[:] = np.searchsorted(starts, written[[end for _, end in encoding.offsets]])
        saliency = nn.functional.pad(self.guide(words), (1, 0), value=1.0)
        u = saliency.gather(1, torch.from_numpy(owners).to(device))[..., None]

        def scale(module: nn.Module, inputs: Any, keys: Tensor) -> Tensor:
            return keys * u.repeat_interleave(len(keys) // len(u), dim=0)  # a row for each beam

        with ExitStack() as hooks:
            for block in self.backbone.decoder.block:
                hooks.enter_context(block.layer[1].EncDecAttention.k.register_forward_hook(scale))
            yield {name: pieces[name].to(device) for name in ("input_ids", "attention_mask")}
