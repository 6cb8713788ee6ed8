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

FORMAT = 2  # a task model of format 1 names its condition, and one of format 2 describes it


def save_checkpoint(
    path: Path, kind: str, weights: Mapping[str, Tensor], settings: Mapping[str, Any]
) -> None:
    from safetensors.torch import save

    header = json.dumps({"format": FORMAT, "kind": kind, "settings": settings})
    tensors = {name: value.detach().cpu().clone() for name, value in weights.items()}
    with atomic(path) as partial:
        partial.write_bytes(save(tensors, {"gazenlp": header}))  # save_file would make it private


@contextmanager
def _opened(path: Path, framework: str, kinds: tuple[str, ...]) -> Iterator[tuple[Any, Any]]:
    if not path.is_file():
        raise InputError.at(path, None, "there is no such file")
    try:
        with safe_open(path, framework) as file:
            header = parse_versioned((file.metadata() or {}).get("gazenlp", ""), path, FORMAT)
            if kinds and header["kind"] not in kinds:
                cause = f"it holds a {header['kind']}, not a {' or '.join(kinds)}"
                raise InputError.at(path, None, cause)
            yield file, header
    except SafetensorError as error:
        cause = f"it is not a whole safetensors file ({error})"
        raise DamagedFileError.at(path, None, cause) from None


def kind_of(path: Path) -> str:
    with _opened(path, "numpy", ()) as (_, header):
        return str(header["kind"])


def load_checkpoint(path: Path, *kinds: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The weights and settings of a checkpoint of one of the given kinds."""
    with _opened(path, "pt", kinds) as (file, header):
        names = file.keys()
        # Copies, since a file that is still mapped cannot be replaced on Windows.
        return {name: file.get_tensor(name).clone() for name in names}, header["settings"]


def load_arrays(path: Path, *kinds: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The same without torch."""
    with _opened(path, "numpy", kinds) as (file, header):
        names = file.keys()
        return {name: file.get_tensor(name) for name in names}, header["settings"]


def under(prefix: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The weights whose names start with `prefix`, without it."""
    return {
        name.removeprefix(prefix): value
        for name, value in weights.items()
        if name.startswith(prefix)
    }


def shipped(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


def load(loader: Callable[[Path], T], checkpoint: str | Path | None, name: str) -> T:
    """A user's checkpoint, or else the shipped one of this name."""
    path = Path(checkpoint) if checkpoint else shipped(name)
    try:
        return loader(path)
    except (KeyError, TypeError, RuntimeError):
        raise InputError.at(path, None, "its weights do not fit its settings") from None
