"""Choosing the device that a worker trains on, and how many workers there are."""

import platform

import joblib
import torch

from gazenlp.errors import InputError
from lib.training.settings import Compute

WORKERS_PER_GPU = 4  # one narrow model cannot fill a GPU


def gpu_count(compute: Compute) -> int:
    """Return the number of GPUs to train on.

    This only counts them. Computing on one would claim it, and a GPU in exclusive mode would then
    refuse the workers.
    """
    if compute.device == "cpu":
        return 0
    count = torch.cuda.device_count()
    if compute.device == "cuda" and count == 0:
        raise InputError("compute.device is cuda, but torch finds no GPU")
    return count


def worker_count(compute: Compute) -> int:
    """Return how many runs are trained at once."""
    if compute.jobs:
        return compute.jobs
    most_for_cores = max(1, joblib.cpu_count() // compute.threads)
    gpus = gpu_count(compute)
    if gpus:
        return min(most_for_cores, WORKERS_PER_GPU * gpus)
    return most_for_cores


def claim_device(compute: Compute, worker: int) -> torch.device:
    """Return the device of the worker with this number. Only that worker should call this.

    A GPU that cannot compute is an error, since the CPU might take days over the same work.
    """
    gpus = gpu_count(compute)
    if gpus == 0:
        return torch.device("cpu")

    device = torch.device("cuda", worker % gpus)
    try:
        torch.cuda.set_device(device)
        torch.ones(1, device=device).sum().item()
    except RuntimeError as error:
        cause = str(error).splitlines()[0]
        advice = "free it, lower compute.jobs, or set compute.device to cpu"
        raise InputError(f"GPU {device.index} cannot be used ({cause}); {advice}") from None
    torch.backends.cudnn.allow_tf32 = False  # TF32 would lower the precision of the LSTMs
    return device


def device_name(device: torch.device) -> str:
    """Describe a device for a run's record."""
    if device.type == "cuda":
        return str(torch.cuda.get_device_name(device))
    return f"{platform.machine()} CPU, {torch.backends.cpu.get_cpu_capability()}"
