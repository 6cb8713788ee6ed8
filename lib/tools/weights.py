"""Finding the shipped checkpoints, and making new ones."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..errors import InputError
from ..training.checkpoint import load_checkpoint, save_checkpoint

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


def halve(checkpoint: Path, kind: str, target: Path) -> None:
    """Copy a checkpoint in 16-bit floats."""
    weights, settings = load_checkpoint(checkpoint, kind)
    save_checkpoint(target, kind, {name: value.half() for name, value in weights.items()}, settings)
