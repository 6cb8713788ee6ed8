"""No work is lost, however the workers are laid out or stopped."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import psutil
import pytest
import torch
from helpers import ROOT, wait_for
from toys import task_job, tsm_job
from tqdm.notebook import tqdm_notebook

from gazenlp import InputError
from gazenlp.files import atomic
from gazenlp.weights.checkpoint import load_checkpoint
from lib.training import devices, workers
from lib.training.jobs import Job
from lib.training.settings import Compute
from lib.training.store import Store

ALONE = Compute(device="cpu", jobs=1)
PATHS = {
    "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests"), str(Path(__file__).parent)])
}


def run_jobs(jobs, cache, compute):
    return Store(cache, compute=compute).run(jobs)


@contextmanager
def process(*arguments):
    started = subprocess.Popen(arguments, env=os.environ | PATHS, stderr=subprocess.DEVNULL)
    try:
        yield started
    finally:
        started.kill()
        started.wait()


def outcomes(runs):
    return [(run.record["result"], run.checkpoint.read_bytes()) for run in runs]


def two_jobs(data):
    return [tsm_job(data), task_job("compression", data, epochs=12)]


def test_a_killed_stage_goes_on_to_the_same_result(toy, tmp_path, monkeypatch):
    cache = tmp_path / "killed"
    code = "from test_workers import *; from lib.data.datasets import Dataset; "
    code += f"run_jobs(two_jobs(Dataset(Path({str(toy.folder)!r}))), Path({str(cache)!r}), ALONE)"
    first, second = (Store(cache).folder(job) for job in two_jobs(toy))
    with process(sys.executable, "-c", code) as stage:
        wait_for((second / "resume.safetensors").exists)
        stage.send_signal(signal.SIGKILL)
        assert stage.wait() == -signal.SIGKILL
    assert not (second / "model.json").exists()
    finished_at = (first / "model.json").stat().st_mtime_ns
    unbroken = run_jobs(two_jobs(toy), tmp_path / "unbroken", ALONE)

    from lib.training import loop

    train, epochs = loop._train_epoch, []
    monkeypatch.setattr(loop, "_train_epoch", lambda *a: epochs.append(a[1]) or train(*a))
    assert outcomes(run_jobs(two_jobs(toy), cache, ALONE)) == outcomes(unbroken)
    assert 1 < epochs[0] <= epochs[-1] == 12
    assert (first / "model.json").stat().st_mtime_ns == finished_at


def test_a_worker_with_another_version_stores_nothing(toy, tmp_path):
    job = tsm_job(toy)
    about = {"identity": Store(tmp_path).identity(job) | {"version": 99}}
    work = workers.Work("a", job.function, job.arguments, tmp_path / "a", about, set())
    with pytest.raises(InputError, match="another version of lib"):
        workers.execute(work, ALONE, 0)
    assert not work.folder.exists()


def test_a_loss_that_is_not_finite_stops_only_its_own_run(toy, tmp_path):
    jobs = [task_job("compression", toy, learning_rate=1e30, clip=1e30), tsm_job(toy)]
    with pytest.raises(InputError, match=r"toy/random_init-0 stopped: the loss is not finite"):
        run_jobs(jobs, tmp_path, ALONE)
    assert [bool(Store(tmp_path).finished_records(job)) for job in jobs] == [False, True]


def test_a_failed_write_leaves_the_old_file(write):
    path = write("a.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as partial:
        partial.write_text("ne")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


@pytest.fixture
def full_gpu(monkeypatch):
    """Pretend to have a GPU that is out of memory, and return a list of the attempts to use it."""
    attempts = []

    def fail(device):
        attempts.append(device)
        raise RuntimeError("CUDA error: out of memory\nFor debugging consider ...")

    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    monkeypatch.setattr("torch.cuda.set_device", fail)
    return attempts


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_a_gpu_that_cannot_compute_stops_the_run_with_its_cause(full_gpu, device):
    with pytest.raises(InputError, match=r"^GPU 0 cannot be used \(CUDA error: out of memory\); "):
        devices.claim_device(Compute(device=device), worker=0)
    assert devices.claim_device(ALONE, worker=0).type == "cpu"


def process_id(workspace):
    return {"process": os.getpid()}


def test_the_parent_never_touches_the_gpu_even_for_a_single_run(full_gpu, tmp_path):
    (run,) = run_jobs([Job(process_id, {})], tmp_path, Compute(device="auto"))
    assert run["process"] != os.getpid() and full_gpu == []


def test_asking_for_a_gpu_where_there_is_none_is_refused(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    assert devices.claim_device(Compute(device="auto"), worker=0).type == "cpu"
    with pytest.raises(InputError, match="no GPU"):
        devices.worker_count(Compute(device="cuda"))


def test_each_gpu_gets_several_workers(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setattr("torch.cuda.set_device", lambda device: None)
    monkeypatch.setattr("torch.ones", lambda size, device: torch.zeros(size))
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    count = devices.worker_count(Compute())
    assert [devices.claim_device(Compute(), n).index for n in range(count)] == [0, 1] * 4


def test_a_job_goes_to_the_worker_that_is_free_and_follows_what_it_needs(tmp_path, monkeypatch):
    """Job 0 outlasts the others, so dealing by the job's number would put job 2 beside it."""
    started, slow = [], Future()

    def submit(work, worker):
        started.append((work.name, worker))
        future = slow if work.name == "0" else Future()
        if future is not slow:
            future.set_result(None)
        if work.name == "3":
            slow.set_result(None)
        return future

    two_workers = nullcontext(workers.Workers(submit, size=2))
    monkeypatch.setattr(workers, "_start_workers", lambda *_: two_workers)
    needs = {"0": set(), "after 0": {tmp_path / "0"}, "1": set(), "2": set(), "3": set()}
    works = [workers.Work(name, None, {}, tmp_path / name, {}, needs[name]) for name in needs]
    workers.run_all(works, ALONE, lambda work: None)
    assert started == [("0", 0), ("1", 1), ("2", 1), ("3", 1), ("after 0", 0)]


