"""Which device a worker gets, on a machine whose GPUs are pretended."""

import pytest
import torch

from gazenlp import InputError
from lib.training import devices
from lib.training.settings import Compute


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_a_gpu_that_cannot_compute_stops_the_run_with_its_cause(full_gpu, device):
    with pytest.raises(InputError, match=r"^GPU 0 cannot be used \(CUDA error: out of memory\); "):
        devices.claim_device(Compute(device=device), worker=0)
    assert devices.claim_device(Compute(device="cpu"), worker=0).type == "cpu"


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
    workers = range(devices.worker_count(Compute()))
    assert [devices.claim_device(Compute(), worker).index for worker in workers] == [0, 1] * 4
