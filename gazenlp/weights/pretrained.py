"""Task models on a pretrained Transformer, each of which also takes the tokens' saliency u.

A task model has a value for each *token*. A Transformer reads *pieces*, of which a token may have
several.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gazenlp.models.compressor import Compressor
from gazenlp.models.layers import Words
from gazenlp.models.tsm import Guide
from gazenlp.text.hub import longest_input

WIDEST_WINDOW = 512  # pieces that a Transformer reads at once
IGNORED = -100  # the label that torch's cross-entropy skips


def token_states(encoder: Any, tokenizer: Any, words: Words) -> Tensor:
    """Return the encoder's state for each token's first piece, as (batch, length, width).

    A sentence that is too long for the encoder is read in windows that overlap.
    """
    # Some corpora write <unk> for a rare word. The tokenizer has its own spelling of that.
    spellings = {"<unk>": tokenizer.unk_token or "<unk>"}
    sentences = [[spellings.get(token, token) for token in tokens] for tokens in words.tokens]
    window = longest_input(encoder, at_most=WIDEST_WINDOW)
    overlap = window // 4
    texts = [" ".join(tokens) for tokens in sentences]
    pieces = _tokenize(tokenizer, texts, window, return_overflowing_tokens=True, stride=overlap)

    device = words.mask.device
    output = encoder(**_model_inputs(pieces, device))
    piece_states = output.last_hidden_state.flatten(0, 1)  # (windows * pieces, width)
    first_pieces = _first_pieces(pieces, sentences, words.mask.shape, overlap)
    return piece_states[torch.from_numpy(first_pieces).to(device)]


def _first_pieces(
    pieces: Any, sentences: list[list[str]], shape: tuple[int, ...], overlap: int
) -> np.ndarray:
    """Find each token's first piece, numbered across all windows, as an array of this shape.

    Of the pieces that two windows share, each window gives the half that is nearer to its middle.
    A token without any piece, such as an invisible character, gets its sentence's first piece.
    """
    first_pieces = np.zeros(shape, np.int64)
    width = pieces.input_ids.size(1)
    sentence_of_window = pieces["overflow_to_sample_mapping"].tolist()
    for window, sentence in enumerate(sentence_of_window):
        if window == 0 or sentence_of_window[window - 1] != sentence:  # the sentence's first window
            first_pieces[sentence] = window * width
            first_used = 0
        else:
            first_used = overlap // 2 + 1  # 1 is for the special piece that starts a window

        previous_token = None
        token_of_piece = _token_of_piece(sentences[sentence], pieces.encodings[window].offsets)
        for place, token in enumerate(token_of_piece):
            if token is not None and token != previous_token and place >= first_used:
                first_pieces[sentence, token] = window * width + place
            previous_token = token
    return first_pieces


def _token_of_piece(tokens: list[str], offsets: list[tuple[int, int]]) -> list[int | None]:
    """Return the token in which each piece ends, or None for a special piece or a lone space.

    `offsets` has each piece's start and end in the text of the tokens, joined by spaces.
    """
    token_of_character: list[int | None] = []
    for number, token in enumerate(tokens):
        token_of_character += [number] * len(token)
        token_of_character.append(None)  # the space after it
    return [token_of_character[end - 1] if start < end else None for start, end in offsets]


def _tokenize(
    tokenizer: Any, texts: Sequence[str], longest: int = WIDEST_WINDOW, **options: Any
) -> Any:
    """Tokenize texts as one padded batch of tensors, with at most `longest` pieces in a row."""
    return tokenizer(
        list(texts),
        padding=True,
        truncation=True,
        max_length=longest,
        return_tensors="pt",
        **options,
    )


def _model_inputs(pieces: Any, device: torch.device) -> dict[str, Tensor]:
    """Take from a tokenizer's result the two inputs that every Transformer accepts."""
    return {name: pieces[name].to(device) for name in ("input_ids", "attention_mask")}


class PretrainedCompressor(Compressor):
    """The compressor, reading an encoder's states where it would read word vectors."""

    def __init__(self, backbone: Any, tokenizer: Any, guide: Guide | None, **size: Any) -> None:
        super().__init__(inputs=backbone.config.hidden_size, guide=guide, **size)
        self.backbone = backbone
        self.tokenizer = tokenizer

    def embed(self, words: Words) -> Tensor:
        return token_states(self.backbone, self.tokenizer, words)


