"""The training loop of every model."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from gazenlp.files import DamagedFileError
from gazenlp.predict.batches import Batch, Examples, Step
from gazenlp.progress import say
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint, under
from lib.training.settings import Precision, Training

REPORT_EVERY = 100  # steps; only then does the loop wait for a GPU
WARM_UP = 0.1  # the share of a one-cycle schedule over which the rate rises

History = list[dict[str, Any]]


class Workspace(NamedTuple):
    """Where a run computes and keeps its files."""

    folder: Path
    device: torch.device
    precision: Precision = "float32"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def resume(self) -> Path:
        return self.folder / "resume.safetensors"


@dataclass
class Task:
    """What the loop needs to know about a model."""

    model: nn.Module
    plan: Callable[[np.random.Generator], Sequence[Step]]  # the steps of one epoch
    loss: Callable[[Batch], Tensor]
    validate: Callable[[], dict[str, Any]]  # `score`, higher is better, and anything to record
    own_rate: tuple[nn.Module, float] | None = None  # a part with a learning rate of its own


class Optimiser:
    """Adam with gradient clipping, the schedule and mixed precision."""

    def __init__(
        self, task: Task, settings: Training, device: torch.device, precision: Precision = "float32"
    ) -> None:
        self.task, self.settings, self.device, self.precision = task, settings, device, precision
        self.weights = [weight for weight in task.model.parameters() if weight.requires_grad]
        part, rate = task.own_rate or (nn.Identity(), 0.0)
        apart = set(part.parameters())
        groups = [
            {"params": [w for w in self.weights if w not in apart], "top": settings.learning_rate},
            {"params": [w for w in self.weights if w in apart], "top": rate},
        ]
        self.adam = torch.optim.Adam(groups, fused=True)
        self.scaler = torch.amp.GradScaler(device.type, enabled=precision == "float16")

    def step(self, batch: Batch, progress: float) -> Tensor:
        """Learn from one batch; `progress` runs from 0 to 1 over the whole training."""
        share = 1.0
        if self.settings.schedule == "one_cycle":
            share = min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        for group in self.adam.param_groups:
            group["lr"] = group["top"] * share
        self.adam.zero_grad()
        with self._precision():
            loss = self.task.loss(batch)
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.adam)
        nn.utils.clip_grad_norm_(self.weights, self.settings.clip)
        self.scaler.step(self.adam)
        self.scaler.update()
        return loss.detach()

    @contextmanager
    def _precision(self) -> Iterator[None]:
        device, halved = self.device.type, self.precision != "float32"
        with ExitStack() as stack:
            if halved:
                stack.enter_context(torch.autocast(device, getattr(torch, self.precision)))
            if halved and device == "cpu":  # where the fused attention is slower in 16 bits
                stack.enter_context(sdpa_kernel(SDPBackend.MATH))
                if self.precision == "float16" or not torch.ops.mkldnn._is_mkldnn_bf16_supported():
                    # The fused LSTM cannot be trained in those 16 bits here; the plain one can.
                    stack.enter_context(torch.backends.mkldnn.flags(False, allow_tf32=None))
            yield

    def moments(self) -> dict[str, Tensor]:
        state = self.adam.state_dict()["state"]
        return {f"{n}.{name}": value for n in state for name, value in state[n].items()}

    def restore(self, moments: dict[str, Tensor], scaler: dict[str, Any]) -> None:
        state = {n: found for n in range(len(self.weights)) if (found := under(f"{n}.", moments))}
        self.adam.load_state_dict(self.adam.state_dict() | {"state": state})
        if scaler:
            self.scaler.load_state_dict(scaler)


def one_pass(
    parts: Sequence[Examples], training: Training, random: np.random.Generator
) -> list[Step]:
    """One epoch of several corpora: other neighbours in each batch, and all batches shuffled."""
    steps = []
    for part in parts:
        ties = part.ties + random.random(len(part.rows))
        own = part.steps(training.batch_size, training.batch_tokens, ties)
        steps += [own[number] for number in random.permutation(len(own))]
    return [steps[number] for number in random.permutation(len(steps))]


def fit(task: Task, settings: Training, seed: int, workspace: Workspace) -> History:
    """Train, leave the model at its best epoch, and return a record of each epoch from 0.

    The state is saved after every epoch, and each epoch seeds its own generators. A run that is
    started again therefore goes on to exactly the result of an unbroken one.
    """
    model = task.model.to(workspace.device)
    optimiser = Optimiser(task, settings, workspace.device, workspace.precision)
    best: dict[str, Tensor] = {}
    if state := _saved_state(workspace.resume):
        tensors, saved = state
        model.load_state_dict(under("model.", tensors))
        optimiser.restore(under("adam.", tensors), saved["scaler"])
        best, history = under("best.", tensors), saved["history"]
    else:
        history = [{"epoch": 0, **task.validate()}]

    for epoch in range(len(history), settings.epochs + 1):
        if settings.patience and epoch - best_epoch(history) > settings.patience:
            break
        loss = _train_epoch(optimiser, epoch, seed, workspace)
        history.append({"epoch": epoch, "loss": loss, **task.validate()})
        if not math.isfinite(history[-1]["score"]):
            raise FloatingPointError(f"the validation score is not finite after epoch {epoch}")
        if best_epoch(history) == epoch:
            best = {name: value.clone() for name, value in model.state_dict().items()}
        parts = {"model": model.state_dict(), "best": best, "adam": optimiser.moments()}
        tensors = {f"{part}.{name}": parts[part][name] for part in parts for name in parts[part]}
        saved = {"history": history, "scaler": optimiser.scaler.state_dict()}
        save_checkpoint(workspace.resume, "training state", tensors, saved)
    model.load_state_dict(best)
    return history


def _saved_state(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
    try:
        return load_checkpoint(path, "training state") if path.exists() else None
    except DamagedFileError:
        say(f"The saved state of {path.parent.name} is damaged, so that run starts again.")
        return None


def best_epoch(history: History) -> int:
    """The first trained epoch with the highest validation score; 0 before there is one."""
    return int(max(history[1:], key=lambda epoch: epoch["score"], default=history[0])["epoch"])


def _train_epoch(optimiser: Optimiser, epoch: int, seed: int, workspace: Workspace) -> float:
    random = np.random.default_rng([seed, epoch])
    torch.manual_seed(int(random.integers(2**63)))
    steps = optimiser.task.plan(random)
    optimiser.task.model.train()
    total = torch.zeros((), device=workspace.device)
    for number, step in enumerate(steps, start=1):
        progress = (epoch - 1 + (number - 0.5) / len(steps)) / optimiser.settings.epochs
        total += optimiser.step(step.load(workspace.device), progress)
        if number % REPORT_EVERY == 0 or number == len(steps):
            if not total.isfinite():
                cause = f"the loss is not finite by step {number} of epoch {epoch}"
                raise FloatingPointError(f"{cause}; lower learning_rate")
            (workspace.folder / "progress").write_text(f"{progress:.4f}")
    return total.item() / len(steps)
