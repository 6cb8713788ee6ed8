"""The schema of params.yaml. A misspelt key or a bad value is refused before any work starts.

A task declares its own section, as the class `Section` of its module in tasks/.
"""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field, create_model, model_validator

from gazenlp.corpora.settings import VectorOrigin
from gazenlp.settings import Settings
from lib.data.settings import Corpora, Simulation
from lib.migrations import migrated_params
from lib.training.settings import Compute, Precision, Training

T = TypeVar("T")


class VectorChoice(Settings):
    wide: VectorOrigin
    narrow: VectorOrigin


class Evaluation(Settings):
    resamples: Annotated[int, Field(ge=100)]


class Params(Settings):
    format: Literal[1, 2] = 1
    sample: bool
    compute: Compute
    vectors: VectorChoice
    corpora: Corpora
    ezreader: Simulation
    evaluation: Evaluation

    @property
    def precision(self) -> Precision:
        return next(filter(None, (t.precision for t in within(self, Training))), "float32")

    _migrated = model_validator(mode="before")(migrated_params)

    @model_validator(mode="after")
    def sections_agree(self) -> Self:
        if len(given := {t.precision for t in within(self, Training) if t.precision}) > 1:
            raise ValueError(f"a study has one precision, not {' and '.join(sorted(given))}")
        for _, section in self:
            if hasattr(section, "check"):
                section.check(self.corpora)
            if hasattr(section, "check_params"):
                section.check_params(self)
        return self


def within(settings: Any, kind: type[T]) -> list[T]:
    """All of that kind among some settings, at any depth."""
    found = [settings] if isinstance(settings, kind) else []
    parts = list(dict(settings).values()) if isinstance(settings, BaseModel | dict) else settings
    if isinstance(parts, list | tuple):
        found += [inner for part in parts for inner in within(part, kind)]
    return found


def check_names(
    key: str, names: Iterable[str], corpora: Corpora, kind: str, needed: bool = True
) -> None:
    """For a section's `check`: the corpora that `key` names exist, and are not skipped."""
    for name in names:
        if name not in getattr(corpora, kind):
            raise ValueError(f"{key} names {name}, which is not in corpora.{kind}")
        if needed and name not in corpora.used(kind):
            raise ValueError(f"{key} needs {name}, which has `skip: true`")


def task_modules() -> dict[str, ModuleType]:
    """Return every module of lib/tasks/ and lib/extensions/, by its name."""
    modules = {}
    for package in ("tasks", "extensions"):
        folder = Path(__file__).with_name(package)
        for module in pkgutil.iter_modules([str(folder)]):
            modules[module.name] = import_module(f"lib.{package}.{module.name}")
    return dict(sorted(modules.items()))


def wanted_tasks(params: Params, having: str) -> dict[str, ModuleType]:
    """The tasks' modules that have this function, and settings if they need any."""
    modules = task_modules().items()
    return {name: m for name, m in modules if hasattr(m, having) and getattr(params, name, True)}


@cache
def schema() -> type[Params]:
    """`Params` with each task's section. A pipeline needs only those of the stages that it runs."""
    modules = {name: m for name, m in task_modules().items() if hasattr(m, "Section")}
    sections: Any = {name: (module.Section | None, None) for name, module in modules.items()}
    return create_model("Params", __base__=Params, **sections)
