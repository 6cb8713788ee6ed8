"""Pretrained models from the Hugging Face hub, or from a folder."""

from typing import Any

from gazenlp.errors import InputError, extra


def load_pretrained(name: str, kind: str, **options: Any) -> tuple[Any, Any]:
    """A tokenizer and a model. `kind` names a class of `transformers`, such as `AutoModel`."""
    with extra("lm"):
        import huggingface_hub
        import torch  # noqa: F401 (transformers would load without it, and fail later)
        import transformers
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
