"""Loading pretrained models from the Hugging Face hub, or from a folder."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from gazenlp.errors import InputError, extra

# The shipped weights and the study used these commits of their models, so we always load those.
REVISIONS = {
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"  # an environment variable of transformers
_LACKS_SAFETENSORS = re.compile(r"file named model\.safetensors")  # in an error of transformers


def check_device(device: str) -> None:
    """Refuse a device, such as "cuda", on which torch cannot make a tensor."""
    if device == "cpu":
        return
    with extra("torch"):
        import torch
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError, ImportError) as error:
        raise InputError(f"device {device} cannot be used: {_first_line(error)}") from None


def load_pretrained(name: str, kind: str, **options: Any) -> tuple[Any, Any]:
    """Load a tokenizer and its model. Nothing is unpickled, and nothing is written to the hub.

    Args:
        name: The model's name on the hub, or a folder that holds its files.
        kind: The name of a class of `transformers`. "AutoModel" asks for an encoder, which turns
            each piece of a text into a state; of a model such as T5, that is its first half.
        options: Changes to the model's configuration.

    Returns:
        The tokenizer, and the model in evaluation mode.
    """
    with extra("lm"):
        import torch  # noqa: F401 (transformers would load without it, and fail later)
        import transformers

    revision = REVISIONS.get(name, "main")
    model_class = getattr(transformers, kind)
    try:
        with _quietly(), _no_conversion():
            # Without a network, loading the configuration fails sooner than loading the model does.
            transformers.AutoConfig.from_pretrained(name, revision=revision)
            model = model_class.from_pretrained(
                name, revision=revision, use_safetensors=True, **options
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise _cannot_load(name, error) from None

    has_vocabulary = len(tokenizer) > len(tokenizer.all_special_tokens)
    if not (tokenizer.is_fast and has_vocabulary):
        cause = "it has no fast tokenizer, which would say where each piece stands in the text"
        raise InputError(f"{name} cannot be used: {cause}")
    if kind == "AutoModel":
        model = _as_encoder(name, tokenizer, model)
    return tokenizer, model


def longest_input(model: Any, at_most: int) -> int:
    """Return the number of pieces that a model can read at once, or `at_most` if that is less."""
    positions: int = getattr(model.config, "max_position_embeddings", None) or 0
    if positions <= 0:  # its positions are relative, as in T5
        return at_most
    embeddings = getattr(model.base_model, "embeddings", None)
    position_embeddings = getattr(embeddings, "position_embeddings", None)
    padding_row = getattr(position_embeddings, "padding_idx", None)
    if padding_row is not None:  # RoBERTa's positions start after the row for padding
        positions -= padding_row + 1
    return min(positions, at_most)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the warnings and progress bars of loading, and then put the user's settings back.

    The warnings would list the weights that go unused, and each attempt to connect.
    """
    import huggingface_hub
    import transformers

    with ExitStack() as afterwards:
        for library_log in (transformers.logging, huggingface_hub.logging):
            afterwards.callback(library_log.set_verbosity, library_log.get_verbosity())
            library_log.set_verbosity_error()

        # `transformers` switches the hub's progress bars along with its own. Callbacks run in
        # reverse, so the one that restores the hub's bars is registered first.
        if huggingface_hub.utils.are_progress_bars_disabled():
            afterwards.callback(huggingface_hub.utils.disable_progress_bars)
        else:
            afterwards.callback(huggingface_hub.utils.enable_progress_bars)
        if transformers.logging.is_progress_bar_enabled():
            afterwards.callback(transformers.logging.enable_progress_bar)
        transformers.logging.disable_progress_bar()
        yield


@contextmanager
def _no_conversion() -> Iterator[None]:
    """Stop transformers from asking the hub to convert `.bin` weights to safetensors.

    The hub would do that by opening a pull request on the model's repository.
    """
    users_setting = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        if users_setting is None:
            del os.environ[_NO_CONVERSION]
        else:
            os.environ[_NO_CONVERSION] = users_setting


def _cannot_load(name: str, error: Exception) -> InputError:
    cause = _first_line(error)
    if _LACKS_SAFETENSORS.search(cause):
        return InputError(
            f"{name} has no weights in the safetensors format, and .bin weights are never "
            "unpickled; name another model, or a folder to which you have saved this one"
        )
    remedy = "check the name and the network, or name a folder that holds its files"
    return InputError(f"{name} cannot be loaded; {remedy} ({cause})")


def _as_encoder(name: str, tokenizer: Any, model: Any) -> Any:
    """Return the part of a model that encodes text, and set up its tokenizer for batches."""
    import torch

    if hasattr(model, "encoder") and hasattr(model, "decoder"):
        model = model.encoder
    if tokenizer.pad_token is None:  # as in GPT-2; padding is masked, so any piece will do
        tokenizer.pad_token = tokenizer.eos_token or tokenizer.convert_ids_to_tokens(0)
    tokenizer.padding_side = "right"  # so that a piece has the same position in any batch
    tokenizer.truncation_side = "right"

    pieces = tokenizer("a word", return_tensors="pt")
    try:
        with torch.no_grad():
            output = model(input_ids=pieces.input_ids, attention_mask=pieces.attention_mask)
        has_state_for_each_piece = output.last_hidden_state.shape[:2] == pieces.input_ids.shape
    except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
        has_state_for_each_piece = False
    if not has_state_for_each_piece:
        cause = "it gives no state for each piece of a text; name a model such as BERT"
        raise InputError(f"{name} cannot be used as an encoder: {cause}")
    return model


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")
