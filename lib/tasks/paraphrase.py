"""Paraphrase generation, trained jointly with the text saliency model (TSM) of Sood et al."""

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
from lib.training.settings import Distinct, Probability, Training

METRICS = {"bleu": "BLEU", "ibleu": "iBLEU"}
OUTPUTS_KEPT = 4  # a record keeps the outputs for this many questions
PADDING = -1  # a word's number that the loss ignores


class ParaphraserSize(Settings):
    hidden: PositiveInt
    vocabulary: Annotated[int, Field(ge=3)]
    dropout: Probability
    form: Literal["ours", "paper"] = "ours"
    tuned_words: Annotated[int, Field(ge=2)] | None = None  # our form needs it

    @model_validator(mode="after")
    def suits_its_form(self) -> Self:
        if (self.form == "ours") != (self.tuned_words is not None):
            raise ValueError("our form needs `tuned_words`, and the paper's form has none")
        return self


class Section(joint.Ablation):
    """The section `paraphrase` of params.yaml."""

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
        """The widths of the beams to try. A width of 1, greedy decoding, is always among them."""
        return sorted({1, *self.beams})


def paraphrase_task(
    model: AnyParaphraser,
    vocabulary: Vocabulary,
    train: Examples,
    validation: Examples,
    training: Training,
    tsm_learning_rate: float | None,
) -> Task:
    """Tell the training loop how to train a paraphraser.

    Its validation score is the log probability of a word of the targets.
    """
    target_lengths = np.array([len(row["target"]) + 1 for row in train.rows])  # with the end mark
    mean_target_length = float(target_lengths.mean())
    device = model.start.device
    word_vectors = torch.from_numpy(train.vectors[vocabulary.words]).to(device)

    def target_losses(batch: Batch) -> Tensor:
        """Return each target's summed cross-entropy, divided by the corpus's mean length.

        Dividing by one length for all gives a word the same weight in every batch.
        """
        targets = [row["target"] for row in batch.rows]
        target_vectors = pad([train.vectors[target] for target in targets], device, np.float32)
        numbers = [[*vocabulary.numbers(target), END] for target in targets]
        next_words = pad(numbers, device, np.int64, fill=PADDING)
        logits = model(batch.words, target_vectors, word_vectors)
        word_losses = nn.functional.cross_entropy(
            logits.flatten(0, 1), next_words.flatten(), ignore_index=PADDING, reduction="none"
        )
        return word_losses.view_as(next_words).sum(dim=1) / mean_target_length

    def validate() -> dict[str, Any]:
        losses = predict(model, validation, lambda batch: target_losses(batch).tolist())
        return {"score": -np.mean(losses), **joint.example_saliency(model.guide, validation)}

    # Among sources of one length, batch those whose targets are about equally long.
    train_by_target_length = replace(train, tie_breakers=target_lengths)
    return Task(
        model,
        plan=partial(one_pass, [train_by_target_length], training),
        loss=lambda batch: target_losses(batch).mean(),
        validate=validate,
        part_learning_rate=joint.tsm_with_learning_rate(model.guide, tsm_learning_rate),
    )


@version(2)
def train_paraphraser(
    workspace: Workspace,
    data: Dataset,
    size: ParaphraserSize,
    guidance: Guidance,
    training: Training,
    seed: int,
    start: Path | None = None,  # the checkpoint that its TSM starts from
) -> dict[str, Any]:
    """Train a new paraphraser and save it in the workspace. `paraphrase_split` tests it."""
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
    train = guided(data["train"], vectors, model.guide, settings, rule)
    validation = guided(data["validation"], vectors, model.guide, settings, rule)
    task = paraphrase_task(
        model, vocabulary, train, validation, training, guidance.tsm_learning_rate
    )
    history = fit(task, training, seed, workspace)
    save_checkpoint(workspace.checkpoint, "paraphraser", model.state_dict(), settings)

    example = _example(model, settings, validation, rule)
    return {"history": history, "example": example, **joint.count_parameters(model, vectors)}


def _example(
    model: AnyParaphraser, settings: dict[str, Any], validation: Examples, rule: Rule | None
) -> dict[str, Any]:
    """Return the model's output and attention for the question that the figures show."""
    number = joint.example_number(validation)
    source = validation.rows[number]["tokens"]
    (output,) = generate(model, settings, [{"tokens": source}], validation.vectors, 1, rule)
    return {
        "number": number,
        "output": to_source_positions(output.tokens, source),
        "attention": joint.rounded(output.attention),
    }


