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
from lib.tasks import joint, saliency
from lib.tasks.ablation import ablation_jobs
from lib.training.jobs import Job
from lib.training.store import Run

MODELS = sorted(path.stem for path in shipped("tsm").parent.glob("*.safetensors"))


def candidates(pipeline: Pipeline, model: str) -> list[Job]:
    """Return the jobs among which the shipped TSM, compressor or paraphraser is chosen."""
    if model == "tsm":
        return [saliency.study_tsm(pipeline)]
    task = "compression" if model.startswith("compressor") else "paraphrase"
    if model.endswith("_large"):
        return backbones.last_pass_jobs(pipeline, task)
    if task == "compression" and "large_corpus" in follow_ups.active_names(pipeline):
        tested = follow_ups.experiment_of(pipeline, "large_corpus").jobs
        return [job for job in tested if "seed" in job.labels]  # without `keep_all`
    jobs = ablation_jobs(pipeline, task, ["ours"])
    first_corpus = jobs[0].labels["corpus"]
    return [job for job in jobs if job.labels["corpus"] == first_corpus]


def best_run(pipeline: Pipeline, model: str) -> Run:
    """Return the candidate with the best validation score.

    Only finished runs are considered. If there are none, all candidates are trained first.
    """
    jobs = candidates(pipeline, model)
    if not jobs:
        raise InputError(f"params.yaml has no `backbones` for {model}")
    finished_jobs = [job for job in jobs if pipeline.store.finished_records(job)]
    runs = pipeline.run(finished_jobs or jobs)
    best = max(runs, key=lambda run: run.validation_score)
    print(f"For {model}, {best.job.name} is the best of {len(runs)}.")
    return best


def copy_in_16_bits(checkpoint: Path, target: Path) -> None:
    """Copy a checkpoint with its weights as 16-bit floats, which halves its size."""
    kind = kind_of(checkpoint)
    weights, settings = load_checkpoint(checkpoint, kind)
    save_checkpoint(target, kind, {name: value.half() for name, value in weights.items()}, settings)


def ship(pipeline: Pipeline, model: str, target: Path) -> None:
    """Write the study's checkpoint of one of MODELS to `target`."""
    if model == "reading_time":
        reading_time.save_model(Preparation(pipeline), target)
    elif model == "learned_reader":
        job = joint.first_job(scan_paths.jobs(pipeline), scan_paths.SHIPPED)
        (run,) = pipeline.run([job])
        shutil.copyfile(run.checkpoint, target)
    else:
        copy_in_16_bits(best_run(pipeline, model).checkpoint, target)


def trained_reading_time(pipeline: Pipeline) -> Path | None:
    """Save the reading-time model that a stage has trained in models/, and return its path.

    Outside a stage, or if a checkpoint is not on this machine, return None. The caller then uses
    the model that ships with the package.
    """
    if not pipeline.stage:
        return None
    training_jobs = reading_time.final_jobs(pipeline).values()
    if not all(pipeline.store.stored_checkpoint(job) for job in training_jobs):
        return None
    target = pipeline.folder / "models" / "reading_time" / "shipped.safetensors"
    ship(pipeline, "reading_time", target)
    return target


def main(models: list[str]) -> None:
    """Ship the named models, or all of them if none is named."""
    for model in models:
        if model not in MODELS:
            raise InputError(f"{model} is none of {', '.join(MODELS)}")
    for model in models or MODELS:
        ship(Pipeline(), model, shipped(model))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
