"""The tables and figures that a notebook leaves in results/STAGE/."""

import shutil
from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, display

from gazenlp.errors import InputError
from gazenlp.files import atomic
from lib.data.editions import ListedDataset
from lib.experiment import Experiment
from lib.pictures import in_256_colours
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.report import plots, tracking
from lib.report.findings import Findings
from lib.report.tables import read_result, write_table
from lib.training.store import Run

DOTS_PER_INCH = 110


class Results:
    """A notebook's access to its pipeline and to its folder of results.

    A notebook runs the same lines whether a person runs it by hand or DVC runs it as a stage. What
    it keeps goes to a scratch folder, and only a stage that has succeeded moves that into results/.

    Args:
        folder: The pipeline's folder, such as "." or "pipelines/demo".
        stage: The name of the notebook's folder in results/.
    """

    def __init__(self, folder: str | Path, stage: str) -> None:
        plots.use_style()
        self.pipeline = Pipeline(folder)
        self.stage = stage
        self.output = self.pipeline.output(stage)
        self._kept: set[str] = set()
        if self.pipeline.stage:  # DVC wants both folders, even if they stay empty
            self.output.mkdir(parents=True, exist_ok=True)
            self.pipeline.results("runs", stage).mkdir(parents=True, exist_ok=True)

    def prepare(self, prepare: Callable[[Preparation], object]) -> None:
        """In a stage, call the given function to fill data/prepared/. Otherwise do nothing."""
        if self.pipeline.stage:
            preparation = Preparation(self.pipeline)
            prepare(preparation)
            preparation.link_sources(self.stage)

    def has_text(self, needed: Iterable[Run | ListedDataset]) -> bool:
        """Tell whether this machine has the very text that these runs or corpora were made from."""
        return all(run_or_corpus.has_recorded_edition() for run_or_corpus in needed)

    def findings(self, experiment: Experiment, counts: bool = True) -> Findings:
        """Return an experiment's findings, and keep its table of scores.

        A stage also keeps the comparisons and, with `counts`, the counts of every test sentence.
        """
        findings = Findings(self.pipeline, experiment)
        self.keep("metrics.csv", findings.metrics)
        tracking.track(findings)
        if self.pipeline.stage:
            self.keep("comparisons.csv", findings.comparisons.round(4))
            if counts and experiment.jobs:
                self.keep("counts.csv.gz", findings.counts)
        return findings

    def keep(self, name: str, content: pd.DataFrame | list[str] | None = None) -> None:
        """Store a table, some lines of text, or else the current figure, for `show` or `table`."""
        self._kept.add(name)
        path = self.output / name
        if isinstance(content, pd.DataFrame):
            write_table(path, content)
        elif content is None:
            _save_figure(path, DOTS_PER_INCH)
        else:
            with atomic(path) as partial:
                partial.write_text("\n".join(content) + "\n", encoding="utf-8", newline="\n")

    def figure(self, name: str) -> None:
        """Keep the current figure, and show it."""
        self.keep(name)
        self.show(name)

    def sharp_figure(self, name: str) -> None:
        """Keep the current figure at twice the resolution, for print, and show it as usual."""
        self._kept.add(name)
        path = self.output / name
        _save_figure(path, 2 * DOTS_PER_INCH)
        display(Image(path.read_bytes(), retina=True))

    def show(self, name: str) -> None:
        """Show a figure or a text that was just kept, or else the one in results/."""
        path = self._path(name)
        if path.suffix == ".png":
            display(Image(path.read_bytes()))
        else:
            print(path.read_text(encoding="utf-8"), end="")

    def table(self, name: str) -> pd.DataFrame:
        """Return a table that was just kept, or else the one in results/."""
        return read_result(self._path(name))

    def _path(self, name: str) -> Path:
        """Return the path of a file that was just kept, or else of the one in results/."""
        if name in self._kept:
            return self.output / name
        committed = self.pipeline.results(self.stage, name)
        if not committed.exists():
            raise InputError(self.pipeline.missing(committed, self.stage))
        # A stage's scratch folder will replace the one in results/, so it needs this file too.
        if self.pipeline.stage:
            shutil.copyfile(committed, self.output / name)
        return committed


def _save_figure(path: Path, dots_per_inch: int) -> None:
    """Save the current figure as a PNG file, and close it."""
    png = BytesIO()
    plt.gcf().savefig(png, format="png", dpi=dots_per_inch)
    plt.close()
    with atomic(path) as partial:
        partial.write_bytes(in_256_colours(png.getvalue(), dots_per_inch))