@version(1)
def paraphrase_split(
    workspace: Workspace,
    start: Path,
    data: Dataset,
    split: str,
    beam: int,
    rule: Rule | None = None,
) -> dict[str, Any]:
    """Paraphrase a split's questions with the model in the checkpoint `start`, and score them."""
    model, settings = load_paraphraser(start)
    model.to(workspace.device)
    sources = [{"tokens": row["tokens"]} for row in data[split]]  # so that no target can leak
    outputs = generate(model, settings, sources, data.vectors(), beam, rule)

    counts = pair_counts(data["train"], data[split], [output.text for output in outputs])
    scores = _scores(counts)
    if model.guide:
        attention = [output.attention for output in outputs]
        scores["attention_entropy"] = joint.attention_entropy(attention)
    first_outputs = [
        to_source_positions(output.tokens, source["tokens"])
        for output, source in zip(outputs[:OUTPUTS_KEPT], sources, strict=False)
    ]
    return {"scores": scores, "outputs": first_outputs, "sentences": counts}


@version(1)
def copy_source(workspace: Workspace, data: Dataset) -> dict[str, Any]:
    """Score the trivial paraphraser, which gives each question back unchanged."""
    outputs = [row["source_text"] for row in data["test"]]
    counts = pair_counts(data["train"], data["test"], outputs)
    return {"scores": _scores(counts), "sentences": counts}


def _scores(counts: pd.DataFrame) -> dict[str, float]:
    return {name: float(value) for name, value in paraphrase_scores(counts.sum()).items()}


def training_jobs(
    pipeline: Pipeline, conditions: joint.Conditions | None = None, swapped: Job | None = None
) -> list[Job]:
    """Return a training job for each corpus, condition and seed.

    By default the conditions are those in params.yaml, without `weight_swap`, which needs the
    compressor's run `swapped`.
    """
    settings = pipeline.section(Section)
    corpora = pipeline.datasets("paraphrase")
    return joint.guided_jobs(
        pipeline, "paraphrase", train_paraphraser, settings, corpora, conditions, swapped
    )


def decoding_job(trained: Job, split: str, beam: int) -> Job:
    """Return the job that decodes a split with a trained paraphraser, and scores the outputs."""
    return trained.then(
        f"{split}_beam_{beam}",
        paraphrase_split,
        split=split,
        beam=beam,
        data=trained.arguments["data"],
        rule=trained.arguments["guidance"].condition.rule,
    )


def beam_trials(pipeline: Pipeline) -> list[Job]:
    """Return the jobs that try each beam on the validation questions, without gaze."""
    without_gaze = joint.first_job(training_jobs(pipeline), "no_fixation")
    return [
        decoding_job(without_gaze, "validation", beam) for beam in pipeline.section(Section).widths
    ]


def chosen_beam(pipeline: Pipeline) -> int:
    """Return the beam with the best validation BLEU, of those that do not lower iBLEU.

    A wider beam can raise BLEU merely by copying more of the source, which iBLEU penalises.
    """
    trials = pipeline.run(beam_trials(pipeline))
    greedy_ibleu = trials[0]["scores"]["ibleu"]
    allowed = [run for run in trials if run["scores"]["ibleu"] >= greedy_ibleu]
    best = max(allowed, key=lambda run: run["scores"]["bleu"])
    return int(best.job.arguments["beam"])


def _copy_jobs(pipeline: Pipeline) -> list[Job]:
    return [
        Job(copy_source, {"data": data}, {"corpus": name, "condition": "copy"}, "paraphrase")
        for name, data in pipeline.datasets("paraphrase").items()
    ]


def jobs(pipeline: Pipeline) -> list[Job]:
    """Return all jobs.

    Each model is tested with every width of beam. Whichever width validation chooses, its test
    scores are then already recorded, and no checkpoint is needed.
    """
    trained = training_jobs(pipeline)
    beams = pipeline.section(Section).widths
    tests = [decoding_job(job, "test", beam) for job in trained for beam in beams]
    return [*beam_trials(pipeline), *tests, *trained, *_copy_jobs(pipeline)]


def experiment(pipeline: Pipeline, beam: int | None = None) -> Experiment:
    """Return the experiment with this beam; by default, with the one that validation chooses."""
    beam = beam or chosen_beam(pipeline)
    tests = [decoding_job(job, "test", beam) for job in training_jobs(pipeline)]
    return Experiment(
        "paraphrase",
        jobs=_copy_jobs(pipeline) + tests,
        scorer=paraphrase_scores,
        metrics=METRICS,
        pairs=pairs_among(PAIRS, pipeline.section(Section).conditions),
        validation="validation_log_probability",
    )


def to_source_positions(output: Sequence[str], source: Sequence[str]) -> list[int | str]:
    """Replace each output word that the source has by its position there.

    A record stores outputs in this form, because it may hold no text of the corpus.
    """
    first_position: dict[str, int] = {}
    for position, token in enumerate(source):
        first_position.setdefault(token.lower(), position)
    return [first_position.get(token.lower(), token) for token in output]


def from_source_positions(output: Sequence[int | str], source: Sequence[str]) -> list[str]:
    """Turn what `to_source_positions` returned back into words."""
    return [source[item] if isinstance(item, int) else item for item in output]
