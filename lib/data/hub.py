"""Pretrained models from the Hugging Face hub, or from a folder."""

from __future__ import annotations

from typing import Any

from ..errors import InputError


def load_pretrained(name: str, kind: str, **options: Any) -> tuple[Any, Any]:
    """A tokenizer and a model. `kind` names a class of `transformers`, such as `AutoModel`."""
    try:
        import huggingface_hub
        import transformers
    except ImportError:
        raise InputError(f'{name} needs transformers: pip install ".[lm]"') from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity_error()  # it would report each try
    try:
        transformers.AutoConfig.from_pretrained(name)  # fails sooner than the next line would
        model = getattr(transformers, kind).from_pretrained(name, use_safetensors=True, **options)
        return transformers.AutoTokenizer.from_pretrained(name), model
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        remedy = "check the name and the network, or name a folder that holds its files"
        raise InputError(f"{name} cannot be loaded; {remedy} ({cause})") from None
