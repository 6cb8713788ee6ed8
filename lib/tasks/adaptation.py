"""What joint training does to the TSM: swapping it between the tasks, and scoring it on gaze."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gazenlp.files import version
from lib.data.datasets import Dataset
from lib.pipeline import Pipeline
from lib.tasks import compression, joint, paraphrase, saliency
from lib.training.jobs import Job
from lib.training.loop import Workspace

TASKS = {"compression": compression, "paraphrase": paraphrase}
OTHER_TASK = {"compression": "paraphrase", "paraphrase": "compression"}


def adapted_tsm(pipeline: Pipeline, task: str) -> Job:
    """The run whose checkpoint holds the TSM as `ours` left it."""
    return joint.first(TASKS[task].training_jobs(pipeline, ["ours"]), "ours")


def swap_jobs(pipeline: Pipeline, task: str) -> list[Job]:
    """`weight_swap`: the task starts from the TSM that `ours` adapted on the other task."""
    if "weight_swap" not in pipeline.section(task).conditions:
        return []
    start = adapted_tsm(pipeline, OTHER_TASK[task])
    jobs = TASKS[task].training_jobs(pipeline, ["weight_swap"], start)
    return [replace(job, experiment=f"adaptation/{task}") for job in jobs]


def tsm_jobs(pipeline: Pipeline) -> dict[str, Job]:
    """The TSM before joint training, and the first seed's after each condition that trains it."""
    found = {"before_joint_training": saliency.study_tsm(pipeline)}
    for task, module in TASKS.items():
        listed = {"random_init", "ours_one_rate"} & set(pipeline.section(task).conditions)
        others = module.training_jobs(pipeline, sorted(listed)) + swap_jobs(pipeline, task)
        found[f"{task}_ours"] = adapted_tsm(pipeline, task)
        for job in others:
            found.setdefault(f"{task}_{job.labels['condition']}", job)
    return found


def tested(pipeline: Pipeline) -> dict[str, Dataset]:
    """The gaze corpora that have a test set."""
    return {name: data for name, data in pipeline.datasets("gaze").items() if data["test"]}


def drift_jobs(pipeline: Pipeline) -> list[Job]:
    """The scores of each of those TSMs on each of those corpora."""
    return [
        Job(
            saliency.score_tsm,
            {"start": start, "corpora": [data]},
            {"corpus": corpus, "condition": name},
            "adaptation/gaze",
        )
        for name, start in tsm_jobs(pipeline).items()
        for corpus, data in tested(pipeline).items()
    ]


@version(1)
def weigh_sentence(workspace: Workspace, start: Path, data: Dataset) -> dict[str, Any]:
    """The TSM's weight for each word of one test sentence: the first nearest to 13 words."""
    number = int(np.argmin([abs(len(row["words"]) - 13) for row in data["test"]]))
    weights = saliency.tsm_times(start)(data, "test")[number]
    return {"number": number, "weights": joint.rounded(weights)}


def sentence_jobs(pipeline: Pipeline) -> list[Job]:
    """On the first gaze corpus, before joint training and after each task's `ours`."""
    corpus, data = next(iter(tested(pipeline).items()))
    starts = tsm_jobs(pipeline)
    return [
        Job(
            weigh_sentence,
            {"start": starts[name], "data": data},
            {"corpus": corpus, "condition": name},
            "adaptation/gaze",
            "sentence",
        )
        for name in ("before_joint_training", *(f"{task}_ours" for task in TASKS))
    ]


def jobs(pipeline: Pipeline) -> list[Job]:
    swapped = {task: swap_jobs(pipeline, task) for task in TASKS}
    beams = pipeline.section("paraphrase").widths
    decoded = [paraphrase.decoding(job, "test", n) for job in swapped["paraphrase"] for n in beams]
    on_gaze = drift_jobs(pipeline) + sentence_jobs(pipeline)
    return [*on_gaze, *decoded, *swapped["paraphrase"], *swapped["compression"]]
