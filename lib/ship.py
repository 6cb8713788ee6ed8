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

# The compressors of `gazenlp.explain`, each with its condition in the follow-up `paper_model`.
GUIDED_COMPRESSORS = {"compressor_gaze": "frozen", "compressor_hinted": "hinted"}
MODELS = [
    "reading_time",
    "learned_reader",
    "tsm",
    "compressor",
    "paraphraser",
    "compressor_large",
    "paraphraser_large",
    *GUIDED_COMPRESSORS,
]


def candidates(pipeline: Pipeline, model: str) -> list[Job]:
    """Return the jobs among which the shipped TSM, compressor or paraphraser is chosen."""
    if model == "tsm":
        return [saliency.study_tsm(pipeline)]
    if model in GUIDED_COMPRESSORS:
        tested = follow_ups.experiment_of(pipeline, "paper_model").jobs
        return [job for job in tested if job.labels["condition"] == GUIDED_COMPRESSORS[model]]
    task = "compression" if model.startswith("compressor") else "paraphrase"
    if model.endswith("_large"):
        return backbones.last_pass_jobs(pipeline, task)
    if task == "compression" and "large_corpus" in follow_ups.active_names(pipeline):
        tested = follow_ups.experiment_of(pipeline, "large_corpus").jobs
        return [job for job in tested if "seed" in job.labels]  # without `keep_all`
    jobs = ablation_jobs(pipeline, task, ["ours"])
    first_corpus = jobs[0].labels["corpus"]
    return [job for job in jobs if job.labels["corpus"] == first_corpus]


def candidate_runs(pipeline: Pipeline, model: str) -> list[Run]:
    """Return the runs of the candidates that are finished.

    If there are none, all candidates are trained first, unless their follow-up has `skip: true`.
    """
    jobs = candidates(pipeline, model)
    if not jobs:
        raise InputError(f"params.yaml has no `backbones` for {model}")
    finished_jobs = pipeline.store.finished(jobs)
    if not finished_jobs and jobs[0].experiment in follow_ups.skipped_names(pipeline):
        remedy = f"`python -m lib.study train {jobs[0].name}` trains one"
        raise InputError(f"no run for {model} is finished; {remedy}")
    return pipeline.run(finished_jobs or jobs)


def copy_best_in_16_bits(runs: list[Run], target: Path) -> None:
    """Copy the checkpoint with the best validation score, as 16-bit floats of half the size.

    For the model card, the copy's settings say which run was `chosen`, and among how many.
    """
    best = max(runs, key=lambda run: run.validation_score)
    print(f"For {target.stem}, {best.job.name} is the best of {len(runs)}.")
    kind = kind_of(best.checkpoint)
    weights, settings = load_checkpoint(best.checkpoint, kind)
    settings["chosen"] = {"run": best.job.name, "among": len(runs)}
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
        copy_best_in_16_bits(candidate_runs(pipeline, model), target)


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
