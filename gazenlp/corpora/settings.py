"""Where a corpus's files, or word vectors, come from."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from gazenlp.corpora.sources import SOURCES
from gazenlp.settings import Settings
from gazenlp.tables.columns import Quotes

SPLITS = ("train", "validation", "test")
FORMATS = {
    "gaze": ("table", "eyelink", "provo", "onestop", "geco", "ucl", "dundee", "mqa", "fixations"),
    "compression": ("table", "google", "broadcast", "broadcast_jsonl", "conll", "parallel"),
    "paraphrase": ("table", "quora"),
    "supertags": ("conll", "pmb", "staggered", "auto", "table"),
}

Range = Annotated[list[int | None], Field(min_length=2, max_length=2)]  # as a Python slice


class Origin(Settings):
    """Where files come from, and how to read them: a listed `source`, or one's own `files`."""

    source: str | None = None
    files: list[str] = []
    format: str | None = None
    encoding: str = "utf-8"
    columns: dict[str, str] = {}
    quotes: Quotes | None = None
    annotator: Literal[1, 2, 3] = 1
    ids: Range = [None, None]
    listed_ids: bool = False

    @field_validator("source")
    @classmethod
    def is_listed(cls, source: str | None) -> str | None:
        if source is not None and source not in SOURCES:
            raise ValueError(f"it should be one of {', '.join(SOURCES)}")
        return source

    @model_validator(mode="after")
    def has_one_origin(self) -> Self:
        if self.source and self.files:
            raise ValueError("give `source` or `files`, not both")
        return self


class VectorOrigin(Origin):
    format: Literal["spacy", "glove", "senna"] | None = None
    dimensions: PositiveInt
    length: PositiveFloat

    @model_validator(mode="after")
    def names_its_files(self) -> Self:
        if self.format != "spacy" and not (self.source or (self.files and self.format)):
            raise ValueError("give `format: spacy`, a `source`, or `files` with their `format`")
        return self
