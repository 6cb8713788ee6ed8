"""What the stages that read corpora need of their pipeline."""

import os
import shutil
from functools import cached_property
from pathlib import Path

from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import LOCAL, MissingCorpusError
from gazenlp.corpora.vectors import WordVectors
from gazenlp.progress import say
from lib import LINKS, NOTE, PROJECT
from lib.data.datasets import Dataset
from lib.data.prepare import prepare_corpus
from lib.data.simulated import simulate_news
from lib.pipeline import Pipeline


class Preparation:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._libraries: list[Library] = []
        if local := os.environ.get(LOCAL):  # notebooks run in other folders than the shell's
            os.environ[LOCAL] = os.path.normpath(PROJECT / Path(local).expanduser())

    def library(self) -> Library:
        self._libraries.append(Library(self.pipeline.folder))
        return self._libraries[-1]

    @cached_property
    def vectors(self) -> dict[str, WordVectors]:
        origins = self.pipeline.params.vectors
        return {width: WordVectors(origin, self.library()) for width, origin in origins}

    def prepare(self, kind: str) -> dict[str, Dataset]:
        """Read, split and store each corpus of a kind. One that cannot be had leaves a note."""
        prepared = {}
        for name, corpus in self.pipeline.params.corpora.used(kind).items():
            folder, library = self.pipeline.data(kind, name), self.library()
            for vectors in self.vectors.values():
                library.checksums |= vectors.checksums
            (folder / NOTE).unlink(missing_ok=True)
            try:
                prepared[name] = prepare_corpus(kind, name, corpus, library, self.vectors, folder)
            except MissingCorpusError as error:
                shutil.rmtree(folder, ignore_errors=True)
                if corpus.optional:
                    folder.parent.mkdir(parents=True, exist_ok=True)
                    say(f"{name} is optional and is not there, so it is left out.")
                else:
                    folder.mkdir(parents=True)
                    (folder / NOTE).write_text(str(error), encoding="utf-8")
                    say(f"{error}. Until then, only what must be trained on it will stop.")
        return prepared

    def corpora(self) -> None:
        for kind, _ in self.pipeline.params.corpora:
            self.prepare(kind)

    def news(self) -> None:
        vectors, folder = {"wide": self.vectors["wide"]}, self.pipeline.data("ezreader")
        simulate_news(self.pipeline.params.ezreader, self.library(), vectors, folder)

    def link_sources(self, stage: str) -> None:
        """Link each file that was read, wherever it lies, so that DVC notices a change in it."""
        folder = self.pipeline.folder / LINKS / stage
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        paths = (path for library in self._libraries for path in library.paths)
        for number, path in enumerate(dict.fromkeys(filter(Path.is_file, paths))):
            link = folder / f"{number}-{path.name}"
            link.symlink_to(os.path.relpath(path, folder))
