"""Which modules of lib a file uses, read from its imports: lazy and type-only ones too."""

import ast
import json
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import lib

ROOT = Path(__file__).resolve().parents[1]


def code_of(path):
    if path.suffix == ".py":
        return path.read_text(encoding="utf-8")
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


@cache
def imported(path):
    package = ".".join(path.relative_to(ROOT).parent.parts)
    names = set()
    for node in ast.walk(ast.parse(code_of(path))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            public = lib._MODULES if module in ("lib", "gazenlp") else {}
            names |= {module} | {f"{module}.{alias.name}" for alias in node.names}
            names |= {f"lib.{public[alias.name]}" for alias in node.names if alias.name in public}
    files = (ROOT / f"{name.replace('.', '/')}.py" for name in names)
    return {file for file in files if file.exists()}


def used(*paths):
    found = list(paths)
    for path in found:
        found += imported(path) - set(found)
    return set(found)
