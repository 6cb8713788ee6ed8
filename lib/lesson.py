"""What a notebook needs to train a small model before the reader's eyes, in seconds."""

import atexit
import shutil
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from IPython.display import display

from gazenlp.predict.batches import Batch, Examples
from gazenlp.predict.rules import Rule
from lib import PROJECT
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.tasks.guidance import Condition
from lib.training.jobs import Job
from lib.training.loop import one_pass
from lib.training.settings import Training


def sample_pipeline(*kinds: str) -> Pipeline:
    """Return a temporary copy of the demo's pipeline, with some corpora prepared.

    `kinds` are sections of `corpora` in params.yaml, such as "gaze" or "compression".
    The copy is deleted when Python ends. This also seeds torch, so that a lesson is repeatable.
    """
    demo = PROJECT / "pipelines" / "demo"
    folder = Path(mkdtemp(prefix="gazenlp-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    shutil.copytree(demo / "data" / "own", folder / "data" / "own")
    shutil.copy(demo / "params.yaml", folder)

    pipeline = Pipeline(folder)
    pipeline.store.compute = pipeline.store.compute.model_copy(update={"jobs": 1})
    pipeline.store.quiet = True
    for kind in kinds:
        Preparation(pipeline).prepare(kind)
    torch.set_num_threads(1)  # more would only slow models this small
    torch.manual_seed(0)
    return pipeline


def batches(examples: Examples, steps: int, size: int = 16) -> Iterator[Batch]:
    """Return `steps` batches of `size` sentences, from as many shuffled passes as that takes."""
    return islice(_endless_batches(examples, size), steps)


def _endless_batches(examples: Examples, size: int) -> Iterator[Batch]:
    training = Training.model_construct(batch_size=size, batch_tokens=2048)
    random = np.random.default_rng(0)
    while True:
        for step in one_pass([examples], training, random):
            yield step.load(torch.device("cpu"))


def try_rules(pipeline: Pipeline, jobs: Callable[..., list[Job]], *rules: Rule) -> pd.DataFrame:
    """Train a task under each rule, and return the test scores with a row for each rule and seed.

    Args:
        pipeline: Usually that of `sample_pipeline`.
        jobs: The task's function from a pipeline and some conditions to its jobs.
        rules: Functions that give each token of a row a weight. If two have the same name, the
            later one is shown with a number after it.
    """
    conditions: dict[str, Condition] = {}
    for number, rule in enumerate(rules, start=1):
        name = rule.__name__
        if name in conditions:
            name = f"{name} ({number})"
        conditions[name] = Condition(rule=rule)
    runs = pipeline.run(jobs(pipeline, conditions))
    scores = {(run.labels["condition"], run.labels["seed"]): run["scores"] for run in runs}
    return pd.DataFrame(scores).T.rename_axis(["rule", "seed"])


class Curve:
    """A figure of the training loss, which grows while a cell trains for `steps` steps."""

    REDRAWS = 4  # drawing takes longer than a step of training does

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.losses: list[tuple[str, float]] = []
        self._figure, self._ax = plt.subplots(figsize=(5.5, 2.4))
        plt.close(self._figure)  # or it would be shown a second time
        self._handle = display(self._figure, display_id=True)

    def add(self, loss: torch.Tensor, task: str = "") -> None:
        """Record one step's loss. Each `task` gets a line of its own."""
        self.losses.append((task, loss.item()))
        steps_left = self.steps - len(self.losses)
        steps_per_redraw = max(self.steps // self.REDRAWS, 1)
        if steps_left % steps_per_redraw == 0:
            self._redraw()

    def _redraw(self) -> None:
        losses = pd.DataFrame(self.losses, columns=["task", "loss"])
        self._ax.clear()
        for task, task_losses in losses.groupby("task"):
            self._ax.plot(task_losses["loss"], label=task)
        self._ax.set(xlabel="step", ylabel="training loss", xlim=(0, self.steps))
        if losses["task"].any():  # some task has a name
            self._ax.legend()
        self._handle.update(self._figure)
