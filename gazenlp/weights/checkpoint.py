"""Checkpoints: safetensors files that carry their own settings. Nothing is ever unpickled."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open

from gazenlp.errors import InputError
from gazenlp.files import DamagedFileError, atomic, parse_versioned

if TYPE_CHECKING:  # the reading-time model runs without torch
    from torch import Tensor

T = TypeVar("T")

FORMAT = 2  # the version of a checkpoint's settings; migrations.py brings older ones up to date


def save_checkpoint(
    path: Path, kind: str, weights: Mapping[str, Tensor], settings: Mapping[str, Any]
) -> None:
    """Write a model's weights, its `kind` (such as "tsm") and its JSON settings to one file."""
    from safetensors.torch import save

    header = json.dumps({"format": FORMAT, "kind": kind, "settings": settings})
    tensors = {name: value.detach().cpu().clone() for name, value in weights.items()}
    with atomic(path) as partial:
        # safetensors' own save_file would make a file that only its owner can read.
        partial.write_bytes(save(tensors, {"gazenlp": header}))


@contextmanager
def _opened(path: Path, framework: str, kinds: tuple[str, ...]) -> Iterator[tuple[Any, Any]]:
    """Yield an open checkpoint and its header. If any `kinds` are given, refuse another kind."""
    if not path.is_file():
        raise InputError.at(path, None, "there is no such file")
    try:
        with safe_open(path, framework) as file:
            metadata = file.metadata() or {}
            header = parse_versioned(metadata.get("gazenlp", ""), path, FORMAT)
            if kinds and header["kind"] not in kinds:
                cause = f"it holds a {header['kind']}, not a {' or '.join(kinds)}"
                raise InputError.at(path, None, cause)
            yield file, header
    except SafetensorError as error:
        cause = f"it is not a whole safetensors file ({error})"
        raise DamagedFileError.at(path, None, cause) from None


def kind_of(path: Path) -> str:
    """Return the kind of model that a checkpoint holds, without reading its weights."""
    with _opened(path, "numpy", ()) as (_, header):
        return str(header["kind"])


def load_checkpoint(path: Path, *kinds: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return the weights, as tensors, and the settings of a checkpoint of one of these kinds."""
    with _opened(path, "pt", kinds) as (file, header):
        names = file.keys()
        # The tensors are copied, since a file that is still mapped cannot be replaced on Windows.
        weights = {name: file.get_tensor(name).clone() for name in names}
        return weights, header["settings"]


def load_arrays(path: Path, *kinds: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return a checkpoint's weights as NumPy arrays, and its settings. This needs no torch."""
    with _opened(path, "numpy", kinds) as (file, header):
        names = file.keys()
        weights = {name: file.get_tensor(name) for name in names}
        return weights, header["settings"]


def weights_under(prefix: str, weights: Mapping[str, T]) -> dict[str, T]:
    """Return the weights whose names start with `prefix`, with the prefix taken off."""
    return {
        name.removeprefix(prefix): value
        for name, value in weights.items()
        if name.startswith(prefix)
    }


def shipped(name: str) -> Path:
    """Return the path of the checkpoint of this name that comes with the package."""
    return Path(__file__).with_name(f"{name}.safetensors")


def load(loader: Callable[[Path], T], checkpoint: str | Path | None, name: str) -> T:
    """Call `loader` on the user's `checkpoint` or, without one, on the shipped one of this name."""
    path = Path(checkpoint) if checkpoint else shipped(name)
    try:
        return loader(path)
    except (KeyError, TypeError, RuntimeError):
        raise InputError.at(path, None, "its weights do not fit its settings") from None
