"""The runs of Sood et al.'s Table 1, by the name of their task."""

from collections.abc import Iterable

from lib.pipeline import Pipeline
from lib.tasks.adaptation import TASKS, swap_jobs
from lib.training.jobs import Job

__all__ = ["ablation_jobs"]


def ablation_jobs(pipeline: Pipeline, task: str, conditions: Iterable[str]) -> list[Job]:
    """A job for each corpus, condition and seed."""
    jobs: list[Job] = []
    for name in conditions:
        swap = name == "weight_swap"
        jobs += swap_jobs(pipeline, task) if swap else TASKS[task].training_jobs(pipeline, [name])
    corpora = [job.labels["corpus"] for job in jobs]
    return sorted(jobs, key=lambda job: corpora.index(job.labels["corpus"]))
