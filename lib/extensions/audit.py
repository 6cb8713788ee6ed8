"""Where does gaze help? The toolkit's audit, run on five everyday tasks (docs/audit.md).

The audit gives gaze to a model in three *ways*: as a feature, as attention, and as an order of
reading. The *map* is the table of its answers, for each task and way.
"""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd
from pydantic import PositiveInt

from gazenlp.auditing import verdicts
from gazenlp.auditing.bench import Bench, Design
from gazenlp.auditing.comparing import RESAMPLES
from gazenlp.auditing.scores import macro_f1, macro_f1_influence
from gazenlp.auditing.signals import WAYS
from gazenlp.auditing.splits import split_examples
from gazenlp.corpora.settings import SPLITS, Origin
from gazenlp.files import checksum, version
from gazenlp.settings import Settings
from gazenlp.text.vectors import Row
from gazenlp.weights.checkpoint import shipped
from lib.data.audit_tasks import task_rows
from lib.data.datasets import NO_VECTORS, Dataset, Provenance, rows_with_split, write_dataset
from lib.experiment import Experiment, Outcome
from lib.pipeline import Pipeline
from lib.training.jobs import Job
from lib.training.loop import Workspace
from lib.training.store import Run

if TYPE_CHECKING:
    from lib.preparation import Preparation

# A task's files in sources.yaml are its training files and then its test files. A task has one
# training file, unless it is listed here.
TRAINING_FILE_COUNTS = {"cwi": 3}
# The checksums of the shipped models with which the committed map was made. Like a setting at its
# default, these are left out of a run's key. Any other weights enter it.
DEFAULT_CHECKSUMS = {"reading_time": "f5f0fcb79d9c5fe1", "learned_reader": "7ab4a6fef4d16a2d"}


class Section(Settings):
    tasks: list[Literal["cwi", "ewt", "wnut17", "sst2", "cola"]]
    test_size: PositiveInt
    design: Design


def prepare(preparation: Preparation) -> None:
    """Split each task into data/prepared/audit/. DVC wants that folder even if there are none."""
    preparation.pipeline.data("audit").mkdir(parents=True, exist_ok=True)
    settings = preparation.pipeline.optional(Section)
    if settings:
        for task in settings.tasks:
            _prepare_task(preparation, task, settings.test_size)


def _prepare_task(preparation: Preparation, task: str, test_size: int) -> None:
    library = preparation.library()
    training_files = TRAINING_FILE_COUNTS.get(task, 1)
    with library.open(task, Origin(source=task), "conll") as source:
        train = _read_files(source.files[:training_files], source.format)
        test = _read_files(source.files[training_files:], source.format)
    left_out: Counter[str] = Counter()
    # The map's plan draws its test sentences from the corpus as it is, repeats included.
    splits = split_examples(train, test, left_out, test_size, keep_repeats=True)
    rows = rows_with_split({split: splits[split] for split in SPLITS})
    provenance = Provenance(sources=library.checksums, simulated=False, left_out=left_out)
    write_dataset(preparation.pipeline.data("audit", task), rows, NO_VECTORS, provenance)


def _read_files(files: list[Path], layout: str) -> list[Row]:
    return [row for file in files for row in task_rows(file, layout)]


@lru_cache(maxsize=1)
def _bench(data: Dataset, digest: str, design: Design, device: str) -> Bench:
    """Return the object that trains and tests a task's models. The task's three ways share it.

    `digest` is not used here, but makes the cache notice when the data has changed.
    """
    return Bench({split: data[split][:] for split in SPLITS}, design, device)


@version(1)
def audit_way(
    workspace: Workspace,
    data: Dataset,
    design: Design,
    way: str,
    weights: dict[str, str] | None = None,
) -> dict[str, Any]:
    """Run every condition and seed of one way. `weights` serves only as part of the run's key.

    Returns:
        Each condition's mean score, the tuned settings, the labels in the order of their numbers,
        and under `sentences` every prediction of every test label.
    """
    bench = _bench(data, data.digest(), design, str(workspace.device))
    predictions, tuning = bench.run(way)
    scores: dict[str, float] = {}
    for (condition, _), counts in verdicts.counts_by_run(predictions).items():
        scores[condition] = scores.get(condition, 0) + _score(counts) / design.seeds
    settings = {
        "rate": tuning.learning_rate,
        "decay": tuning.weight_decay,
        "balance": tuning.balance,
        "f1": tuning.f1,
    }
    return {
        "scores": scores,
        "settings": settings,
        "labels": bench.labels,
        "sentences": predictions,
    }


def _score(counts: pd.DataFrame) -> float:
    return float(macro_f1(counts.sum())["macro_f1"])


def jobs(pipeline: Pipeline) -> list[Job]:
    """Return a job for each task and way."""
    settings = pipeline.section(Section)
    all_jobs = []
    for task in settings.tasks:
        data = pipeline.prepared(f"audit/{task}", "audit", [task, settings.test_size])
        for way in WAYS:
            arguments: dict[str, Any] = {"data": data, "design": settings.design, "way": way}
            new_weights = _new_weights(way)
            if new_weights:
                arguments["weights"] = new_weights
            all_jobs.append(Job(audit_way, arguments, {"corpus": task, "way": way}, "audit"))
    return all_jobs


def _new_weights(way: str) -> dict[str, str]:
    """Return the checksums of the shipped models that a way uses, unless they are the default."""
    models = ["reading_time", "learned_reader"] if way == "order" else ["reading_time"]
    checksums = {model: checksum(shipped(model))[:16] for model in models}
    return {model: value for model, value in checksums.items() if value != DEFAULT_CHECKSUMS[model]}


def outcomes(run: Run) -> list[Outcome]:
    """Return an outcome for each condition and seed in the record of one task and way."""
    place = {"variant": run.labels["way"], "corpus": run.labels["corpus"]}
    return [
        Outcome(
            place | {"condition": condition, "seed": seed}, {"macro_f1": _score(counts)}, counts
        )
        for (condition, seed), counts in verdicts.counts_by_run(run.sentences).items()
    ]


def experiment(pipeline: Pipeline) -> Experiment:
    """Declare the map. Its intervals are those that `gazenlp.audit` gives for each task."""
    return Experiment(
        "audit",
        jobs(pipeline),
        macro_f1,
        {"macro_f1": "macro F1"},
        verdicts.PAIRS,
        outcomes=outcomes,
        family_per_corpus=True,
        resamples=RESAMPLES,
        # gazenlp/metrics is a link to lib/metrics, so mypy takes `Influence` for two classes.
        influence=macro_f1_influence,  # type: ignore[arg-type]
    )


def answers(comparisons: pd.DataFrame, pair: verdicts.Pair = verdicts.GAZE) -> pd.Series:
    """Return "helps", "does not help" or "cannot tell" for each task and way of the map."""
    cells = comparisons.groupby(["corpus", "variant"], sort=False)
    by_cell = {cell: verdicts.answer(table, pair) for cell, table in cells}
    return pd.Series(by_cell).rename_axis(["corpus", "variant"])


def count_answers(comparisons: pd.DataFrame, pair: verdicts.Pair = verdicts.GAZE) -> dict[str, int]:
    """Count the tasks and ways in which gaze helps, does not help, or the test cannot tell."""
    counts = Counter(answers(comparisons, pair))
    names = verdicts.HELPS, verdicts.DOES_NOT_HELP, verdicts.CANNOT_TELL
    return {name: counts[name] for name in names}
