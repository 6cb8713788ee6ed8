"""The public interface of `lib`, under a name that cannot clash with a project's own `lib`."""

import sys
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lib import *  # noqa: F403


def _load() -> ModuleType:
    """The package beside this one: as `lib` if that name is its own, else under a private one."""
    ours, found = Path(__file__).resolve().parents[1] / "lib" / "__init__.py", util.find_spec("lib")
    if found and found.origin and Path(found.origin).resolve() == ours:
        return import_module("lib")
    spec = util.spec_from_file_location(f"{__name__}._lib", ours)
    assert spec and spec.loader
    package = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


_lib = _load()
__all__ = _lib.__all__


def __getattr__(name: str) -> Any:
    return getattr(_lib, name)


def __dir__() -> list[str]:
    return __all__
