"""Pretrained models from the Hugging Face hub, or from a folder."""

from typing import Any

from gazenlp.errors import InputError, extra

REVISIONS = {  # of the models that shipped weights and the study's records rest on
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def check_device(device: str) -> None:
    if device == "cpu":
        return
    with extra("torch"):
        import torch
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError, ImportError) as error:
        raise InputError(f"device {device} cannot be used: {str(error).splitlines()[0]}") from None


def load_pretrained(name: str, kind: str, **options: Any) -> tuple[Any, Any]:
    """A tokenizer and a model. `kind` names a class of `transformers`, such as `AutoModel`."""
    with extra("lm"):
        import huggingface_hub
        import tokenizers
        import torch  # noqa: F401 (transformers would load without it, and fail later)
        import transformers
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity_error()  # it would report each try
    pin: dict[str, Any] = {"revision": REVISIONS.get(name, "main")}
    try:
        transformers.AutoConfig.from_pretrained(name, **pin)  # fails sooner than the next line
        model = getattr(transformers, kind).from_pretrained(
            name, use_safetensors=True, **pin, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **pin)
        in_bytes = isinstance(tokenizer.backend_tokenizer.decoder, tokenizers.decoders.ByteLevel)
        if in_bytes and kind == "AutoModel":  # an encoder gets words, without the space before each
            tokenizer = type(tokenizer).from_pretrained(name, add_prefix_space=True, **pin)
        return tokenizer, model
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        remedy = "check the name and the network, or name a folder that holds its files"
        raise InputError(f"{name} cannot be loaded; {remedy} ({cause})") from None
