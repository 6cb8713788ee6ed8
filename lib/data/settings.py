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
    model_validator,
)

from gazenlp.corpora.settings import FORMATS, Origin, Range
from gazenlp.corpora.sources import SOURCES
from gazenlp.reading.parameters import Parameters
from gazenlp.settings import Settings


def _part_kind(value: Any) -> str:
    """Tell pydantic which form of `Part` a value is, so that it reports only that form's errors."""
    return "[range]" if isinstance(value, list) else "[files]"


# One split of a corpus: a range of its rows or documents, or files of its own.
Part = Annotated[
    Annotated[Range, Tag("[range]")] | Annotated[Origin, Tag("[files]")], Discriminator(_part_kind)
]


class Corpus(Origin):
    """One corpus: its files, and how they are split. If no split is given, the default is used."""

    train: Part | None = None
    validation: Part | None = None
    test: Part | None = None
    skip: bool = False
    optional: bool = False  # whether the study goes on without it, if it cannot be had
    simulated: bool = False  # whether its gaze is simulated
    # Which of the two compression experiments train on it.
    experiments: list[Literal["compression", "multitask"]] = ["compression", "multitask"]

    @property
    def parts(self) -> dict[str, list[int | None] | Origin]:
        """The splits that params.yaml gives, each as a range or as files."""
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {split: part for split, part in parts.items() if part is not None}

    @property
    def recipe(self) -> Self:
        """The settings that decide the prepared rows, without those that say where it is used."""
        return self.model_copy(update={"optional": False, "experiments": []})

    @property
    def origins_with_ranges(self) -> list[tuple[Origin, dict[str, list[int | None]]]]:
        """Each set of files that the corpus reads, with the range of it that each split takes."""
        pairs: list[tuple[Origin, dict[str, list[int | None]]]] = []
        ranges = {split: part for split, part in self.parts.items() if isinstance(part, list)}
        if ranges or not self.parts:
            pairs.append((self, ranges))
        for split, part in self.parts.items():
            if isinstance(part, Origin):
                pairs.append((part, {split: [None, None]}))
        return pairs

    @property
    def origins(self) -> list[Origin]:
        """Each set of files that the corpus reads."""
        return [origin for origin, _ in self.origins_with_ranges]

    @model_validator(mode="after")
    def has_files(self) -> Self:
        if not all(origin.source or origin.files for origin in self.origins):
            raise ValueError("give a `source` or `files`")
        return self


CorpusName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]  # it also names a folder
CorporaByName = Annotated[dict[CorpusName, Corpus], Field(min_length=1)]


class Corpora(Settings):
    """The section `corpora`, which has at least one corpus of each kind."""

    gaze: CorporaByName
    compression: CorporaByName
    paraphrase: CorporaByName
    supertags: CorporaByName

    def used(self, kind: str) -> dict[str, Corpus]:
        """Return the corpora of one kind by name, apart from those with `skip: true`."""
        return {name: corpus for name, corpus in getattr(self, kind).items() if not corpus.skip}

    @field_validator("*")
    @classmethod
    def can_be_read(cls, corpora: dict[str, Corpus], info: Any) -> dict[str, Corpus]:
        if all(corpus.skip for corpus in corpora.values()):
            raise ValueError("every one of them has `skip: true`")
        formats = FORMATS[info.field_name]
        for name, corpus in corpora.items():
            for origin in corpus.origins:
                layout = SOURCES[origin.source].format if origin.source else origin.format
                if layout is not None and layout not in formats:
                    raise ValueError(f"{name} has format {layout}, not one of {', '.join(formats)}")
        return corpora


class Simulation(Settings):
    """The section `ezreader`: how reading times are simulated on news, for pre-training."""

    news: Origin
    readers: PositiveInt
    seed: NonNegativeInt
    language_model: str | None  # it gives each word's predictability
    max_words: PositiveInt  # a longer sentence is left out
    max_ms: PositiveFloat  # a word's time is capped at this
    validation_every: Annotated[int, Field(ge=2)]  # one article in so many is for validation
    schilling: bool  # whether to check the simulator against Schilling et al.'s sentences
    parameters: Parameters
