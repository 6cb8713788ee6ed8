"""What a notebook needs to train a small model before the reader's eyes, in seconds."""

import atexit
import shutil
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice, repeat
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
import torch
from IPython.display import DisplayHandle, Image
from matplotlib.figure import Figure
from torch import Tensor

from gazenlp.predict.batches import Batch, Examples
from lib import PROJECT
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.training.loop import one_pass
from lib.training.settings import Training

DEMO = PROJECT / "pipelines" / "demo"
REDRAWS = 5  # of a curve, while it grows


def sample_pipeline(*kinds: str) -> Pipeline:
    """A copy of the demo's pipeline that lasts until Python ends, with those corpora prepared."""
    folder = Path(mkdtemp(prefix="gazenlp-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    shutil.copytree(DEMO / "data" / "own", folder / "data" / "own")
    shutil.copy(DEMO / "params.yaml", folder)
    pipeline = Pipeline(folder)
    pipeline.store.compute = pipeline.store.compute.model_copy(update={"jobs": 1})
    preparation = Preparation(pipeline)
    for kind in kinds:
        preparation.prepare(kind)
    torch.set_num_threads(1)  # more would only slow models this small
    torch.manual_seed(0)
    return pipeline


def batches(examples: Examples, steps: int, size: int = 16) -> Iterator[Batch]:
    """So many batches, from as many shuffled passes as that takes."""
    training = Training.model_construct(batch_size=size, batch_tokens=2048)
    random = np.random.default_rng(0)
    passes = (one_pass([examples], training, random) for _ in repeat(None))
    return (step.load(torch.device("cpu")) for step in islice(chain.from_iterable(passes), steps))


class Curve:
    """A figure of the loss that grows while a cell runs. It has a line for each task."""

    def __init__(self, steps: int) -> None:
        self.steps, self.losses = steps, list[tuple[str, float]]()
        self._handle = DisplayHandle()
        self._handle.display(self._picture())

    def add(self, loss: Tensor, task: str = "") -> None:
        self.losses.append((task, loss.item()))
        done = len(self.losses)
        if done * REDRAWS // self.steps > (done - 1) * REDRAWS // self.steps:
            self._handle.update(self._picture())

    def _picture(self) -> Image:
        figure, stream = Figure((5.5, 2.4)), BytesIO()
        ax = figure.add_subplot(xlabel="step", ylabel="training loss", title="Live, on the sample")
        for task, own in pd.DataFrame(self.losses, columns=["task", "loss"]).groupby("task"):
            ax.plot(own["loss"], label=task)
            if task:
                ax.legend()
        ax.set_xlim(0, self.steps)
        figure.savefig(stream, format="png", metadata={"Software": None})
        return Image(stream.getvalue())
