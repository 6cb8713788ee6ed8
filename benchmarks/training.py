"""What the training loop adds to its layers, the grid on two cores, and the papers' sizes."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch

from benchmarks.text import sentences
from gazenlp.models.compressor import Compressor
from gazenlp.models.layers import Words
from gazenlp.models.paraphraser import Paraphraser
from gazenlp.models.tsm import Guide, TextSaliencyModel
from gazenlp.predict.batches import Examples, Step
from gazenlp.rewrite.decoding import Vocabulary
from gazenlp.text.vectors import Vectors
from lib.data.datasets import Dataset, write_dataset
from lib.pipeline import Pipeline
from lib.report.tables import published
from lib.tasks.compression import compression_task, train_compressor
from lib.tasks.guidance import Condition, Guidance
from lib.tasks.paraphrase import paraphrase_task
from lib.tasks.saliency import saliency_task
from lib.training.jobs import Job
from lib.training.loop import Optimiser, Task
from lib.training.settings import Compute
from lib.training.store import Store

CPU, WIDTH, STEPS = torch.device("cpu"), 300, 25


def _corpus(folder: Path, size: int, mean_length: float) -> Dataset:
    random = np.random.default_rng(0)
    rows = []
    for number, words in enumerate(sentences(size + 40, mean_length)):
        target = (words * 2)[: max(2, len(words) + random.integers(-3, 4))]
        ms = [len(word) for word in words]
        row = {"tokens": words, "token_ms": ms, "keep": [n % 2 for n in ms], "target": target}
        rows.append(("train" if number < size else ("validation", "test")[number % 2], row))
    vectors = {"wide": lambda words: Vectors(words, random.normal(size=(len(words), WIDTH)), {})}
    return write_dataset(folder, rows, vectors, {})


def _rates(optimiser: Optimiser, bare: Callable[[Words], torch.Tensor]) -> list[float]:
    """Tokens a CPU-second: in the real loop, in the bare layers, and a sentence at a time."""
    task = optimiser.task
    steps = task.plan(np.random.default_rng(0))[:STEPS]
    singles = [Step(step.examples, one) for step in steps for one in step.numbers[::12, None]]
    ready = []
    for step in steps:  # of the same shapes, with no padding
        size, length = len(step.numbers), round(step.examples.lengths[step.numbers].mean())
        mask = torch.ones(size, length, dtype=torch.bool)
        ready.append(Words(torch.randn(size, length, WIDTH), mask, mask.sum(dim=1)))

    def real(steps: Sequence[Step]) -> int:
        for step in steps:
            optimiser.step(step.load(CPU), 0.01)
        return sum(step.examples.lengths[step.numbers].sum() for step in steps)

    def layers() -> int:
        for words in ready:
            task.model.zero_grad()
            with optimiser._precision():
                loss = bare(words).log_softmax(-1)[..., 0].mean()
            loss.backward()
        return sum(words.mask.numel() for words in ready)

    task.model.train()
    rates = [0.0] * 3
    for _ in range(3):  # in turns, keeping each one's best
        for number, run in enumerate([lambda: real(steps), layers, lambda: real(singles)]):
            start = time.process_time()
            rates[number] = max(rates[number], run() / (time.process_time() - start))
    return rates


def throughput() -> pd.DataFrame:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    p = Pipeline().params
    tsm, *guides = (TextSaliencyModel(WIDTH, **dict(p.saliency.model)) for _ in range(3))
    compressor = Compressor(WIDTH, **dict(p.compression.model), guide=Guide(guides[0], False))
    paraphraser = Paraphraser(WIDTH, **dict(p.paraphrase.model), guide=Guide(guides[1], False))
    with TemporaryDirectory() as name:
        news, questions = _corpus(Path(name, "a"), 8000, 27), _corpus(Path(name, "b"), 50_000, 11)
        long, short = (Examples(data["train"], data.vectors()) for data in (news, questions))
        words = Vocabulary.count(short.rows, p.paraphrase.model.vocabulary, short.vectors)
        table = torch.randn(len(words.words), WIDTH)
        settings = p.saliency.pretraining, p.compression.training, p.paraphrase.training
        tasks: dict[str, tuple[Task, Callable[[Words], torch.Tensor]]] = {
            "TSM": (saliency_task(tsm, [(news, 1)], True, settings[0]), tsm),
            "compressor with TSM": (
                compression_task(compressor, long, long, settings[1], 1e-4),
                lambda words: compressor(words)[0],
            ),
            "paraphraser with TSM": (
                paraphrase_task(paraphraser, words, short, short, settings[2], 1e-4),
                lambda words: paraphraser(words, words.vectors, table),
            ),
        }
        rows = []
        for (model, (task, bare)), training in zip(tasks.items(), settings, strict=True):
            real, layers, single = _rates(Optimiser(task, training, CPU), bare)
            rows.append((model, f"{real:,.0f}", f"{real / layers:.2f}", f"{real / single:.1f}"))
    torch.set_flush_denormal(False)
    columns = ["model", "tokens a CPU-second", "against the bare layers", "against batch size 1"]
    return pd.DataFrame(rows, columns=columns)


def grid() -> pd.DataFrame:
    p, seconds = Pipeline().params, {}
    with TemporaryDirectory() as name:
        arguments = {
            "data": _corpus(Path(name, "data"), 2000, 27),
            "size": p.compression.model,
            "guidance": Guidance(condition=Condition()),
            "training": p.compression.training.model_copy(update={"epochs": 2}),
        }
        jobs = [Job(train_compressor, arguments | {"seed": seed}) for seed in range(4)]
        for workers in (1, 2):
            start = time.perf_counter()
            Store(Path(name, str(workers)), compute=Compute(device="cpu", jobs=workers)).run(jobs)
            seconds[workers] = time.perf_counter() - start
    rows = [(n, f"{s:.0f}", f"{seconds[1] / s:.2f}") for n, s in seconds.items()]
    return pd.DataFrame(rows, columns=["processes", "seconds", "against one"])


def paper_sizes() -> pd.DataFrame:
    p, rows = Pipeline("pipelines/paper").params, []
    for task, build in {"compression": Compressor, "paraphrase": Paraphraser}.items():
        theirs = published(task)["parameters"].dropna().droplevel("corpus")
        tsm = TextSaliencyModel(WIDTH, **dict(p.saliency.model))
        guides = {"baseline": None, "no_fixation": Guide(None, False), "ours": Guide(tsm, False)}
        for condition, guide in guides.items():
            model = build(WIDTH, **dict(getattr(p, task).model), guide=guide)
            ours = sum(weight.numel() for weight in model.parameters())
            rows.append((task, condition, f"{ours / 1e6:.1f}", f"{theirs[condition] / 1e6:.0f}"))
    columns = ["task", "condition", "millions here, without word vectors", "millions in Table 1"]
    return pd.DataFrame(rows, columns=columns)
