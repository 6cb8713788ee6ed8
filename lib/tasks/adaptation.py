"""What joint training does to the TSM: how well it still predicts gaze afterwards."""

from pathlib import Path
from typing import Any

import numpy as np

from gazenlp.files import version
from lib.data.datasets import Dataset
from lib.experiment import Experiment
from lib.pipeline import Pipeline
from lib.tasks import joint, paraphrase, saliency
from lib.tasks.ablation import TASKS, ablation_jobs, swap_jobs
from lib.training.jobs import Job
from lib.training.loop import Workspace

ADAPTING_CONDITIONS = "ours", "ours_one_rate", "random_init", "weight_swap"  # they train their TSM
EXAMPLE_WORDS = 13  # the length of the sentence that the notebook shows


def tsm_jobs(pipeline: Pipeline) -> dict[str, Job]:
    """Return, by name, the jobs whose TSMs are compared.

    They are the TSM before joint training, and the first seed of each condition that adapts it.
    """
    jobs_by_name = {"before_joint_training": saliency.study_tsm(pipeline)}
    for task, module in TASKS.items():
        task_conditions = pipeline.section(module.Section).conditions
        conditions = [name for name in ADAPTING_CONDITIONS if name in task_conditions]
        for job in ablation_jobs(pipeline, task, conditions):
            jobs_by_name.setdefault(f"{task}_{job.labels['condition']}", job)
    return jobs_by_name


def scoring_jobs(pipeline: Pipeline) -> list[Job]:
    """Return a job that scores each of those TSMs, and a uniform guess, on each gaze corpus."""
    corpora = saliency.tested(pipeline)
    scoring = []
    for name, start in tsm_jobs(pipeline).items():
        for corpus, data in corpora.items():
            arguments = {"start": start, "corpora": [data]}
            labels = {"corpus": corpus, "condition": name}
            scoring.append(Job(saliency.score_tsm, arguments, labels, "adaptation/gaze"))
    for corpus, data in corpora.items():
        scoring.append(saliency.baseline_job(pipeline, "uniform", corpus, [data]))
    return scoring


def experiment(pipeline: Pipeline) -> Experiment:
    """Return the experiment. It scores one seed of each TSM, and compares none."""
    return Experiment("adapted_tsm", others=scoring_jobs(pipeline))


@version(1)
def weigh_sentence(workspace: Workspace, start: Path, data: Dataset) -> dict[str, Any]:
    """Return the `number` of one test sentence, and the `weights` that a TSM gives its words."""
    distances = [abs(len(row["words"]) - EXAMPLE_WORDS) for row in data["test"]]
    number = int(np.argmin(distances))
    predictor = saliency.tsm_times(start)
    weights = predictor(data, "test")[number]
    return {"number": number, "weights": joint.rounded(weights)}


def sentence_jobs(pipeline: Pipeline) -> list[Job]:
    """Return the jobs that predict one sentence's saliency, before and after joint training."""
    corpus, data = next(iter(saliency.tested(pipeline).items()))
    starts = tsm_jobs(pipeline)
    weighing = []
    for name in ["before_joint_training", "compression_ours", "paraphrase_ours"]:
        arguments = {"start": starts[name], "data": data}
        labels = {"corpus": corpus, "condition": name}
        weighing.append(Job(weigh_sentence, arguments, labels, "adaptation/gaze", "sentence"))
    return weighing


def jobs(pipeline: Pipeline) -> list[Job]:
    """Return the jobs on gaze, and those that train and test both tasks' `weight_swap`."""
    paraphrasers = swap_jobs(pipeline, "paraphrase")
    beams = pipeline.section(paraphrase.Section).widths
    decodings = [
        paraphrase.decoding_job(job, "test", beam) for job in paraphrasers for beam in beams
    ]
    compressors = swap_jobs(pipeline, "compression")
    on_gaze = [*scoring_jobs(pipeline), *sentence_jobs(pipeline)]
    return [*on_gaze, *decodings, *paraphrasers, *compressors]
