"""The learned reader: trained on people's scan paths, and scored beside E-Z Reader."""

from collections import Counter
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch
from pydantic import PositiveInt

from gazenlp.corpora.settings import Origin
from gazenlp.files import version
from gazenlp.reading.parameters import parameters_of
from gazenlp.reading.passage import Passage
from gazenlp.settings import Settings
from gazenlp.text.sentences import split_sentences
from gazenlp.text.vectors import Row
from gazenlp.weights.checkpoint import save_checkpoint
from lib.data.datasets import NO_VECTORS, Dataset, write_dataset
from lib.pipeline import Pipeline
from lib.training.jobs import Job, seeded
from lib.training.loop import Workspace
from lib.training.settings import Seeds

STAGE = "scan_paths"
Data = list[Dataset]
Grid = dict[Literal["trials", "steps"], list[PositiveInt]]


class Section(Settings):
    corpora: dict[str, list[Origin]]  # the fixations, and then the words if they lie elsewhere
    together: list[str]  # the shipped reader's corpora; one that is named twice counts twice
    steps: PositiveInt
    scarce: Grid  # with `seeds`, of the experiment on pre-training
    seeds: Seeds

    def check(self, corpora: object) -> None:
        if unknown := set(self.together) - set(self.corpora):
            raise ValueError(f"scan_paths.together names {min(unknown)}, not one of its corpora")


def prepare(preparation: Any) -> None:
    """A reader's path on a sentence is all their fixations on its words, in the order of time."""
    from gazenlp.corpora.gaze_files import corpus_recording  # here, as they load numba
    from gazenlp.corpora.splits import split_rows
    from gazenlp.reading.scan_scores import on_words

    for name, origins in preparation.pipeline.section(Section).corpora.items():
        library, left_out, found, rows = preparation.library(), Counter[str](), [], []
        for origin in origins:
            with library.open(name, origin, "fixations") as one:
                found.append(one)
        files = found[0]._replace(files=[file for one in found for file in one.files])
        recording = corpus_recording(files, origins[0], left_out)
        texts = recording.words.groupby("text", sort=False)["word"].agg(list).tolist()
        for text, paths in on_words(recording).groupby("sentence"):
            paths = paths.drop(columns="sentence").astype({"reader": str})
            for words in split_sentences(texts[text]):
                own = paths[paths["position"].between(0, len(words) - 1)]
                own = own.sort_values("reader", kind="stable").to_dict("list")
                rows.append({"document": text, "tokens": words, "fixations": own})
                paths["position"] -= len(words)
        splits = ((split, row) for split, own in split_rows(rows, {}).items() for row in own)
        about = {"sources": library.checksums, "simulated": preparation.pipeline.params.sample}
        folder = preparation.pipeline.data(STAGE, name)
        write_dataset(folder, splits, NO_VECTORS, about | {"left_out": +left_out})


def fixations_of(corpora: Data, split: str) -> tuple[pd.DataFrame, Passage]:
    rows = [(number, row) for number, data in enumerate(corpora) for row in data[split]]
    tables = [pd.DataFrame(row["fixations"]).assign(corpus=number) for number, row in rows]
    table = pd.concat(tables, keys=range(len(rows)), names=["sentence"]).reset_index("sentence")
    table["reader"] = table.groupby(["corpus", "reader"]).ngroup()
    return table, Passage.of([row["tokens"] for _, row in rows])


