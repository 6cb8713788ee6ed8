"""Put the study's models into the package: `python -m lib.ship [MODEL ...]`, or `make ship`.

A checkpoint that is not on this machine is trained again.
"""

import shutil
import sys
from pathlib import Path

from gazenlp.errors import InputError
from gazenlp.weights.checkpoint import kind_of, load_checkpoint, save_checkpoint, shipped
from lib.extensions import backbones, follow_ups, reading_time, scan_paths
from lib.pipeline import Pipeline
from lib.preparation import Preparation
from lib.tasks import saliency
from lib.tasks.ablation import ablation_jobs
from lib.training.jobs import Job

MODELS = sorted(path.stem for path in shipped("tsm").parent.glob("*.safetensors"))


def candidates(pipeline: Pipeline, model: str) -> list[Job]:
    """The compressor is one of the large corpus, if there is one."""
    if model == "tsm":
        return [saliency.study_tsm(pipeline)]
    task = "compression" if model.startswith("compressor") else "paraphrase"
    if model.endswith("_large"):
        return backbones.task_jobs(pipeline, task)[1:]
    if task == "compression" and "large_corpus" in follow_ups.active_names(pipeline):
        tested = follow_ups.experiment_of(pipeline, "large_corpus").jobs
        return [job for job in tested if "seed" in job.labels]
    jobs = ablation_jobs(pipeline, task, ["ours"])
    return [job for job in jobs if job.labels["corpus"] == jobs[0].labels["corpus"]]


def halve(checkpoint: Path, target: Path) -> None:
    """Copy a checkpoint in 16-bit floats."""
    kind = kind_of(checkpoint)
    weights, settings = load_checkpoint(checkpoint, kind)
    save_checkpoint(target, kind, {name: value.half() for name, value in weights.items()}, settings)


def ship(pipeline: Pipeline, model: str, target: Path) -> None:
    """Of the candidates that have a record, or else of all, the best on validation data."""
    if model == "reading_time":
        narrow = Preparation(pipeline).vectors["narrow"]
        size = pipeline.section(reading_time.Section).lexicon
        reading_time.save_model(pipeline, reading_time.common_vectors(narrow, size), target)
        return
    if model == "learned_reader":
        (run,) = pipeline.run(scan_paths.jobs(pipeline)[:1])
        shutil.copyfile(run.checkpoint, target)
        return
    if not (jobs := candidates(pipeline, model)):
        raise InputError(f"params.yaml has no `backbones` for {model}")
    runs = pipeline.run([job for job in jobs if pipeline.store.found(job)] or jobs)
    best = max(runs, key=lambda run: run.validation_score)
    halve(best.checkpoint, target)
    print(f"{model} is now {best.job.name}, the best of {len(runs)}.")


if __name__ == "__main__":
    try:
        if unknown := set(sys.argv[1:]) - set(MODELS):
            raise InputError(f"{unknown.pop()} is none of {', '.join(MODELS)}")
        for name in sys.argv[1:] or MODELS:
            ship(Pipeline(), name, shipped(name))
    except InputError as error:
        sys.exit(str(error))
