"""Running many jobs at once: in local processes, over several GPUs, or on a Dask cluster."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import joblib
import torch

from ..data.progress import progress_bar
from ..errors import InputError
from ..params import Compute
from .runs import Job, Run, execute, is_finished


def choose_device(choice: str, slot: int = 0) -> torch.device:
    """Jobs are dealt out to the GPUs by their `slot`."""
    gpus = 0 if choice == "cpu" else torch.cuda.device_count()
    if choice == "cuda" and not gpus:
        raise InputError("compute.device is cuda, but torch sees no GPU")
    return torch.device("cuda", slot % gpus) if gpus else torch.device("cpu")


def run_jobs(jobs: Iterable[Job], cache: Path, compute: Compute) -> list[Run]:
    """Do the jobs that `cache` lacks. If some fail, the others finish before that is raised."""
    jobs = list(jobs)
    folders = [job.folder(cache.resolve()) for job in jobs]
    waiting = {f: job for f, job in zip(folders, jobs, strict=True) if not is_finished(f)}
    if waiting:
        calls = (
            joblib.delayed(_attempt)(job, folder, compute, slot)
            for slot, (folder, job) in enumerate(waiting.items())
        )
        with _backend(compute, len(waiting)), _progress(list(waiting), jobs[0].function.__name__):
            failures = joblib.Parallel(batch_size=1, pre_dispatch="all")(calls)
        if any(failures):
            raise InputError("; ".join(filter(None, failures)))
    return [Run(folder, job.labels) for folder, job in zip(folders, jobs, strict=True)]


def _attempt(job: Job, folder: Path, compute: Compute, slot: int) -> str | None:
    try:
        execute(job, folder, choose_device(compute.device, slot), compute.threads)
    except (FloatingPointError, InputError, torch.OutOfMemoryError) as error:
        return f"{job} stopped: {error}"
    return None


@contextmanager
def _backend(compute: Compute, waiting: int) -> Iterator[None]:
    if compute.scheduler:
        from distributed import Client

        try:
            client = Client(compute.scheduler)
        except OSError:
            raise InputError(f"no Dask scheduler answers at {compute.scheduler}") from None
        with client, joblib.parallel_config("dask", n_jobs=-1):
            yield
        return
    on_gpus = choose_device(compute.device).type == "cuda"
    places = torch.cuda.device_count() if on_gpus else joblib.cpu_count() // compute.threads
    workers = max(1, min(compute.jobs or places, waiting))
    local = joblib.parallel_config("loky", n_jobs=workers, inner_max_num_threads=compute.threads)
    with local, warnings.catch_warnings():
        # joblib replaces a worker that has grown. It does so between two jobs, and loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
        yield


@contextmanager
def _progress(folders: list[Path], name: str) -> Iterator[None]:
    """One bar for all jobs. Each writes how far it is into its folder, wherever it runs."""
    shares = dict.fromkeys(folders, 0.0)
    done = threading.Event()

    def watch() -> None:
        while not done.wait(1):
            for folder in folders:
                with suppress(OSError, ValueError):  # not started, or being written
                    finished = is_finished(folder)
                    shares[folder] = 1 if finished else float((folder / "progress").read_text())
            bar.update(min(sum(shares.values()), len(folders)) - bar.n)

    layout = "{l_bar}{bar}| {n:.2f}/{total} runs [{elapsed}<{remaining}]"
    with progress_bar(total=len(folders), desc=name, bar_format=layout, smoothing=0) as bar:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
