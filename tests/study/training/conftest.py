"""Fixtures for the tests of the store and its workers."""

import pytest
from toys import task_job

from lib.training.records import write_record
from lib.training.settings import Compute
from lib.training.store import Store


@pytest.fixture
def store(tmp_path):
    compute = Compute(device="cpu", jobs=1)
    return Store(tmp_path / "runs", tmp_path / "records", compute, publishing=True)


@pytest.fixture
def job(toy):
    return task_job("compression", toy, "no_fixation", epochs=1)


@pytest.fixture
def rewrite_record():
    """Return a function that stores a run's edited `record`, as if training had given it."""

    def rewrite(run):
        header = {name: run.record[name] for name in ("key", "identity", "made")}
        write_record(run.path, header, dict(run.record["result"]))

    return rewrite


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
