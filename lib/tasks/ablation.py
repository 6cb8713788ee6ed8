"""All conditions of Sood et al.'s Table 1, including `weight_swap`.

In that condition, a task starts from the text saliency model (TSM) that the other task has trained.
It needs both tasks' modules, and so its jobs are listed here.
"""

from collections.abc import Iterable
from dataclasses import replace

from lib.experiment import Experiment
from lib.pipeline import Pipeline
from lib.tasks import compression, joint, paraphrase
from lib.training.jobs import Job

TASKS = {"compression": compression, "paraphrase": paraphrase}
OTHER_TASK = {"compression": "paraphrase", "paraphrase": "compression"}


def swap_jobs(pipeline: Pipeline, task: str) -> list[Job]:
    """Return the jobs of `weight_swap`, which start from the TSM that the other task adapted."""
    if "weight_swap" not in pipeline.section(TASKS[task].Section).conditions:
        return []
    other_task_jobs = TASKS[OTHER_TASK[task]].training_jobs(pipeline, ["ours"])
    start = joint.first_job(other_task_jobs, "ours")
    jobs = TASKS[task].training_jobs(pipeline, ["weight_swap"], start)
    return [replace(job, experiment=f"adaptation/{task}") for job in jobs]


def ablation_jobs(pipeline: Pipeline, task: str, conditions: Iterable[str]) -> list[Job]:
    """Return a task's training job for each corpus, condition and seed, in that order."""
    jobs: list[Job] = []
    for name in conditions:
        if name == "weight_swap":
            jobs += swap_jobs(pipeline, task)
        else:
            jobs += TASKS[task].training_jobs(pipeline, [name])
    corpora = [job.labels["corpus"] for job in jobs]
    return sorted(jobs, key=lambda job: corpora.index(job.labels["corpus"]))


def with_swaps(pipeline: Pipeline, task: str) -> Experiment:
    """Return the task's experiment with the runs of `weight_swap` added."""
    experiment: Experiment = TASKS[task].experiment(pipeline)
    swaps = swap_jobs(pipeline, task)
    if task == "paraphrase":
        beam = paraphrase.chosen_beam(pipeline)
        swaps = [paraphrase.decoding_job(job, "test", beam) for job in swaps]
    return experiment._replace(jobs=[*experiment.jobs, *swaps])
