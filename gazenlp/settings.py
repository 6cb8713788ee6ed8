"""YAML settings checked against a schema, with errors that name the line."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap

from gazenlp.errors import InputError
from gazenlp.lines import read_lines

S = TypeVar("S", bound=BaseModel)


class Settings(BaseModel):
    """A schema that refuses an unknown key, and a value of the wrong type, such as `true` for 1."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def first_problem(error: ValidationError) -> tuple[Sequence[int | str], str]:
    """Choose one of pydantic's problems, and return the keys that lead to it and a message.

    An unknown key is reported first, since a misspelt key also explains a missing one.
    """
    problems = error.errors()
    unknown_keys = [problem for problem in problems if problem["type"] == "extra_forbidden"]
    if unknown_keys:
        problem = unknown_keys[0]
        cause = "there is no such setting"
    else:
        problem = problems[0]
        cause = problem["msg"].removeprefix("Value error, ")
        if not isinstance(problem["input"], dict):
            cause += f", not {problem['input']!r}"

    # Among the keys, pydantic also names the member of a union that it tried, such as `list[str]`.
    keys = [key for key in problem["loc"] if "[" not in str(key)]
    if not keys:
        return keys, cause
    dotted_name = ".".join(map(str, keys))
    return keys, f"{dotted_name}: {cause}"


def read_settings(file: Path, schema: type[S]) -> S:
    """Read a YAML file as an instance of `schema`, or refuse it with the line that is at fault."""
    text = "\n".join(line for _, line in read_lines(file))
    try:
        # This is YAML 1.2, as DVC reads it: 1e-4 is a number, and `no` is a word.
        content = YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else None
        cause = f"it is not valid YAML ({getattr(error, 'problem', error)})"
        raise InputError.at(file, line, cause) from None
    try:
        return schema.model_validate(content or {})
    except ValidationError as error:
        keys, cause = first_problem(error)
        raise InputError.at(file, _line_of(keys, text), cause) from None


def _line_of(keys: Sequence[int | str], text: str) -> int | None:
    """Follow nested keys as far as the YAML text has them, and return the last one's line."""
    node = YAML().load(text)  # this slower loader remembers where each key stands
    line = None
    for key in keys:
        if not isinstance(node, CommentedMap):
            break
        key_places = node.lc.data or {}
        if key not in key_places:
            break
        line = key_places[key][0] + 1
        node = node[key]
    return line
