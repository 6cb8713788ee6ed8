"""Both tasks on a pretrained backbone, which stays as it is: only a small adapter is trained.

One long run without gaze makes a trunk. Each condition then goes on from it for a last pass.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import PositiveInt, field_validator
from torch import Tensor, nn

from ..corpora.settings import Corpora
from ..data.datasets import Dataset, Row, Vectors
from ..data.hub import load_pretrained
from ..data.settings import Settings
from ..errors import InputError
from ..metrics.paraphrase import pair_counts, paraphrase_scores
from ..models.pretrained import PretrainedCompressor, PretrainedParaphraser
from ..params import check_names
from ..pipeline import Pipeline
from ..training.batches import Batch, Examples, Step, one_pass, predict
from ..training.checkpoint import load_checkpoint, save_checkpoint
from ..training.jobs import Job, version
from ..training.loop import Task, Workspace, fit
from ..training.settings import Distinct, Training
from . import joint
from .compression import CompressorSize, compression_task, predict_keep
from .guidance import CONDITIONS, Guidance, build_guide, guided
from .tagging import scored

KINDS = {"compression": "compressor adapter", "paraphrase": "paraphraser adapter"}
VALIDATED = 1000  # rows, from the start of the validation split


class Size(Settings):
    backbone: str  # a name on the hub, or a folder
    rank: PositiveInt | None  # of the adapter; without one, the whole backbone is trained
    head: CompressorSize | None = None  # what a compressor has on top


class Phase(Settings):
    pairs: dict[str, PositiveInt]  # drawn anew from each corpus for every epoch
    training: Training


class Adapted(Settings):
    model: Size
    trunk: Phase
    last_pass: Phase


class Section(Settings):
    seed: int
    conditions: Distinct[str]
    compression: Adapted | None = None
    paraphrase: Adapted | None = None

    @field_validator("conditions")
    @classmethod
    def can_follow_the_trunk(cls, names: list[str]) -> list[str]:
        if unfit := joint.named(names).keys() & {"baseline", "weight_swap", "oracle"}:
            raise ValueError(f"a backbone cannot have the condition {min(unfit)}")
        return names

    def check(self, corpora: Corpora) -> None:
        for task in KINDS:
            if own := getattr(self, task):
                check_names(f"backbones.{task}", own.trunk.pairs, corpora, task, needed=False)
                check_names(f"backbones.{task}", own.last_pass.pairs, corpora, task)
                if (task == "compression") != bool(own.model.head):
                    raise ValueError("of the backbones, compression has a head, and no other")


def build(settings: dict[str, Any], start: Path | None = None) -> Any:
    """The backbone with an adapter that changes nothing yet. `start` is that of its TSM."""
    size = Size(**settings["model"])
    guide = build_guide(settings, start)
    assert guide is not None
    # Its dropout is off: a run sees a pair once or twice, and random numbers are slow on a CPU.
    if size.head:
        off = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        tokenizer, backbone = load_pretrained(size.backbone, "AutoModel", **off)
        backbone.pooler = None
    else:
        tokenizer, backbone = load_pretrained(
            size.backbone,
            "T5ForConditionalGeneration",
            dropout_rate=0.0,
            dense_act_fn="gelu_pytorch_tanh",
        )
    if size.rank:
        try:
            from peft import LoraConfig, inject_adapter_in_model
        except ImportError:
            raise InputError('an adapter needs peft: pip install ".[large]"') from None
        layers = r".*\.(query|key|value|dense|q|k|v|o|wi|wi_0|wi_1|wo)"
        adapter = LoraConfig(r=size.rank, lora_alpha=size.rank, target_modules=layers)
        inject_adapter_in_model(adapter, backbone)
    if size.head:
        return PretrainedCompressor(backbone, tokenizer, guide, **size.head.model_dump())
    return PretrainedParaphraser(backbone, tokenizer, guide)


def own_weights(model: nn.Module) -> dict[str, Tensor]:
    """All but those that come with the backbone."""
    weights = model.named_parameters()
    return {n: w for n, w in weights if w.requires_grad or not n.startswith("backbone.")}


def load_adapted(path: Path, task: str, backbone: str | None = None) -> tuple[Any, dict[str, Any]]:
    """A model to use, not to train further. `backbone` takes the place of the one that it names."""
    weights, settings = load_checkpoint(path, KINDS[task])
    settings["model"]["backbone"] = backbone or settings["model"]["backbone"]
    model = build(settings)
    shapes = {name: weight.shape for name, weight in own_weights(model).items()}
    if shapes != {name: weight.shape for name, weight in weights.items()}:
        cause = f"it does not fit the backbone {settings['model']['backbone']}"
        raise InputError.at(path, None, cause)
    model.load_state_dict(weights, strict=False)
    for module in model.backbone.modules():
        if hasattr(module, "lora_A"):
            module.merge()  # into the backbone's weights, so that it costs no time
    return model.eval(), settings


def write(model: PretrainedParaphraser, sources: Examples, beam: int) -> list[list[str]]:
    """Each row's paraphrases, best first."""

    def run(batch: Batch) -> list[list[str]]:
        return model.write(batch.words, [row["source_text"] for row in batch.rows], beam)

    return predict(model, sources, run, most=max(1, 128 // beam))


def paraphrase_task(model: PretrainedParaphraser, validation: Examples, rate: float | None) -> Task:
    def losses(batch: Batch) -> Tensor:
        sides = ([row[f"{side}_text"] for row in batch.rows] for side in ("source", "target"))
        return model(batch.words, *sides).sum(dim=1)

    def validate() -> dict[str, Any]:
        each = predict(model, validation, lambda batch: losses(batch).tolist(), most=16)
        return {"score": -np.mean(each)}

    own_rate = (model.guide, rate) if rate else None
    return Task(model, lambda _: [], lambda batch: losses(batch).mean(), validate, own_rate)


def drawn(
    examples: Any, corpora: Sequence[Dataset], phase: Phase, random: np.random.Generator
) -> list[Step]:
    """One epoch. `examples` makes those of some rows with their vectors."""
    parts = []
    for corpus in corpora:
        rows = corpus["train"]
        chosen = [rows[n] for n in random.permutation(len(rows))[: phase.pairs[corpus.name]]]
        ties = np.array([len(row.get("target", ())) for row in chosen])
        parts.append(replace(examples(chosen, corpus.vectors()), ties=ties))
    return one_pass(parts, phase.training, random)


@version(1)
def train_adapter(
    workspace: Workspace,
    corpora: list[Dataset],  # the last one validates and tests
    size: Size,
    guidance: Guidance,
    phase: Phase,
    seed: int,
    start: Path | None = None,  # of its TSM
    trunk: Path | None = None,
) -> dict[str, Any]:
    data, kind = corpora[-1], KINDS["compression" if size.head else "paraphrase"]
    data.require("train", "validation", "test")
    torch.manual_seed(seed)
    vectors = data.vectors()
    settings = guidance.settings(vectors, seed) | {"model": size.model_dump()}
    model = build(settings, start).to(workspace.device)
    if trunk:
        model.load_state_dict(load_checkpoint(trunk, kind)[0], strict=False)

    def examples(rows: Sequence[Row], vectors: Vectors = vectors) -> Examples:
        return guided(rows, vectors, model.guide, settings, guidance.condition.rule)

    validation = examples(data["validation"][:VALIDATED])
    if size.head:
        task = compression_task(model, validation, validation, phase.training, guidance.tsm_rate)
    else:
        task = paraphrase_task(model, validation, guidance.tsm_rate)
    task.plan = partial(drawn, examples, corpora, phase)
    history = fit(task, phase.training, seed + bool(trunk), workspace)  # the last pass draws anew
    save_checkpoint(workspace.checkpoint, kind, own_weights(model), settings)
    result = {"history": history, "parameters": sum(map(torch.numel, own_weights(model).values()))}
    if size.head:
        test = examples(data["test"][:])
        return result | scored(test.rows, predict_keep(model, test))
    outputs = [best for best, *_ in write(model, validation, 1)]
    scores = paraphrase_scores(pair_counts([], validation.rows, outputs).sum())
    return result | {"scores": {f"validation_{name}": float(scores[name]) for name in scores}}


def task_jobs(pipeline: Pipeline, task: str) -> list[Job]:
    """The trunk, and then the last pass of each condition; nothing if the task has no backbone."""
    section = pipeline.params.backbones
    if not (own := section and getattr(section, task)):
        return []

    def job(condition: str, phase: Phase, step: str, **trunk: Job) -> Job:
        found = pipeline.datasets(task, names=phase.pairs)
        arguments: dict[str, Any] = {"corpora": [found[n] for n in phase.pairs if n in found]}
        # A u that sums to 1 would flatten the attention that the trunk has learnt.
        arguments |= joint.guidance_of(pipeline, CONDITIONS[condition], phase.training, True)
        arguments |= {"size": own.model, "phase": phase, "seed": section.seed, **trunk}
        labels = {"corpus": task, "condition": condition, "seed": section.seed}
        return Job(train_adapter, arguments, labels, "backbones", step)

    trunk = job("no_fixation", own.trunk, "trunk")
    return [trunk, *(job(name, own.last_pass, "", trunk=trunk) for name in section.conditions)]


def jobs(pipeline: Pipeline) -> list[Job]:
    return [job for task in KINDS for job in task_jobs(pipeline, task)]
