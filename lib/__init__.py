"""Gaze-guided NLP. The names in `__all__` are the public interface; all else may change."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import InputError
    from .ezreader.api import scan_paths, simulate, trials
    from .ezreader.parameters import Parameters
    from .tools.compression import compress
    from .tools.laboratory import fit, measures
    from .tools.modules import TSM, GuidedAttention
    from .tools.paraphrase import paraphrase
    from .tools.pieces import piece_features
    from .tools.reading_time import saliency
    from .tools.scan_path import plot_scan_path
    from .tools.scoring import score_gaze

__all__ = [
    "TSM",
    "GuidedAttention",
    "InputError",
    "Parameters",
    "compress",
    "fit",
    "measures",
    "paraphrase",
    "piece_features",
    "plot_scan_path",
    "saliency",
    "scan_paths",
    "score_gaze",
    "simulate",
    "trials",
]

_MODULES = {  # imported on first use, so that `simulate` and `--help` never wait for torch
    "GuidedAttention": "tools.modules",
    "InputError": "errors",
    "Parameters": "ezreader.parameters",
    "TSM": "tools.modules",
    "compress": "tools.compression",
    "fit": "tools.laboratory",
    "measures": "tools.laboratory",
    "paraphrase": "tools.paraphrase",
    "piece_features": "tools.pieces",
    "plot_scan_path": "tools.scan_path",
    "saliency": "tools.reading_time",
    "scan_paths": "ezreader.api",
    "score_gaze": "tools.scoring",
    "simulate": "ezreader.api",
    "trials": "ezreader.api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
