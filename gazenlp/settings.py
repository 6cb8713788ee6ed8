"""YAML settings checked against a schema, with errors that name the line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError

from gazenlp.errors import InputError
from gazenlp.lines import read_lines

S = TypeVar("S", bound=BaseModel)


class Settings(BaseModel):
    """Refuses an unknown key, and a value of another type such as `true` for a number."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def first_problem(error: ValidationError) -> tuple[Sequence[int | str], str]:
    """The keys that lead to a problem, and its cause. A misspelt key explains a missing one."""
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        cause = "there is no such setting"
    elif not isinstance(problem["input"], dict):
        cause += f", not {problem['input']!r}"
    keys = [key for key in problem["loc"] if "[" not in str(key)]
    return keys, f"{'.'.join(map(str, keys))}: {cause}" if keys else cause


def read_settings(file: Path, schema: type[S]) -> S:
    text = "\n".join(line for _, line in read_lines(file))
    try:  # YAML 1.2, as DVC reads it: 1e-4 is a number and `no` is a word
        return schema.model_validate(YAML(typ="safe", pure=True).load(text) or {})
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"it is not valid YAML ({getattr(error, 'problem', error)})"
        raise InputError.at(file, mark and mark.line + 1, cause) from None
    except ValidationError as error:
        keys, cause = first_problem(error)
        raise InputError.at(file, _line_of(YAML().load(text), keys), cause) from None


def _line_of(node: Any, keys: Sequence[int | str]) -> int | None:
    line = None
    for key in keys:
        if not isinstance(node, dict) or key not in (node.lc.data or {}):  # type: ignore[attr-defined]
            break
        line, node = node.lc.data[key][0] + 1, node[key]  # type: ignore[attr-defined]
    return line
