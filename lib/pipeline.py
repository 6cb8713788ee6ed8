"""What a notebook needs of its pipeline: the settings, the data, the runs, and where outputs go."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from gazenlp.errors import InputError
from gazenlp.files import atomic
from gazenlp.progress import STAGE
from gazenlp.settings import read_settings
from lib import PROJECT
from lib.data.datasets import Dataset
from lib.params import schema
from lib.training.jobs import Job
from lib.training.store import Run, Store

RETRAIN = "GAZENLP_RETRAIN"  # set by `make retrain`
LINKS = Path("data", "links_safe_to_delete")  # DVC names this path if a linked file has gone


class Pipeline:
    """One of the pipelines, by its folder in the project: ".", "pipelines/demo", ..."""

    def __init__(self, folder: str | Path = ".") -> None:
        here = Path.cwd().resolve()
        if here.name == "notebooks" and (here.parent / "lib").resolve() != PROJECT / "lib":
            raise InputError(f"`lib` comes from {PROJECT}; start JupyterLab with `make lab`")
        self.folder = (PROJECT / folder).resolve()
        self.params: Any = read_settings(self.folder / "params.yaml", schema())
        self.stage = os.environ.get(STAGE)  # the notebook's name, if it runs as a stage
        anew = bool(os.environ.get(RETRAIN))
        self.store = Store(
            self.folder / ("runs/anew" if anew else "runs"),
            self.results("runs"),
            self.params.compute,
            self.params.precision,
            publishing=bool(self.stage),
            anew=anew,
        )

    def __repr__(self) -> str:
        if self.params.sample:
            return "The sample: model-written text with simulated gaze. Its scores are no results."
        return f"The pipeline of {os.path.relpath(self.folder / 'params.yaml', PROJECT)}"

    def section(self, name: str) -> Any:
        """A task's settings."""
        if (section := getattr(self.params, name)) is None:
            raise InputError.at(self.folder / "params.yaml", None, f"it has no section {name}")
        return section

    def data(self, *parts: str) -> Path:
        return self.folder.joinpath("data", "prepared", *parts)

    def need(self, path: Path, stage: str) -> Path:
        """`path`, if it is there; else an error that says how to make it."""
        if not path.exists():
            name = path.relative_to(self.folder)
            raise InputError(f"{name} is missing; `{self.command(stage)}` makes it")
        return path

    def command(self, stage: str) -> str:
        place = f" --cd {os.path.relpath(self.folder, PROJECT)}" if self.folder != PROJECT else ""
        return f"dvc{place} repro {stage}"

    def dataset(self, kind: str, name: str) -> Dataset:
        """A prepared corpus. If it could not be had, this is where a stage stops."""
        if (note := self.data(kind, name, "missing.txt")).exists():
            if self.stage:  # so that the next `dvc repro` tries to get it again
                shutil.rmtree(self.folder / LINKS / "corpora", ignore_errors=True)
            raise InputError(note.read_text(encoding="utf-8"))
        return Dataset(self.need(self.data(kind, name, "manifest.json"), "corpora").parent)

    def datasets(
        self, kind: str, experiment: str | None = None, names: Collection[str] | None = None
    ) -> dict[str, Dataset]:
        """The prepared corpora of a kind, or those of them in an experiment or among `names`."""
        return {
            name: self.dataset(kind, name)
            for name, corpus in self.params.corpora.used(kind).items()
            if experiment is None or experiment in corpus.experiments
            if names is None or name in names
            if not corpus.optional or self.data(kind, name, "manifest.json").exists()
        }

    def simulated_gaze(self) -> Dataset:
        return Dataset(self.need(self.data("ezreader", "manifest.json"), "ezreader").parent)

    def run(self, jobs: Iterable[Job]) -> list[Run]:
        """Read the records of the finished jobs, and do the others in parallel."""
        return self.store.run(jobs)

    def keep_best(self, stage: str, runs: Iterable[Run]) -> None:
        """Copy each condition's best seed to models/, if its checkpoint is on this machine."""
        ranked = sorted(runs, key=lambda run: run.validation_score)
        best = {f"{run.labels['corpus']}-{run.labels['condition']}": run for run in ranked}
        for name, run in best.items():
            if self.stage and (checkpoint := self.store.at_hand(run.job)):
                with atomic(self.folder / "models" / stage / f"{name}.safetensors") as partial:
                    shutil.copyfile(checkpoint, partial)

    def results(self, *parts: str) -> Path:
        """Where the study's results are read from."""
        return self.folder.joinpath("results", *parts)

    def output(self, *parts: str) -> Path:
        """Where a notebook writes. Only a stage that has succeeded moves that into results/."""
        return self.folder.joinpath("executed", self.stage or "own", *parts)
