"""Preparing a pipeline's data: what the stages that read corpora have in common."""

import os
import shutil
from functools import cached_property
from pathlib import Path

from gazenlp.corpora.origins import Library
from gazenlp.corpora.sources import CORPORA_VARIABLE, MissingCorpusError
from gazenlp.corpora.vectors import WordVectors
from gazenlp.progress import say
from lib import MISSING_CORPUS_NOTE, PROJECT, SOURCE_LINKS
from lib.data.datasets import Dataset
from lib.data.prepare import prepare_corpus
from lib.data.simulated import simulate_news
from lib.pipeline import Pipeline


class Preparation:
    """Reads a pipeline's corpora into data/prepared/, and keeps track of the files that it read."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._libraries: list[Library] = []
        corpora_folder = os.environ.get(CORPORA_VARIABLE)
        if corpora_folder:  # make it absolute, since notebooks run in another folder than the shell
            os.environ[CORPORA_VARIABLE] = os.path.normpath(
                PROJECT / Path(corpora_folder).expanduser()
            )

    def library(self) -> Library:
        """Return a new `Library`. Take one for each dataset, so that it lists only its sources."""
        library = Library(self.pipeline.folder)
        self._libraries.append(library)
        return library

    @cached_property
    def vectors(self) -> dict[str, WordVectors]:
        """The look-up of word vectors for each width: "wide" and "narrow"."""
        origins = self.pipeline.params.vectors
        return {width: WordVectors(origin, self.library()) for width, origin in origins}

    def corpora(self) -> None:
        """Prepare the corpora of every kind."""
        for kind, _ in self.pipeline.params.corpora:
            self.prepare(kind)

    def prepare(self, kind: str) -> dict[str, Dataset]:
        """Prepare each corpus of one kind, and return those that could be had, by name."""
        datasets = {}
        for name, corpus in self.pipeline.params.corpora.used(kind).items():
            folder = self.pipeline.data(kind, name)
            library = self.library()
            for look_up in self.vectors.values():  # files of word vectors are sources too
                library.checksums |= look_up.checksums
            (folder / MISSING_CORPUS_NOTE).unlink(missing_ok=True)
            try:
                datasets[name] = prepare_corpus(kind, name, corpus, library, self.vectors, folder)
            except MissingCorpusError as error:
                _mark_as_missing(folder, corpus.optional, error)
        return datasets

    def news(self) -> None:
        """Prepare the news sentences with simulated reading times."""
        vectors = {"wide": self.vectors["wide"]}
        folder = self.pipeline.data("ezreader")
        simulate_news(self.pipeline.params.ezreader, self.library(), vectors, folder)

    def link_sources(self, stage: str) -> None:
        """Link each file that was read, wherever it lies, so that DVC notices a change in it."""
        folder = self.pipeline.folder / SOURCE_LINKS / stage
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        paths = [path for library in self._libraries for path in library.paths if path.is_file()]
        for number, path in enumerate(dict.fromkeys(paths)):  # each once, in order
            link = folder / f"{number}-{path.name}"
            link.symlink_to(os.path.relpath(path, folder))


def _mark_as_missing(folder: Path, is_optional: bool, error: MissingCorpusError) -> None:
    """Remove a missing corpus's old data. Unless it is optional, leave a note on how to get it."""
    shutil.rmtree(folder, ignore_errors=True)
    if is_optional:
        folder.parent.mkdir(parents=True, exist_ok=True)
        say(f"{folder.name} is optional and is not there, so it is left out.")
    else:
        folder.mkdir(parents=True)
        (folder / MISSING_CORPUS_NOTE).write_text(str(error), encoding="utf-8")
        say(f"{error}. Only the runs that must be trained on it will stop without it.")
