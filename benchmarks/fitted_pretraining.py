"""Whether the text saliency model (TSM) gains if E-Z Reader's parameters are fitted to Provo.

The TSM is pre-trained on E-Z Reader's times, and scored on validation data by the Jensen-Shannon
divergence (JSD) from people's times.
"""

from collections import Counter
from itertools import islice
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

SENTENCES = 3000
SEEDS = (0, 1)
PRESETS = {"defaults": None, "`provo`": "provo"}  # by the heading of their column


def scores() -> pd.DataFrame:
    """Return the TSM's mean JSD after each phase of training, with either kind of reader.

    The difference between the two kinds also has its range over the seeds.
    """
    preparation = Preparation(Pipeline())
    tables = []
    with TemporaryDirectory() as scratch:
        for readers, preset in PRESETS.items():
            folder = Path(scratch, readers)
            news = _simulate_news(preparation, preset, folder / "news")
            for seed in SEEDS:
                seed_scores = _train_and_score(preparation.pipeline, news, seed, folder / str(seed))
                tables.append(seed_scores.assign(readers=readers))

    jsd = pd.concat(tables).pivot_table("jsd", ["after", "corpus", "seed"], "readers", sort=False)
    jsd["difference"] = jsd["`provo`"] - jsd["defaults"]
    over_seeds = jsd.groupby(["after", "corpus"], sort=False)
    table = over_seeds.mean().map("{:.4f}".format)
    table["range"] = over_seeds["difference"].agg(_range_in_words)
    return table.reset_index()


def _range_in_words(values: pd.Series) -> str:
    return f"{values.min():+.4f} to {values.max():+.4f}"


def _simulate_news(preparation: Preparation, preset: str | None, folder: Path) -> Dataset:
    """Return the first sentences of the news, as readers with this preset read them."""
    settings = preparation.pipeline.params.ezreader
    settings = settings.model_copy(update={"parameters": parameters_of(preset)})
    with preparation.library().open("of news", settings.news, "text") as news_files:
        rows = simulated_rows(read_articles(news_files), settings, Counter())
        vectors = {"wide": preparation.vectors["wide"]}
        return write_dataset(folder, islice(rows, SENTENCES), vectors, {})


def _train_and_score(pipeline: Pipeline, news: Dataset, seed: int, folder: Path) -> pd.DataFrame:
    """Train a TSM for one epoch of each phase, and return its validation scores after each."""
    settings = pipeline.section(Section)
    recorded = recorded_gaze(pipeline)
    scored_corpora = {data.name: [data] for data, _ in recorded}
    phases = [
        ("pre-training", [(news, 1)], settings.pretraining),
        ("fine-tuning", recorded, settings.finetuning),
    ]
    checkpoint = None
    tables = []
    for phase, corpora, training in phases:
        workspace = Workspace(folder / phase, torch.device("cpu"))
        workspace.folder.mkdir(parents=True)
        one_epoch = training.model_copy(update={"epochs": 1})
        train_tsm(
            workspace, corpora, checkpoint, settings.model, settings.relative_loss, one_epoch, seed
        )
        checkpoint = workspace.checkpoint
        predictor = tsm_times(checkpoint)
        tables.append(evaluate(predictor, scored_corpora, "validation", after=phase, seed=seed))
    return pd.concat(tables)
