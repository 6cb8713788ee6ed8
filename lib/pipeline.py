"""What a notebook needs of its pipeline: the settings, the data, the runs, and where outputs go."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TypeVar

from gazenlp.corpora.settings import Origin
from gazenlp.errors import InputError
from gazenlp.files import atomic
from gazenlp.progress import STAGE
from gazenlp.settings import Settings, read_settings
from lib import NOTE, PROJECT
from lib.data.datasets import digest
from lib.data.editions import ListedDataset
from lib.params import Params, schema, within
from lib.training.jobs import Job, describe
from lib.training.store import Run, Store

S = TypeVar("S", bound=Settings)

RETRAIN = "GAZENLP_RETRAIN"  # set by `make retrain`


class Pipeline:
    """One of the pipelines, by its folder in the project: ".", "pipelines/demo", ..."""

    def __init__(self, folder: str | Path = ".") -> None:
        here = Path.cwd().resolve()
        if here.name == "notebooks" and (here.parent / "lib").resolve() != PROJECT / "lib":
            raise InputError(f"`lib` comes from {PROJECT}; start JupyterLab with `make lab`")
        self.folder = (PROJECT / folder).resolve()
        self.params: Params = read_settings(self.folder / "params.yaml", schema())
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

    def optional(self, kind: type[S]) -> S | None:
        """A task's settings, by the class `Section` of its module; None if it has none here."""
        return next((section for _, section in self.params if type(section) is kind), None)

    def section(self, kind: type[S]) -> S:
        if (section := self.optional(kind)) is None:
            name = kind.__module__.rpartition(".")[2]
            raise InputError.at(self.folder / "params.yaml", None, f"it has no section {name}")
        return section

    def data(self, *parts: str) -> Path:
        return self.folder.joinpath("data", "prepared", *parts)

    def missing(self, path: Path, stage: str) -> str:
        """What to tell someone who needs a file that this stage makes."""
        place = f" --cd {os.path.relpath(self.folder, PROJECT)}" if self.folder != PROJECT else ""
        return f"{path.relative_to(self.folder)} is missing; `dvc{place} repro {stage}` makes it"

    def prepared(
        self, label: str, stage: str, settings: object, optional: bool = False
    ) -> ListedDataset:
        """What a stage prepares in data/prepared/LABEL, by these settings and `vectors`."""
        recipe, note = [settings, self.params.vectors], self.data(label, NOTE)
        own_files = any(origin.files for origin in within(recipe, Origin))
        data = ListedDataset(
            self.data(label),
            label=label,
            recipe=None if own_files else digest(describe(recipe, str)),
            listing=self.results("data", f"{label}.json"),
            edition_digests=self.folder / "runs" / "editions",
            missing_message=note.read_text("utf-8")
            if note.exists()
            else self.missing(note.parent, stage),
            optional=optional,
        )
        if not (data.is_prepared or data.listed or optional):
            raise InputError(data.missing_message)
        return data

    def dataset(self, kind: str, name: str) -> ListedDataset:
        corpus = getattr(self.params.corpora, kind)[name]
        return self.prepared(f"{kind}/{name}", "corpora", corpus.recipe, corpus.optional)

    def datasets(
        self, kind: str, experiment: str | None = None, names: Collection[str] | None = None
    ) -> dict[str, ListedDataset]:
        """The corpora of a kind, or those of them in an experiment or among `names`."""
        found = {
            name: self.dataset(kind, name)
            for name, corpus in self.params.corpora.used(kind).items()
            if experiment is None or experiment in corpus.experiments
            if names is None or name in names
        }
        return {name: data for name, data in found.items() if data.is_prepared or data.listed}

    def simulated_gaze(self) -> ListedDataset:
        settings = self.params.ezreader.model_copy(update={"schilling": False})
        return self.prepared("ezreader", "ezreader", settings)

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
