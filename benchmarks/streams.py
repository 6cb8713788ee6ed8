"""Time and peak memory of simulating and pre-training as the text grows.

The *targets* are the simulated reading times that the text saliency model is pre-trained on.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.process import measure_call
from benchmarks.text import sentences

COPIES = 12  # of the training rows of a million sentences, which gives the paper's amount
PARAGRAPH_LENGTH = 30  # sentences
STEPS = 20


def news() -> pd.DataFrame:
    """Return the cost of turning made-up news into targets, and of starting to train on them."""
    costs = []
    with TemporaryDirectory() as folder:
        text_file = Path(folder, "news.txt")
        targets = Path(folder, "targets")
        for sentence_count in (10**5, 10**6):
            _write_news(text_file, sentence_count)
            cost = measure_call(partial(_simulate, with_vectors=False), text_file, targets)
            costs.append(("text to targets", cost))
        cost = measure_call(partial(_simulate, with_vectors=True), text_file, targets)
        costs.append(("the same, with the table of word vectors", cost))
        _repeat_training_rows(targets)
        costs.append((f"first {STEPS} steps of pre-training", measure_call(_pretrain, targets)))
    rows = [
        (work, f"{cost.result:,}", f"{cost.seconds:.0f}", f"{cost.gigabytes:.2f}")
        for work, cost in costs
    ]
    return pd.DataFrame(rows, columns=["work", "sentences", "seconds", "peak memory (GB)"])


def _write_news(path: Path, sentence_count: int) -> None:
    with path.open("w") as file:
        for number, words in enumerate(sentences(sentence_count), start=1):
            print(*words, file=file)
            if number % PARAGRAPH_LENGTH == 0:
                print(file=file)


def _simulate(text_file: Path, targets: Path, with_vectors: bool) -> int:
    """Simulate readers on the text, save the targets, and return the number of sentences."""
    from gazenlp.corpora.settings import Origin
    from lib.data.simulated import simulate_news
    from lib.pipeline import Pipeline
    from lib.preparation import Preparation

    pipeline = Pipeline("pipelines/demo")
    news_origin = Origin(files=[str(text_file)])
    settings = pipeline.params.ezreader.model_copy(update={"news": news_origin})
    vectors = {"wide": Preparation(Pipeline()).vectors["wide"]} if with_vectors else {}
    data = simulate_news(settings, Preparation(pipeline).library(), vectors, targets)
    return sum(data.manifest["rows"].values())


def _pretrain(targets: Path) -> int:
    """Plan an epoch at the paper's size, take its first steps, and return the number of rows."""
    import torch

    from gazenlp.models.tsm import TextSaliencyModel
    from lib.data.datasets import Dataset
    from lib.pipeline import Pipeline
    from lib.tasks.saliency import Section, saliency_task
    from lib.training.loop import Optimiser

    settings = Pipeline("pipelines/paper").section(Section)
    data = Dataset(targets)
    model = TextSaliencyModel(data.vectors().dimensions, **dict(settings.model))
    task = saliency_task(model, [(data, 1)], relative=False, training=settings.pretraining)
    cpu = torch.device("cpu")
    optimiser = Optimiser(task, settings.pretraining, cpu)
    for step in task.plan(np.random.default_rng(0))[:STEPS]:
        optimiser.step(step.load(cpu), progress=0.5)
    return len(data["train"])


def _repeat_training_rows(targets: Path) -> None:
    """Write the training rows COPIES times, with an index to match."""
    rows_file = targets / "train.jsonl"
    index_file = targets / "train.npy"
    rows = rows_file.read_bytes()
    with rows_file.open("wb") as file:
        file.writelines([rows] * COPIES)
    row_ends, sentence_lengths = np.load(index_file)
    indices = [np.array([row_ends + copy * len(rows), sentence_lengths]) for copy in range(COPIES)]
    np.save(index_file, np.hstack(indices))