def fit(fixations: pd.DataFrame, passage: Passage, steps: int, seed: int, start: Any = None) -> Any:
    """A reader's traits are their habits, less those of the mean reader, in units of 10%."""
    from gazenlp.reading.learned import MOVES, examples, network
    from gazenlp.reading.scan_scores import habits

    own = habits(fixations, passage)[0].eval("duration = log(duration)")
    traits = 10 * (own - own.mean()).fillna(0)
    columns = list(map(torch.from_numpy, examples(fixations, passage, traits)))
    torch.manual_seed(seed)
    sizes = [(columns[0].shape[1], 64), (64, 64), (64, 2 * MOVES + 1)]
    layers = torch.nn.ModuleList(torch.nn.Linear(*size) for size in sizes)
    layers.load_state_dict(start or {}, strict=False)
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.2, fused=True)
    for step, rows in enumerate(torch.randint(len(columns[0]), (steps, 512))):
        inputs, possible, move, log_ms = (column[rows] for column in columns)
        logits, means, log_sd = network(dict(layers.named_parameters()), inputs)
        error = (means[range(len(move)), move] - log_ms.nan_to_num()) / log_sd.exp()
        loss = torch.nn.functional.cross_entropy(logits.masked_fill(~possible, -1e4), move)
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / steps)
        optimiser.zero_grad()
        (loss + ((error**2 / 2 + log_sd) * log_ms.isfinite()).mean()).backward()
        optimiser.step()
    spread = np.linalg.cholesky(traits.cov(ddof=0) + 1e-9 * np.eye(4), upper=True)
    return layers.state_dict() | {"traits": torch.tensor(spread).contiguous()}


@version(1)
def train_reader(workspace: Workspace, corpora: Data, tested: Data, steps: int) -> Row:
    """`sentences` has its scores and its rivals', on the test texts of each corpus in `tested`."""
    from gazenlp.reading.learned import KIND, LearnedReader
    from gazenlp.reading.scan_scores import READERS, scores, simulated
    from gazenlp.reading.simulator import VARIATION, Simulator

    weights, tables = fit(*fixations_of(corpora, "train"), steps, seed=0), {}
    save_checkpoint(workspace.checkpoint, KIND, weights, {})
    models = {f"preset {n}": Simulator(READERS, 0, parameters_of(n)) for n in ("provo", "geco")}
    models["variation"] = Simulator(READERS, variation=VARIATION)
    models["learned"] = LearnedReader(READERS, weights=weights)
    for data in tested:
        people, passage = fixations_of([data], "test")
        paths = {name: simulated(model, passage) for name, model in models.items()}
        tables[data.name] = scores(paths, people, passage)
    table = pd.concat(tables, names=["corpus", "generator"])
    return {"scores": table["order"][:, "learned"].to_dict(), "sentences": table.reset_index()}


@version(1)
def pretrain_reader(workspace: Workspace, corpora: Data, grid: Grid, seed: int) -> Row:
    """With and without pre-training on E-Z Reader's defaults; its presets have seen our people."""
    from gazenlp.reading.learned import LearnedReader
    from gazenlp.reading.scan_scores import READERS, distances, simulated
    from gazenlp.reading.simulator import VARIATION, Simulator

    people, passage = fixations_of(corpora, "train")
    held_out, texts = fixations_of(corpora, "validation")
    ezreader = simulated(Simulator(READERS, seed, variation=VARIATION), passage)
    starts, rows = {"no": {}, "yes": fit(ezreader, passage, max(grid["steps"]), seed)}, []
    trial = people.groupby(["sentence", "reader"]).ngroup()
    rank = np.random.default_rng(seed).permutation(trial.nunique())[trial]
    for trials, steps, pretrained in product(grid["trials"], grid["steps"], starts):
        weights = fit(people[rank < trials], passage, steps, seed, starts[pretrained])
        paths = simulated(LearnedReader(READERS, seed, weights=weights), texts)
        rows.append((trials, steps, pretrained, distances(paths, held_out, texts)["order"]))
    return {"sentences": pd.DataFrame(rows, columns=["trials", "steps", "pretrained", "order"])}


def jobs(pipeline: Pipeline) -> list[Job]:
    """The shipped reader; one for each corpus alone; and the experiment on pre-training."""
    settings, found = pipeline.section(Section), []
    corpora = [pipeline.prepared(f"{STAGE}/{n}", STAGE, own) for n, own in settings.corpora.items()]
    named = dict(zip(settings.corpora, corpora, strict=True))
    for name, names in ({"all": settings.together} | {n: [n] for n in named}).items():
        own = {"corpora": [named[n] for n in names], "tested": corpora, "steps": settings.steps}
        found.append(Job(train_reader, own, {"condition": name}, STAGE))
    own = {"corpora": corpora, "grid": settings.scarce}
    return found + seeded(Job(pretrain_reader, own, {"condition": "scarce"}, STAGE), settings.seeds)
