"""The speed of the training loop, the gain from a second process, and the papers' model sizes."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from benchmarks.text import sentences
from gazenlp.models.compressor import Compressor
from gazenlp.models.layers import Words
from gazenlp.models.paraphraser import FORMS, AnyParaphraser
from gazenlp.models.tsm import Guide, TextSaliencyModel
from gazenlp.predict.batches import Examples, Step
from gazenlp.rewrite.decoding import Vocabulary
from gazenlp.text.vectors import Vectors
from lib.data.datasets import Dataset, write_dataset
from lib.pipeline import Pipeline
from lib.report.tables import published
from lib.tasks import compression, paraphrase, saliency
from lib.tasks.guidance import Condition, Guidance
from lib.training.jobs import Job
from lib.training.loop import Optimiser, Task
from lib.training.settings import Compute, Training
from lib.training.store import Store

CPU = torch.device("cpu")
DIMENSIONS = 300  # of a word vector
NEWS_LENGTH = 27  # the mean number of words in a made-up sentence of news
QUESTION_LENGTH = 11  # and in a made-up question
HELD_OUT = 40  # the sentences that the validation and test splits have together
TIMED_BATCHES = 25
REPEATS = 3  # of each timing, of which the best counts
ONE_IN = 12  # at a batch size of 1, only one sentence in so many is timed
TSM_LEARNING_RATE = 1e-4


class Workload(NamedTuple):
    """A model to time."""

    task: Task
    training: Training
    logits: Callable[[Words], Tensor]  # runs the model's layers, and nothing else


def throughput() -> pd.DataFrame:
    """Measure how fast each model trains, against its bare layers and against a batch size of 1."""
    pipeline = Pipeline()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # numbers that are almost 0 would slow the processor down
    rows = []
    with TemporaryDirectory() as folder:
        news = _made_up_corpus(Path(folder, "news"), 8000, NEWS_LENGTH)
        questions = _made_up_corpus(Path(folder, "questions"), 50_000, QUESTION_LENGTH)
        workloads = {
            "TSM": _tsm_workload(pipeline, news),
            "compressor with TSM": _compressor_workload(pipeline, news),
            "paraphraser with TSM": _paraphraser_workload(pipeline, questions),
        }
        for name, workload in workloads.items():
            speeds = _tokens_per_second(workload)
            row = {
                "model": name,
                "tokens a CPU-second": f"{speeds['loop']:,.0f}",
                "against the bare layers": f"{speeds['loop'] / speeds['bare layers']:.2f}",
                "against batch size 1": f"{speeds['loop'] / speeds['batch size 1']:.1f}",
            }
            rows.append(row)
    torch.set_flush_denormal(False)
    return pd.DataFrame(rows)


def grid() -> pd.DataFrame:
    """Train the compressor with four seeds, first in one process and then in two."""
    settings = Pipeline().section(compression.Section)
    seconds = {}
    with TemporaryDirectory() as folder:
        arguments = {
            "data": _made_up_corpus(Path(folder, "data"), 2000, NEWS_LENGTH),
            "size": settings.model,
            "guidance": Guidance(condition=Condition()),
            "training": settings.training.model_copy(update={"epochs": 2}),
        }
        jobs = [Job(compression.train_compressor, arguments | {"seed": seed}) for seed in range(4)]
        for processes in (1, 2):
            compute = Compute(device="cpu", jobs=processes)
            start = time.perf_counter()
            Store(Path(folder, f"runs_{processes}"), compute=compute).run(jobs)
            seconds[processes] = time.perf_counter() - start

    rows = []
    for processes, duration in seconds.items():
        speed_up = seconds[1] / duration
        rows.append((processes, f"{duration:.0f}", f"{speed_up:.2f}"))
    return pd.DataFrame(rows, columns=["processes", "seconds", "against one"])


def paper_sizes() -> pd.DataFrame:
    """Count the parameters of the models of pipelines/paper, beside Table 1 of Sood et al."""
    pipeline = Pipeline("pipelines/paper")
    guides = {
        "baseline": None,
        "no_fixation": Guide(tsm=None, mean_one=False),
        "ours": _guide_with_tsm(pipeline),
    }
    builders = {"compression": _new_compressor, "paraphrase": _new_paraphraser}
    rows = []
    for task, build in builders.items():
        # A count may be listed under several corpora, and is the same for each.
        published_counts = published(task)["parameters"].groupby("condition").first()
        for condition, guide in guides.items():
            model = build(pipeline, guide)
            count = sum(weight.numel() for weight in model.parameters())
            row = {
                "task": task,
                "condition": condition,
                "millions here, without word vectors": f"{count / 1e6:.1f}",
                "millions in Table 1": f"{published_counts[condition] / 1e6:.0f}",
            }
            rows.append(row)
    return pd.DataFrame(rows)


def _new_tsm(pipeline: Pipeline) -> TextSaliencyModel:
    size = pipeline.section(saliency.Section).model
    return TextSaliencyModel(DIMENSIONS, **size.model_dump())


def _guide_with_tsm(pipeline: Pipeline) -> Guide:
    return Guide(_new_tsm(pipeline), mean_one=False)


def _new_compressor(pipeline: Pipeline, guide: Guide | None) -> Compressor:
    size = pipeline.section(compression.Section).model
    return Compressor(DIMENSIONS, **size.model_dump(), guide=guide)


def _new_paraphraser(pipeline: Pipeline, guide: Guide | None) -> AnyParaphraser:
    size = pipeline.section(paraphrase.Section).model
    network = FORMS[size.form]
    arguments = size.model_dump(exclude={"form"}, exclude_none=True)
    return network(DIMENSIONS, **arguments, guide=guide)


def _made_up_corpus(folder: Path, train_size: int, mean_length: float) -> Dataset:
    """Write a dataset with meaningless labels for all three tasks, and random word vectors."""
    random = np.random.default_rng(0)
    rows = []
    for number, words in enumerate(sentences(train_size + HELD_OUT, mean_length)):
        if number < train_size:
            split = "train"
        elif number % 2 == 0:
            split = "validation"
        else:
            split = "test"
        target_length = max(2, len(words) + random.integers(-3, 4))
        row = {
            "tokens": words,
            "token_ms": [len(word) for word in words],
            "keep": [len(word) % 2 for word in words],
            "target": (words + words)[:target_length],
        }
        rows.append((split, row))

    def random_vectors(words: list[str]) -> Vectors:
        return Vectors(words, random.normal(size=(len(words), DIMENSIONS)), origin={})

    return write_dataset(folder, rows, vectors={"wide": random_vectors}, provenance={})


def _tsm_workload(pipeline: Pipeline, data: Dataset) -> Workload:
    training = pipeline.section(saliency.Section).pretraining
    model = _new_tsm(pipeline)
    task = saliency.saliency_task(model, [(data, 1)], relative=True, training=training)
    return Workload(task, training, logits=model)


def _compressor_workload(pipeline: Pipeline, data: Dataset) -> Workload:
    training = pipeline.section(compression.Section).training
    model = _new_compressor(pipeline, _guide_with_tsm(pipeline))
    examples = Examples(data["train"], data.vectors())
    task = compression.compression_task(model, examples, examples, training, TSM_LEARNING_RATE)

    def logits(words: Words) -> Tensor:
        keep_logits, _ = model(words)
        return keep_logits

    return Workload(task, training, logits)


def _paraphraser_workload(pipeline: Pipeline, data: Dataset) -> Workload:
    settings = pipeline.section(paraphrase.Section)
    model = _new_paraphraser(pipeline, _guide_with_tsm(pipeline))
    examples = Examples(data["train"], data.vectors())
    vocabulary = Vocabulary.count(examples.rows, settings.model.vocabulary, examples.vectors)
    vocabulary_vectors = torch.randn(len(vocabulary.words), DIMENSIONS)
    task = paraphrase.paraphrase_task(
        model, vocabulary, examples, examples, settings.training, TSM_LEARNING_RATE
    )

    def logits(words: Words) -> Tensor:
        return model(words, target=words.vectors, vocabulary=vocabulary_vectors)

    return Workload(task, settings.training, logits)


def _tokens_per_second(workload: Workload) -> dict[str, float]:
    """Return the tokens a CPU-second of the real loop, of the bare layers, and of batch size 1."""
    optimiser = Optimiser(workload.task, workload.training, CPU)
    steps = workload.task.plan(np.random.default_rng(0))[:TIMED_BATCHES]
    single_sentences = [
        Step(step.examples, np.array([number]))
        for step in steps
        for number in step.numbers[::ONE_IN]
    ]
    random_batches = [_random_batch_like(step) for step in steps]
    runs = {
        "loop": partial(_train, optimiser, steps),
        "bare layers": partial(_forward_and_backward, workload, random_batches),
        "batch size 1": partial(_train, optimiser, single_sentences),
    }

    workload.task.model.train()
    best_speeds = dict.fromkeys(runs, 0.0)
    for _ in range(REPEATS):  # the runs take turns, so that a busy moment slows them all alike
        for name, run in runs.items():
            start = time.process_time()
            token_count = run()
            seconds = time.process_time() - start
            best_speeds[name] = max(best_speeds[name], token_count / seconds)
    return best_speeds


def _random_batch_like(step: Step) -> Words:
    """Return random vectors for as many sentences as the step has, all of their mean length."""
    lengths = step.examples.lengths[step.numbers]
    shape = (len(lengths), round(lengths.mean()))
    mask = torch.ones(shape, dtype=torch.bool)
    return Words(torch.randn(*shape, DIMENSIONS), mask, mask.sum(dim=1))


def _train(optimiser: Optimiser, steps: Sequence[Step]) -> int:
    """Load these batches and train on them as the real loop does. Return their number of tokens."""
    for step in steps:
        optimiser.step(step.load(CPU), progress=0.01)  # as at the start of a training
    return sum(step.examples.lengths[step.numbers].sum() for step in steps)


def _forward_and_backward(workload: Workload, batches: Sequence[Words]) -> int:
    """Compute gradients for these batches, but update no weight. Return their number of tokens."""
    for words in batches:
        workload.task.model.zero_grad()
        log_probabilities = workload.logits(words).log_softmax(-1)
        loss = log_probabilities[..., 0].mean()  # any loss will do
        loss.backward()
    return sum(words.mask.numel() for words in batches)
