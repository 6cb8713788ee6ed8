"""The compressor's runs on `compression.large_corpus`, which the other runs do without."""

from gazenlp.errors import InputError
from lib.data.datasets import Dataset
from lib.pipeline import Pipeline
from lib.tasks import joint
from lib.tasks.compression import last_pass, train_compressor
from lib.training.jobs import Job


def large_corpus(pipeline: Pipeline) -> dict[str, Dataset]:
    """The corpus of `compression.large_corpus` by its name; nothing if it is unset or left out."""
    settings = pipeline.section("compression").large_corpus
    return pipeline.datasets("compression", names=[settings.corpus] if settings else [])


def large_corpus_jobs(pipeline: Pipeline) -> tuple[list[Job], list[Job]]:
    """Those on the large corpus, and the last pass of each, if there is one."""
    if not (corpora := large_corpus(pipeline)):
        return [], []
    settings = pipeline.section("compression").large_corpus
    trained = joint.guided_jobs(pipeline, "large_corpus", train_compressor, settings, corpora)
    if not (last := settings.last_pass):
        return trained, []
    own, other = corpora[settings.corpus], pipeline.dataset("compression", last.corpus)
    if any(own[split][:] != other[split][:] for split in ("validation", "test")):
        needed = f"{last.corpus} to have the same validation and test rows"
        raise InputError(f"the last_pass of {settings.corpus} needs {needed}")
    shared = {"data": other, "training": last.training}
    return trained, [
        job.then("last_pass", last_pass, tsm_rate=job.arguments["guidance"].tsm_rate, **shared)
        for job in trained
    ]


def jobs(pipeline: Pipeline) -> list[Job]:
    trained, passes = large_corpus_jobs(pipeline)
    return [*passes, *trained]  # in this order, each last pass follows its run at once
