"""The training loop of every model. Start reading at `fit`."""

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
from gazenlp.weights.checkpoint import load_checkpoint, save_checkpoint, weights_under
from lib.training.settings import Precision, Training

REPORT_EVERY = 100  # steps; only then does the loop wait for a GPU
WARM_UP = 0.1  # the share of a one-cycle schedule over which the learning rate rises
PROGRESS_FILE = "progress"  # in a run's folder, with the share of the training that is done

History = list[dict[str, Any]]  # for each epoch, its number, its loss and its validation results
Weights = dict[str, Tensor]


class Workspace(NamedTuple):
    """Where a run computes and keeps its files."""

    folder: Path
    device: torch.device
    precision: Precision = "float32"

    @property
    def checkpoint(self) -> Path:
        """The file of the trained model."""
        return self.folder / "model.safetensors"

    @property
    def resume(self) -> Path:
        """The file from which a stopped run continues."""
        return self.folder / "resume.safetensors"


@dataclass
class Task:
    """What the loop needs to know about a model.

    Attributes:
        model: The network to train.
        plan: Returns the steps of one epoch. A `Step` names the rows of a batch, and loads them.
        loss: Returns the loss of a batch.
        validate: Returns a `score`, for which higher is better, and anything else to record.
        part_learning_rate: A part of the model that has its own learning rate, and that rate.
    """

    model: nn.Module
    plan: Callable[[np.random.Generator], Sequence[Step]]
    loss: Callable[[Batch], Tensor]
    validate: Callable[[], dict[str, Any]]
    part_learning_rate: tuple[nn.Module, float] | None = None


class Optimiser:
    """Adam with gradient clipping, a schedule for the learning rate, and mixed precision."""

    def __init__(
        self, task: Task, settings: Training, device: torch.device, precision: Precision = "float32"
    ) -> None:
        self.task = task
        self.settings = settings
        self.device = device
        self.precision = precision
        self.weights = [weight for weight in task.model.parameters() if weight.requires_grad]
        self.adam = torch.optim.Adam(self._parameter_groups(), fused=True)
        self.scaler = torch.amp.GradScaler(device.type, enabled=precision == "float16")

    def _parameter_groups(self) -> list[dict[str, Any]]:
        """Return Adam's two groups: most weights, and those with a learning rate of their own."""
        part_weights: set[nn.Parameter] = set()
        part_learning_rate = 0.0
        if self.task.part_learning_rate:
            part, part_learning_rate = self.task.part_learning_rate
            part_weights = set(part.parameters())
        return [
            {
                "params": [weight for weight in self.weights if weight not in part_weights],
                "peak_lr": self.settings.learning_rate,
            },
            {
                "params": [weight for weight in self.weights if weight in part_weights],
                "peak_lr": part_learning_rate,
            },
        ]

    def step(self, batch: Batch, progress: float) -> Tensor:
        """Learn from one batch, and return its loss. `progress` runs from 0 to 1 in a training."""
        for group in self.adam.param_groups:
            group["lr"] = group["peak_lr"] * self._share_of_peak(progress)
        self.adam.zero_grad()
        with self._mixed_precision():
            loss = self.task.loss(batch)
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.adam)
        nn.utils.clip_grad_norm_(self.weights, self.settings.clip)
        self.scaler.step(self.adam)
        self.scaler.update()
        return loss.detach()

    def _share_of_peak(self, progress: float) -> float:
        """Return the share of the peak learning rate. In one cycle it rises to 1 and falls to 0."""
        if self.settings.schedule == "constant":
            return 1.0
        rising = progress / WARM_UP
        falling = (1 - progress) / (1 - WARM_UP)
        return min(rising, falling)

    @contextmanager
    def _mixed_precision(self) -> Iterator[None]:
        """Compute in 16 bits where that is safe, if the precision asks for it."""
        if self.precision == "float32":
            yield
            return
        with ExitStack() as stack:
            stack.enter_context(torch.autocast(self.device.type, getattr(torch, self.precision)))
            if self.device.type == "cpu":
                stack.enter_context(sdpa_kernel(SDPBackend.MATH))  # the fused attention is slower
                has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
                if self.precision == "float16" or not has_bfloat16:
                    # The fused LSTM cannot be trained in these 16 bits; the plain one can.
                    stack.enter_context(torch.backends.mkldnn.flags(enabled=False, allow_tf32=None))
            yield

    def moments(self) -> Weights:
        """Return Adam's running averages, under names such as `0.exp_avg`."""
        moments: Weights = {}
        for number, state in self.adam.state_dict()["state"].items():
            moments |= _with_prefix(f"{number}.", state)
        return moments

    def restore(self, moments: Weights, scaler_state: dict[str, Any]) -> None:
        """Continue from the `moments` and the scaler's state of a stopped run."""
        state_by_weight = {}
        for number in range(len(self.weights)):
            state = weights_under(f"{number}.", moments)
            if state:
                state_by_weight[number] = state
        self.adam.load_state_dict(self.adam.state_dict() | {"state": state_by_weight})
        if scaler_state:
            self.scaler.load_state_dict(scaler_state)


