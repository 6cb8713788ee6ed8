"""The cache of runs. A run is reused only if its settings, data and code are all the same."""

from __future__ import annotations

import ast
import hashlib
import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from pydantic import BaseModel

from ..data.datasets import Dataset
from ..data.files import checksum, parse_versioned, write_json
from ..errors import InputError
from .loop import Workspace

FORMAT = 1

_IMPORTED = time.time()
_ONE_AT_A_TIME = threading.Lock()  # torch's random generator belongs to the whole process


def _file(module: str) -> Path:
    spec = find_spec(module)
    assert spec and spec.origin
    return Path(spec.origin)


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    """A module's code without comments and docstrings, and the modules of ours that it imports."""
    tree = ast.parse(_file(module).read_bytes())
    for node in ast.walk(tree):
        documented = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    imports = [
        resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
        for node in tree.body
        if isinstance(node, ast.ImportFrom)
    ]
    return ast.dump(tree), [name for name in imports if name.startswith("lib.")]


def code_checksum(module: str) -> str:
    """Of a module and all that it imports from `lib`. Imports for type checking are left out."""
    modules = [module]
    for name in modules:
        modules += [found for found in dict.fromkeys(_parse(name)[1]) if found not in modules]
    for name in modules:
        if _IMPORTED < _file(name).stat().st_mtime <= time.time():
            raise InputError(
                f"{name} has changed since it was imported; restart the kernel or worker"
            )
    return hashlib.sha256("".join(_parse(name)[0] for name in sorted(modules)).encode()).hexdigest()


def describe(value: Any) -> Any:
    """An argument as JSON, with each file replaced by the checksum of its content."""
    if isinstance(value, Dataset):
        return value.checksums()
    if isinstance(value, Path):
        return checksum(value)
    if isinstance(value, BaseModel | dict):
        return {key: describe(item) for key, item in dict(value).items()}
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    return value


@dataclass(frozen=True)
class Job:
    """A call of `function(workspace, **arguments)` that returns JSON. `labels` only name it."""

    function: Callable[..., dict[str, Any]]
    arguments: dict[str, Any]
    labels: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return " ".join([self.function.__name__, *map(str, self.labels.values())])

    @cached_property
    def inputs(self) -> dict[str, Any]:
        return {
            "function": f"{self.function.__module__}.{self.function.__name__}",
            "arguments": describe(self.arguments),
            "code": code_checksum(self.function.__module__),
            "torch": ".".join(torch.__version__.split(".")[:2]),
        }

    def folder(self, runs: Path) -> Path:
        key = hashlib.sha256(json.dumps(self.inputs, sort_keys=True).encode()).hexdigest()
        return runs / f"{self.function.__name__}-{key[:16]}"


@dataclass(frozen=True)
class Run:
    """A finished job. `run["history"]` is part of what its function returned."""

    folder: Path
    labels: dict[str, Any]

    @cached_property
    def record(self) -> dict[str, Any]:
        path = self.folder / "record.json"
        return parse_versioned(path.read_text(encoding="utf-8"), path, FORMAT)

    def __getitem__(self, name: str) -> Any:
        return self.record["result"][name]

    @property
    def checkpoint(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def validation_score(self) -> float:
        return float(max(epoch["score"] for epoch in self["history"][1:]))


def is_finished(folder: Path) -> bool:
    return (folder / "record.json").exists()


def execute(job: Job, folder: Path, device: torch.device, threads: int) -> None:
    """Do the job in its folder, or go on with it. The record comes last and marks it finished."""
    if code_checksum(job.function.__module__) != job.inputs["code"]:
        raise InputError("a worker has another version of lib; update and restart it")
    folder.mkdir(parents=True, exist_ok=True)
    with _ONE_AT_A_TIME, FileLock(folder / "lock"):
        if is_finished(folder):  # by another process, while this one waited
            return
        if device.type == "cuda":
            torch.cuda.set_device(device)
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)  # tiny gradients would slow a CPU many times over
        started = time.process_time()
        try:
            result = job.function(Workspace(folder, device), **job.arguments)
        finally:
            torch.set_flush_denormal(False)
        seconds = round(time.process_time() - started, 1)
        record = {"format": FORMAT, **job.inputs, "device": device.type, "cpu_seconds": seconds}
        write_json(folder / "record.json", record | {"result": result}, indent=None)
        (folder / "resume.safetensors").unlink(missing_ok=True)