class EncoderTagger(nn.Module):
    """An encoder and two dense layers, which get each token's u beside its state."""

    def __init__(self, encoder: Any, tokenizer: Any, guide: Any, hidden: int = 64) -> None:
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.guide = guide
        width = encoder.config.hidden_size + 1
        self.head = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 2))

    def forward(self, words: Words) -> Tensor:
        """Return the logits of deleting and of keeping each token, as (batch, length, 2)."""
        states = token_states(self.encoder, self.tokenizer, words)  # (batch, length, width)
        u = self.guide(words)[..., None]  # without gaze, the guide gives each token a 1
        centred_u = u - 1
        # u is scaled to the norm of a whole state, so that a few steps are enough to learn from it.
        scaled_u = centred_u * states.size(-1) ** 0.5
        return self.head(torch.cat([states, scaled_u], dim=-1))


class PretrainedParaphraser(nn.Module):
    """A T5 whose decoder multiplies each key by its u, as in equation 2 of Sood et al. (2020)."""

    def __init__(self, backbone: Any, tokenizer: Any, guide: Guide) -> None:
        super().__init__()
        self.backbone = backbone
        self.tokenizer = tokenizer
        self.guide = guide

    def forward(self, words: Words, sources: Sequence[str], targets: Sequence[str]) -> Tensor:
        """Return the cross-entropy of the targets' pieces (batch, pieces), with 0 on padding."""
        target_pieces = _tokenize(self.tokenizer, targets).to(words.mask.device)
        labels = target_pieces.input_ids.masked_fill(target_pieces.attention_mask == 0, IGNORED)
        previous = self.backbone.prepare_decoder_input_ids_from_labels(labels)
        with self._guided_inputs(words, sources) as inputs:
            logits = self.backbone(**inputs, decoder_input_ids=previous, use_cache=False).logits
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), labels.ravel(), reduction="none")
        return losses.view_as(labels)

    def write(self, words: Words, sources: Sequence[str], beam: int) -> list[list[str]]:
        """Paraphrase each source by beam search, and return its `beam` texts, best first."""
        with self._guided_inputs(words, sources) as inputs:
            longest_output = 2 * inputs["input_ids"].size(1) + 5  # ample for a paraphrase
            pieces = self.backbone.generate(
                **inputs,
                num_beams=beam,
                num_return_sequences=beam,
                do_sample=False,
                max_new_tokens=longest_output,
            )
        decoded = self.tokenizer.batch_decode(pieces, skip_special_tokens=True)
        texts = [text.strip() for text in decoded]
        return [texts[start : start + beam] for start in range(0, len(texts), beam)]

    @contextmanager
    def _guided_inputs(self, words: Words, sources: Sequence[str]) -> Iterator[dict[str, Tensor]]:
        """Yield the backbone's inputs. Inside the block, its decoder multiplies each key by u."""
        pieces = _tokenize(self.tokenizer, sources)
        u = self._piece_saliency(words, sources, pieces)[..., None]  # (batch, pieces, 1)

        def scale_keys(module: nn.Module, inputs: Any, keys: Tensor) -> Tensor:
            beam = len(keys) // len(u)
            return keys * u.repeat_interleave(beam, dim=0)

        with ExitStack() as hooks:
            for block in self.backbone.decoder.block:
                key_projection = block.layer[1].EncDecAttention.k
                hooks.enter_context(key_projection.register_forward_hook(scale_keys))
            yield _model_inputs(pieces, words.mask.device)

    def _piece_saliency(self, words: Words, sources: Sequence[str], pieces: Any) -> Tensor:
        """Give each piece the u of the token in which it ends, and a special piece a u of 1."""
        # The tokens spell the source without its white space, so places are counted without it.
        token_of_piece = np.zeros(pieces.input_ids.shape, np.int64)  # from 1; 0 stands for none
        for row, (source, tokens) in enumerate(zip(sources, words.tokens, strict=True)):
            characters_before = np.cumsum([0, *(not character.isspace() for character in source)])
            piece_ends = characters_before[[end for _, end in pieces.encodings[row].offsets]]
            token_starts = np.cumsum([0, *map(len, tokens[:-1])])
            token_of_piece[row] = np.searchsorted(token_starts, piece_ends)
        saliency = nn.functional.pad(self.guide(words), (1, 0), value=1.0)
        return saliency.gather(1, torch.from_numpy(token_of_piece).to(words.mask.device))
