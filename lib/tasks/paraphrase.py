"""Paraphrase generation, trained jointly with the TSM."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt, field_validator, model_validator
from torch import Tensor, nn

from gazenlp.corpora.settings import SPLITS
from gazenlp.files import version
from gazenlp.models.paraphraser import END, AnyParaphraser
from gazenlp.predict.batches import Batch, Examples, pad, predict
from gazenlp.predict.rules import Rule, guided
from gazenlp.rewrite.decoding import Vocabulary, generate
from gazenlp.settings import Settings
from gazenlp.weights.checkpoint import save_checkpoint
from gazenlp.weights.networks import build_paraphraser, load_paraphraser
from lib.data.datasets import Dataset
from lib.experiment import Experiment, pairs_among
from lib.metrics.paraphrase import pair_counts, paraphrase_scores
from lib.pipeline import Pipeline
from lib.tasks import joint
from lib.tasks.guidance import COMPRESSION_ONLY, PAIRS, Guidance
from lib.training.jobs import Job
from lib.training.loop import Task, Workspace, fit, one_pass
from lib.training.settings import Chance, Distinct, Training

METRICS = {"bleu": "BLEU", "ibleu": "iBLEU"}
SHOWN = 4  # the first outputs of a split, which its record keeps


class ParaphraserSize(Settings):
    hidden: PositiveInt
    vocabulary: Annotated[int, Field(ge=3)]
    dropout: Chance
    form: Literal["ours", "paper"] = "ours"
    tuned_words: Annotated[int, Field(ge=2)] | None = None  # our form needs it

    @model_validator(mode="after")
    def suits_its_form(self) -> Self:
        if (self.form == "ours") != (self.tuned_words is not None):
            raise ValueError("our form needs `tuned_words`, and the paper's form has none")
        return self


class Section(joint.Ablation):
    model: ParaphraserSize
    beams: Distinct[PositiveInt]

    @field_validator("conditions")
    @classmethod
    def suit_a_paraphraser(cls, names: list[str]) -> list[str]:
        for name in names:
            if name in COMPRESSION_ONLY:
                raise ValueError(f"{name} needs a compressor and the labels of a compression")
        return names

    @property
    def widths(self) -> list[int]:
        """The beams, and greedy decoding to hold them against."""
        return sorted({1, *self.beams})


def paraphrase_task(
    model: AnyParaphraser,
    vocabulary: Vocabulary,
    train: Examples,
    validation: Examples,
    training: Training,
    tsm_rate: float | None,
) -> Task:
    target_lengths = np.array([len(row["target"]) + 1 for row in train.rows])
    mean_length = float(target_lengths.mean())
    plan = partial(one_pass, [replace(train, ties=target_lengths)], training)
    device = model.start.device
    word_vectors = torch.from_numpy(train.vectors[vocabulary.words]).to(device)

    def cross_entropy(batch: Batch) -> Tensor:
        """Of each target, over the mean length: so a word weighs the same in every batch."""
        targets = [row["target"] for row in batch.rows]
        vectors = pad([train.vectors[target] for target in targets], device, np.float32)
        ids = pad([[*vocabulary.numbers(target), END] for target in targets], device, np.int64, -1)
        logits = model(batch.words, vectors, word_vectors).flatten(0, 1)
        losses = nn.functional.cross_entropy(
            logits, ids.flatten(), ignore_index=-1, reduction="none"
        )
        return losses.view_as(ids).sum(dim=1) / mean_length

    def validate() -> dict[str, Any]:
        losses = predict(model, validation, lambda batch: cross_entropy(batch).tolist())
        return {"score": -np.mean(losses), **joint.trace(model.guide, validation)}

    own_rate = (model.guide, tsm_rate) if model.guide and tsm_rate else None
    return Task(model, plan, lambda batch: cross_entropy(batch).mean(), validate, own_rate)


@version(2)
def train_paraphraser(
    workspace: Workspace,
    data: Dataset,
    size: ParaphraserSize,
    guidance: Guidance,
    training: Training,
    seed: int,
    start: Path | None = None,  # of its TSM
) -> dict[str, Any]:
    data.require(*SPLITS)
    torch.manual_seed(seed)
    vectors = data.vectors()
    vocabulary = Vocabulary.count(data["train"], size.vocabulary, vectors)
    settings = guidance.settings(vectors, seed)
    settings["vocabulary"] = vocabulary.words
    settings["form"] = size.form
    settings["model"] = size.model_dump(exclude={"form"}, exclude_none=True)
    settings["model"] |= {"inputs": vectors.dimensions, "vocabulary": len(vocabulary.words)}
    model = build_paraphraser(settings, start)
    model.to(workspace.device)
    rule = guidance.condition.rule
    train, validation = (guided(data[s], vectors, model.guide, settings, rule) for s in SPLITS[:2])
    task = paraphrase_task(model, vocabulary, train, validation, training, guidance.tsm_rate)
    history = fit(task, training, seed, workspace)
    save_checkpoint(workspace.checkpoint, "paraphraser", model.state_dict(), settings)

    number = joint.example_number(validation)
    source = validation.rows[number]["tokens"]
    ((tokens, weights),) = generate(model, settings, [{"tokens": source}], vectors, 1, rule)
    example = {"output": as_references(tokens, source), "attention": joint.rounded(weights)}
    counted = joint.count_parameters(model, vectors)
    return {"history": history, "example": {"number": number, **example}, **counted}


@version(1)
def paraphrase_split(
    workspace: Workspace,
    start: Path,
    data: Dataset,
    split: str,
    beam: int,
    rule: Rule | None = None,
) -> dict[str, Any]:
    """Decode and score a split. The decoder sees the sources and nothing else."""
    model, settings = load_paraphraser(start)
    sources = [{"tokens": row["tokens"]} for row in data[split]]
    outputs = generate(model.to(workspace.device), settings, sources, data.vectors(), beam, rule)
    counts = pair_counts(data["train"], data[split], [output.text for output in outputs])
    scores = _scores(counts)
    if model.guide:
        scores["attention_entropy"] = joint.attention_entropy(o.attention for o in outputs)
    pairs = zip(outputs[:SHOWN], sources, strict=False)
    shown = [as_references(output.tokens, source["tokens"]) for output, source in pairs]
    return {"scores": scores, "outputs": shown, "sentences": counts}


@version(1)
def copy_source(workspace: Workspace, data: Dataset) -> dict[str, Any]:
    """The scores of giving each source back."""
    counts = pair_counts(data["train"], data["test"], [row["source_text"] for row in data["test"]])
    return {"scores": _scores(counts), "sentences": counts}


def _scores(counts: pd.DataFrame) -> dict[str, float]:
    return {name: float(value) for name, value in paraphrase_scores(counts.sum()).items()}


def training_jobs(
    pipeline: Pipeline, conditions: joint.Conditions | None = None, swapped: Job | None = None
) -> list[Job]:
    """By default, of the conditions in params.yaml that need no other task."""
    settings, corpora = pipeline.section(Section), pipeline.datasets("paraphrase")
    return joint.guided_jobs(
        pipeline, "paraphrase", train_paraphraser, settings, corpora, conditions, swapped
    )


def decoding(job: Job, split: str, beam: int) -> Job:
    """Apart from the training, so that a new beam is cheap."""
    own = {"data": job.arguments["data"], "rule": job.arguments["guidance"].condition.rule}
    return job.then(f"{split}_beam_{beam}", paraphrase_split, split=split, beam=beam, **own)


def beam_trials(pipeline: Pipeline) -> list[Job]:
    plain = joint.first(training_jobs(pipeline), "no_fixation")
    return [decoding(plain, "validation", beam) for beam in pipeline.section(Section).widths]


def chosen_beam(pipeline: Pipeline) -> int:
    """The best in validation BLEU, of those that do not lose iBLEU by copying more."""
    greedy, *_ = trials = pipeline.run(beam_trials(pipeline))
    allowed = [run for run in trials if run["scores"]["ibleu"] >= greedy["scores"]["ibleu"]]
    return int(max(allowed, key=lambda run: run["scores"]["bleu"]).job.arguments["beam"])


def _copy_jobs(pipeline: Pipeline) -> list[Job]:
    return [
        Job(copy_source, {"data": data}, {"corpus": name, "condition": "copy"}, "paraphrase")
        for name, data in pipeline.datasets("paraphrase").items()
    ]


def jobs(pipeline: Pipeline) -> list[Job]:
    """Every run is decoded with every beam, so that choosing one needs no checkpoint."""
    trained, beams = training_jobs(pipeline), pipeline.section(Section).widths
    tests = [decoding(job, "test", beam) for job in trained for beam in beams]
    return [*beam_trials(pipeline), *tests, *trained, *_copy_jobs(pipeline)]


def experiment(pipeline: Pipeline, beam: int | None = None) -> Experiment:
    beam = beam or chosen_beam(pipeline)
    tested = _copy_jobs(pipeline) + [decoding(job, "test", beam) for job in training_jobs(pipeline)]
    pairs = pairs_among(PAIRS, pipeline.section(Section).conditions)
    chooser = "validation_log_probability"
    return Experiment("paraphrase", tested, paraphrase_scores, METRICS, pairs, validation=chooser)


def as_references(output: Sequence[str], source: Sequence[str]) -> list[int | str]:
    """For a record, which holds no corpus text: a word of the source is given by its place."""
    places = {token.lower(): place for place, token in reversed(list(enumerate(source)))}
    return [places.get(token.lower(), token) for token in output]


def from_references(output: Sequence[int | str], source: Sequence[str]) -> list[str]:
    return [source[item] if isinstance(item, int) else item for item in output]
