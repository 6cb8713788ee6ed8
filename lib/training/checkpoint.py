"""Checkpoints: safetensors files that carry their own settings. Nothing is ever unpickled."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ..data.files import DamagedFileError, atomic, parse_versioned
from ..errors import InputError

FORMAT = 2  # a task model of format 1 names its condition, and one of format 2 describes it


def save_checkpoint(
    path: Path, kind: str, weights: Mapping[str, Tensor], settings: Mapping[str, Any]
) -> None:
    header = json.dumps({"format": FORMAT, "kind": kind, "settings": settings})
    tensors = {name: value.detach().cpu().clone() for name, value in weights.items()}
    with atomic(path) as partial:
        partial.write_bytes(save(tensors, {"gazenlp": header}))  # save_file would make it private


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    if not path.is_file():
        raise InputError.at(path, None, "there is no such file")
    try:
        with safe_open(path, "pt") as file:
            yield file, parse_versioned((file.metadata() or {}).get("gazenlp", ""), path, FORMAT)
    except SafetensorError as error:
        cause = f"it is not a whole safetensors file ({error})"
        raise DamagedFileError.at(path, None, cause) from None


def kind_of(path: Path) -> str:
    with _opened(path) as (_, header):
        return str(header["kind"])


def load_checkpoint(path: Path, *kinds: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The weights and settings of a checkpoint of one of the given kinds."""
    with _opened(path) as (file, header):
        if header["kind"] not in kinds:
            cause = f"it holds a {header['kind']}, not a {' or '.join(kinds)}"
            raise InputError.at(path, None, cause)
        names = file.keys()
        # Copies, since a file that is still mapped cannot be replaced on Windows.
        return {name: file.get_tensor(name).clone() for name in names}, header["settings"]


def under(prefix: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The weights whose names start with `prefix`, without it."""
    return {
        name.removeprefix(prefix): value
        for name, value in weights.items()
        if name.startswith(prefix)
    }
