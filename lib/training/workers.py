"""Training many jobs at once: in local processes, over several GPUs, or on a Dask cluster."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from filelock import FileLock
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from gazenlp.errors import InputError
from gazenlp.progress import leave_with_parent, progress_bar
from lib.training.devices import claim_device, device_name, gpu_count, worker_count
from lib.training.loop import PROGRESS_FILE, Workspace
from lib.training.records import CHECKPOINT, Record, write_record
from lib.training.settings import Compute

IDLE_SECONDS = 300  # how long a worker waits for more work, since a new one must import torch

# Two runs in one process would share torch's random generator, so they take turns.
_ONE_RUN_AT_A_TIME = threading.Lock()
# Each worker has a pool of its own, so that a killed worker does not break the others.
_pool_of_worker: dict[int, ProcessPoolExecutor] = {}


class Work(NamedTuple):
    """A job as a worker gets it, with the path of a checkpoint in the place of each parent job."""

    name: str
    function: Callable[..., dict[str, Any]]
    arguments: dict[str, Any]
    folder: Path
    header: dict[str, Any]  # the `key`, `identity` and `made` of its record
    parent_folders: set[Path]  # of the work that must be done before it

    @property
    def record(self) -> Record:
        return Record(self.folder / "model.json")


class Workers(NamedTuple):
    """Some numbered workers, with the function that hands work to one of them."""

    submit: Callable[[Work, int], Future[None]]
    size: int


def execute(work: Work, compute: Compute, worker: int) -> None:
    """Train one run in its folder, or continue it if it was stopped, and write its record."""
    identity = work.header["identity"]
    if hasattr(work.function, "version") and work.function.version != identity["version"]:
        raise InputError("a worker has another version of lib; update and restart it")
    device = claim_device(compute, worker)

    work.folder.mkdir(parents=True, exist_ok=True)
    with _ONE_RUN_AT_A_TIME, FileLock(work.folder / "lock"):
        if _is_complete(work.record):  # another process did it while this one waited
            return
        workspace = Workspace(work.folder, device, identity["precision"])
        torch.set_num_threads(compute.threads)
        torch.set_flush_denormal(True)  # tiny gradients would slow a CPU many times over
        started = time.process_time()
        try:
            result = work.function(workspace, **work.arguments)
        finally:
            torch.set_flush_denormal(False)

        made = work.header["made"] | {
            "device": device_name(device),
            "torch": torch.__version__,
            "cpu_seconds": round(time.process_time() - started, 1),
        }
        write_record(work.record.path, work.header | {"made": made}, result)
        workspace.resume.unlink(missing_ok=True)


def _is_complete(record: Record) -> bool:
    """Tell whether a record is undamaged, and still has the checkpoint that its run wrote."""
    if not record.is_undamaged():
        return False
    return CHECKPOINT not in record.record["files"] or record.has(CHECKPOINT)


def run_all(works: list[Work], compute: Compute, on_finish: Callable[[Work], None]) -> None:
    """Do all the work, each piece after its parents. If some fails, the rest finishes first."""
    waiting = {work.folder: work for work in works}
    unfinished = set(waiting)
    running: dict[Future[None], tuple[Work, int]] = {}
    failures = []

    with _start_workers(compute, len(works)) as workers, _show_progress(works, unfinished):
        while True:
            busy = {worker for _, worker in running.values()}
            idle = [worker for worker in range(workers.size) if worker not in busy]
            ready = [work for work in waiting.values() if not work.parent_folders & unfinished]
            for worker, work in zip(idle, ready, strict=False):
                del waiting[work.folder]
                running[workers.submit(work, worker)] = (work, worker)
            if not running:
                break

            for future in wait(running, return_when=FIRST_COMPLETED).done:
                work, worker = running.pop(future)
                cause = _cause_of_failure(future, worker)
                if cause:
                    failures.append(f"{work.name} stopped: {cause}")
                else:
                    unfinished.remove(work.folder)
                    on_finish(work)
    if failures:
        raise InputError("; ".join(failures))


def _cause_of_failure(future: Future[None], worker: int) -> str | None:
    """Return why a run failed, or None if it succeeded. An unforeseen error is raised."""
    try:
        future.result()
    except BrokenProcessPool:
        del _pool_of_worker[worker]
        return "its worker was killed or out of memory"
    except (FloatingPointError, InputError, torch.OutOfMemoryError) as error:
        return str(error).splitlines()[0]
    return None


def _start_workers(compute: Compute, runs: int) -> AbstractContextManager[Workers]:
    """Start workers for this number of runs: on a cluster, in other processes, or in this one."""
    if compute.scheduler:
        return _cluster_workers(compute, runs)
    size = min(worker_count(compute), runs)
    if size > 1 or gpu_count(compute):  # this process must not claim a GPU that workers may need
        return _process_workers(compute, size)
    return nullcontext(Workers(partial(_run_in_this_process, compute), size=1))


def _run_in_this_process(compute: Compute, work: Work, worker: int) -> Future[None]:
    future: Future[None] = Future()
    try:
        execute(work, compute, worker)
    except Exception as error:
        future.set_exception(error)
    else:
        future.set_result(None)
    return future


@contextmanager
def _process_workers(compute: Compute, size: int) -> Iterator[Workers]:
    try:
        with warnings.catch_warnings():
            # The pool replaces a worker whose memory has grown. It warns of that, but it does so
            # between jobs, and so loses nothing.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
            yield Workers(partial(_submit_to_process, compute), size)
    except BaseException:
        while _pool_of_worker:
            _, pool = _pool_of_worker.popitem()
            pool.shutdown(kill_workers=True)
        raise


def _submit_to_process(compute: Compute, work: Work, worker: int) -> Future[None]:
    if worker not in _pool_of_worker:
        threads = str(compute.threads)
        _pool_of_worker[worker] = ProcessPoolExecutor(
            max_workers=1,
            timeout=IDLE_SECONDS,
            initializer=leave_with_parent,
            env={"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads},
        )
    try:
        return _pool_of_worker[worker].submit(execute, work, compute, worker)
    except BrokenProcessPool:  # the worker was killed while it was idle, so start another
        del _pool_of_worker[worker]
        return _submit_to_process(compute, work, worker)


@contextmanager
def _cluster_workers(compute: Compute, runs: int) -> Iterator[Workers]:
    """Hand all work to Dask's scheduler. Each of its workers uses the first GPU that it sees."""
    from distributed import Client

    try:
        client = Client(compute.scheduler)
    except OSError:
        raise InputError(f"no Dask scheduler answers at {compute.scheduler}") from None
    with client:
        pool = client.get_executor(pure=False)
        yield Workers(lambda work, worker: pool.submit(execute, work, compute, 0), size=runs)


@contextmanager
def _show_progress(works: list[Work], unfinished: set[Path]) -> Iterator[None]:
    """Show one bar for all runs. Each run writes the share that it has done into its folder."""
    share_done = {work.folder: 0.0 for work in works}
    stop = threading.Event()

    def update_every_second() -> None:
        while not stop.wait(1):
            for folder in share_done:
                if folder not in unfinished:
                    share_done[folder] = 1.0
                    continue
                with suppress(OSError, ValueError):  # the run has not started, or is just writing
                    share_done[folder] = float((folder / PROGRESS_FILE).read_text())
            runs_done = min(sum(share_done.values()), len(works))
            bar.update(runs_done - bar.n)

    layout = "{l_bar}{bar}| {n:.2f}/{total} runs [{elapsed}<{remaining}]"
    with progress_bar(total=len(works), bar_format=layout, smoothing=0) as bar:
        updater = threading.Thread(target=update_every_second, daemon=True)
        updater.start()
        try:
            yield
        finally:
            stop.set()
            updater.join()
            if not unfinished:
                bar.n = len(works)  # a notebook would show a shorter bar as failed
