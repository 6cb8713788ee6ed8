"""What a notebook needs of its pipeline: the settings, the data, the runs, and where outputs go.

A pipeline is a folder with a params.yaml. A *stage* is one of its notebooks, as DVC runs it.
"""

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
from lib import MISSING_CORPUS_NOTE, PROJECT
from lib.data.datasets import digest
from lib.data.editions import ListedDataset
from lib.params import Params, nested_instances, schema
from lib.training.identity import Identities
from lib.training.jobs import Job
from lib.training.store import Run, Store

S = TypeVar("S", bound=Settings)

RETRAIN = "GAZENLP_RETRAIN"  # set by `make retrain`


class Pipeline:
    """One of the pipelines, by its folder in the project: ".", "pipelines/demo", ..."""

    def __init__(self, folder: str | Path = ".") -> None:
        _refuse_lib_of_another_clone()
        self.folder = (PROJECT / folder).resolve()
        self.params: Params = read_settings(self.folder / "params.yaml", schema())
        self.stage = os.environ.get(STAGE)  # the notebook's name, if it runs as a stage
        retrain = bool(os.environ.get(RETRAIN))
        self.store = Store(
            cache=self.folder / ("runs/anew" if retrain else "runs"),
            committed=self.results("runs"),
            compute=self.params.compute,
            precision=self.params.precision,
            publishing=bool(self.stage),
            anew=retrain,
        )

    def __repr__(self) -> str:
        if self.params.sample:
            return "The sample: model-written text with simulated gaze. Its scores are no results."
        return f"The pipeline of {os.path.relpath(self.folder / 'params.yaml', PROJECT)}"

    def optional(self, kind: type[S]) -> S | None:
        """Return a task's settings, given its module's class `Section`; None if there are none."""
        for _, section in self.params:
            if type(section) is kind:
                return section
        return None

    def section(self, kind: type[S]) -> S:
        """Return a task's settings, given its module's class `Section`."""
        section = self.optional(kind)
        if section is None:
            module_name = kind.__module__.split(".")[2]  # as in lib.tasks.compression
            cause = f"it has no section {module_name}"
            raise InputError.at(self.folder / "params.yaml", None, cause)
        return section

    def data(self, *parts: str) -> Path:
        """Return a path in the folder of prepared data."""
        return self.folder.joinpath("data", "prepared", *parts)

    def missing(self, path: Path, stage: str) -> str:
        """Return the message for a missing file, with the command that runs its stage."""
        dvc = "dvc"
        if self.folder != PROJECT:
            dvc += f" --cd {os.path.relpath(self.folder, PROJECT)}"
        return f"{path.relative_to(self.folder)} is missing; `{dvc} repro {stage}` makes it"

    def prepared(
        self, label: str, stage: str, settings: object, optional: bool = False
    ) -> ListedDataset:
        """Return the dataset that a stage prepares in data/prepared/LABEL with these settings.

        It need not be on this machine, if results/data/ lists it or if it is `optional`.
        """
        folder = self.data(label)
        if (folder / MISSING_CORPUS_NOTE).exists():
            missing_message = (folder / MISSING_CORPUS_NOTE).read_text("utf-8")
        else:
            missing_message = self.missing(folder, stage)

        data = ListedDataset(
            folder,
            label=label,
            recipe=self._recipe(settings),
            listing=self.results("data", f"{label}.json"),
            edition_digests=self.folder / "runs" / "editions",
            missing_message=missing_message,
            optional=optional,
        )
        if not (data.is_prepared or data.listed or optional):
            raise InputError(missing_message)
        return data

    def _recipe(self, settings: object) -> str | None:
        """Return a checksum of the settings that prepare a dataset; None for a user's own files."""
        all_settings = [settings, self.params.vectors]
        if any(origin.files for origin in nested_instances(all_settings, Origin)):
            return None
        return digest(Identities().describe(all_settings))

    def dataset(self, kind: str, name: str) -> ListedDataset:
        """Return one of the `corpora` in params.yaml, such as ("compression", "google")."""
        corpus = getattr(self.params.corpora, kind)[name]
        return self.prepared(f"{kind}/{name}", "corpora", corpus.recipe, corpus.optional)

    def datasets(
        self, kind: str, experiment: str | None = None, names: Collection[str] | None = None
    ) -> dict[str, ListedDataset]:
        """Return the corpora of a kind by name: all, those of an `experiment`, or those in `names`.

        A corpus is left out if it is skipped, or if it is optional and missing.
        """
        datasets = {}
        for name, corpus in self.params.corpora.used(kind).items():
            if experiment is not None and experiment not in corpus.experiments:
                continue
            if names is not None and name not in names:
                continue
            data = self.dataset(kind, name)
            if data.is_prepared or data.listed:
                datasets[name] = data
        return datasets

    def simulated_gaze(self) -> ListedDataset:
        """Return the news sentences with E-Z Reader's simulated reading times."""
        # `schilling` only affects a figure, and so must not count among the data's settings.
        settings = self.params.ezreader.model_copy(update={"schilling": False})
        return self.prepared("ezreader", "ezreader", settings)

    def run(self, jobs: Iterable[Job]) -> list[Run]:
        """Read the records of the finished jobs, train the others in parallel, and return all."""
        return self.store.run(jobs)

    def keep_best(self, stage: str, runs: Iterable[Run]) -> None:
        """In a stage, copy each condition's best seed to models/, if its checkpoint is here."""
        if not self.stage:
            return
        best_runs = {}
        for run in sorted(runs, key=lambda run: run.validation_score):  # a better one overwrites
            best_runs[f"{run.labels['corpus']}-{run.labels['condition']}"] = run
        for name, run in best_runs.items():
            checkpoint = self.store.stored_checkpoint(run.job)
            if checkpoint:
                with atomic(
                    self.folder / "models" / stage / f"{name}.safetensors"
                ) as temporary_path:
                    shutil.copyfile(checkpoint, temporary_path)

    def results(self, *parts: str) -> Path:
        """Return a path in results/, from which the study's results are read."""
        return self.folder.joinpath("results", *parts)

    def output(self, *parts: str) -> Path:
        """Return a path for a notebook to write to. A stage that succeeds moves it to results/."""
        return self.folder.joinpath("executed", self.stage or "own", *parts)


def _refuse_lib_of_another_clone() -> None:
    """Stop a notebook that has imported `lib` from another clone, whose results it would show."""
    here = Path.cwd().resolve()
    if here.name == "notebooks" and (here.parent / "lib").resolve() != PROJECT / "lib":
        raise InputError(f"`lib` comes from {PROJECT}; start JupyterLab with `make lab`")
