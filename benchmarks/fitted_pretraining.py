"""Whether the TSM gains from pre-training on fitted readers: a small trial on validation data."""

from collections import Counter
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import torch

from benchmarks.gaze import evaluate
from gazenlp.reading.parameters import parameters_of
from lib.data.datasets import Dataset, write_dataset
from lib.data.news import read_articles
from lib.data.simulated import simulated_rows
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.tasks.saliency import Section, recorded_gaze, train_tsm, tsm_times
from lib.training.loop import Workspace

SENTENCES, SEEDS = 3000, (0, 1)  # and one epoch in each phase
READERS = {"defaults": None, "`provo`": "provo"}


def _news(preparation: Preparation, preset: str | None, folder: Path) -> Dataset:
    settings = preparation.pipeline.params.ezreader
    settings = settings.model_copy(update={"parameters": parameters_of(preset)})
    with preparation.library().open("of news", settings.news, "text") as found:
        rows = islice(simulated_rows(read_articles(found), settings, Counter()), SENTENCES)
        return write_dataset(folder, rows, {"wide": preparation.vectors["wide"]}, {})


def _scores(pipeline: Pipeline, news: Dataset, seed: int, folder: Path) -> pd.DataFrame:
    settings, recorded = pipeline.section(Section), recorded_gaze(pipeline)
    groups, start, scores = {data.name: [data] for data, _ in recorded}, None, []
    for phase, corpora, training in [
        ("pre-training", [(news, 1)], settings.pretraining),
        ("fine-tuning", recorded, settings.finetuning),
    ]:
        workspace = Workspace(folder / phase, torch.device("cpu"))
        workspace.folder.mkdir(parents=True)
        short = training.model_copy(update={"epochs": 1})
        train_tsm(workspace, corpora, start, settings.model, settings.relative_loss, short, seed)
        start = workspace.checkpoint
        scores.append(evaluate(tsm_times(start), groups, "validation", after=phase, seed=seed))
    return pd.concat(scores)


def trial() -> pd.DataFrame:
    """Each cell is the mean JSD over the seeds; the difference also has its range."""
    preparation, runs = Preparation(Pipeline()), []
    with TemporaryDirectory() as name:
        news = {arm: _news(preparation, READERS[arm], Path(name, arm)) for arm in READERS}
        for seed, arm in product(SEEDS, READERS):
            scores = _scores(preparation.pipeline, news[arm], seed, Path(name, f"{arm}{seed}"))
            runs.append(scores.assign(arm=arm))
    jsd = pd.concat(runs).pivot_table("jsd", ["after", "corpus", "seed"], "arm", sort=False)
    cells = jsd.assign(difference=jsd["`provo`"] - jsd["defaults"]).groupby(
        level=[0, 1], sort=False
    )
    table = cells.mean().map("{:.4f}".format)
    table["range"] = cells["difference"].agg(lambda d: f"{d.min():+.4f} to {d.max():+.4f}")
    return table.reset_index()
