"""Put the study's models into the package: `python -m lib.ship [MODEL ...]`, or `make ship`.

A checkpoint that is not on this machine is trained again.
"""

from __future__ import annotations

import sys
from pathlib import Path

from .errors import InputError
from .pipeline import Pipeline
from .preparation import Preparation
from .tasks import compression, paraphrase, reading_time, saliency
from .tools.weights import halve, shipped

MODELS = ("reading_time", "tsm", "compressor", "paraphraser")


def ship(pipeline: Pipeline, model: str, target: Path) -> None:
    """A task model is the `ours` with the best validation score on its first corpus."""
    if model == "reading_time":
        narrow, size = Preparation(pipeline).vectors["narrow"], pipeline.section(model).lexicon
        reading_time.save_model(pipeline, reading_time.common_vectors(narrow, size), target)
    elif model == "tsm":
        halve(pipeline.store.checkpoints([saliency.study_tsm(pipeline)])[0], model, target)
    else:
        jobs = (compression if model == "compressor" else paraphrase).training_jobs(
            pipeline, ["ours"]
        )
        runs = pipeline.run(job for job in jobs if job.labels["corpus"] == jobs[0].labels["corpus"])
        halve(max(runs, key=lambda run: run.validation_score).checkpoint, model, target)


if __name__ == "__main__":
    try:
        if unknown := set(sys.argv[1:]) - set(MODELS):
            raise InputError(f"{unknown.pop()} is none of {', '.join(MODELS)}")
        for name in sys.argv[1:] or MODELS:
            ship(Pipeline(), name, shipped(name))
    except InputError as error:
        sys.exit(str(error))
