"""Gaze-guided NLP. The names in `__all__` are the public interface; all else may change."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lib.errors import InputError
    from lib.ezreader.api import scan_paths, simulate
    from lib.ezreader.parameters import Parameters
    from lib.pretrained.rewriting import compress, paraphrase
    from lib.pretrained.saliency import saliency

__all__ = [
    "InputError",
    "Parameters",
    "compress",
    "paraphrase",
    "saliency",
    "scan_paths",
    "simulate",
]

_MODULES = {  # imported on first use, so that `simulate` and `--help` never wait for torch
    "InputError": "errors",
    "Parameters": "ezreader.parameters",
    "compress": "pretrained.rewriting",
    "paraphrase": "pretrained.rewriting",
    "saliency": "pretrained.saliency",
    "scan_paths": "ezreader.api",
    "simulate": "ezreader.api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lib' has no attribute {name!r}")
    return getattr(import_module(f"lib.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
