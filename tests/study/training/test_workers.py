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

import pytest
from helpers import ROOT, wait_for
from toys import task_job, tsm_job
from tqdm.notebook import tqdm_notebook

from gazenlp import InputError
from lib.training import loop, workers
from lib.training.jobs import Job
from lib.training.settings import Compute
from lib.training.store import Store

ONE_WORKER = Compute(device="cpu", jobs=1)
TWO_WORKERS = Compute(device="cpu", jobs=2)
IMPORT_PATH = os.pathsep.join([str(ROOT), str(ROOT / "tests"), str(Path(__file__).parent)])


def run_jobs(jobs, cache, compute):
    return Store(cache, compute=compute).run(jobs)


@contextmanager
def background_process(*command):
    """Start a command that can import this file, and kill it when the block ends."""
    environment = os.environ | {"PYTHONPATH": IMPORT_PATH}
    process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def results_and_weights(runs):
    return [(run.record["result"], run.checkpoint.read_bytes()) for run in runs]


def short_and_long_job(data):
    return [tsm_job(data), task_job("compression", data, epochs=12)]


TRAIN_BOTH_JOBS = """
import sys
from pathlib import Path
from lib.data.datasets import Dataset
from test_workers import ONE_WORKER, run_jobs, short_and_long_job

data, cache = map(Path, sys.argv[1:])
run_jobs(short_and_long_job(Dataset(data)), cache, ONE_WORKER)
"""


def test_a_killed_stage_goes_on_to_the_same_result(toy, tmp_path, monkeypatch):
    cache = tmp_path / "killed"
    jobs = short_and_long_job(toy)
    short_folder, long_folder = (Store(cache).folder(job) for job in jobs)
    with background_process(sys.executable, "-c", TRAIN_BOTH_JOBS, toy.folder, cache) as stage:
        wait_for((long_folder / "resume.safetensors").exists)
        stage.send_signal(signal.SIGKILL)
        assert stage.wait() == -signal.SIGKILL
    assert not (long_folder / "model.json").exists()
    short_job_finished_at = (short_folder / "model.json").stat().st_mtime_ns
    unbroken = run_jobs(jobs, tmp_path / "unbroken", ONE_WORKER)

    train_epoch = loop._train_epoch
    trained_epochs = []

    def note_epoch(optimiser, epoch, *arguments):
        trained_epochs.append(epoch)
        return train_epoch(optimiser, epoch, *arguments)

    monkeypatch.setattr(loop, "_train_epoch", note_epoch)
    resumed = run_jobs(jobs, cache, ONE_WORKER)

    assert results_and_weights(resumed) == results_and_weights(unbroken)
    assert trained_epochs[0] > 1
    assert trained_epochs[-1] == 12
    assert (short_folder / "model.json").stat().st_mtime_ns == short_job_finished_at


def test_a_worker_with_another_version_stores_nothing(toy, tmp_path):
    job = tsm_job(toy)
    header = {"identity": Store(tmp_path).identity(job) | {"version": 99}}
    work = workers.Work("a", job.function, job.arguments, tmp_path / "a", header, set())
    with pytest.raises(InputError, match="another version of lib"):
        workers.execute(work, ONE_WORKER, worker=0)
    assert not work.folder.exists()


def test_a_loss_that_is_not_finite_stops_only_its_own_run(toy, tmp_path):
    diverging_job = task_job("compression", toy, learning_rate=1e30, clip=1e30)
    sound_job = tsm_job(toy)
    with pytest.raises(InputError, match=r"toy/random_init-0 stopped: the loss is not finite"):
        run_jobs([diverging_job, sound_job], tmp_path, ONE_WORKER)
    assert not Store(tmp_path).finished_records(diverging_job)
    assert Store(tmp_path).finished_records(sound_job)


def process_id(workspace):
    return {"process": os.getpid()}


def test_the_parent_never_touches_the_gpu_even_for_a_single_run(full_gpu, tmp_path):
    (run,) = run_jobs([Job(process_id, {})], tmp_path, Compute(device="auto"))
    assert run["process"] != os.getpid()
    assert full_gpu == []


