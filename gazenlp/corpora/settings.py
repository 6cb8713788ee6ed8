"""The settings that say where a corpus's files, or word vectors, come from."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from gazenlp.corpora.sources import SOURCES
from gazenlp.settings import Settings
from gazenlp.tables.columns import Quotes

SPLITS = ("train", "validation", "test")
# The file formats of each kind of corpus. The first is the default. A source's converted copy may
# have another, such as "normalised", that params.yaml cannot ask for.
FORMATS = {
    "gaze": ("table", "eyelink", "provo", "onestop", "geco", "ucl", "dundee", "mqa", "fixations"),
    "compression": ("table", "google", "broadcast", "broadcast_jsonl", "conll", "parallel"),
    "paraphrase": ("table", "quora"),
    "supertags": ("conll", "pmb", "staggered", "auto", "table"),
}

Range = Annotated[list[int | None], Field(min_length=2, max_length=2)]  # as a Python slice


class Origin(Settings):
    """Where files come from, and how to read them: a listed `source`, or one's own `files`."""

    source: str | None = None  # a name in sources.yaml
    files: list[str] = []  # paths or glob patterns
    format: str | None = None
    encoding: str = "utf-8"
    columns: dict[str, str] = {}  # what the file calls each of our columns
    quotes: Quotes | None = None
    annotator: Literal[1, 2, 3] = 1  # whose compressions of Broadcast to read
    ids: Range = [None, None]  # the first row id of Quora to read, and the id to stop before
    listed_ids: bool = False  # whether to read only the ids in quora_ids.txt.gz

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
    """Where word vectors come from, and the size that they are brought to."""

    format: Literal["spacy", "glove", "senna"] | None = None
    dimensions: PositiveInt
    length: PositiveFloat  # every vector is scaled to this norm

    @model_validator(mode="after")
    def names_its_files(self) -> Self:
        has_own_files = bool(self.files and self.format)
        if not (self.format == "spacy" or self.source or has_own_files):
            raise ValueError("give `format: spacy`, a `source`, or `files` with their `format`")
        return self
