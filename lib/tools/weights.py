"""Finding the shipped checkpoints, and making new ones."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors import safe_open

from ..errors import InputError

T = TypeVar("T")


def shipped(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


def load(loader: Callable[[Path], T], checkpoint: str | Path | None, name: str) -> T:
    """A user's checkpoint, or else the shipped one of this name."""
    path = Path(checkpoint) if checkpoint else shipped(name)
    try:
        return loader(path)
    except (KeyError, TypeError, RuntimeError):
        raise InputError.at(path, None, "its weights do not fit its settings") from None


def read_arrays(path: Path, *kinds: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """A checkpoint's weights and settings. A shipped one needs no checks, and so no torch."""
    if path == shipped("reading_time"):
        with safe_open(path, "numpy") as file:
            names, header = file.keys(), json.loads(file.metadata()["gazenlp"])
            return {name: file.get_tensor(name) for name in names}, header["settings"]
    from ..training.checkpoint import load_checkpoint

    weights, settings = load_checkpoint(path, *kinds)
    return {name: value.numpy() for name, value in weights.items()}, settings


def halve(checkpoint: Path, target: Path) -> None:
    """Copy a checkpoint in 16-bit floats."""
    from ..training.checkpoint import kind_of, load_checkpoint, save_checkpoint

    kind = kind_of(checkpoint)
    weights, settings = load_checkpoint(checkpoint, kind)
    save_checkpoint(target, kind, {name: value.half() for name, value in weights.items()}, settings)
