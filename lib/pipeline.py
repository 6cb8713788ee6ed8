"""What a notebook needs of its pipeline: the settings, the inputs, and where outputs go."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .corpora.origins import Library
from .corpora.prepare import prepare_corpus
from .corpora.sources import LOCAL, MissingCorpusError
from .corpora.vectors import WordVectors
from .data.datasets import Dataset
from .data.files import atomic
from .data.settings import read_settings
from .errors import InputError
from .params import Params

if TYPE_CHECKING:
    from .training.runs import Job, Run

PROJECT = Path(__file__).resolve().parents[1]


class Pipeline:
    """One of the pipelines, by its folder in the project: ".", "pipelines/demo", ..."""

    def __init__(self, folder: str | Path = ".") -> None:
        here = Path.cwd().resolve()
        if here.name == "notebooks" and (here.parent / "lib").resolve() != PROJECT / "lib":
            raise InputError(f"`lib` comes from {PROJECT}; start JupyterLab with `make lab`")
        self.folder = (PROJECT / folder).resolve()
        self.params = read_settings(self.folder / "params.yaml", Params)
        if local := os.environ.get(LOCAL):  # notebooks run in other folders than the shell's
            os.environ[LOCAL] = os.path.normpath(PROJECT / Path(local).expanduser())

    def __repr__(self) -> str:
        if self.params.sample:
            return "The sample: model-written text with simulated gaze. Its scores are no results."
        return f"The pipeline of {os.path.relpath(self.folder / 'params.yaml', PROJECT)}"

    def library(self) -> Library:
        return Library(self.folder)

    @cached_property
    def vectors(self) -> dict[str, WordVectors]:
        return {width: WordVectors(origin, self.library()) for width, origin in self.params.vectors}

    def data(self, *parts: str) -> Path:
        return self.folder.joinpath("data", "prepared", *parts)

    def prepare(self, kind: str) -> dict[str, Dataset]:
        """Read, split and store each corpus of a kind. An optional one may be missing."""
        prepared = {}
        for name, corpus in self.params.corpora.used(kind).items():
            folder, library = self.data(kind, name), self.library()
            for vectors in self.vectors.values():
                library.checksums |= vectors.checksums
            try:
                prepared[name] = prepare_corpus(kind, name, corpus, library, self.vectors, folder)
            except MissingCorpusError:
                if not corpus.optional:
                    raise
                shutil.rmtree(folder, ignore_errors=True)
                print(f"{name} is optional and is not there, so it is left out.")
        return prepared

    def need(self, path: Path, stage: str) -> Path:
        """`path`, if it is there; else an error that says how to make it."""
        if not path.exists():
            inside = self.folder != PROJECT
            place = f" --cd {os.path.relpath(self.folder, PROJECT)}" if inside else ""
            name = path.relative_to(self.folder)
            raise InputError(f"{name} is missing; `dvc{place} repro {stage}` makes it")
        return path

    def datasets(self, kind: str, experiment: str | None = None) -> dict[str, Dataset]:
        """The prepared corpora of a kind, or those of them that take part in an experiment."""
        found = {}
        for name, corpus in self.params.corpora.used(kind).items():
            manifest = self.data(kind, name, "manifest.json")
            wanted = experiment is None or experiment in corpus.experiments
            if wanted and (manifest.exists() or not corpus.optional):
                found[name] = Dataset(self.need(manifest, "corpora").parent)
        return found

    def simulated_gaze(self) -> Dataset:
        return Dataset(self.need(self.data("ezreader", "manifest.json"), "ezreader").parent)

    def run(self, jobs: Iterable[Job]) -> list[Run]:
        """Do the jobs in parallel, or take them from the cache."""
        from .training.grid import run_jobs

        return run_jobs(jobs, self.folder / "runs", self.params.compute)

    def model(self, stage: str, *names: str) -> Path:
        """A model that an earlier stage kept, such as ("compression", "google", "ours")."""
        return self.need(self.model_path(stage, *names), stage)

    def keep_best(self, stage: str, runs: Iterable[Run]) -> None:
        """Hand DVC each condition's model, from the seed with the best validation score."""
        best = {}
        for run in sorted(runs, key=lambda run: run.validation_score):
            names = (name for label, name in run.labels.items() if label != "seed")
            best[self.model_path(stage, *names)] = run
        self.folder.joinpath("models", stage).mkdir(parents=True, exist_ok=True)
        for path, run in best.items():
            with atomic(path) as partial:
                shutil.copyfile(run.checkpoint, partial)

    def model_path(self, stage: str, *names: str) -> Path:
        return self.folder / "models" / stage / f"{'-'.join(names)}.safetensors"

    def shipped(self, stage: str) -> Path:
        """The small checkpoint that `make ship` copies from a stage into the package."""
        return self.model_path(stage, "shipped")

    def results(self, *parts: str) -> Path:
        return self.folder.joinpath("results", *parts)
