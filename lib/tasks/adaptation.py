"""What joint training does to the TSM: swapping it between the tasks, and scoring it on gaze."""

from __future__ import annotations

from dataclasses import replace

from ..pipeline import Pipeline
from ..training.jobs import Job
from . import compression, joint, paraphrase, saliency

TASKS = {"compression": compression, "paraphrase": paraphrase}
OTHER_TASK = {"compression": "paraphrase", "paraphrase": "compression"}


def adapted_tsm(pipeline: Pipeline, task: str) -> Job:
    return joint.adapted_tsm(TASKS[task].training_jobs(pipeline, ["ours"]))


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


def drift_jobs(pipeline: Pipeline) -> list[Job]:
    """The scores of each of those on each gaze corpus that has a test set."""
    return [
        Job(
            saliency.score_tsm,
            {"start": start, "corpora": [data]},
            {"corpus": corpus, "condition": name},
            "adaptation/gaze",
        )
        for name, start in tsm_jobs(pipeline).items()
        for corpus, data in pipeline.datasets("gaze").items()
        if data["test"]
    ]


def jobs(pipeline: Pipeline) -> list[Job]:
    swapped = {task: swap_jobs(pipeline, task) for task in TASKS}
    beams = pipeline.section("paraphrase").widths
    decoded = [paraphrase.decoding(job, "test", n) for job in swapped["paraphrase"] for n in beams]
    return [*drift_jobs(pipeline), *decoded, *swapped["paraphrase"], *swapped["compression"]]
