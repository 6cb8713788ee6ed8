"""What joint training does to the TSM: how well it still predicts gaze afterwards."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from gazenlp.files import version
from lib.data.datasets import Dataset
from lib.experiment import Experiment
from lib.metrics.saliency import closeness
from lib.pipeline import Pipeline
from lib.tasks import joint, paraphrase, saliency
from lib.tasks.ablation import TASKS, ablation_jobs, swap_jobs
from lib.training.jobs import Job
from lib.training.loop import Workspace

TRAINED = "ours", "ours_one_rate", "random_init", "weight_swap"


def tsm_jobs(pipeline: Pipeline) -> dict[str, Job]:
    """The TSM before joint training, and the first seed's after each condition that trains it."""
    found = {"before_joint_training": saliency.study_tsm(pipeline)}
    for task, module in TASKS.items():
        listed = pipeline.section(module.Section).conditions
        for job in ablation_jobs(pipeline, task, [name for name in TRAINED if name in listed]):
            found.setdefault(f"{task}_{job.labels['condition']}", job)
    return found


def experiment(pipeline: Pipeline) -> Experiment:
    """Each of those TSMs on each gaze corpus, beside a uniform guess. Nothing is compared."""
    scored, corpora = [], saliency.tested(pipeline)
    for (name, start), (corpus, data) in product(tsm_jobs(pipeline).items(), corpora.items()):
        arguments = {"start": start, "corpora": [data]}
        labels = {"corpus": corpus, "condition": name}
        scored.append(Job(saliency.score_tsm, arguments, labels, "adaptation/gaze"))
    scored += [saliency.baseline_job(pipeline, "uniform", n, [data]) for n, data in corpora.items()]
    return Experiment("adapted_tsm", [], closeness, {}, [], others=scored)


@version(1)
def weigh_sentence(workspace: Workspace, start: Path, data: Dataset) -> dict[str, Any]:
    """The TSM's weight for each word of one test sentence: the first nearest to 13 words."""
    number = int(np.argmin([abs(len(row["words"]) - 13) for row in data["test"]]))
    weights = saliency.tsm_times(start)(data, "test")[number]
    return {"number": number, "weights": joint.rounded(weights)}


def sentence_jobs(pipeline: Pipeline) -> list[Job]:
    """On the first gaze corpus, before joint training and after each task's `ours`."""
    corpus, data = next(iter(saliency.tested(pipeline).items()))
    starts, found = tsm_jobs(pipeline), []
    for name in ("before_joint_training", *(f"{task}_ours" for task in TASKS)):
        arguments = {"start": starts[name], "data": data}
        labels = {"corpus": corpus, "condition": name}
        found.append(Job(weigh_sentence, arguments, labels, "adaptation/gaze", "sentence"))
    return found


def jobs(pipeline: Pipeline) -> list[Job]:
    swapped = {task: swap_jobs(pipeline, task) for task in TASKS}
    beams = pipeline.section(paraphrase.Section).widths
    decoded = [paraphrase.decoding(job, "test", n) for job in swapped["paraphrase"] for n in beams]
    on_gaze = [*experiment(pipeline).others, *sentence_jobs(pipeline)]
    return [*on_gaze, *decoded, *swapped["paraphrase"], *swapped["compression"]]
