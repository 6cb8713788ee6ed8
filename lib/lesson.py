"""What a notebook needs to train a small model before the reader's eyes, in seconds."""

import atexit
import shutil
from collections.abc import Callable, Iterator
from itertools import chain, islice, repeat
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
    """A copy of the demo's pipeline that lasts until Python ends, with those corpora prepared."""
    demo, folder = PROJECT / "pipelines" / "demo", Path(mkdtemp(prefix="gazenlp-"))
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
    """So many batches, from as many shuffled passes as that takes."""
    training = Training.model_construct(batch_size=size, batch_tokens=2048)
    random = np.random.default_rng(0)
    passes = (one_pass([examples], training, random) for _ in repeat(None))
    return (step.load(torch.device("cpu")) for step in islice(chain.from_iterable(passes), steps))


def try_rules(pipeline: Pipeline, jobs: Callable[..., list[Job]], *rules: Rule) -> pd.DataFrame:
    """Train a task's `jobs` under each rule. The test scores have a row for each rule and seed."""
    runs = pipeline.run(jobs(pipeline, {rule.__name__: Condition(rule=rule) for rule in rules}))
    scores = {(run.labels["condition"], run.labels["seed"]): run["scores"] for run in runs}
    return pd.DataFrame(scores).T.rename_axis(["rule", "seed"])


class Curve:
    """A figure of the loss that grows while a cell runs. It has a line for each task."""

    def __init__(self, steps: int) -> None:
        self.steps, self.losses = steps, list[tuple[str, float]]()
        self._figure, self._ax = plt.subplots(figsize=(5.5, 2.4))
        plt.close(self._figure)  # or it would be shown a second time
        self._handle = display(self._figure, display_id=True)

    def add(self, loss: torch.Tensor, task: str = "") -> None:
        self.losses.append((task, loss.item()))
        if (self.steps - len(self.losses)) % max(self.steps // 4, 1) == 0:
            self._ax.clear()
            for name, own in pd.DataFrame(self.losses, columns=["task", "loss"]).groupby("task"):
                self._ax.plot(own["loss"], label=name)
            self._ax.set(xlabel="step", ylabel="training loss", xlim=(0, self.steps))
            if task:
                self._ax.legend()
            self._handle.update(self._figure)
