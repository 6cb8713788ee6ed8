"""Sood et al.'s whole Table 1, in which `weight_swap` makes each task depend on the other."""

from collections.abc import Iterable
from dataclasses import replace

from lib.experiment import Experiment
from lib.pipeline import Pipeline
from lib.tasks import compression, joint, paraphrase
from lib.training.jobs import Job

TASKS = {"compression": compression, "paraphrase": paraphrase}
OTHER_TASK = {"compression": "paraphrase", "paraphrase": "compression"}


def swap_jobs(pipeline: Pipeline, task: str) -> list[Job]:
    """`weight_swap`: the task starts from the TSM that `ours` adapted on the other task."""
    if "weight_swap" not in pipeline.section(TASKS[task].Section).conditions:
        return []
    start = joint.first(TASKS[OTHER_TASK[task]].training_jobs(pipeline, ["ours"]), "ours")
    jobs = TASKS[task].training_jobs(pipeline, ["weight_swap"], start)
    return [replace(job, experiment=f"adaptation/{task}") for job in jobs]


def ablation_jobs(pipeline: Pipeline, task: str, conditions: Iterable[str]) -> list[Job]:
    """A job for each corpus, condition and seed."""
    jobs: list[Job] = []
    for name in conditions:
        swap = name == "weight_swap"
        jobs += swap_jobs(pipeline, task) if swap else TASKS[task].training_jobs(pipeline, [name])
    corpora = [job.labels["corpus"] for job in jobs]
    return sorted(jobs, key=lambda job: corpora.index(job.labels["corpus"]))


def with_swaps(pipeline: Pipeline, task: str) -> Experiment:
    """The task's experiment, with `weight_swap` too."""
    own: Experiment = TASKS[task].experiment(pipeline)
    swaps = swap_jobs(pipeline, task)
    if task == "paraphrase":
        swaps = [paraphrase.decoding(job, "test", own.jobs[-1].arguments["beam"]) for job in swaps]
    return own._replace(jobs=[*own.jobs, *swaps])