def test_a_job_goes_to_a_free_worker_and_waits_for_its_parent(tmp_path, monkeypatch):
    parents = {"slow": set(), "child": {tmp_path / "slow"}, "a": set(), "b": set(), "c": set()}
    works = [workers.Work(name, None, {}, tmp_path / name, {}, parents[name]) for name in parents]
    futures = {name: Future() for name in parents}
    assignments = []

    def submit(work, worker):
        """Finish each job at once, except that "slow" lasts until "c" starts."""
        assignments.append((work.name, worker))
        if work.name != "slow":
            futures[work.name].set_result(None)
        if work.name == "c":
            futures["slow"].set_result(None)
        return futures[work.name]

    two_workers = nullcontext(workers.Workers(submit, size=2))
    monkeypatch.setattr(workers, "_start_workers", lambda compute, runs: two_workers)

    workers.run_all(works, ONE_WORKER, on_finish=lambda work: None)

    assert assignments == [("slow", 0), ("a", 1), ("b", 1), ("c", 1), ("child", 0)]


@pytest.fixture(scope="module")
def four_jobs(toy):
    return [task_job("compression", toy, seed=seed, epochs=6) for seed in range(4)]


@pytest.fixture(scope="module")
def expected(four_jobs, tmp_path_factory):
    """Return what the four jobs give when one worker trains them in turn."""
    return results_and_weights(run_jobs(four_jobs, tmp_path_factory.mktemp("serial"), ONE_WORKER))


def test_local_processes_give_the_same_results(four_jobs, expected, tmp_path):
    assert results_and_weights(run_jobs(four_jobs, tmp_path, TWO_WORKERS)) == expected


def die(workspace):
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_killed_worker_gives_one_line_and_the_other_runs_finish(four_jobs, tmp_path, capfd):
    other_jobs = four_jobs[:2]
    with pytest.raises(InputError, match=r"^die stopped: its worker was killed or out of memory$"):
        run_jobs([Job(die, {}), *other_jobs], tmp_path, TWO_WORKERS)
    assert Store(tmp_path).plan(other_jobs) == {}
    assert "Traceback" not in capfd.readouterr().err


LEAKED_MEMORY = []


def leak_memory(workspace, number):
    """Make the pool replace its worker. It allows 300 MB of growth, and looks once a second."""
    LEAKED_MEMORY.append(b"x" * 320_000_000)
    time.sleep(1.1)
    return {"process": os.getpid()}


def test_a_worker_whose_memory_has_grown_is_replaced_without_a_warning(tmp_path, recwarn):
    jobs = [Job(leak_memory, {"number": number}) for number in range(6)]
    runs = run_jobs(jobs, tmp_path, TWO_WORKERS)
    assert len({run["process"] for run in runs}) > 2
    assert not [warning for warning in recwarn if "worker" in str(warning.message)]


@pytest.fixture
def cluster():
    """Start a Dask scheduler with two workers. Yield its address and the workers' processes."""
    from distributed import Client

    with socket.socket() as free_socket:
        free_socket.bind(("127.0.0.1", 0))
        _, port = free_socket.getsockname()
    address = f"tcp://127.0.0.1:{port}"
    dask = Path(sys.executable).with_name("dask")
    no_dashboard = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [dask, "scheduler", "--host", address, *no_dashboard]
    worker = [dask, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    worker += no_dashboard

    with ExitStack() as stack:
        stack.enter_context(background_process(*scheduler))
        worker_processes = [stack.enter_context(background_process(*worker)) for _ in range(2)]
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, worker_processes


def test_dask_gives_the_same_results_even_if_a_worker_is_killed(
    four_jobs, expected, cluster, tmp_path
):
    address, worker_processes = cluster
    compute = Compute(device="cpu", scheduler=address)
    assert results_and_weights(run_jobs(four_jobs, tmp_path / "unbroken", compute)) == expected

    cache = tmp_path / "killed"

    def both_workers_are_training():
        return len(list(cache.glob("*/resume.safetensors"))) == 2

    with ThreadPoolExecutor() as thread:
        training = thread.submit(run_jobs, four_jobs, cache, compute)
        wait_for(lambda: both_workers_are_training() or training.done())
        assert not training.done()
        worker_processes[0].send_signal(signal.SIGKILL)
        assert results_and_weights(training.result(timeout=240)) == expected


def test_in_a_notebook_the_bar_of_finished_runs_is_full_and_not_red(tmp_path, monkeypatch):
    bars = []

    def notebook_bar(**options):
        bars.append(tqdm_notebook(display=False, **options))
        return bars[-1]

    monkeypatch.setattr(workers, "progress_bar", notebook_bar)
    jobs = [Job(lambda workspace, number: {}, {"number": number}) for number in range(3)]

    run_jobs(jobs, tmp_path, ONE_WORKER)

    (bar,) = bars
    assert bar.n == 3
    assert bar.container.children[1].bar_style == "success"
