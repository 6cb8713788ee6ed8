"""Time and peak memory as the text grows. Each figure comes from a fresh process, on Linux."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.text import sentences

COPIES = 12


def _write(path: Path, count: int) -> Path:
    with path.open("w") as file:
        for number, words in enumerate(sentences(count), start=1):
            print(*words, end="\n" if number % 30 else "\n\n", file=file)
    return path


def _measured(work: Callable[[Path], int], path: Path) -> tuple[int, float, float]:
    start = time.perf_counter()
    count = work(path)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return count, time.perf_counter() - start, int(peak) * 1024 / 1e9


def _apart(work: Callable[[Path], int], path: Path) -> tuple[int, float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, work, path).result()


def _simulate(path: Path, with_vectors: bool = False) -> int:
    from gazenlp.corpora.settings import Origin
    from lib.data.simulated import simulate_news
    from lib.pipeline import Pipeline
    from lib.preparation import Preparation

    pipeline = Pipeline("pipelines/demo")
    settings = pipeline.params.ezreader.model_copy(update={"news": Origin(files=[str(path)])})
    vectors = {"wide": Preparation(Pipeline()).vectors["wide"]} if with_vectors else {}
    data = simulate_news(
        settings, Preparation(pipeline).library(), vectors, path.with_name("targets")
    )
    return sum(data.manifest["rows"].values())


def _pretrain(folder: Path) -> int:
    """Plan an epoch at the paper's size, and take its first steps."""
    import torch

    from gazenlp.models.tsm import TextSaliencyModel
    from lib.data.datasets import Dataset
    from lib.pipeline import Pipeline
    from lib.tasks.saliency import saliency_task
    from lib.training.loop import Optimiser

    settings, data = Pipeline("pipelines/paper").params.saliency, Dataset(folder)
    model = TextSaliencyModel(data.vectors().dimensions, **dict(settings.model))
    task, cpu = saliency_task(model, [(data, 1)], False, settings.pretraining), torch.device("cpu")
    optimiser = Optimiser(task, settings.pretraining, cpu)
    for step in task.plan(np.random.default_rng(0))[:20]:
        optimiser.step(step.load(cpu), 0.5)
    return len(data["train"])


def _repeat_training_rows(folder: Path) -> None:
    text, (ends, lengths) = (folder / "train.jsonl").read_bytes(), np.load(folder / "train.npy")
    with (folder / "train.jsonl").open("wb") as file:
        file.writelines([text] * COPIES)
    index = [np.array([ends + copy * len(text), lengths]) for copy in range(COPIES)]
    np.save(folder / "train.npy", np.hstack(index))


def news() -> pd.DataFrame:
    with TemporaryDirectory() as name:
        text, targets = Path(name, "news.txt"), Path(name, "targets")
        rows = [("text to targets", *_apart(_simulate, _write(text, n))) for n in (10**5, 10**6)]
        whole = partial(_simulate, with_vectors=True)
        rows.append(("the same, with the table of word vectors", *_apart(whole, text)))
        _repeat_training_rows(targets)
        rows.append(("first 20 steps of pre-training", *_apart(_pretrain, targets)))
    cells = [
        (work, f"{count:,}", f"{seconds:.0f}", f"{gb:.2f}") for work, count, seconds, gb in rows
    ]
    return pd.DataFrame(cells, columns=["work", "sentences", "seconds", "peak memory (GB)"])
