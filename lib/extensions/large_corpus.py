"""The compressor's runs on `compression.large_corpus`, which the other runs do without."""

from gazenlp.errors import InputError
from lib.metrics.compression import compression_scores
from lib.pipeline import Pipeline
from lib.tasks import compression, guidance, joint
from lib.tasks.tagging import keep_all_job
from lib.training.jobs import Experiment, Job, pairs_among

PAIRS = [*guidance.PAIRS, ("no_fixation", "baseline")]


def large_corpus_jobs(pipeline: Pipeline) -> tuple[list[Job], list[Job]]:
    """Those on the large corpus, and the last pass of each. There may be none of either."""
    settings = pipeline.section(compression.Section).large_corpus
    if not (settings and (corpora := pipeline.datasets("compression", names=[settings.corpus]))):
        return [], []
    train = compression.train_compressor
    trained = joint.guided_jobs(pipeline, "large_corpus", train, settings, corpora)
    if not (last := settings.last_pass):
        return trained, []
    own, other = corpora[settings.corpus], pipeline.dataset("compression", last.corpus)
    splits = ("validation", "test") if own.is_prepared and other.is_prepared else ()
    if any(own[split][:] != other[split][:] for split in splits):
        needed = f"{last.corpus} to have the same validation and test rows"
        raise InputError(f"the last_pass of {settings.corpus} needs {needed}")
    passes = []
    for job in trained:
        own_rate = job.arguments["guidance"].tsm_rate
        arguments = {"data": other, "training": last.training, "tsm_rate": own_rate}
        passes.append(job.then("last_pass", compression.last_pass, **arguments))
    return trained, passes


def experiment(pipeline: Pipeline) -> Experiment | None:
    """It is compression again, with a family of comparisons of its own."""
    trained, passes = large_corpus_jobs(pipeline)
    if not trained:
        return None
    tested = [keep_all_job("large_corpus", trained[0].arguments["data"]), *(passes or trained)]
    pairs = pairs_among(PAIRS, [job.labels["condition"] for job in trained])
    return Experiment("compression", tested, compression_scores, {"f1": "F1"}, pairs)


def jobs(pipeline: Pipeline) -> list[Job]:
    """In this order, each last pass follows its run at once."""
    found = experiment(pipeline)
    return [*found.jobs, *large_corpus_jobs(pipeline)[0]] if found else []
