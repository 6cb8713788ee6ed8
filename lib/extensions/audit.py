"""The map of where gaze helps: the toolkit's audit on five everyday tasks (docs/audit.md)."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from pydantic import PositiveInt

from gazenlp.auditing.bench import Bench, Design
from gazenlp.auditing.comparing import label_counts, macro_f1
from gazenlp.auditing.examples import split_examples
from gazenlp.auditing.signals import WAYS
from gazenlp.corpora.settings import SPLITS, Origin
from gazenlp.files import version
from gazenlp.settings import Settings
from lib.data.audit_tasks import task_rows
from lib.data.datasets import NO_VECTORS, Dataset, write_dataset
from lib.pipeline import Pipeline
from lib.training.jobs import Job
from lib.training.loop import Workspace

if TYPE_CHECKING:
    from lib.preparation import Preparation

TRAINING_FILES = {"cwi": 3}  # else one; the files after them in sources.yaml are the test


class Section(Settings):
    tasks: list[Literal["cwi", "ewt", "wnut17", "sst2", "cola"]]
    test_size: PositiveInt
    design: Design


def prepare(preparation: Preparation) -> None:
    """A pipeline without settings for the map gets an empty folder, which DVC wants."""
    preparation.pipeline.data("audit").mkdir(parents=True, exist_ok=True)
    if not (settings := preparation.pipeline.optional(Section)):
        return
    for task in settings.tasks:
        library, left_out = preparation.library(), Counter[str]()
        first = TRAINING_FILES.get(task, 1)
        with library.open(task, Origin(source=task), "conll") as found:
            train, test = (
                [row for file in files for row in task_rows(file, found.format)]
                for files in (found.files[:first], found.files[first:])
            )
        splits = split_examples(train, test, left_out, settings.test_size)
        rows = ((split, row) for split in SPLITS for row in splits[split])
        about = {"sources": library.checksums, "simulated": False, "left_out": +left_out}
        write_dataset(preparation.pipeline.data("audit", task), rows, NO_VECTORS, about)


@lru_cache(maxsize=1)
def _bench(data: Dataset, digest: str, design: Design, device: str) -> Bench:
    """A task's ways share its states, if one worker does them in a row."""
    return Bench({split: data[split][:] for split in SPLITS}, design, device)


@version(1)
def audit_way(workspace: Workspace, data: Dataset, design: Design, way: str) -> dict[str, Any]:
    """Every condition and seed of one way. `sentences` has a row for each test label."""
    bench = _bench(data, data.digest(), design, str(workspace.device))
    table, settings = bench.run(way)
    scores: dict[str, float] = {}
    for run, predicted in table.drop(columns=["example", "label"]).items():
        name, f1 = str(run).rpartition("-")[0], macro_f1(label_counts(table, predicted).sum())
        scores[name] = scores.get(name, 0) + float(f1["score"]) / design.seeds
    return {"scores": scores, "settings": settings, "labels": bench.labels, "sentences": table}


def jobs(pipeline: Pipeline) -> list[Job]:
    settings, found = pipeline.section(Section), []
    for task in settings.tasks:
        data = pipeline.prepared(f"audit/{task}", "audit", [task, settings.test_size])
        for way in WAYS:
            arguments = {"data": data, "design": settings.design, "way": way}
            found.append(Job(audit_way, arguments, {"corpus": task, "way": way}, "audit"))
    return found
