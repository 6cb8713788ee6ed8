"""How params.yaml describes the study's corpora."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Discriminator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    Tag,
    field_validator,
)
from pydantic import model_validator as validator

from gazenlp.corpora.settings import FORMATS, Origin, Range
from gazenlp.corpora.sources import SOURCES
from gazenlp.reading.parameters import Parameters
from gazenlp.settings import Settings


def _part_kind(value: Any) -> str:
    return "[range]" if isinstance(value, list) else "[files]"


Part = Annotated[
    Annotated[Range, Tag("[range]")] | Annotated[Origin, Tag("[files]")], Discriminator(_part_kind)
]


class Corpus(Origin):
    """A split is a range of the corpus's rows or documents, or has files of its own."""

    train: Part | None = None
    validation: Part | None = None
    test: Part | None = None
    skip: bool = False
    optional: bool = False
    simulated: bool = False
    experiments: list[Literal["compression", "multitask"]] = ["compression", "multitask"]

    @property
    def parts(self) -> dict[str, list[int | None] | Origin]:
        given = {"train": self.train, "validation": self.validation, "test": self.test}
        return {split: part for split, part in given.items() if part is not None}

    @property
    def recipe(self) -> Self:
        """Without the settings that only say where it is used."""
        return self.model_copy(update={"optional": False, "experiments": []})

    @property
    def origins(self) -> list[Origin]:
        """Each set of files that it reads."""
        apart = [part for part in self.parts.values() if isinstance(part, Origin)]
        return apart if apart and len(apart) == len(self.parts) else [self, *apart]

    @validator(mode="after")
    def has_files(self) -> Self:
        if not all(origin.source or origin.files for origin in self.origins):
            raise ValueError("give a `source` or `files`")
        return self


Named = Annotated[
    dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Corpus], Field(min_length=1)
]


class Corpora(Settings):
    gaze: Named
    compression: Named
    paraphrase: Named
    supertags: Named

    def used(self, kind: str) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in getattr(self, kind).items() if not corpus.skip}

    @field_validator("*")
    @classmethod
    def can_be_read(cls, corpora: dict[str, Corpus], info: Any) -> dict[str, Corpus]:
        if all(corpus.skip for corpus in corpora.values()):
            raise ValueError("every one of them has `skip: true`")
        known = FORMATS[info.field_name]
        for name, corpus in corpora.items():
            for origin in corpus.origins:
                layout = SOURCES[origin.source].format if origin.source else origin.format
                if layout not in (None, *known):
                    raise ValueError(f"{name} has format {layout}, not one of {', '.join(known)}")
        return corpora


class Simulation(Settings):
    news: Origin
    readers: PositiveInt
    seed: NonNegativeInt
    language_model: str | None
    max_words: PositiveInt
    max_ms: PositiveFloat
    validation_every: Annotated[int, Field(ge=2)]
    schilling: bool
    parameters: Parameters
