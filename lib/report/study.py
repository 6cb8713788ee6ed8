"""A notebook's part of the study: it is either run, or read back from results/."""

import os
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display

from gazenlp.files import atomic
from lib import PROJECT
from lib.pipeline import Pipeline
from lib.report import plots
from lib.report.results import read_result, write_table


class Study:
    """The tables and figures of one stage.

    It is `running` in the stage itself, and if the reader asks for a `rerun`. Only then are corpora
    read and models trained. Without that argument it is another notebook's, and is only read. A
    stage whose settings are absent is not `wanted`, and never runs.
    """

    def __init__(
        self, pipeline: Pipeline, stage: str, rerun: bool | None = None, wanted: object = True
    ) -> None:
        self.pipeline, self.stage, self.wanted = pipeline, stage, bool(wanted)
        self.output = pipeline.output(stage)
        anew = rerun is not None and (rerun or bool(pipeline.stage))
        self.running = anew and self.wanted
        self._source = self.output if anew else pipeline.results(stage)
        self._named = pipeline.results(stage) if pipeline.stage else self._source
        if anew:  # DVC wants the folder, even if it stays empty
            self.output.mkdir(parents=True, exist_ok=True)

    def _repr_markdown_(self) -> str:
        if not self.wanted:
            state = f"It has no settings for `{self.stage}`, so only the live cells show anything."
        elif self.running:
            state = "Every cell runs, and finished training runs are read from their records."
        else:
            state = "Cells under `if study.running:` are passed over, and their results read back."
        return f"*{str(self.pipeline).removesuffix('.')}. {state}*"

    def __repr__(self) -> str:
        return f"Study({self.stage!r}, running={self.running})"

    def keep(self, name: str, content: pd.DataFrame | list[str] | None = None) -> None:
        """Store a table, some lines of text, or else the current figure."""
        if content is None:
            plots.write(self.output / name)
            plt.close()
        elif isinstance(content, pd.DataFrame):
            write_table(self.output / name, content)
        else:
            with atomic(self.output / name) as partial:
                partial.write_text("\n".join(content) + "\n", encoding="utf-8", newline="\n")

    def has(self, name: str) -> bool:
        """If it has not, the reader is told what makes it."""
        found = (self._source / name).exists()
        if not found and self.wanted and not self.running:
            command = self.pipeline.command(self.stage)
            display(Markdown(f"*`{self._path(name)}` is not there yet; `{command}` makes it.*"))
        return found

    def table(self, name: str) -> pd.DataFrame:
        return read_result(self._read(name))

    def means(self, experiment: str | None = None) -> pd.DataFrame:
        """The scores of each corpus and condition, as means over the seeds."""
        table = self.table("metrics.csv")
        table = table[table["experiment"] == experiment] if experiment else table
        means = table.pivot_table("value", ["corpus", "condition"], "metric", sort=False)
        return means.loc[means.index.unique("corpus")].rename_axis(columns=None)

    def show(self, name: str) -> None:
        """A figure, or lines of text."""
        if not self.has(name):
            return
        path = self._read(name)
        if path.suffix == ".png":
            display(Image(path.read_bytes()))
        else:
            print(path.read_text(encoding="utf-8"), end="")

    def _read(self, name: str) -> Path:
        path = self.pipeline.need(self._source / name, self.stage)
        display(Markdown(f"<small>Read back from `{self._path(name)}`</small>"))
        return path

    def _path(self, name: str) -> str:
        return Path(os.path.relpath(self._named / name, PROJECT)).as_posix()