def one_pass(
    corpora: Sequence[Examples], training: Training, random: np.random.Generator
) -> list[Step]:
    """Return the batches of one epoch over several corpora, in a random order.

    Sentences are sorted by length, so that a batch needs little padding. Ties are broken at random,
    so that the batches differ from epoch to epoch.
    """
    steps = []
    for examples in corpora:
        tie_breakers = examples.tie_breakers + random.random(len(examples.rows))
        corpus_steps = examples.steps(training.batch_size, training.batch_tokens, tie_breakers)
        steps += _shuffled(corpus_steps, random)
    return _shuffled(steps, random)


def _shuffled(steps: list[Step], random: np.random.Generator) -> list[Step]:
    return [steps[number] for number in random.permutation(len(steps))]


def fit(task: Task, settings: Training, seed: int, workspace: Workspace) -> History:
    """Train a model, leave it with the weights of its best epoch, and return its history.

    The history starts with epoch 0, the untrained model. The state is saved after every epoch, and
    each epoch seeds its own generators. So a run that is stopped and started again ends with
    exactly the result of an unbroken one.
    """
    model = task.model.to(workspace.device)
    optimiser = Optimiser(task, settings, workspace.device, workspace.precision)
    history, best_weights = _load_state(workspace.resume, optimiser)
    if not history:
        history.append({"epoch": 0, **task.validate()})

    for epoch in range(len(history), settings.epochs + 1):
        epochs_since_best = history[-1]["epoch"] - best_epoch(history)
        if settings.patience and epochs_since_best >= settings.patience:
            break
        loss = _train_epoch(optimiser, epoch, seed, workspace)
        validation = task.validate()
        if not math.isfinite(validation["score"]):
            raise FloatingPointError(f"the validation score is not finite after epoch {epoch}")
        history.append({"epoch": epoch, "loss": loss, **validation})
        if best_epoch(history) == epoch:
            best_weights = {name: value.clone() for name, value in model.state_dict().items()}
        _save_state(workspace.resume, optimiser, history, best_weights)

    model.load_state_dict(best_weights)
    return history


def best_epoch(history: History) -> int:
    """Return the first trained epoch with the highest validation score; 0 if none is trained."""
    best = max(history[1:], key=lambda epoch: epoch["score"], default=history[0])
    return int(best["epoch"])


def _train_epoch(optimiser: Optimiser, epoch: int, seed: int, workspace: Workspace) -> float:
    """Train for one epoch, and return the mean loss of its batches."""
    random = np.random.default_rng([seed, epoch])
    torch.manual_seed(int(random.integers(2**63)))
    steps = optimiser.task.plan(random)
    optimiser.task.model.train()

    total_loss = torch.zeros((), device=workspace.device)
    for number, step in enumerate(steps, start=1):
        epochs_done = epoch - 1 + (number - 0.5) / len(steps)  # at the middle of this step
        progress = epochs_done / optimiser.settings.epochs
        total_loss += optimiser.step(step.load(workspace.device), progress)
        if number % REPORT_EVERY == 0 or number == len(steps):
            if not total_loss.isfinite():
                cause = f"the loss is not finite by step {number} of epoch {epoch}"
                raise FloatingPointError(f"{cause}; lower learning_rate")
            (workspace.folder / PROGRESS_FILE).write_text(f"{progress:.4f}")
    return total_loss.item() / len(steps)


def _save_state(path: Path, optimiser: Optimiser, history: History, best_weights: Weights) -> None:
    """Save all that a run needs to continue after its last epoch."""
    tensors = _with_prefix("model.", optimiser.task.model.state_dict())
    tensors |= _with_prefix("best.", best_weights)
    tensors |= _with_prefix("adam.", optimiser.moments())
    details = {"history": history, "scaler": optimiser.scaler.state_dict()}
    save_checkpoint(path, "training state", tensors, details)


def _load_state(path: Path, optimiser: Optimiser) -> tuple[History, Weights]:
    """Restore a stopped run, and return its history and best weights. A new run has neither."""
    if not path.exists():
        return [], {}
    try:
        tensors, details = load_checkpoint(path, "training state")
    except DamagedFileError:
        say(f"The saved state of {path.parent.name} is damaged, so that run starts again.")
        return [], {}
    optimiser.task.model.load_state_dict(weights_under("model.", tensors))
    optimiser.restore(weights_under("adam.", tensors), details["scaler"])
    return details["history"], weights_under("best.", tensors)


def _with_prefix(prefix: str, tensors: Weights) -> Weights:
    return {prefix + name: tensor for name, tensor in tensors.items()}
