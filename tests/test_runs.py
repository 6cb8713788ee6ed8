"""No work is lost, and no stale run is taken for a fresh one."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import ROOT
from toys import task_job, toy_dataset, tsm_job

from lib import InputError
from lib.data.files import atomic
from lib.params import Compute
from lib.training import grid
from lib.training.grid import run_jobs
from lib.training.runs import Job

ALONE = Compute(device="cpu", jobs=1)
PATHS = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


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
    code = "from test_runs import *; from lib.data.datasets import Dataset; "
    code += f"run_jobs(two_jobs(Dataset(Path({str(toy.folder)!r}))), Path({str(cache)!r}), ALONE)"
    first, second = (job.folder(cache) for job in two_jobs(toy))
    with process(sys.executable, "-c", code) as stage:
        wait_for((second / "resume.safetensors").exists)
        stage.send_signal(signal.SIGKILL)
        assert stage.wait() == -signal.SIGKILL
    assert not (second / "record.json").exists()
    finished_at = (first / "record.json").stat().st_mtime_ns
    unbroken = run_jobs(two_jobs(toy), tmp_path / "unbroken", ALONE)

    from lib.training import loop

    train, epochs = loop._train_epoch, []
    monkeypatch.setattr(loop, "_train_epoch", lambda *a: epochs.append(a[1]) or train(*a))
    assert outcomes(run_jobs(two_jobs(toy), cache, ALONE)) == outcomes(unbroken)
    assert 1 < epochs[0] <= epochs[-1] == 12
    assert (first / "record.json").stat().st_mtime_ns == finished_at


def test_settings_data_and_starting_weights_are_in_the_key(toy, tmp_path, write):
    moved, other = toy_dataset(tmp_path / "moved"), toy_dataset(tmp_path / "other", seed=1)
    same = [tsm_job(toy), tsm_job(moved), replace(tsm_job(toy), labels={"name": "new"})]
    changed = [tsm_job(other), tsm_job(toy, seed=1), tsm_job(toy, learning_rate=0.5)]
    changed += [tsm_job(toy, start=write(name, name)) for name in "ab"]
    assert len({job.folder(tmp_path) for job in same}) == 1
    assert len({job.folder(tmp_path) for job in same + changed}) == 1 + len(changed)


def test_training_code_is_in_the_key_and_prose_and_plots_are_not(tmp_path):
    shutil.copytree(ROOT / "lib", tmp_path / "lib", ignore=shutil.ignore_patterns("*.safetensors"))
    code = """
from pathlib import Path
from lib.training import runs
for file, old, new in [
    ("lib/report/plots.py", "100", "100"),
    ("lib/report/plots.py", "100", "200"),
    ("lib/models/layers.py", "A padded batch", "A batch"),
    ("lib/models/layers.py", "bidirectional=True", "bidirectional=False"),
]:
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))
    runs._IMPORTED = runs.time.time()
    runs._parse.cache_clear()
    print(runs.code_checksum("lib.tasks.compression"))
runs._IMPORTED -= 100
runs.code_checksum("lib.tasks.compression")
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    start, plot, prose, model = done.stdout.split()
    assert start == plot == prose != model
    assert "has changed since it was imported; restart the kernel" in done.stderr


def test_a_worker_with_other_code_stores_nothing(toy, tmp_path):
    job = tsm_job(toy)
    job.inputs["code"] = "that of a newer checkout"
    with pytest.raises(InputError, match="another version of lib"):
        run_jobs([job], tmp_path, ALONE)
    assert not job.folder(tmp_path).exists()


def test_a_loss_that_is_not_finite_stops_only_its_own_run(toy, tmp_path):
    jobs = [task_job("compression", toy, learning_rate=1e30, clip=1e30), tsm_job(toy)]
    with pytest.raises(InputError, match=r"random_init 0 stopped: the loss is not finite"):
        run_jobs(jobs, tmp_path, ALONE)
    assert [(job.folder(tmp_path) / "record.json").exists() for job in jobs] == [False, True]


def test_a_failed_write_leaves_the_old_file(write):
    path = write("a.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as partial:
        partial.write_text("ne")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_jobs_are_dealt_out_to_the_gpus(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    assert [grid.choose_device("auto", slot).index for slot in range(3)] == [0, 1, 0]
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    with pytest.raises(InputError, match="no GPU"):
        grid.choose_device("cuda")


@pytest.fixture(scope="module")
def seeds(toy, tmp_path_factory):
    jobs = [task_job("compression", toy, seed=seed, epochs=6) for seed in range(4)]
    return jobs, outcomes(run_jobs(jobs, tmp_path_factory.mktemp("serial"), ALONE))


def test_local_processes_give_the_same_results(seeds, tmp_path):
    jobs, expected = seeds
    assert outcomes(run_jobs(jobs, tmp_path, Compute(device="cpu", jobs=2))) == expected


HOARD = []


def hoard(workspace, turn):
    """joblib replaces a worker that has grown by 300 MB, and looks at most once a second."""
    HOARD.append(b"x" * 320_000_000)
    time.sleep(1.1)
    return {"process": os.getpid()}


def test_a_worker_that_has_grown_is_replaced_without_a_warning(tmp_path, recwarn):
    jobs = [Job(hoard, {"turn": turn}) for turn in range(6)]
    runs = run_jobs(jobs, tmp_path, Compute(device="cpu", jobs=2))
    assert len({run["process"] for run in runs}) > 2
    assert not [warning for warning in recwarn if "worker" in str(warning.message)]


def test_dask_gives_the_same_results_also_when_a_worker_is_killed(seeds, tmp_path):
    from concurrent.futures import ThreadPoolExecutor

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
        workers = [stack.enter_context(process(*worker)) for _ in range(2)]
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        assert outcomes(run_jobs(jobs, tmp_path / "whole", compute)) == expected

        cache = tmp_path / "killed"
        running = stack.enter_context(ThreadPoolExecutor()).submit(run_jobs, jobs, cache, compute)
        wait_for(lambda: len(list(cache.glob("*/resume.safetensors"))) == 2 or running.done())
        assert not running.done()  # so both workers are in the middle of a run
        workers[0].send_signal(signal.SIGKILL)
        assert outcomes(running.result(timeout=240)) == expected
