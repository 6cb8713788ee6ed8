"""Doing many jobs at once: in local processes, over several GPUs, or on a Dask cluster."""

import platform
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import torch
from filelock import FileLock
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from gazenlp.errors import InputError
from gazenlp.progress import leave_with_parent, progress_bar
from lib.training.jobs import version_of
from lib.training.loop import Workspace
from lib.training.records import CHECKPOINT, Record, write_record
from lib.training.settings import Compute

RUNS_A_GPU = 4  # one narrow model cannot fill a GPU
IDLE_SECONDS = 300  # that a worker waits for more work, since a new one must import torch

_ONE_AT_A_TIME = threading.Lock()  # torch's random generator belongs to the whole process
_processes: dict[int, ProcessPoolExecutor] = {}  # one worker each, so that it dies alone


class Work(NamedTuple):
    """A job as a worker gets it."""

    name: str
    function: Callable[..., dict[str, Any]]
    arguments: dict[str, Any]
    folder: Path
    about: dict[str, Any]  # the start of its record
    needs: set[Path]  # the folders of the work that must be done before it

    @property
    def record(self) -> Record:
        return Record(self.folder / "model.json")


def usable_gpus() -> int:
    """torch also counts a GPU that its driver or its build cannot run."""
    try:
        usable = torch.cuda.is_available() and torch.ones(1, device="cuda").sum().item()
    except RuntimeError:
        return 0
    return torch.cuda.device_count() if usable else 0


def choose_device(choice: str, worker: int = 0) -> torch.device:
    """Workers are dealt out to the GPUs, and each stays on its own."""
    gpus = 0 if choice == "cpu" else usable_gpus()
    if choice == "cuda" and not gpus:
        raise InputError("compute.device is cuda, but torch can use no GPU")
    return torch.device("cuda", worker % gpus) if gpus else torch.device("cpu")


def worker_count(compute: Compute) -> int:
    cores = max(1, joblib.cpu_count() // compute.threads)
    on_gpus = choose_device(compute.device).type == "cuda"
    return compute.jobs or (min(cores, RUNS_A_GPU * usable_gpus()) if on_gpus else cores)


def execute(work: Work, compute: Compute, worker: int) -> None:
    """Do the work in its folder, or go on with it."""
    identity, device = work.about["identity"], choose_device(compute.device, worker)
    if hasattr(work.function, "version") and version_of(work.function) != identity["version"]:
        raise InputError("a worker has another version of lib; update and restart it")
    work.folder.mkdir(parents=True, exist_ok=True)
    with _ONE_AT_A_TIME, FileLock(work.folder / "lock"):
        done = work.record  # by another process, while this one waited
        if done.is_whole() and (CHECKPOINT not in done.record["files"] or done.has(CHECKPOINT)):
            return
        if device.type == "cuda":
            torch.cuda.set_device(device)
            torch.backends.cudnn.allow_tf32 = False  # or its LSTMs would round float32 to 19 bits
        torch.set_num_threads(compute.threads)
        torch.set_flush_denormal(True)  # tiny gradients would slow a CPU many times over
        workspace = Workspace(work.folder, device, identity["precision"])
        started = time.process_time()
        try:
            result = work.function(workspace, **work.arguments)
        finally:
            torch.set_flush_denormal(False)
        on_cpu = f"{platform.machine()} CPU, {torch.backends.cpu.get_cpu_capability()}"
        made = work.about["made"] | {
            "device": torch.cuda.get_device_name(device) if device.type == "cuda" else on_cpu,
            "torch": torch.__version__,
            "cpu_seconds": round(time.process_time() - started, 1),
        }
        write_record(done.path, work.about | {"made": made}, result)
        workspace.resume.unlink(missing_ok=True)


def run_all(works: list[Work], compute: Compute, finished: Callable[[Work], None]) -> None:
    """Each in its turn, once what it needs is done. If some fail, the others finish first."""
    waiting, undone, failures = list(works), {work.folder for work in works}, []
    running: dict[Future[None], tuple[Work, int]] = {}
    with _workers(compute, len(works)) as (submit, count), _progress(works, undone):
        while True:
            free = set(range(count)) - {worker for _, worker in running.values()}
            if free and (work := next((w for w in waiting if not w.needs & undone), None)):
                waiting = [other for other in waiting if other is not work]
                running[submit(work, min(free))] = work, min(free)
            elif not running:
                break
            for future in wait(running, 0 if free and work else None, FIRST_COMPLETED).done:
                work, worker = running.pop(future)
                try:
                    future.result()
                except BrokenProcessPool:
                    del _processes[worker]
                    failures.append(f"{work.name} stopped: its worker was killed or out of memory")
                except (FloatingPointError, InputError, torch.OutOfMemoryError) as error:
                    failures.append(f"{work.name} stopped: {str(error).splitlines()[0]}")
                else:
                    undone.remove(work.folder)
                    finished(work)
    if failures:
        raise InputError("; ".join(failures))


@contextmanager
def _workers(compute: Compute, jobs: int) -> Iterator[tuple[Callable[..., Future[None]], int]]:
    """A way to hand work to a worker by its number, and how many workers there are."""

    def here(work: Work, worker: int) -> Future[None]:
        future: Future[None] = Future()
        try:
            future.set_result(execute(work, compute, worker))  # type: ignore[func-returns-value]
        except Exception as error:
            future.set_exception(error)
        return future

    def apart(work: Work, worker: int) -> Future[None]:
        if worker not in _processes:
            threads = {f"{name}_NUM_THREADS": str(compute.threads) for name in ("OMP", "MKL")}
            options = {"timeout": IDLE_SECONDS, "initializer": leave_with_parent, "env": threads}
            _processes[worker] = ProcessPoolExecutor(1, **options)
        try:
            return _processes[worker].submit(execute, work, compute, worker)
        except BrokenProcessPool:  # it was killed while it had no work
            del _processes[worker]
            return apart(work, worker)

    if compute.scheduler:
        from distributed import Client

        try:
            client = Client(compute.scheduler)
        except OSError:
            raise InputError(f"no Dask scheduler answers at {compute.scheduler}") from None
        with client:
            pool = client.get_executor(pure=False)
            yield lambda work, _: pool.submit(execute, work, compute, 0), jobs
        return
    count = min(worker_count(compute), jobs)
    try:
        with warnings.catch_warnings():
            # loky replaces a worker that has grown. It does so between jobs, and loses nothing.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
            yield here if count == 1 else apart, count
    except BaseException:
        while _processes:
            _processes.popitem()[1].shutdown(kill_workers=True)
        raise


@contextmanager
def _progress(works: list[Work], undone: set[Path]) -> Iterator[None]:
    """One bar for all. Each job writes how far it is into its folder, wherever it runs."""
    shares = dict.fromkeys((work.folder for work in works), 0.0)
    done = threading.Event()

    def watch() -> None:
        while not done.wait(1):
            for folder in shares:
                with suppress(OSError, ValueError):  # not started, or being written
                    running = folder in undone
                    shares[folder] = float((folder / "progress").read_text()) if running else 1
            bar.update(min(sum(shares.values()), len(works)) - bar.n)

    layout = "{l_bar}{bar}| {n:.2f}/{total} runs [{elapsed}<{remaining}]"
    with progress_bar(total=len(works), bar_format=layout, smoothing=0) as bar:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
            bar.n = bar.n if undone else len(works)  # a notebook shows a shorter bar as failed
