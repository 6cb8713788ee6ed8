"""The tables and figures that a notebook leaves in results/STAGE/."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, display

from gazenlp.errors import InputError
from gazenlp.files import atomic
from lib.data.editions import ListedDataset
from lib.experiment import Experiment
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.report import plots
from lib.report.findings import Findings
from lib.report.tables import read_result, write_table
from lib.training.store import Run


class Results:
    """A reader and a stage run the same lines. Only what a stage keeps ends in results/."""

    def __init__(self, folder: str | Path, stage: str) -> None:
        plots.use_style()
        self.pipeline, self.stage = Pipeline(folder), stage
        self.output, self._kept = self.pipeline.output(stage), set[str]()
        if self.pipeline.stage:  # DVC wants both folders, even if they stay empty
            self.output.mkdir(parents=True, exist_ok=True)
            self.pipeline.results("runs", stage).mkdir(parents=True, exist_ok=True)

    def prepare(self, prepare: Callable[[Preparation], object]) -> None:
        """Read corpora into data/prepared/, downloading them if need be. Only a stage does."""
        if self.pipeline.stage:
            preparation = Preparation(self.pipeline)
            prepare(preparation)
            preparation.link_sources(self.stage)

    def has_text(self, needed: Iterable[Run | ListedDataset]) -> bool:
        """Whether those corpora, and those of the runs, are here in the edition of the records."""
        return all(one.has_recorded_edition() for one in needed)

    def findings(self, experiment: Experiment) -> Findings:
        """Keeps the experiment's scores, counts and comparisons too."""
        found = Findings(self.pipeline, experiment)
        self.keep("metrics.csv", found.metrics)
        if experiment.jobs and self.pipeline.stage:
            self.keep("counts.csv.gz", found.counts)
            self.keep("comparisons.csv", found.comparisons.round(4))
        return found

    def keep(self, name: str, content: pd.DataFrame | list[str] | None = None) -> None:
        """Store a table, some lines of text, or else the current figure, for `show` or `table`."""
        self._kept.add(name)
        if isinstance(content, pd.DataFrame):
            return write_table(self.output / name, content)
        with atomic(self.output / name) as partial:
            if content is None:
                plt.gcf().savefig(partial, dpi=110, metadata={"Software": None})
                plt.close()
            else:
                partial.write_text("\n".join(content) + "\n", encoding="utf-8", newline="\n")

    def figure(self, name: str) -> None:
        """Keep the current figure, and show it."""
        self.keep(name)
        self.show(name)

    def show(self, name: str) -> None:
        """A figure or lines of text: as they were just kept, or else as results/ has them."""
        path = self._path(name)
        if path.suffix == ".png":
            display(Image(path.read_bytes()))
        else:
            print(path.read_text(encoding="utf-8"), end="")

    def table(self, name: str) -> pd.DataFrame:
        return read_result(self._path(name))

    def _path(self, name: str) -> Path:
        if name in self._kept:
            return self.output / name
        if not (path := self.pipeline.results(self.stage, name)).exists():
            raise InputError(self.pipeline.missing(path, self.stage))
        if self.pipeline.stage:  # its folder replaces the old one, so it must have this file too
            shutil.copyfile(path, self.output / name)
        return path