def test_the_saved_state_is_not_mapped_when_it_is_replaced(toy, tmp_path):
    (run,) = run_jobs([tsm_job(toy, epochs=1)], tmp_path, ALONE)
    weights, _ = load_checkpoint(run.checkpoint, "tsm")
    mapped = [region.path for region in psutil.Process().memory_maps()]
    assert weights and str(run.checkpoint) not in mapped


@pytest.fixture(scope="module")
def seeds(toy, tmp_path_factory):
    jobs = [task_job("compression", toy, seed=seed, epochs=6) for seed in range(4)]
    return jobs, outcomes(run_jobs(jobs, tmp_path_factory.mktemp("serial"), ALONE))


def test_local_processes_give_the_same_results(seeds, tmp_path):
    jobs, expected = seeds
    assert outcomes(run_jobs(jobs, tmp_path, Compute(device="cpu", jobs=2))) == expected


def die(workspace):
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_killed_worker_gives_one_line_and_the_other_runs_finish(seeds, tmp_path, capfd):
    with pytest.raises(InputError, match=r"^die stopped: its worker was killed or out of memory$"):
        run_jobs([Job(die, {}), *seeds[0][:2]], tmp_path, Compute(device="cpu", jobs=2))
    assert Store(tmp_path).plan(seeds[0][:2]) == {} and "Traceback" not in capfd.readouterr().err


HOARD = []


def hoard(workspace, turn):
    """loky replaces a worker that has grown by 300 MB, and looks at most once a second."""
    HOARD.append(b"x" * 320_000_000)
    time.sleep(1.1)
    return {"process": os.getpid()}


def test_a_worker_that_has_grown_is_replaced_without_a_warning(tmp_path, recwarn):
    jobs = [Job(hoard, {"turn": turn}) for turn in range(6)]
    runs = run_jobs(jobs, tmp_path, Compute(device="cpu", jobs=2))
    assert len({run["process"] for run in runs}) > 2
    assert not [warning for warning in recwarn if "worker" in str(warning.message)]


def test_dask_gives_the_same_results_also_when_a_worker_is_killed(seeds, tmp_path):
    from distributed import Client

    jobs, expected = seeds
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    dask, compute = Path(sys.executable).with_name("dask"), Compute(device="cpu", scheduler=address)
    quiet = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    worker = dask, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *quiet
    with ExitStack() as stack:
        stack.enter_context(process(dask, "scheduler", "--host", address, *quiet))
        started = [stack.enter_context(process(*worker)) for _ in range(2)]
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        assert outcomes(run_jobs(jobs, tmp_path / "whole", compute)) == expected

        cache = tmp_path / "killed"
        running = stack.enter_context(ThreadPoolExecutor()).submit(run_jobs, jobs, cache, compute)
        wait_for(lambda: len(list(cache.glob("*/resume.safetensors"))) == 2 or running.done())
        assert not running.done()  # so both workers are in the middle of a run
        started[0].send_signal(signal.SIGKILL)
        assert outcomes(running.result(timeout=240)) == expected


def test_in_a_notebook_the_bar_of_finished_runs_is_full_and_not_red(tmp_path, monkeypatch):
    bars = []

    def widget(**options):
        bars.append(tqdm_notebook(display=False, **options))
        return bars[-1]

    monkeypatch.setattr(workers, "progress_bar", widget)
    jobs = [Job(lambda workspace, number: {}, {"number": number}) for number in range(3)]
    Store(tmp_path, compute=Compute(device="cpu", jobs=1)).run(jobs)
    (bar,) = bars
    assert bar.n == 3 and bar.container.children[1].bar_style == "success"
